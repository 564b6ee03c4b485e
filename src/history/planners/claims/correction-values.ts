/** The values that a correction sets: which columns take them, and whether they fit. */

import { Refusal } from "../../../refusal.ts";
import { displayCell } from "../../../text/cell.ts";
import { suggestNearest } from "../../../text/nearest.ts";
import { matchColumn, namesOf } from "../../../warehouse/catalog/column-name.ts";
import type { Column } from "../../../warehouse/catalog/table.ts";
import { displayIdent, displayName, embedded, literal } from "../../../warehouse/sql.ts";
import { isValueError } from "../../../warehouse/sql-error.ts";
import type { Cell } from "../../../warehouse/warehouse.ts";
import { type Conversion, conversion } from "../../load/conversion.ts";
import { cellOf } from "../../read/keys.ts";
import { withCollation } from "../../table/comparing.ts";
import type { Mending } from "../mending.ts";

/** A value; a `word`, which may stand for NULL as in a key; or a user's SQL over the version's columns. */
export type Assignment = { readonly column: string } & (
  | { readonly value: Cell }
  | { readonly word: string }
  | { readonly sql: string }
);

export interface Assigned {
  readonly column: Column;
  /** Its new value, as SQL of type text: every type reads text, and a cast from it can be tested for loss. */
  readonly text: string;
}

export function badCorrection(cause: string, fix: string): Refusal {
  return new Refusal({ code: "bad_correction", cause, fix });
}

export function assignedColumns(mending: Mending, assignments: readonly Assignment[]): Assigned[] {
  const assigned = assignments.map((assignment): Assigned => {
    const column = correctable(mending, assignment.column);
    // Inside CASE the server refuses a function that returns a set, which would give a version no value or several.
    if ("sql" in assignment) return { column, text: `CASE WHEN true THEN ${embedded(assignment.sql)}::text END` };
    return {
      column,
      text: `${literal("word" in assignment ? cellOf(column, assignment.word) : assignment.value)}::text`,
    };
  });
  const twice = assigned.find(({ column }, index) => assigned.findIndex((each) => each.column === column) < index);
  if (twice) throw badCorrection(`${displayIdent(twice.column.name)} is set twice.`, "Give each column one value.");
  return assigned;
}

function correctable({ history, shape }: Mending, name: string): Column {
  const settable = shape.storedColumns.filter(({ use }) => use !== "hash");
  const column = matchColumn(history.table.columns, name);
  if (!column) {
    const cause = `${displayName(history.name)} has no column ${name}.`;
    throw new Refusal({ code: "unknown_column", cause, fix: suggestNearest(name, namesOf(settable)) });
  }
  const found = settable.find((each) => each.name === column.name);
  if (found) return found;
  const own = displayIdent(column.name);
  if (namesOf(history.keyColumns).includes(column.name)) {
    const fix =
      "Load the right key, also for the past that it should have. Then delete the wrong key's versions with --delete.";
    throw badCorrection(`${own} is part of the key, which tells whose history it is.`, fix);
  }
  if (namesOf(history.valueColumns).includes(column.name)) {
    throw badCorrection(`The database fills ${own} itself.`, "Correct another column.");
  }
  throw badCorrection(
    `${own} is a technical column, which yore keeps.`,
    "To give a version other dates, use --move with --from and --to.",
  );
}

/** Text as the column's type. */
export function asTypeOf(column: Column, text: string): Conversion {
  const asText = { ...column, type: "text", baseType: "text", category: "S", domain: false, modifier: -1 } as const;
  const { cast, loses } = conversion(asText, column, text);
  return { cast: withCollation(`(${cast})`, column), loses };
}

/** The table `picked` has the texts as n1 …. */
export async function refuseMisfits({ stage }: Mending, assigned: readonly Assigned[], picked: string): Promise<void> {
  for (const [index, { column }] of assigned.entries()) {
    const text = `n${index + 1}`;
    const { cast, loses } = asTypeOf(column, text);
    if (!loses) continue;
    const refuse = (what: string): Refusal =>
      new Refusal({
        code: "value_does_not_fit",
        cause: `${displayIdent(column.name)} is ${column.type}, which ${what}.`,
        fix: "Give a value of that type.",
      });
    const { rows } = await stage.db
      .query(`SELECT ${text}, (${cast})::text FROM ${picked} WHERE num_nulls(${cast}) < 0 OR ${loses} LIMIT 1`)
      .catch((error: unknown) => {
        throw isValueError(error) ? refuse(`rejects that value: ${error.serverMessage}`) : error;
      });
    const [given, stored] = rows[0]?.map((cell) => displayCell(cell).slice(0, 60)) ?? [];
    if (given !== undefined) throw refuse(`would turn ${given} into ${stored}`);
  }
}
