import { basename, dirname, join } from "node:path";
import { listTables } from "../../src/commands/tables.ts";
import { completePath, namesIn } from "../../src/repl/complete-path.ts";
import { expandHome } from "../../src/text/expand-home.ts";
import { typedWords } from "../../src/text/words.ts";
import { displayName } from "../../src/warehouse/sql.ts";
import { performRead } from "../shell/perform.ts";
import type { Shell } from "../shell/shell.ts";

/** Suggests the tables whose names contain what is typed. */
export async function tableSuggester(shell: Shell): Promise<(typed: string) => string[]> {
  const tables = await performRead(shell, "Reading the catalog", (context) => listTables(context, {}));
  const names = (tables ?? []).map(displayName);
  return (typed) => names.filter((name) => name.toLowerCase().includes(typed.toLowerCase()));
}

/** Completes the last of several paths. */
export function suggestFiles(typed: string): string[] {
  const last = typedWords(typed).at(-1) ?? "";
  const word = typed.endsWith(last) ? last : "";
  return completePath(word).map((path) => typed.slice(0, typed.length - word.length) + path);
}

/** `exports/*.csv` as the files that it matches, since no shell stands in between. A pattern with no match stays. */
export function expandFiles(patterns: readonly string[]): string[] {
  return patterns.flatMap((given) => {
    const pattern = expandHome(given);
    if (!basename(pattern).includes("*")) return pattern;
    const parts = basename(pattern)
      .split("*")
      .map((part) => part.replace(/[^\p{L}\p{N}]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`));
    const shape = new RegExp(`^${parts.join(".*")}$`, "u");
    const matches = namesIn(dirname(pattern)).filter((name) => shape.test(name));
    return matches.length > 0 ? matches.map((name) => join(dirname(pattern), name)) : pattern;
  });
}
