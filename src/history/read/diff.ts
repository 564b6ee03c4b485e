import { Refusal } from "../../refusal.ts";
import { counted } from "../../text/count.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { anyOf, displayName, ident, literal, qualified } from "../../warehouse/sql.ts";
import type { Access, Connection } from "../../warehouse/warehouse.ts";
import type { Counts, Run, RunKind } from "../ledger/entries.ts";
import type { ChangeSet, ColumnChanges } from "../patch/change.ts";
import { changedColumnsOf, countsOf, type Tally } from "../patch/staged-changes.ts";
import { keyIs, named } from "../table/comparing.ts";
import type { Role } from "../table/layouts.ts";
import type { History } from "../table/target.ts";
import { DiffChanges } from "./diff-changes.ts";
import { atTimes, betweenMoments, type Comparison, type Narrowing, type Sides, talliesSql } from "./diff-sql.ts";
import { comparedColumns, liveAt, preferHashing, readMoment } from "./read-history.ts";

/** What changed between two times, or in one run. Times are ISO 8601 in UTC. */
export interface Diff {
  readonly target: string;
  readonly timeZone: string;
  readonly from: string;
  readonly to: string;
  readonly counts: Counts;
  /** The commonest first; only columns that changed. */
  readonly changedColumns: readonly ColumnChanges[];
  readonly notices: readonly string[];
  readonly changes: ChangeSet;
  dispose(access: Access): Promise<void>;
}

export async function diffTimes(db: Connection, history: History, t1: string, t2: string): Promise<Diff> {
  const first = await readMoment(db, history, t1);
  const second = await readMoment(db, history, t2);
  const diff = await compare(db, history, betweenMoments(history, first, second));
  const { rows } = await db.query(
    `SELECT count(*) FROM ${qualified(history.name)} t WHERE ${liveAt(history, "t", first.sql)}`,
  );
  const unchanged = Number(rows[0]?.[0]) - diff.counts.updated - diff.counts.deleted;
  return { ...diff, from: first.exact, to: second.exact, counts: { ...diff.counts, unchanged }, notices: [] };
}

const traceless: Partial<Record<RunKind, string>> = {
  undo: "is an undo",
  erase: "is an erasure",
  rename: "is a rename",
};

/** The ledger keeps no values, so this is what changes at the run's times in the history as it stands now. */
export async function diffRun(db: Connection, history: History, run: Run): Promise<Diff> {
  const what =
    run.status === "undone"
      ? "was undone"
      : run.run < history.ledger.firstRun
        ? "wrote to an earlier table"
        : traceless[run.kind];
  if (what) {
    throw new Refusal({
      code: "no_changes_kept",
      cause: `Run ${run.run} ${what}, so the history holds no changes of it.`,
      fix: "The ledger keeps its counts.",
    });
  }
  const { dated } = run.details;
  const id = literal(run.runId ?? String(run.run));
  const bears = (...names: Role[]): string =>
    anyOf(names.map((name) => history.roles[name] && `t.${ident(history.roles[name].name)}::text = ${id}`));
  // Where its times are not all listed, the rows that bear the run's id tell its changes from those of others.
  const byId = history.roles.run_start !== undefined && (run.kind !== "load" || dated !== undefined);
  const narrowing = byId ? { rows: bears("run_start"), oldRows: bears("run_end", "changed_by") } : {};
  const listed = run.kind === "load" ? run.times : [run.at, ...(run.until ? [run.until] : [])];
  const cut = (time: string): string => `${literal(time)}::timestamptz::${history.period.type}`;
  const wrote = Object.values(run.rows).some((count) => count > 0);
  const isItsTime = (time: string): string =>
    anyOf([
      wrote && listed.length > 0 && `${time} = ANY (ARRAY(SELECT unnest(ARRAY[${listed.map(cut)}])))`,
      wrote && dated && `${time} BETWEEN ${cut(dated.from)} AND ${cut(dated.to)}`,
      wrote && byId && (run.kind === "retract" || run.kind === "repair") && `isfinite(${time})`,
    ]);
  const diff = await compare(db, history, atTimes(history, isItsTime), narrowing);
  const bounds = [...listed, ...(dated ? [dated.from, dated.to] : [])].sort();
  const { inplace, unchanged } = run.counts;
  const asRecorded = (["inserted", "updated", "deleted"] as const).every(
    (kind) => diff.counts[kind] === run.counts[kind],
  );
  const notices = [
    inplace > 0 && `Not listed: ${counted(inplace, "key")} changed in place, of which the history keeps no old values.`,
    !asRecorded &&
      run.kind === "load" &&
      "These are the changes at this run's time as the history stands now. Other runs have had a part in them.",
  ].filter((notice) => notice !== false);
  return {
    ...diff,
    from: bounds[0] ?? run.at,
    to: bounds.at(-1) ?? run.at,
    counts: { ...diff.counts, unchanged },
    notices,
  };
}

export async function comparing(
  db: Connection,
  history: History,
  sides: Sides,
  narrowing: Narrowing = {},
): Promise<Comparison> {
  const counts = await comparedColumns(db, history);
  const isNull = (column: Column): string =>
    column.notNull
      ? "false"
      : `EXISTS (SELECT FROM ${qualified(history.name)} t WHERE ${keyIs([column], named("t"), [null])})`;
  const { nulls } = await db.one<{ nulls: boolean[] }>(`SELECT ARRAY[${history.keyColumns.map(isNull)}] AS nulls`);
  return {
    ...sides,
    ...narrowing,
    history,
    // A column that is asked about counts, whatever the loads did.
    isCompared: (column) => counts(column) || [narrowing.column, ...(narrowing.moving ?? [])].includes(column),
    nullKeys: history.keyColumns.filter((_, index) => nulls[index]),
  };
}

export interface DayTally extends Tally {
  readonly at: string;
  /** In the history's zone. */
  readonly day: string;
}

type Summary = Omit<Diff, "from" | "to" | "notices">;

export async function summarise(
  db: Connection,
  comparison: Comparison,
): Promise<Summary & { tallies: DayTally[]; home: DiffChanges }> {
  const home = new DiffChanges(comparison);
  await preferHashing(db);
  const tallies = await db.records<DayTally>(talliesSql(comparison));
  return {
    tallies,
    home,
    target: displayName(comparison.history.name),
    timeZone: comparison.history.timeZone,
    counts: countsOf(tallies, 0),
    changedColumns: changedColumnsOf(tallies, home.staged()),
    changes: home.asChangeSet(),
    dispose: (access) => home.dispose(access),
  };
}

async function compare(db: Connection, history: History, sides: Sides, narrowing?: Narrowing): Promise<Summary> {
  const { tallies, home, ...summary } = await summarise(db, await comparing(db, history, sides, narrowing));
  return summary;
}
