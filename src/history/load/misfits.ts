/** Source values that the target's types would round, cut or reject. Only looked for once a conversion has failed. */

import { Refusal } from "../../refusal.ts";
import { displayCell } from "../../text/cell.ts";
import { counted } from "../../text/count.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { alterColumn, printedIdent } from "../../warehouse/catalog/printed-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { allOf, displayIdent, displayName, ident, literal, outputText, qualified } from "../../warehouse/sql.ts";
import { accepts } from "../../warehouse/sql-error.ts";
import { evidence } from "../patch/evidence.ts";
import type { Stage } from "../patch/stage.ts";
import { keyNames } from "../patch/steps.ts";
import type { Blocker } from "../patch/summary.ts";
import { comparable, named } from "../table/comparing.ts";
import { conversion, isJson, widerType } from "./conversion.ts";
import type { Load, LoadColumn } from "./load.ts";
import { type Convert, sourceRows } from "./source-side.ts";

export interface Misfits {
  readonly blockers: readonly Blocker[];
  /** Sets their rows aside, so that the other changes can still be worked out. */
  readonly fitting: Load["fitting"];
  /** Raises no error, since the server may convert a row before it sets it aside. */
  readonly convert: Convert;
}

interface Suspect {
  readonly column: LoadColumn;
  readonly source: Column;
  /** A function: false for a value that would be rounded or cut, NULL for one that would be rejected. */
  readonly fits: string;
}

export async function findMisfits(stage: Stage, load: Load): Promise<Misfits> {
  await refuseStoredMisfits(stage, load);
  const suspects: Suspect[] = [];
  for (const column of [...load.keyColumns, ...load.storedColumns]) {
    const { source } = column;
    const converted = source && conversion(source, column, "$1");
    if (!source || column.lost || !converted?.loses) continue;
    const fits = stage.scratch.sql(`fits_${suspects.length}`, "FUNCTION");
    const body = `BEGIN RETURN num_nulls(${converted.cast}) >= 0 AND ${converted.loses} IS NOT TRUE;
      EXCEPTION WHEN data_exception OR integrity_constraint_violation OR feature_not_supported THEN RETURN NULL; END`;
    await stage.run(`CREATE FUNCTION ${fits}(${source.baseType}) RETURNS boolean LANGUAGE plpgsql AS ${literal(body)}`);
    suspects.push({ column, source, fits });
  }
  const orNull: Convert = (column, source, value) =>
    `CASE WHEN ${suspects.find((suspect) => suspect.column === column)?.fits}(${value}) THEN ${conversion(source, column, value).cast} END`;
  const blockers = new Map<Suspect, Blocker>();
  for (const [index, suspect] of suspects.entries()) {
    const blocker = await misfitBlocker(stage, load, suspect, index);
    if (blocker) blockers.set(suspect, blocker);
  }
  const allFit = (columns: readonly LoadColumn[]): string =>
    allOf(
      [...blockers.keys()].map(
        ({ column, source, fits }) => columns.includes(column) && `${fits}(s.${ident(source.name)}) IS TRUE`,
      ),
    );
  const fitting = { key: allFit(load.keyColumns), values: allFit(load.storedColumns) };
  return { blockers: [...blockers.values()], fitting, convert: orNull };
}

/** Another writer may have stored json that cannot be compared, and then no change can be worked out. */
async function refuseStoredMisfits({ db }: Stage, { target, valueColumns }: Load): Promise<void> {
  for (const column of valueColumns.filter((each) => !each.isNew && isJson(each))) {
    const value = comparable(column, named("t")(column, 0));
    if (await accepts(db, `SELECT count(${value}) FROM ${qualified(target.name)} t`)) continue;
    throw new Refusal({
      code: "value_does_not_fit",
      cause: `${displayIdent(column.name)} in ${displayName(target.name)} holds json that cannot be compared: a number beyond numeric's range, or half a surrogate pair.`,
      fix: `Mend that value, or keep it with: ${alterColumn(target.name, column.name)} TYPE text${column.category === "A" ? "[]" : ""};`,
    });
  }
}

async function misfitBlocker(
  stage: Stage,
  load: Load,
  { column, source, fits }: Suspect,
  index: number,
): Promise<Blocker | undefined> {
  const { keyColumns, target } = load;
  const key = keyColumns.map(
    (each, place) => `${outputText(`s.${ident(String(each.source?.name))}`)} AS k${place + 1}`,
  );
  const value = `s.${ident(source.name)}`;
  const { name, count } = await stage.table(
    `misfits_${index}`,
    `SELECT ${key.join(", ")}, ${outputText(value)} AS value, ${fits}(${value}) AS fits
FROM ${sourceRows(load, "live")} s WHERE ${fits}(${value}) IS NOT TRUE`,
  );
  const shown = namesOf(keyColumns).map((keyName, place) => `k${place + 1} AS ${ident(keyName)}`);
  const select = `SELECT ${shown.join(", ")}, value AS ${ident(`${source.name} in the source`)} FROM ${name} m ORDER BY ${keyNames(keyColumns, "m").join(", ")}`;
  const found = await evidence(stage.db, target, keyColumns, select);
  if (!found) return undefined;
  const [table, own] = [displayName(target.name), displayIdent(column.name)];
  const rejected = (await stage.db.query(`SELECT FROM ${name} WHERE fits IS NULL LIMIT 1`)).rowCount > 0;
  const wider = widerType(column, source, target.timeZone);
  const unbounded = { ...column, type: column.baseType, modifier: -1, domain: false };
  const { cast, loses = "false" } = conversion(source, unbounded, `m.value::${source.baseType}`);
  const holdsAll = `SELECT FROM ${name} m HAVING count(${cast}) >= 0 AND bool_or(${loses}) IS NOT TRUE`;
  const widens = wider !== column.baseType || (await accepts(stage.db, holdsAll));
  const widening = column.isNew
    ? `types: {${column.name}: ${wider?.replace(/ USING .*/, "")}}`
    : `${alterColumn(target.name, column.name)} TYPE ${wider}`;
  const inQuery = rejected
    ? "replace them in a query"
    : `accept the loss in a query: ${printedIdent(source.name)}::${column.type}`;
  return {
    code: "value_does_not_fit",
    cause: `${own} is ${column.type} in ${table}, which would round, cut or reject ${counted(count, "value")} of the source, such as ${displayCell(found.first.at(-1) ?? null).slice(0, 60)} (${found.examples}).`,
    fix: wider && widens ? `Keep them with: ${widening}; or ${inQuery}.` : `Correct them in the source, or ${inQuery}.`,
    rows: found.rows,
  };
}
