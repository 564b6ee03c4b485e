/** Blockers for columns that only the source has, or only the target. */

import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import { printedIdent, printedName } from "../../warehouse/catalog/printed-name.ts";
import { displayIdent, displayName } from "../../warehouse/sql.ts";
import { accepts } from "../../warehouse/sql-error.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { namedColumns } from "../ledger/open-target.ts";
import type { Blocker } from "../patch/summary.ts";
import { canHold, roleResembled } from "../table/guessed-roles.ts";
import { loadedColumns } from "../table/stored-shape.ts";
import { listedColumns } from "./listed-columns.ts";
import { addedColumns, type Load, type LoadColumn, lackedColumns } from "./load.ts";
import type { Schedule } from "./schedule.ts";

export function unexpectedColumns(
  { newColumns: columns, source, target }: Load,
  renamed: readonly string[],
): Blocker[] {
  return columns
    .filter(({ name, action }) => action === "fail" && !renamed.includes(name))
    .map(({ name, type }) => ({
      code: "new_column",
      cause: `${source.label} has a column ${displayIdent(name)} (${type}) that ${displayName(target.name)} lacks.`,
      fix: "Set on_new_column to add or ignore, or name the column in data_columns or exclude_columns.",
    }));
}

/** Left at its default or its last value, such a column would mislead those who read it. */
function lookalikes({ definition, target, storedColumns }: Load): LoadColumn[] {
  const explained = [...namedColumns(definition), ...loadedColumns(target)].map((name) => ({ name }));
  return storedColumns.filter(
    (column) =>
      (!column.source || column.lost) &&
      column.use !== "hash" &&
      roleResembled(column) &&
      !matchColumn(explained, column.name),
  );
}

export function unmappedColumns(load: Load): Blocker[] {
  return lookalikes(load).map((column) => ({
    code: "unmapped_column",
    cause: `Only ${displayName(load.target.name)} has ${displayIdent(column.name)} (${column.type}). It looks technical, but plays no role, so no load would keep it up.`,
    fix: `${canHold(roleResembled(column), column) ? `Give it its role, as columns: {${roleResembled(column)}: ${column.name}}` : `columns gives it no role, as ${roleResembled(column)} cannot be of that type`}. If new versions may leave it at its default, add it to exclude_columns.`,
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
      fix: `Add it with: ALTER TABLE ${printedName(load.target.name)} ADD COLUMN ${printedIdent(name)} ${baseType};`,
    });
  }
  return blockers;
}

/** Columns that the source lacks are unknown in a past interval, and a blocker in one that reaches the present. */
export function lackingColumns(
  load: Load,
  snapshots: Schedule["snapshots"],
  renamed: readonly string[],
): { blockers: Blocker[]; notices: string[] } {
  const { source, target, definition } = load;
  const last = snapshots.at(-1);
  const explained = [...renamed, ...namesOf(lookalikes(load))];
  const missing = snapshots.flatMap((snapshot) => snapshot.missing);
  const lacking = lackedColumns(load, missing).filter(({ name }) => !explained.includes(name));
  const isNeeded = (column: LoadColumn): boolean =>
    (last?.interval.until ?? null) === null &&
    definition.onMissingColumn !== "keep" &&
    (!column.source || (column.use !== "ignore" && last?.missing.includes(column.source.name) === true));
  return {
    blockers: lacking.filter(isNeeded).map(({ name, refusesNull }) => ({
      code: "missing_column",
      cause: `${source.dated?.files.length && !target.table ? "Earlier files have" : `${displayName(target.name)} has`} a column ${displayIdent(name)} that ${last?.file ?? source.label} lacks.`,
      fix: `Bring it back; or set on_missing_column: keep, so that each key keeps its last value${refusesNull ? "" : ", or null, so that it is NULL from then on"}. A load in the past may lack it, if --until ends its interval.`,
    })),
    notices: lacking
      .filter((column) => !isNeeded(column))
      .map(
        ({ name }) =>
          `${displayIdent(name)} is unknown where the source lacks it: it is not compared, and keeps the value last known at that time, or NULL.`,
      ),
  };
}

export function loadNotices({
  definition,
  options,
  target,
  source,
  newColumns,
  withDelete,
  storedColumns,
}: Load): string[] {
  const notices = newColumns.flatMap(({ name, type, action }) => {
    if (action === "ignore") return `The new column ${displayIdent(name)} is ignored.`;
    return action === "add"
      ? `The column ${displayIdent(name)} (${type}) is added to ${displayName(target.name)}.`
      : [];
  });
  for (const { name, lost } of storedColumns.filter(
    (column) => column.lost && column.lost === definition.onMissingColumn,
  )) {
    const holds = lost === "keep" ? "each key keeps its last value" : "it is NULL";
    notices.push(`${source.label} lacks ${displayIdent(name)}, so ${holds}.`);
  }
  for (const role of target.guessed ?? []) {
    const name = target.roles[role]?.name ?? role;
    notices.push(
      `Only the target has ${displayIdent(name)}, so yore keeps it up from now on${name === role ? "" : `, as ${role}`}.`,
    );
  }
  const unstored = target.table ? [] : namesOf(listedColumns(definition, options, target, source).marking);
  if (unstored.length > 0) {
    notices.push(
      `deleted_when reads ${unstored.join(", ")}, which is not stored. To keep it, list it in data_columns with all the other data.`,
    );
  }
  if (definition.eventTime && definition.withDelete && !definition.deletedWhen)
    notices.push("with_delete has no effect on a log, from which keys may be absent. deleted_when tells its deletes.");
  if (definition.loopQuery && withDelete) notices.push("Deletes are on, so keys outside the loop count as gone.");
  if (target.ledger.lastRun > 0 && target.ledger.firstRun > target.ledger.lastRun) {
    notices.push(`${displayName(target.name)} is ${target.table ? "empty" : "missing"}, so its history starts afresh.`);
  }
  return notices;
}
