/** What the warehouse says about a draft: its source's columns, likely options, duplicates and missing rights. */
import { targetHabits } from "../../src/commands/adopt.ts";
import type { Context } from "../../src/commands/context.ts";
import { checkKey, sourceColumns, suggestTarget } from "../../src/commands/define.ts";
import { describeTable } from "../../src/commands/describe.ts";
import { examineOptions, type Findings } from "../../src/commands/examine/suggest-options.ts";
import { type Suggestion, whenOf } from "../../src/commands/examine/suggestion.ts";
import type { KeyCheck } from "../../src/commands/examine/unique-in-data.ts";
import { missingRights } from "../../src/commands/rights.ts";
import type { Definition } from "../../src/definition/definition.ts";
import { readOptions } from "../../src/definition/edit.ts";
import { type OptionName, type OptionValues, sourceOptions } from "../../src/definition/options.ts";
import { asRefusal, type Problem } from "../../src/refusal.ts";
import type { Column } from "../../src/warehouse/catalog/table.ts";
import { useDerived, useStateOf } from "../shell/hooks.ts";
import { type Loaded, useLoad } from "../shell/use-load.ts";
import { type Draft, readDraft } from "./draft.ts";

export interface SourceFacts {
  readonly columns: readonly Column[];
}

export interface Facts {
  readonly values: OptionValues;
  readonly definition?: Definition;
  /** It has a target and no source, which is enough for reading. `source` then has the target's columns. */
  readonly isForReading: boolean;
  readonly source: Loaded<SourceFacts>;
  /** With a target, for a draft that names none. */
  readonly findings: Loaded<Findings & { readonly target?: string }>;
  /** The roles of a target that exists, but that yore has never loaded. */
  readonly habits: Loaded<Suggestion | undefined>;
  readonly suggestions: readonly Suggestion[];
  /** Undefined until the key is checked, or where a constraint proves it. */
  readonly duplicates: Loaded<KeyCheck>;
  /** Why the key is known to be unique without a check. */
  readonly proof?: string;
  readonly problems: readonly Problem[];
  readonly writableSchema?: string;
  checkNow(): void;
}

/** Lets a draft be read before its target is chosen. */
const unnamedTarget = "yore_unnamed_target";

function read(draft: Draft): Pick<Facts, "values" | "definition" | "problems" | "isForReading"> {
  const values = readOptions(draft.yaml, draft.entry);
  try {
    const { definition } = readDraft(draft, values.target ? {} : { target: unnamedTarget });
    return { values, definition, problems: [], isForReading: false };
  } catch (error) {
    const { problems } = asRefusal(error);
    const lacksSource = sourceOptions.every((name) => values[name] === undefined);
    const isForReading =
      Boolean(values.target) && lacksSource && problems.length === 1 && problems[0]?.code === "missing_option";
    return { values, problems: isForReading ? [] : problems, isForReading };
  }
}

async function examine(context: Context, definition: Definition): Promise<Findings & { target?: string }> {
  const { source } = definition;
  const label = source.kind === "table" ? source.name : source.kind === "query" ? source.sql : (source.paths[0] ?? "");
  const target =
    definition.target === unnamedTarget
      ? await suggestTarget(context, label, { sourceDb: definition.sourceDb })
      : undefined;
  return { target, ...(await examineOptions(context, { ...definition, target: target ?? definition.target })) };
}

export function isTaken({ options }: Suggestion, values: OptionValues): boolean {
  const names = Object.keys(options) as OptionName[];
  return names.length > 0 && names.every((name) => values[name] !== undefined);
}

export function useFacts(draft: Draft): Facts {
  const parsed = useDerived(() => read(draft), [draft.yaml]);
  const { values, definition, isForReading } = parsed;
  const { types, decimal, ...reading } = definition?.csv ?? {};
  // Taking the suggested types must not start the search for suggestions again.
  const rows = JSON.stringify([definition?.source, definition?.sourceDb, definition?.loopQuery, reading]);
  const origin = JSON.stringify([rows, types, decimal, definition?.duplicates, values.at_filename]);
  const pinned = { pinned: true };
  const source = useLoad<SourceFacts>(
    "Reading the source",
    isForReading
      ? (context) => describeTable(context, values.target ?? "")
      : definition && (async (context) => ({ columns: await sourceColumns(context, definition) })),
    [origin, isForReading && values.target],
    pinned,
  );
  const findings = useLoad(
    "Looking at the rows",
    definition && ((context) => examine(context, definition)),
    [rows],
    pinned,
  );
  const { target } = values;
  const habits = useLoad(
    "Looking at the target",
    target !== undefined &&
      !values.columns?.valid_from &&
      ((context) => targetHabits(context, target, values.key_columns)),
    [target],
    pinned,
  );
  const key = definition?.keyColumns;
  const keyed = JSON.stringify([origin, key, values.at_column, values.event_time, values.event_order]);
  const [isAsked, setAsked] = useStateOf(keyed, false);
  const found = findings.value;
  const series = found?.suggestions.find(({ options, sure }) => sure && options.key_columns)?.options;
  const isAsFound = series ? whenOf(series) === whenOf(values) : whenOf(values) !== "log";
  const proof =
    found?.key?.verified && isAsFound && key?.join() === found.key.columns.join() ? found.key.basis : undefined;
  const checks = source.value && (isAsked || (!findings.loading && !found?.large && proof === undefined));
  const duplicates = useLoad(
    "Checking the key",
    checks && definition && key && ((context) => checkKey(context, definition, key)),
    [keyed],
    pinned,
  );
  const rights = useLoad(
    "Checking rights",
    definition && target !== undefined && source.value && ((context) => missingRights(context, definition)),
    [origin, target, values.layout, values.ledger_schema, JSON.stringify(values.columns)],
  );
  const failures = [source.error ?? duplicates.error ?? findings.error, rights.error].flatMap(
    (error) => error?.problems ?? [],
  );
  const suggestions = [habits.value, ...(found?.suggestions ?? [])].filter((one) => one !== undefined);
  return {
    ...parsed,
    source,
    findings,
    habits,
    suggestions: suggestions.filter((one) => one !== habits.value || Object.keys(one.options).length > 0),
    duplicates,
    proof,
    problems: [...parsed.problems, ...failures, ...(rights.value?.problems ?? [])],
    writableSchema: rights.value?.problems.length ? rights.value.writableSchema : undefined,
    checkNow: () => setAsked(true),
  };
}
