import { examineOptions } from "../../src/commands/examine/suggest-options.ts";
import { setOption } from "../../src/definition/edit.ts";
import type { OptionName } from "../../src/definition/options.ts";
import { asRefusal } from "../../src/refusal.ts";
import { editExternally } from "../../src/repl/external-editor.ts";
import type { Column } from "../../src/warehouse/catalog/table.ts";
import { parseTableName } from "../../src/warehouse/catalog/table-name.ts";
import { displayName } from "../../src/warehouse/sql.ts";
import { choose } from "../dialogs/menu.tsx";
import { bindings } from "../keys/bindings.ts";
import { bind, type Command, unhinted } from "../keys/commands.ts";
import { openBackfill, openLoad } from "../preview/load-choices.ts";
import { performRead, report } from "../shell/perform.ts";
import type { LoadChoices } from "../shell/routes.ts";
import type { Shell } from "../shell/shell.ts";
import { following, optionWays } from "./advice.ts";
import { askSuggestion, askWhen, withSuggestion } from "./ask-when.ts";
import { shownRoles } from "./define-lines.ts";
import { askSource, editOption } from "./edit-option.ts";
import { type ColumnRole, withRole } from "./roles.ts";
import { askSave } from "./save-draft.ts";
import type { DraftState } from "./use-draft.ts";

/** A key that changes the YAML. YAML that is too broken to edit says so. */
function editing(
  shell: Shell,
  { edit }: DraftState,
  change: () => Promise<string | undefined> | string,
): () => Promise<void> {
  return async () => {
    try {
      edit(await change());
    } catch (error) {
      await report(shell, asRefusal(error));
    }
  };
}

export function roleCommands(shell: Shell, state: DraftState, { name }: Column, current?: ColumnRole): Command[] {
  const columns = state.facts.source.value?.columns ?? [];
  const yamlWith = (role: ColumnRole): string => withRole(state.draft, columns, name, role);
  // The same key again takes the role away.
  const setRole = (role: ColumnRole): (() => Promise<void>) =>
    editing(shell, state, () => yamlWith(role === current ? "data" : role));
  const chooseRole = editing(shell, state, async () => {
    const choices = shownRoles.map((value) => ({ value, label: bindings.define[value].does }));
    const role = await choose(shell, {
      title: `The role of ${name}`,
      choices,
      initial: shownRoles.indexOf(current ?? "data"),
    });
    return role && yamlWith(role);
  });
  return bind("define", {
    edit: { run: chooseRole, hint: "role" },
    ...Object.fromEntries(shownRoles.map((role) => [role, setRole(role)])),
  });
}

export function optionCommands(shell: Shell, state: DraftState, name: OptionName): Command[] {
  const { draft, facts } = state;
  return bind("define", {
    edit: editing(shell, state, () => editOption(shell, draft, name)),
    unset:
      facts.values[name] === undefined
        ? `${name} has its default already.`
        : editing(shell, state, () => setOption(draft.yaml, name, undefined, draft.entry)),
  });
}

async function findKey(
  shell: Shell,
  { draft, facts: { definition, values } }: DraftState,
): Promise<string | undefined> {
  if (!definition) return undefined;
  const found = await performRead(shell, "Looking for a key", (context) =>
    examineOptions(context, definition, { scanLarge: true }),
  );
  const series = found?.suggestions.find(({ options, sure }) => sure && options.key_columns);
  if (series) return withSuggestion(draft, values, series);
  if (found?.key) return setOption(draft.yaml, "key_columns", found.key.columns, draft.entry);
  if (found) shell.notice.set({ kind: "warning", text: "No likely key was found. Mark its columns with K." });
  return undefined;
}

/** Bound last, for the keys that the pane with the cursor does not take. */
export function elsewhereCommands(): Command[] {
  const roles = shownRoles.map((role) => [role, "That sets a column's role: put the cursor on one under Columns."]);
  return bind("define", {
    ...Object.fromEntries(roles),
    edit: "There is nothing to change here. E edits the YAML in your editor.",
    unset: "That puts an option back to its default: Tab goes to Options.",
    filter: "Only the columns and the options can be filtered.",
  });
}

/** The keys that work in every pane. */
export function draftCommands(
  shell: Shell,
  state: DraftState,
  choices?: LoadChoices,
): { first: Command[]; rest: Command[] } {
  const { draft, facts } = state;
  const { writableSchema, values } = facts;
  const unread = facts.isForReading ? "It has no source: press s." : !facts.definition && "Mend the definition first.";
  const unready = unread || (values.target === undefined && "Name a target first: press t.");
  const onward = (open: typeof openLoad) => (): void => {
    state.keep();
    open(shell, { draft, choices, onDraft: state.set });
  };
  const advice = facts.definition && following(shell, optionWays(shell, draft, facts.problems, state.edit));
  const inSchema = (schema: string): string => displayName({ schema, name: parseTableName(values.target ?? "").name });
  return {
    first: bind("define", { preview: unready || onward(openLoad) }),
    rest: bind("define", {
      when:
        unread ||
        (facts.source.value
          ? editing(shell, state, () => askWhen(shell, draft, facts))
          : "The source's columns are not known."),
      save: (!facts.isForReading && unready) || (async () => state.set(await askSave(shell, draft))),
      target: editing(shell, state, () => editOption(shell, draft, "target")),
      source: editing(shell, state, () => askSource(shell, draft)),
      checkKey: unread || (values.key_columns ? facts.checkNow : editing(shell, state, () => findKey(shell, state))),
      suggestions: advice
        ? unhinted(advice.run)
        : facts.suggestions.length > 0
          ? editing(shell, state, () => askSuggestion(shell, draft, facts))
          : facts.findings.value?.large
            ? "The source is too large to be searched unasked. yore define does it."
            : unread || "The data suggests nothing more.",
      writable:
        writableSchema === undefined
          ? facts.problems.length > 0
            ? "No other schema would help."
            : "This role can write the target where it is."
          : editing(shell, state, () => setOption(draft.yaml, "target", inSchema(writableSchema), draft.entry)),
      backfill: unready || onward(openBackfill),
      editor: editing(shell, state, () => shell.lend(() => `${editExternally(draft.yaml.trimEnd(), "yaml")}\n`)),
      copy: () => shell.copy(draft.yaml, "the YAML"),
    }),
  };
}
