import { historiesOf, loadDefinitions, type ReadyDefinition } from "../commands/definitions.ts";
import { demoDefinitions } from "../commands/demo.ts";
import type { HistoryOptions } from "../definition/definition.ts";
import type { DefinitionFile } from "../definition/parse.ts";
import type { LoadOptions } from "../history/index.ts";
import { Refusal } from "../refusal.ts";
import { expandHome } from "../text/expand-home.ts";
import { loadSettings } from "./options.ts";
import type { Call, Flags } from "./subcommand.ts";

export const ready = ({ demo }: Call): ReadyDefinition[] => (demo ? demoDefinitions() : []);

/** The file that the first argument names, with the options that override it. */
export function namedFile(call: Call): DefinitionFile {
  const { target, source, file: files, encoding } = call.flags;
  return loadDefinitions(expandHome(call.args[0] ?? ""), { target, source, files, encoding }, ready(call));
}

/** Each target once. */
export function namedHistories(call: Call): HistoryOptions[] {
  const all = historiesOf(expandHome(call.args[0] ?? ""), call.flags, ready(call));
  return all.filter(({ target }, at) => all.findIndex((other) => other.target === target) === at);
}

/** For commands that read one history. Of a list, `--target` picks one. */
export function namedHistory(call: Call): HistoryOptions {
  const all = namedHistories(call);
  const chosen = all.length === 1 ? all[0] : all.find(({ target }) => target === call.flags.target);
  if (chosen) return chosen;
  throw new Refusal({
    code: "several_targets",
    cause: `${call.args[0]} has several targets: ${all.map(({ target }) => target).join(", ")}.`,
    fix: "Give one of them in place of the definition.",
  });
}

export function loadOptions(flags: Flags): LoadOptions {
  return Object.fromEntries(Object.keys(loadSettings).map((name) => [name, flags[name as keyof LoadOptions]]));
}
