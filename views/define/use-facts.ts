/** What the warehouse says about a draft: its source's columns, a likely key, duplicates and missing rights. */
import type { Context } from "../../src/commands/context.ts";
import {
  checkKey,
  type KeyCheck,
  type KeySuggestion,
  oneSnapshot,
  sourceColumns,
  suggestKey,
  suggestTarget,
} from "../../src/commands/define.ts";
import { describeTable } from "../../src/commands/describe.ts";
import { missingRights } from "../../src/commands/rights.ts";
import type { Definition } from "../../src/definition/definition.ts";
import { readOptions } from "../../src/definition/edit.ts";
import type { OptionValues } from "../../src/definition/options.ts";
import { asRefusal, type Problem } from "../../src/refusal.ts";
import type { Column } from "../../src/warehouse/catalog/table.ts";
import { useDerived, useStateOf } from "../shell/hooks.ts";
import { type Loaded, useLoad } from "../shell/use-load.ts";
import { type Draft, readDraft } from "./draft.ts";

export interface SourceFacts {
  readonly columns: readonly Column[];
  /** Reading all of it is left until asked for. */
  readonly large: boolean;
  readonly key?: KeySuggestion;
  /** For a draft that names none. */
  readonly target?: string;
}

export interface Facts {
  readonly values: OptionValues;
  readonly definition?: Definition;
  readonly source: Loaded<SourceFacts>;
  /** Undefined until the key is checked, or where a constraint proves it. */
  readonly duplicates: Loaded<KeyCheck>;
  /** Why the key is known to be unique without a check. */
  readonly proof?: string;
  readonly problems: readonly Problem[];
  readonly writableSchema?: string;
  checkNow(): void;
}

const checkedUnasked = 1_000_000;
/** Lets a draft be read before its target is chosen. */
const unnamedTarget = "yore_unnamed_target";

function read(draft: Draft): { values: OptionValues; definition?: Definition; problems: readonly Problem[] } {
  const values = readOptions(draft.yaml, draft.entry);
  try {
    return { values, problems: [], ...readDraft(draft, values.target ? {} : { target: unnamedTarget }) };
  } catch (error) {
    return { values, problems: asRefusal(error).problems };
  }
}

async function readSource(context: Context, definition: Definition): Promise<SourceFacts> {
  const { source } = definition;
  const columns = await sourceColumns(context, definition);
  const isNamed = source.kind === "table" && !source.name.includes("{{");
  const rows = isNamed ? (await describeTable(context, source.name)).estimatedRows : null;
  const label = source.kind === "table" ? source.name : source.kind === "query" ? source.sql : (source.paths[0] ?? "");
  const target = definition.target === unnamedTarget ? await suggestTarget(context, label) : undefined;
  const key = await suggestKey(context, oneSnapshot({ ...definition, target: target ?? definition.target }));
  return { columns, target, key, large: (rows ?? 0) > checkedUnasked || key?.verified === false };
}

export function useFacts(draft: Draft): Facts {
  const { values, definition, problems } = useDerived(() => read(draft), [draft.yaml]);
  const origin = JSON.stringify([definition?.source, definition?.loopQuery, definition?.csv]);
  const source = useLoad("Reading the source", definition && ((context) => readSource(context, definition)), [origin], {
    pinned: true,
  });
  const key = definition?.keyColumns;
  const keyed = `${origin} ${key?.join("\n")}`;
  const [isAsked, setAsked] = useStateOf(keyed, false);
  const suggested = source.value?.key;
  const proof = suggested?.verified && key?.join() === suggested.columns.join() ? suggested.basis : undefined;
  const checks = source.value && (isAsked || (!source.value.large && proof === undefined));
  const duplicates = useLoad(
    "Checking the key",
    checks && definition && key && ((context) => checkKey(context, oneSnapshot(definition), key)),
    [keyed],
    { pinned: true },
  );
  const rights = useLoad(
    "Checking rights",
    definition && values.target !== undefined && source.value && ((context) => missingRights(context, definition)),
    [origin, values.target, values.layout, values.ledger_schema],
  );
  const failures = [source.error, duplicates.error, rights.error].flatMap((error) => error?.problems ?? []);
  return {
    values,
    definition,
    source,
    duplicates,
    proof,
    problems: [...problems, ...failures, ...(rights.value?.problems ?? [])],
    writableSchema: rights.value?.problems.length ? rights.value.writableSchema : undefined,
    checkNow: () => setAsked(true),
  };
}
