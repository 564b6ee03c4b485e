import type { HistoryOptions } from "../../definition/definition.ts";
import { Refusal } from "../../refusal.ts";
import { suggestNearest } from "../../text/nearest.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import { databaseDefaults } from "../../warehouse/catalog/database-defaults.ts";
import { findTable, unknownTable } from "../../warehouse/catalog/describe-table.ts";
import type { Column, Table } from "../../warehouse/catalog/table.ts";
import { resolveTableName } from "../../warehouse/catalog/table-name.ts";
import { displayName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { learnZone } from "../../warehouse/zone-offsets.ts";
import { layouts, recogniseLayout } from "../table/layouts.ts";
import { createdRoles, existingRoles, located } from "../table/roles.ts";
import { type History, plainColumns, type Target } from "../table/target.ts";
import { findLedger, type StoredShape } from "./find-ledger.ts";

/** Finds a target, its ledger and its layout. Call it before the history's settings are in force. */
export async function locateTarget(db: Connection, stated: HistoryOptions): Promise<Target> {
  const name = await resolveTableName(db, stated.target);
  const table = await findTable(db, name);
  const ledger = await findLedger(db, name, table, stated);
  const options = table && ledger.lastLoad ? withStoredShape(stated, ledger.lastLoad.shape, table) : stated;
  const layout = layouts[options.layout ?? recogniseLayout(namesOf(table?.columns ?? [])) ?? "standard"];
  // Listing the zones takes the server 30 ms, so one that the ledger already has is not looked up again.
  const zone = stated.timeZone;
  if (zone && zone !== "UTC" && zone !== ledger.lastLoad?.shape.timeZone) await checkTimeZone(db, stated, zone);
  const timeZone = options.timeZone ?? (layout.localTime ? (await databaseDefaults(db)).timeZone : "UTC");
  await learnZone(db, timeZone);
  return {
    name,
    table,
    layout,
    ...(table ? existingRoles(table, layout, options) : createdRoles(layout, options)),
    endOfTime: options.endOfTime,
    timeZone,
    ledger,
  };
}

/** What the last load said of the table holds until a definition says otherwise, so its name alone is enough. */
function withStoredShape(stated: HistoryOptions, shape: StoredShape, table: Table): HistoryOptions {
  const stillThere = Object.entries(shape.columns).filter(([, name]) => matchColumn(table.columns, name));
  const sameLayout = (stated.layout ?? shape.layout) === shape.layout;
  if (!sameLayout || !stillThere.some(([role]) => role === "valid_from")) return stated;
  return {
    ...stated,
    layout: shape.layout,
    columns: { ...Object.fromEntries(stillThere), ...stated.columns },
    flags: { ...shape.flags, ...stated.flags },
    endOfTime: stated.endOfTime === undefined ? shape.endOfTime : stated.endOfTime,
    timeZone: stated.timeZone ?? shape.timeZone,
  };
}

/** Only a zone's name will do: PostgreSQL reads an offset such as UTC+2 the POSIX way, as two hours west. */
async function checkTimeZone(db: Connection, options: HistoryOptions, zone: string): Promise<void> {
  const { rowCount } = await db.query("SELECT FROM pg_timezone_names WHERE lower(name) = lower($1)", [zone]);
  if (rowCount > 0) return;
  throw new Refusal({
    code: "bad_time_zone",
    cause: `${located(options, "time_zone")}${JSON.stringify(zone)} is not the name of a time zone.`,
    fix: "Use a name such as UTC or Europe/Berlin.",
  });
}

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
