import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import picomatch from "picomatch";
import { expandHome } from "../text/expand-home.ts";
import { standardInput } from "./file-formats.ts";

/** A relative path or pattern is looked for beside the definition, then in the working folder. */
export function absolutePath(typed: string, definitionPath: string = "."): string {
  if (typed === standardInput) return typed;
  const places = [dirname(definitionPath), "."].map((folder) => resolve(folder, expandHome(typed)));
  return places.find((path) => filesAt(path).length > 0) ?? (places[0] as string);
}

/** Each file once. A path that names none stays, so that reading it is refused by name. */
export function expandPaths(paths: readonly string[]): string[] {
  const expanded = paths.flatMap((path) => {
    const files = filesAt(path);
    return files.length > 0 ? files : [path];
  });
  return [...new Set(expanded)];
}

export function isPattern(path: string): boolean {
  return /[*?[{]/.test(basename(path));
}

/** The file of this very name, else those of its folder that it matches as a shell's pattern, in order of name. */
function filesAt(path: string): string[] {
  if (existsSync(path)) return [path];
  if (!isPattern(path)) return [];
  // picomatch would read the brackets of "export (1)*.csv" as a group.
  const matches = picomatch(basename(path).replace(/[()|]/g, "[$&]"), { nonegate: true });
  const folder = dirname(path);
  try {
    // While a workbook is open, Excel keeps a lock file beside it whose name starts with ~$.
    const names = readdirSync(folder).filter((name) => matches(name) && !name.startsWith("~$"));
    return names
      .sort()
      .map((name) => join(folder, name))
      .filter((file) => !statSync(file, { throwIfNoEntry: false })?.isDirectory());
  } catch {
    return [];
  }
}
