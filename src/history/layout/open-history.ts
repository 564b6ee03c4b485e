import type { HistoryOptions } from "../../definition/definition.ts";
import { Refusal } from "../../refusal.ts";
import { suggestNearest } from "../../text/nearest.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import { unknownTable } from "../../warehouse/catalog/describe-table.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { displayName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { type History, plainColumns, type Target } from "./history.ts";
import { locateTarget } from "./locate-target.ts";
import { located } from "./resolve-roles.ts";

/** An existing history table with its key. Call it before the history's settings are in force. */
export async function openHistory(db: Connection, options: HistoryOptions): Promise<History> {
  const target = await locateTarget(db, options);
  if (!target.table) throw await unknownTable(db, target.name, options.locate?.("target"));
  return withKey({ ...target, table: target.table }, options);
}

/** The key as far as it can be told without a source. */
export function knownKey(target: Target, options: Pick<HistoryOptions, "keyColumns">): readonly string[] | undefined {
  return options.keyColumns ?? target.ledger.lastLoad?.keyColumns ?? indexedKeys(target)[0];
}

export function withKey(target: Target & Pick<History, "table">, options: HistoryOptions): History {
  const names = knownKey(target, options);
  if (!names) {
    throw new Refusal({
      code: "no_key",
      cause: `Neither the ledger nor an index tells the key of ${displayName(target.name)}.`,
      fix: "Name it with --key, or with key_columns in a definition.",
    });
  }
  const columns = plainColumns(target);
  const keyColumns = names.map((name): Column => {
    const column = matchColumn(columns, name);
    if (column) return column;
    throw new Refusal({
      code: "unknown_column",
      cause: `${located(options, "key_columns", name)}${displayName(target.name)} has no column ${name}.`,
      fix: suggestNearest(name, namesOf(columns)),
    });
  });
  return { ...target, keyColumns, valueColumns: columns.filter((column) => !keyColumns.includes(column)) };
}

/** Keys that the target's indexes tell. One with no technical column and no WHERE identifies a row, not a key. */
export function indexedKeys(target: Target): string[][] {
  const plain = new Set(namesOf(plainColumns(target)));
  return (target.table?.uniqueKeys ?? []).flatMap(({ columns, partial }) => {
    const key = columns.filter((name) => plain.has(name));
    return key.length > 0 && (partial || key.length < columns.length) ? [key] : [];
  });
}
