import { join } from "node:path";
import { homeFolder } from "../../text/home.ts";

/** Where libpq looks for a user's files. */
export interface UserFiles {
  readonly passwords: string;
  readonly services: string;
  /** A folder. */
  readonly certificates: string;
}

export function userFiles(env: NodeJS.ProcessEnv): UserFiles {
  const home = env.HOME || homeFolder();
  if (process.platform !== "win32") {
    return {
      passwords: join(home, ".pgpass"),
      services: join(home, ".pg_service.conf"),
      certificates: join(home, ".postgresql"),
    };
  }
  const folder = join(env.APPDATA || join(home, "AppData", "Roaming"), "postgresql");
  return { passwords: join(folder, "pgpass.conf"), services: join(folder, ".pg_service.conf"), certificates: folder };
}
