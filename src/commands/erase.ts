import type { Definition, HistoryOptions } from "../definition/definition.ts";
import { type EraseOptions, keyIs, knownKey, named, stageErase } from "../history/index.ts";
import { Refusal } from "../refusal.ts";
import { scrubberOf, type Telling } from "../text/scrub.ts";
import { matchColumn } from "../warehouse/catalog/column-name.ts";
import { allOf, ident } from "../warehouse/sql.ts";
import type { Context } from "./context.ts";
import { askSource, definitionsOf } from "./definitions-of.ts";
import type { Mend } from "./mend.ts";

type Erasure = Pick<EraseOptions, "key" | "columns" | "note">;

/** Removes a key, or empties some of its columns, in the warehouse and then in this machine's session history. */
export async function erasing(context: Context, history: HistoryOptions, erasure: Erasure): Promise<Mend> {
  const loaders = (await definitionsOf(context, history)).flatMap(({ name, definition }) =>
    definition ? { name, definition } : [],
  );
  const notices =
    loaders.length > 0
      ? []
      : ["No definition here loads this table, so see for yourself that its source no longer has those values."];
  for (const loader of loaders) notices.push(await sourceNotice(context, loader, erasure));
  // A pass that changes nothing shows what the session history holds.
  const stored: (readonly string[])[] = [];
  context.recorder.scrub?.((texts) => {
    stored.push(texts);
    return (text) => text;
  });
  let telling: Telling = { values: [], words: [] };
  const onValues = (found: Telling): void => {
    telling = found;
  };
  return {
    target: history.target,
    stager: (stage, staging) =>
      stageErase(stage, history, staging, { ...erasure, notices, texts: stored.flat(), onValues }),
    afterwards({ recorder }) {
      if (recorder.scrub?.(scrubberOf.bind(undefined, telling)) !== false) return;
      const cause = "The erase has landed, but this machine's session history could not be scrubbed.";
      throw new Refusal(
        { code: "unwritable_file", cause, fix: "Close yore's other sessions, and run `yore sessions --clear`." },
        "failed",
      );
    },
  };
}

async function sourceNotice(
  context: Context,
  { name, definition }: { readonly name: string; readonly definition: Definition },
  { key, columns }: Erasure,
): Promise<string> {
  const has = await askSource(context, definition, "rows", async (db, source, target) => {
    const inSource = (names: readonly string[]) => names.flatMap((each) => matchColumn(source.columns, each) ?? []);
    const keyColumns = inSource(knownKey(target, definition) ?? []);
    if (source.skipped || keyColumns.length !== key.length)
      throw new Refusal({ code: "bad_source", cause: "It does not have the key's columns.", fix: "" });
    const filled =
      columns &&
      `num_nonnulls(${["NULL", ...inSource(columns).map((column) => `s.${ident(column.name)}`)].join(", ")}) > 0`;
    const sql = `SELECT FROM ${source.relation} s WHERE ${allOf([keyIs(keyColumns, named("s"), key), filled])} LIMIT 1`;
    return (await db.query(sql)).rowCount > 0;
  });
  const what = columns ? "such values for this key" : "this key";
  if (has instanceof Refusal)
    return `The source of ${name} could not be read, so it may still have ${what}. ${has.problems[0]?.cause}`;
  return has
    ? `The source of ${name} still has ${what}, so the next load will undo the erasure. Erase there too.`
    : `The source of ${name} no longer has ${what}.`;
}
