import { createRequire } from "node:module";
import type Sqlite from "better-sqlite3";

/** better-sqlite3 13 comes prebuilt but crashes below Node-API 10; 12 runs there, once it has been compiled. */
export function loadSqlite(): typeof Sqlite {
  const require = createRequire(import.meta.url);
  if (Number(process.versions.napi) >= 10) {
    try {
      return require("better-sqlite3-napi");
    } catch {
      // An install under an older Node leaves 13 out.
    }
  }
  return require("better-sqlite3");
}
