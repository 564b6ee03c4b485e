import { listTables } from "../../src/commands/tables.ts";
import { completePath } from "../../src/repl/complete-path.ts";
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
