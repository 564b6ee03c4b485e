import type { HistoryOptions } from "../../definition/definition.ts";
import { Refusal } from "../../refusal.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import { databaseDefaults } from "../../warehouse/catalog/database-defaults.ts";
import { findTable } from "../../warehouse/catalog/describe-table.ts";
import type { Table } from "../../warehouse/catalog/table.ts";
import { resolveTableName } from "../../warehouse/catalog/table-name.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { findLedger, type StoredShape } from "../ledger/find-ledger.ts";
import type { Target } from "./history.ts";
import { layouts, recogniseLayout } from "./layouts.ts";
import { createdRoles, existingRoles, located } from "./resolve-roles.ts";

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
  return {
    name,
    table,
    layout,
    ...(table ? existingRoles(table, layout, options) : createdRoles(layout, options)),
    endOfTime: options.endOfTime,
    timeZone: options.timeZone ?? (layout.localTime ? (await databaseDefaults(db)).timeZone : "UTC"),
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
