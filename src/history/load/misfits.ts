/** Source values that the target's types would round, cut or reject. Only looked for once a conversion has failed. */

import { displayCell } from "../../text/cell.ts";
import { counted } from "../../text/count.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { displayIdent, displayName, ident, literal, outputText } from "../../warehouse/sql.ts";
import { accepts } from "../../warehouse/sql-error.ts";
import { evidence } from "../patch/evidence.ts";
import type { Stage } from "../patch/stage.ts";
import { keyNames } from "../patch/steps.ts";
import type { Blocker } from "../patch/summary.ts";
import { conversion, widerType } from "./conversion.ts";
import type { Load, LoadColumn } from "./load.ts";
import { type Convert, sourceRows } from "./source-side.ts";

export interface Misfits {
  readonly blockers: readonly Blocker[];
  /** The columns that they are about. */
  readonly unfit: readonly string[];
  /** Gives NULL for each value that does not fit, so that the other changes can still be worked out. */
  readonly convert: Convert;
}

interface Suspect {
  readonly column: LoadColumn;
  readonly source: Column;
  /** A function: false for a value that would be rounded or cut, NULL for one that would be rejected. */
  readonly fits: string;
}

export async function findMisfits(stage: Stage, load: Load): Promise<Misfits> {
  const suspects: Suspect[] = [];
  for (const column of [...load.keyColumns, ...load.storedColumns]) {
    const { source } = column;
    const converted = source && conversion(source, column, "$1");
    if (!source || !converted?.loses) continue;
    const fits = stage.scratch.sql(`fits_${suspects.length}`, "FUNCTION");
    const body = `BEGIN RETURN num_nulls(${converted.cast}) >= 0 AND ${converted.loses} IS NOT TRUE;
      EXCEPTION WHEN data_exception OR integrity_constraint_violation OR feature_not_supported THEN RETURN NULL; END`;
    await stage.run(`CREATE FUNCTION ${fits}(${source.baseType}) RETURNS boolean LANGUAGE plpgsql AS ${literal(body)}`);
    suspects.push({ column, source, fits });
  }
  const orNull: Convert = (column, source, value) =>
    `CASE WHEN ${suspects.find((suspect) => suspect.column === column)?.fits}(${value}) THEN ${conversion(source, column, value).cast} END`;
  const blockers = new Map<string, Blocker>();
  for (const [index, suspect] of suspects.entries()) {
    const blocker = await misfitBlocker(stage, load, suspect, index);
    if (blocker) blockers.set(suspect.column.name, blocker);
  }
  return { blockers: [...blockers.values()], unfit: [...blockers.keys()], convert: orNull };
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
  const widens = wider !== column.baseType || (await accepts(stage.db, `SELECT count(value::${wider}) FROM ${name}`));
  const inQuery = rejected
    ? "replace them in a query"
    : `accept the loss in a query: ${displayIdent(source.name)}::${column.type}`;
  return {
    code: "value_does_not_fit",
    cause: `${own} is ${column.type} in ${table}, which would round, cut or reject ${counted(count, "value")} of the source, such as ${displayCell(found.first.at(-1) ?? null).slice(0, 60)} (${found.examples}).`,
    fix:
      wider && widens
        ? `Keep them with: ALTER TABLE ${table} ALTER COLUMN ${own} TYPE ${wider}; or ${inQuery}.`
        : `Correct them in the source, or ${inQuery}.`,
    rows: found.rows,
  };
}
