/** What every question to a history starts with: the table, one state of it, a time, and the columns that count. */

import type { HistoryOptions } from "../../definition/definition.ts";
import { Refusal } from "../../refusal.ts";
import { suggestNearest } from "../../text/nearest.ts";
import { formatTime } from "../../text/time.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import { unknownTable } from "../../warehouse/catalog/describe-table.ts";
import { printedIdent, printedName } from "../../warehouse/catalog/printed-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { allOf, displayName, qualified } from "../../warehouse/sql.ts";
import type { Access, Connection, Lane } from "../../warehouse/warehouse.ts";
import { namesToday, type RunDetails } from "../ledger/entries.ts";
import { ledgerGrants, standingShapes } from "../ledger/find-ledger.ts";
import { knownKey, locateTarget, withKey } from "../ledger/open-target.ts";
import { typedTime } from "../ledger/typed-time.ts";
import { isLive, reversedFlags } from "../table/flags.ts";
import { type Moment, readMoments } from "../table/moments.ts";
import { covers } from "../table/periods.ts";
import { beginHistory } from "../table/settings.ts";
import { type History, plainColumns, type Target } from "../table/target.ts";

type Work<T> = (db: Connection, history: History) => Promise<T>;

/** Several statements see one state of the table and its ledger, even while a run commits. */
export function beginReading(target: Target): string {
  // At the cost that suits a load, the server would walk the whole index where sorting takes half as long.
  return `${beginHistory(target.timeZone, "ISOLATION LEVEL REPEATABLE READ READ ONLY", target.workMem)}; SET LOCAL random_page_cost = DEFAULT`;
}

/** With `keyless`, a table whose key nothing tells is read too, as one with no key columns. */
export function readHistory<T>(
  access: Access,
  lane: Lane,
  options: HistoryOptions & { readonly keyless?: boolean },
  work: Work<T>,
): Promise<T> {
  return access.warehouse.use(lane, access.signal, async (db) => {
    const target = await locateTarget(db, options);
    const { table } = target;
    if (!table) {
      const { problems } = await unknownTable(db, target.name, options.locate?.("target"));
      const fix = "Its history starts when the definition is first applied.";
      throw new Refusal(
        problems.map((problem) => (options.locate ? { ...problem, fix: `${fix} ${problem.fix}` } : problem)),
      );
    }
    refuseUnknownZone(target, options, access.warehouse.info.user);
    const keyColumns = knownKey(target, options) ?? (options.keyless ? [] : undefined);
    const history = withKey({ ...target, table }, { ...options, keyColumns });
    return db.transaction(async () => {
      await refuseReversedFlags(db, history);
      return work(db, history);
    }, beginReading(history));
  });
}

/** Only the ledger knows the zone that yore loaded a table in, and a guess would shift every answer. */
function refuseUnknownZone({ name, ledger }: Target, { timeZone }: HistoryOptions, user: string): void {
  if (timeZone || !ledger.undoExists || !ledger.runsExist || ledger.readable || ledger.lastRun > 0) return;
  const [runs, role] = [printedName(ledger.runs), printedIdent(user)];
  throw new Refusal({
    code: "permission_denied",
    cause: `${role} may not read the ledger, ${runs}, which tells the time zone of ${displayName(name)}.`,
    fix: `Use a definition that states time_zone, or ask the owner for: ${ledgerGrants(ledger, user)}`,
  });
}

/** At most half of a sound table's rows are tombstones, so a sample tells whether the whole needs a look. */
export async function refuseReversedFlags(db: Connection, history: History): Promise<void> {
  if (!history.roles.is_deleted || history.keyColumns.length === 0) return;
  const { rowCount: suspect } = await db.query(
    `SELECT FROM (SELECT ${isLive(history, "t")} AS live FROM ${qualified(history.name)} t LIMIT 1000) sample
     HAVING avg(live::int) <= 0.5`,
  );
  const problem = suspect > 0 && (await reversedFlags(db, history));
  if (problem) throw new Refusal(problem);
}

/** Reads a time as typed, once, so that `now` is the same on every page. The history's settings must be in force. */
export async function readMoment(db: Connection, target: Target, text: string): Promise<Moment> {
  const [moment] = await readMoments(db, target, [await typedTime(db, target, text)], JSON.stringify(text));
  return moment as Moment;
}

export function refuseBackwards({ timeZone }: Target, from: Moment, to: Moment): void {
  if (from.exact <= to.exact) return;
  const cause = `The period would end at ${formatTime(to.exact, timeZone)}, before it starts at ${formatTime(from.exact, timeZone)}.`;
  throw new Refusal({ code: "bad_time", cause, fix: "Swap the two times." });
}

/** For counting by day or step. The server expects a group for each time, so it would sort, and without its workers. */
export function preferHashing(db: Connection): Promise<void> {
  return db.script("SET LOCAL enable_sort = off; SET LOCAL parallel_tuple_cost = 0.001");
}

/** `time` is SQL of the period columns' type. */
export function liveAt(target: Target, row: string, time: string): string {
  return target.roles.is_deleted ? allOf([covers(target, row, time), isLive(target, row)]) : covers(target, row, time);
}

/** A column that plays no role, by its name as typed. */
export function plainColumn(target: Target, name: string): Column {
  const columns = plainColumns(target);
  const column = matchColumn(columns, name);
  if (column) return column;
  const cause = `${displayName(target.name)} has no column ${name}.`;
  throw new Refusal({ code: "unknown_column", cause, fix: suggestNearest(name, namesOf(columns)) });
}

/**
 * Whether a difference in a column counts as a change: it does if a load compared it. A load of a few keys does not
 * outvote those of the whole table that ignored it. Without a ledger to tell, all columns count but those that number
 * or stamp the rows.
 */
export async function comparedColumns(db: Connection, history: History): Promise<(column: Column) => boolean> {
  const { ledger, table } = history;
  if (!ledger.lastLoad) return (column) => !isBookkeeping(history, column);
  const ways = await db.records<{
    compared: string[];
    ignored: string[] | null;
    renamed: RunDetails["renamed"] | null;
    run: number;
    keys: number;
  }>(
    `SELECT (r.shape -> 'dataColumns') || (r.shape -> 'inplaceColumns') AS compared, r.shape -> 'ignoredColumns' AS ignored,
       r.shape #> '{details,renamed}' AS renamed,
       max(r.keys) AS keys, max(r.run) AS run
     FROM ${standingShapes(ledger)} r GROUP BY 1, 2, 3 ORDER BY run`,
  );
  const [comparing, ignoring] = [new Map<string, number>(), new Map<string, number>()];
  for (const { compared, ignored, keys, run } of ways) {
    const note = (widest: Map<string, number>, name: string) => widest.set(name, Math.max(keys, widest.get(name) ?? 0));
    for (const name of namesToday(compared, run, ways)) note(comparing, name);
    for (const name of namesToday(ignored, run, ways)) note(ignoring, name);
  }
  const stored = new Set(namesOf(table.columns));
  // A compared column that is gone may live on under a name that no load has seen.
  const mayBeRenamed = [...comparing.keys()].some((name) => !stored.has(name));
  return (column) => {
    const [compared, ignored] = [comparing.get(column.name), ignoring.get(column.name)];
    if (compared !== undefined) return compared * 2 >= (ignored ?? 0);
    // A plan's timeline has the columns that the plan would add.
    return !stored.has(column.name) || (mayBeRenamed && ignored === undefined && !isBookkeeping(history, column));
  };
}

function isBookkeeping(history: History, column: Column): boolean {
  return (
    column.identity ||
    column.name.startsWith("_dlt_") ||
    /^(nextval|now|clock_timestamp)\(|^CURRENT_TIMESTAMP|^LOCALTIMESTAMP/.test(column.defaultSql ?? "") ||
    history.table.uniqueKeys.some((key) => !key.partial && key.columns.join() === column.name)
  );
}
