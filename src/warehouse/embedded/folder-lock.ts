import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../refusal.ts";
import { loadSqlite } from "../../sqlite.ts";

/**
 * Two servers on one folder silently lose rows. Node has no file locks, so this borrows SQLite's, which the system
 * lets go of even when the process is killed. Returns the way to unlock.
 */
export function lockFolder(folder: string): () => void {
  let lock: { exec(sql: string): unknown; close(): unknown } | undefined;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    lock = new (loadSqlite())(join(folder, "lock"), { timeout: 0 });
    lock.exec("BEGIN EXCLUSIVE");
    return () => void lock?.close();
  } catch (error) {
    lock?.close();
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "SQLITE_BUSY") {
      const fix = "Quit that one first, or set YORE_HOME to another folder.";
      throw new Refusal({
        code: "demo_in_use",
        cause: "Another yore has the practice warehouse open.",
        fix,
        retryable: true,
      });
    }
    const cause = `The practice warehouse in ${folder} cannot be locked: ${message.split("\n", 1)[0]}.`;
    const fix = "Set YORE_HOME to a folder that you can write; if better-sqlite3 is missing, install yore again.";
    throw new Refusal({ code: "demo_failed", cause, fix }, "failed");
  }
}
