import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Refusal } from "../refusal.ts";

/** Opens text in the user's editor and returns what was saved. The terminal must be in its ordinary mode. */
export function editExternally(text: string, ending: string = "sql"): string {
  const editor = process.env.VISUAL || process.env.EDITOR || (process.platform === "win32" ? "notepad" : "vi");
  const folder = mkdtempSync(join(tmpdir(), "yore-"));
  const path = join(folder, `edit.${ending}`);
  try {
    writeFileSync(path, text === "" ? "" : `${text}\n`);
    // Through the shell, since the variable may hold arguments: `code --wait`.
    const { status } = spawnSync(`${editor} "${path}"`, { shell: true, stdio: "inherit" });
    if (status === 0) return readFileSync(path, "utf8").trimEnd();
    const cause = `The editor, ${editor}, did not start or ended with an error.`;
    throw new Refusal({ code: "editor_failed", cause, fix: "Name another in VISUAL or EDITOR." }, "failed");
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
