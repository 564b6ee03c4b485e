import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { listTables } from "../../src/commands/tables.ts";
import { expandHome } from "../../src/text/expand-home.ts";
import { joinWords } from "../../src/text/words.ts";
import { displayName } from "../../src/warehouse/sql.ts";
import { among } from "../dialogs/form-state.ts";
import { performRead } from "../shell/perform.ts";
import type { Shell } from "../shell/shell.ts";

export async function tableSuggester(shell: Shell): Promise<(typed: string) => string[]> {
  const tables = await performRead(shell, "Reading the catalog", (context) => listTables(context, {}));
  return among((tables ?? []).map(displayName));
}

function namesIn(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name)).sort();
  } catch {
    return [];
  }
}

/** Completes the last of several paths. */
export function suggestFiles(typed: string): string[] {
  const word = /\S*$/.exec(typed)?.[0] ?? "";
  const [folder, start] = word === "" || word.endsWith("/") ? [word || ".", ""] : [dirname(word), basename(word)];
  const names = namesIn(folder).filter((name) => name.startsWith(start) && (start !== "" || !name.startsWith(".")));
  return names.map((name) => typed.slice(0, typed.length - word.length) + joinWords([join(folder, name)]));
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
