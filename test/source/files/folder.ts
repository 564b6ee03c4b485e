import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

/** Gives the test file a folder, and a way to write a file into it that returns its path. */
export function useFolder() {
  const folder = mkdtempSync(join(tmpdir(), "yore-files-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  function file(content: string | Uint8Array, name = "f.csv") {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  }
  return { folder, file };
}
