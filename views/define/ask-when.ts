/** The one question about time, and the list of what the data suggests. Each resolves with the changed YAML. */

import { examineOptions } from "../../src/commands/examine/suggest-options.ts";
import { optionsInWords, type Suggestion, type When, whenOf } from "../../src/commands/examine/suggestion.ts";
import { setOptions } from "../../src/definition/edit.ts";
import type { OptionValues } from "../../src/definition/options.ts";
import { aligned } from "../../src/format/layout.ts";
import { dim, good, line } from "../../src/format/line.ts";
import { shortType } from "../../src/format/values.ts";
import { isTime } from "../../src/history/index.ts";
import { choose } from "../dialogs/menu.tsx";
import { performRead } from "../shell/perform.ts";
import type { Shell } from "../shell/shell.ts";
import { type Draft, readDraft } from "./draft.ts";
import { timingOptions } from "./listed-options.ts";
import { type Facts, isTaken } from "./use-facts.ts";

export const answers = {
  load: { words: "at the load", note: "The source is today's state. A change is dated by the load that finds it." },
  column: {
    words: "in a column",
    option: "updated_at",
    note: "The source is today's state, and a column says when each row last changed.",
  },
  log: {
    words: "a log of events",
    option: "event_time",
    note: "A key has a row for each change. A key that is absent is not deleted.",
  },
  snapshots: {
    words: "dated snapshots",
    option: "at_column",
    note: "Each time has a full copy of the rows. A key that a copy lacks is deleted then.",
  },
} as const satisfies Record<When, { words: string; note: string; option?: keyof OptionValues }>;

const noTiming: OptionValues = Object.fromEntries(timingOptions.map((name) => [name, undefined]));

export function timeColumn({ updated_at, event_time, at_column, at_filename }: OptionValues): string | undefined {
  return event_time ?? at_column ?? updated_at ?? (at_filename ? "the files' names" : undefined);
}

/** An answer about time replaces the one before, and a list or mapping keeps what it had. */
export function withSuggestion({ yaml, entry }: Draft, values: OptionValues, { options }: Suggestion): string {
  const { ignore_columns: ignored, exclude_columns: excluded, types, columns } = options;
  const merged: OptionValues = {
    ...(whenOf(options) !== "load" && noTiming),
    ...options,
    ...(ignored && { ignore_columns: [...new Set([...(values.ignore_columns ?? []), ...ignored])] }),
    ...(excluded && { exclude_columns: [...new Set([...(values.exclude_columns ?? []), ...excluded])] }),
    ...(types && { types: { ...types, ...values.types } }),
    ...(columns && { columns: { ...columns, ...values.columns } }),
  };
  return setOptions(yaml, merged, entry);
}

export async function askWhen(shell: Shell, draft: Draft, facts: Facts): Promise<string | undefined> {
  const { values, suggestions } = facts;
  const hinted = (when: When): Suggestion | undefined =>
    when === "load" ? undefined : suggestions.find(({ options }) => whenOf(options) === when);
  const all = Object.keys(answers) as When[];
  const labels = aligned(
    all.map((when) => {
      const hint = hinted(when);
      return [
        answers[when].words,
        hint ? good(`${hint.sure ? "suggested" : "perhaps"}: ${timeColumn(hint.options)}`) : "",
      ];
    }),
  );
  const when = await choose(shell, {
    title: "When did these rows change?",
    initial: all.indexOf(whenOf(values)),
    choices: all.map((value, at) => ({ value, label: labels[at], note: answers[value].note })),
  });
  if (!when) return undefined;
  const timing = when === "load" ? {} : await askColumn(shell, facts, when, hinted(when));
  if (!timing) return undefined;
  const yaml = setOptions(draft.yaml, { ...noTiming, ...timing }, draft.entry);
  if (!timing.event_time && !timing.at_column) return yaml;
  // A key that tells all rows apart is not what a log or a series of snapshots is about.
  const keepsKey = ["log", "snapshots"].includes(whenOf(values)) || Boolean(facts.duplicates.value?.duplicates);
  const { definition } = readDraft({ ...draft, yaml });
  const found = await performRead(shell, "Looking at the rows", (context) =>
    examineOptions(context, { ...definition, keyColumns: keepsKey ? definition.keyColumns : undefined }),
  );
  const series = found?.suggestions.find(({ options }) => whenOf(options) === when);
  if (!series?.sure)
    shell.notice.set({ kind: "warning", text: "The data does not prove this key. Check that it is right." });
  const key = values.key_columns?.filter((name) => name !== timeColumn(timing));
  const stated = values.deleted_when && { deleted_when: values.deleted_when };
  return setOptions(yaml, { key_columns: key?.length ? key : undefined, ...series?.options, ...stated }, draft.entry);
}

async function askColumn(
  shell: Shell,
  { values, source }: Facts,
  when: Exclude<When, "load">,
  hint: Suggestion | undefined,
): Promise<OptionValues | undefined> {
  const { option } = answers[when];
  // A file's text may be a time in a spelling that no type was suggested for.
  const columns = (source.value?.columns ?? [])
    .filter((column) => isTime(column) || (values.file && column.category === "S"))
    .sort((a, b) => Number(isTime(b)) - Number(isTime(a)));
  const labels = aligned(columns.map(({ name, type }) => [name, dim(shortType(type))]));
  const choices = [
    ...(when === "snapshots" && values.file ? [{ value: { at_filename: true }, label: line("each file's name") }] : []),
    ...columns.map(({ name }, at) => ({ value: { [option]: name }, label: line(labels[at]) })),
  ] as { value: OptionValues; label: ReturnType<typeof line> }[];
  if (choices.length === 0) {
    shell.notice.set({
      kind: "warning",
      text: "The source has no date or time column. A query can make one: press s.",
    });
    return undefined;
  }
  const wanted = values[option] ?? hint?.options[option];
  const initial = Math.max(
    0,
    choices.findIndex(({ value }) => value[option] === wanted),
  );
  return choose(shell, { title: "Where is the time?", choices, initial });
}

/** Choosing one takes it, or takes it back. */
export async function askSuggestion(
  shell: Shell,
  draft: Draft,
  { values, suggestions }: Facts,
): Promise<string | undefined> {
  const chosen = await choose(shell, {
    title: "What the data suggests",
    verb: "take or drop",
    choices: suggestions.map((value) => {
      const words = optionsInWords(value.options) || "no option";
      const shown = words.length > 66 ? `${words.slice(0, 65)}…` : words;
      return { value, label: line(isTaken(value, values) ? good("✓ ") : "  ", shown), note: value.why };
    }),
  });
  if (!chosen || !isTaken(chosen, values)) return chosen && withSuggestion(draft, values, chosen);
  const names = Object.keys(chosen.options).filter((name) => name !== "key_columns");
  return setOptions(draft.yaml, Object.fromEntries(names.map((name) => [name, undefined])), draft.entry);
}
