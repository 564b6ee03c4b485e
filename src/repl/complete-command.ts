import { demoDefinitions } from "../commands/demo.ts";
import { definitionName, savedPaths } from "../definition/definition-files.ts";
import { json } from "../subcommands/options.ts";
import { subcommands } from "../subcommands/table.ts";
import { joinWords, typedWords } from "../text/words.ts";
import { completePath } from "./complete-path.ts";
import { matching, type Names, type Offer, tableCandidates } from "./completion-names.ts";
import type { Candidate } from "./editor-state.ts";
import { metaCommands } from "./meta-commands.ts";

function files(typed: string): Candidate[] {
  return completePath(typed).map((text) => ({ text, kind: "file" }));
}

/** What fits a placeholder such as `<table>`. */
async function valuesFor(placeholder: string, names: Names, typed: string, takesTable: boolean): Promise<Candidate[]> {
  if (/table|source|pattern/.test(placeholder)) return tableCandidates(await names.tables(), typed);
  if (/path|file/.test(placeholder)) return files(typed);
  if (placeholder === "<end>") return matching(["open", "next"], typed, "option");
  if (!/^[<[]def/.test(placeholder)) return [];
  if (typed.includes("/")) return files(typed);
  const ready = names.demo ? demoDefinitions().map(({ name }) => name) : [];
  const saved = [...savedPaths().map(definitionName), ...ready].map((name) => joinWords([name]));
  const histories = takesTable ? (await names.tables()).filter(({ layout }) => layout !== undefined) : [];
  const definitions = matching(saved, typed, "definition");
  const others = [...tableCandidates(histories, typed), ...files(typed).filter(({ text }) => /\.ya?ml'?$/.test(text))];
  return typed !== "" && definitions.length > 0 ? definitions : [...definitions, ...others];
}

async function candidatesFor(names: Names, [first, ...given]: readonly string[], typed: string): Promise<Candidate[]> {
  const all = [...subcommands, ...metaCommands].map(({ name }) => `\\${name}`);
  if (first === undefined) return matching(all, typed, "command");
  const meta = metaCommands.find(({ name }) => `\\${name}` === first);
  if (meta?.name === "copy" && given.at(-1)?.toLowerCase() !== "to") return valuesFor("<table>", names, typed, false);
  if (meta) return meta.choices ? matching(meta.choices, typed, "option") : valuesFor(meta.args, names, typed, false);
  const command = subcommands.find(({ name }) => `\\${name}` === first);
  if (!command) return [];
  const options = [...command.options, json].map(({ flags }) => flags.replace(/^-\w, /, "").split(" "));
  const placeholderOf = (word: string | undefined): string | undefined => options.find(([flag]) => flag === word)?.[1];
  const positional = given.filter((word, at) => !word.startsWith("-") && !placeholderOf(given[at - 1]));
  const args = Object.entries(command.args);
  const [argument, meaning = ""] = args[positional.length] ?? args.find(([name]) => name === "[def...]") ?? [];
  const placeholder = placeholderOf(given.at(-1)) ?? argument;
  if (placeholder && !typed.startsWith("--")) return valuesFor(placeholder, names, typed, meaning.includes("table"));
  return matching(
    options.map(([flag = ""]) => flag),
    typed,
    "option",
  );
}

/** `line` runs from the backslash to the cursor. */
export async function completeCommand(names: Names, line: string): Promise<Offer> {
  const words = typedWords(line);
  const typed = line.endsWith(words.at(-1) ?? "") ? (words.pop() ?? "") : "";
  return { typed, candidates: await candidatesFor(names, words, typed) };
}
