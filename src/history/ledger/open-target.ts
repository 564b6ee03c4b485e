import type { Definition, HistoryOptions } from "../../definition/definition.ts";
import { Refusal } from "../../refusal.ts";
import { suggestNearest } from "../../text/nearest.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import { findTable, unknownTable } from "../../warehouse/catalog/describe-table.ts";
import type { Column, Table } from "../../warehouse/catalog/table.ts";
import { resolveTableName } from "../../warehouse/catalog/table-name.ts";
import { displayName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { learnZone } from "../../warehouse/zone-offsets.ts";
import { withGuessedRoles } from "../table/guessed-roles.ts";
import { endSteps, endsSeen, looksExclusive, looksInclusive, wasInclusive } from "../table/inclusive-ends.ts";
import { type LayoutName, layouts, recogniseLayout } from "../table/layouts.ts";
import { createdRoles, existingRoles, located } from "../table/roles.ts";
import { lastShape, type StoredShape } from "../table/stored-shape.ts";
import { type History, plainColumns, type Target } from "../table/target.ts";
import { findLedger, formerZone } from "./find-ledger.ts";

/** A saved plan states the step too. */
type Stated = HistoryOptions & Pick<StoredShape, "endStep">;

/** Finds a target, its ledger and how to read its rows. Call it before the history's settings are in force. */
export async function locateTarget(db: Connection, stated: Stated): Promise<Target> {
  const target = await findTarget(db, stated);
  const last = lastShape(target);
  const { periodEnd = last?.periodEnd } = stated;
  if (periodEnd === "exclusive") {
    const stillInclusive = last?.endStep && (await endsSeen(db, target, keyColumnsOf(target, stated))) === last.endStep;
    return stillInclusive ? { ...target, endsInDoubt: wasInclusive(target) } : target;
  }
  const { ends } = target.layout;
  const endStep = stated.endStep ?? last?.endStep;
  if (endStep) return { ...target, endStep };
  if (ends === "exclusive" && !periodEnd) return target;
  const seen = target.table && (await endsSeen(db, target, keyColumnsOf(target, stated)));
  const own = ends === "exclusive" ? undefined : ends;
  if (!periodEnd && !own) {
    return seen && seen !== "exclusive" ? { ...target, endsInDoubt: looksInclusive(target, seen) } : target;
  }
  if (seen === "exclusive") return { ...target, endsInDoubt: looksExclusive(target) };
  const steps = endSteps(target);
  return { ...target, endStep: seen ?? steps.find((step) => step === own) ?? steps[0] };
}

/** The same from the catalog and the ledger alone, for those who read none of its rows. */
export async function findTarget(db: Connection, stated: HistoryOptions): Promise<Target> {
  checkWorkMem(stated);
  const name = await resolveTableName(db, stated.target);
  const table = await findTable(db, name);
  const ledger = await findLedger(db, name, table, stated);
  const last = lastShape({ ledger });
  const options = withLayout(table && last ? withStoredShape(stated, last, table) : stated, table);
  const layout = layouts[options.layout];
  // Listing the zones takes the server 30 ms, so one that the ledger already has is not looked up again.
  const zone = stated.timeZone;
  if (zone && zone !== "UTC" && zone !== last?.timeZone) await checkTimeZone(db, stated, zone);
  const timeZone = zone ?? last?.timeZone ?? (await formerZone(db, ledger, table)) ?? (await connectionZone(db));
  await learnZone(db, timeZone);
  const target = {
    name,
    table,
    layout,
    ...(table ? existingRoles(table, layout, options) : createdRoles(layout, options)),
    endOfTime: options.endOfTime,
    timeZone,
    workMem: stated.workMem,
    ledger,
    cluster: (await db.query("SELECT FROM pg_extension WHERE extname = 'citus'")).rowCount > 0,
  };
  // Until a load has set the source beside it, any other column may be data, as all are where a tool copies them.
  const isSettled = last?.periodEnd || (ledger.undoExists && !ledger.readable) || layout.ends;
  return isSettled ? target : withGuessedRoles(target, stated, namedColumns(stated), ["is_current", "is_latest"]);
}

/** Those that a definition gives a use. */
export function namedColumns(options: Partial<Definition>): string[] {
  const { dataColumns, ignoreColumns, inplaceColumns, excludeColumns } = options;
  return [dataColumns, ignoreColumns, inplaceColumns, excludeColumns].flatMap((names) => names ?? []);
}

function keyColumnsOf(target: Target, options: HistoryOptions): Column[] | undefined {
  const key = knownKey(target, options)?.flatMap((name) => matchColumn(plainColumns(target), name) ?? []);
  return key?.length ? key : undefined;
}

async function connectionZone(db: Connection): Promise<string> {
  const zone = (await db.query("SHOW TimeZone")).rows.join();
  return /^(etc\/)?(utc|uct|gmt[-+]?0?|zulu|universal)$/i.test(zone) ? "UTC" : zone;
}

/** What the last load said of the table holds until a definition says otherwise, so its name alone is enough. */
function withStoredShape(stated: HistoryOptions, shape: StoredShape, table: Table): HistoryOptions {
  const stillThere = Object.entries(shape.columns).filter(([, name]) => matchColumn(table.columns, name));
  const sameLayout = (stated.layout ?? shape.layout) === shape.layout;
  if (!sameLayout || !stillThere.some(([role]) => role === "valid_from")) return stated;
  // A role that was only recognised gives way to a definition that makes its column data.
  const isData = (name: string): boolean => (stated as Partial<Definition>).dataColumns?.includes(name) ?? false;
  const kept = stillThere.filter(([role, name]) => role in layouts[shape.layout].columns || !isData(name));
  return {
    ...stated,
    layout: shape.layout,
    columns: { ...Object.fromEntries(kept), ...stated.columns },
    flags: { ...shape.flags, ...stated.flags },
    endOfTime: stated.endOfTime === undefined ? shape.endOfTime : stated.endOfTime,
  };
}

/** A table with dbt's columns is dbt's, whatever its period columns were renamed to. */
function withLayout(options: HistoryOptions, table: Table | undefined): HistoryOptions & { layout: LayoutName } {
  if (options.layout) return { ...options, layout: options.layout };
  const columns = table?.columns ?? [];
  const layout = recogniseLayout(namesOf(columns)) ?? "standard";
  const has = (name: string): boolean => matchColumn(columns, name) !== undefined;
  const marks = Object.values(layouts.dbt.columns).map(({ name }) => name);
  // In a table that yore has created, they came with the source.
  const isDbt = layout === "standard" && !has("run_start") && (marks.some(has) || options.columns?.dbt_scd_id);
  if (!isDbt) return { ...options, layout };
  const plain = ["valid_from", "valid_to"].filter((role) => has(role) && !has(`dbt_${role}`));
  const periods = Object.fromEntries(plain.map((role) => [role, role]));
  return { ...options, layout: "dbt", columns: { ...periods, ...options.columns } };
}

function checkWorkMem(options: HistoryOptions): void {
  if (options.workMem === undefined) return;
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(kB|MB|GB)$/.exec(options.workMem) ?? [];
  const megabytes = Number(amount) * 1024 ** (["kB", "MB", "GB"].indexOf(unit ?? "") - 1);
  if (megabytes >= 1 && megabytes <= 1024 ** 2) return;
  throw new Refusal({
    code: "bad_option",
    cause: `${located(options, "work_mem")}work_mem is ${JSON.stringify(options.workMem)}, which is no amount from 1MB to 1024GB.`,
    fix: "Write it as PostgreSQL does, such as 64MB or 1GB.",
  });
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
  if (target.endsInDoubt) throw new Refusal(target.endsInDoubt);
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
