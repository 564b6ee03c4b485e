/** Blockers for columns that only the source has, or only the target. */

import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { displayIdent, displayName } from "../../warehouse/sql.ts";
import { accepts } from "../../warehouse/sql-error.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { Blocker } from "../patch/summary.ts";
import { listedColumns } from "./listed-columns.ts";
import { addedColumns, type Load } from "./load.ts";
import type { Schedule } from "./schedule.ts";

export function unexpectedColumns({ newColumns: columns, source, target }: Load): Blocker[] {
  return columns
    .filter(({ action }) => action === "fail")
    .map(({ name, type }) => ({
      code: "new_column",
      cause: `${source.label} has a column ${displayIdent(name)} (${type}) that ${displayName(target.name)} lacks.`,
      fix: "Set on_new_column to add or ignore, or name the column in data_columns or exclude_columns.",
    }));
}

/** The rows that are there get NULL in a new column, which a domain may forbid. */
export async function nullInOlderRows(db: Connection, load: Load): Promise<Blocker[]> {
  const blockers: Blocker[] = [];
  for (const { name, type, baseType } of addedColumns(load).filter((column) => column.domain)) {
    if (await accepts(db, `SELECT NULL::${type}`)) continue;
    blockers.push({
      code: "not_null",
      cause: `The new column ${displayIdent(name)} is ${type}, which forbids NULL, but the older versions have no value for it.`,
      fix: `Add it with: ALTER TABLE ${displayName(load.target.name)} ADD COLUMN ${displayIdent(name)} ${baseType};`,
    });
  }
  return blockers;
}

/** Columns that the source lacks are unknown in a past interval, and a blocker in one that reaches the present. */
export function lackingColumns(
  { valueColumns, source, target, definition }: Load,
  snapshots: Schedule["snapshots"],
): { blockers: Blocker[]; notices: string[] } {
  const last = snapshots.at(-1);
  const lacking = valueColumns.filter(
    (column) => !column.source || snapshots.some(({ missing }) => missing.includes(String(column.source?.name))),
  );
  const isNeeded = (column: (typeof lacking)[number]): boolean =>
    (last?.interval.until ?? null) === null &&
    (!column.source || (column.use !== "ignore" && last?.missing.includes(column.source.name) === true));
  return {
    blockers: lacking.filter(isNeeded).map(({ name, notNull }) => ({
      code: "missing_column",
      cause: `${displayName(target.name)} has a column ${displayIdent(name)} that ${last?.file ?? source.label} lacks.`,
      fix: definition.dataColumns
        ? "Bring it back, or take it out of the definition. A load in the past may lack it, if --until ends its interval."
        : `Bring it back; or list data_columns without it, to keep its last value${notNull ? "" : "; or add it to exclude_columns, to leave it NULL"}.`,
    })),
    notices: lacking
      .filter((column) => !isNeeded(column))
      .map(
        ({ name }) =>
          `${displayIdent(name)} is unknown where the source lacks it: it is not compared, and keeps the value last known at that time, or NULL.`,
      ),
  };
}

export function loadNotices({ definition, options, target, source, newColumns, withDelete }: Load): string[] {
  const notices = newColumns.flatMap(({ name, type, action }) => {
    if (action === "ignore") return `The new column ${displayIdent(name)} is ignored.`;
    return action === "add"
      ? `The column ${displayIdent(name)} (${type}) is added to ${displayName(target.name)}.`
      : [];
  });
  const unstored = target.table ? [] : namesOf(listedColumns(definition, options, target, source).marking);
  if (unstored.length > 0) {
    notices.push(
      `deleted_when reads ${unstored.join(", ")}, which is not stored. To keep its history, list it in data_columns.`,
    );
  }
  if (definition.loopQuery && withDelete) notices.push("Deletes are on, so keys outside the loop count as gone.");
  if (target.ledger.lastRun > 0 && target.ledger.firstRun > target.ledger.lastRun) {
    notices.push(`${displayName(target.name)} is ${target.table ? "empty" : "missing"}, so its history starts afresh.`);
  }
  return notices;
}
