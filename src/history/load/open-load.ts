import type { Definition } from "../../definition/definition.ts";
import { Refusal } from "../../refusal.ts";
import type { Source, SourceRequest } from "../../source/source.ts";
import type { Scratch } from "../../warehouse/scratch.ts";
import { displayIdent, displayName, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { startedAfresh } from "../ledger/find-ledger.ts";
import { refuseOutgrownMemory } from "../ledger/memory.ts";
import { knownKey } from "../ledger/open-target.ts";
import { plainColumns, type Target } from "../table/target.ts";
import type { Load, LoadOptions } from "./load.ts";
import { resolveLoad } from "./resolve-load.ts";

/** Whether the target has rows. One that is empty although its last run left rows starts afresh. */
export async function lookInside(db: Connection, target: Target): Promise<{ target: Target; hasRows: boolean }> {
  const hasRows =
    target.table !== undefined && (await db.query(`SELECT FROM ${qualified(target.name)} LIMIT 1`)).rowCount > 0;
  const emptied = !hasRows && target.ledger.leftRows;
  const ledger = emptied ? startedAfresh(target.ledger) : target.ledger;
  await refuseOutgrownMemory(db, { ...target, ledger });
  // The planners take `lastLoad` as leave to read the ledger.
  return { target: { ...target, ledger: ledger.readable ? ledger : { ...ledger, lastLoad: undefined } }, hasRows };
}

/** The server counts the time in which a file is unpacked and parsed as silence, which would end the transaction. */
export async function withLongPauses<T>(db: Connection, work: () => Promise<T>): Promise<T> {
  const setting = "idle_in_transaction_session_timeout";
  const { rows } = await db.query(`SELECT current_setting('${setting}'), set_config('${setting}', '30min', true)`);
  const result = await work();
  await db.query(`SELECT set_config('${setting}', $1, true)`, [rows[0]?.[0] ?? "0"]);
  return result;
}

/** What printed SQL needs before it can read a source that is no stored table or view. */
export async function sourceSql(db: Connection, { relation, kept, skipped }: Source): Promise<string[]> {
  const [, prefix] = /^"?pg_temp\w*"?\."?(yore_[0-9a-f]+_)/.exec(relation) ?? [];
  if (skipped || prefix === undefined) return [];
  if (kept === "copied") return [`-- The source's rows are first copied into ${relation}, which is not shown`];
  const { rows } = await db.query(
    `SELECT format(E'CREATE VIEW pg_temp.%I AS\\n%s', relname, rtrim(pg_get_viewdef(oid), ';')) FROM pg_class
     WHERE relnamespace = pg_my_temp_schema() AND relkind = 'v' AND starts_with(relname, $1) ORDER BY oid`,
    [prefix],
  );
  return rows.map(String);
}

export async function missingSchemas(db: Connection, { name, ledger, table }: Target): Promise<string[]> {
  if (table && ledger.runsExist) return [];
  const { rows } = await db.query("SELECT unnest(ARRAY[$1, $2]::text[]) EXCEPT SELECT nspname FROM pg_namespace", [
    name.schema,
    ledger.runs.schema,
  ]);
  return rows.map(String);
}

export function sourceRequest(
  definition: Definition,
  options: LoadOptions,
  target: Target,
  scratch: Scratch,
  progress: SourceRequest["progress"],
): SourceRequest {
  return {
    target: target.name,
    targetColumns: plainColumns(target),
    keyColumns: knownKey(target, definition),
    atFilename: options.atFilename ?? false,
    atColumn: options.atColumn,
    where: options.where,
    atNow:
      [options.at, options.restate, options.atColumn, definition.eventTime, definition.updatedAt].every(
        (time) => time === undefined,
      ) && !options.atFilename,
    scratch,
    progress,
  };
}

/** The options that a definition gives itself, unless a time is stated. Refuses two that each tell the time. */
export function withDefinedTimes(definition: Definition, given: LoadOptions): LoadOptions {
  const dated = given.at !== undefined || given.restate !== undefined || given.atColumn !== undefined;
  const options = {
    ...given,
    atColumn: given.atColumn ?? definition.atColumn,
    atFilename: given.atFilename ?? (definition.atFilename && !dated),
  };
  const { at, restate, until, atColumn, atFilename } = options;
  const replays = {
    [given.atColumn ? "--at-column" : "at_column"]: atColumn,
    [given.atFilename ? "--at-filename" : "at_filename"]: atFilename || undefined,
  };
  const rivals = [
    { "--at": at, "--restate": restate, ...replays, event_time: definition.eventTime },
    { ...replays, event_time: definition.eventTime, updated_at: definition.updatedAt },
    { event_time: definition.eventTime, "--until": until },
  ];
  for (const group of rivals) {
    const stated = Object.keys(group).filter((name) => group[name as keyof typeof group] !== undefined);
    if (stated.length < 2) continue;
    const cause = `${stated.join(" and ")} each give the load's time.`;
    const fix = stated.includes("updated_at")
      ? "Use one of them. To date snapshots by their rows, keep updated_at and load them one by one, with --at."
      : "Use one of them.";
    throw new Refusal({ code: "conflicting_options", cause, fix });
  }
  return options;
}

/** The load of an opened source. One whose loop gave no row has no columns to resolve. */
export function loadOf(definition: Definition, options: LoadOptions, target: Target, source: Source): Load {
  if (source.skipped) {
    const none = {
      keyColumns: [],
      valueColumns: [],
      storedColumns: [],
      dataColumns: [],
      hashedColumns: [],
      newColumns: [],
      order: [],
      rowTime: undefined,
    };
    const when = { at: options.at, runId: options.runId, note: options.note };
    return { definition, options: when, target, source, withDelete: false, rowsHaveIds: false, ...none };
  }
  const load = resolveLoad(definition, options, target, source);
  const absent = target.table && load.keyColumns.find((column) => column.isNew);
  if (!absent) return load;
  throw new Refusal({
    code: "key_changed",
    cause: `The key column ${displayIdent(absent.name)} is not in ${displayName(target.name)}.`,
    fix: "Use the key that this history has, or start a new one in another target.",
  });
}
