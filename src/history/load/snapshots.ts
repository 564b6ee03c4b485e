import { Refusal } from "../../refusal.ts";
import { matchColumn } from "../../warehouse/catalog/column-name.ts";
import { arrayLiteral, literal } from "../../warehouse/sql.ts";
import type { Cell, Connection } from "../../warehouse/warehouse.ts";
import { listRuns } from "../ledger/entries.ts";
import { unreadableLedger } from "../ledger/find-ledger.ts";
import { typedTime } from "../ledger/typed-time.ts";
import { type Moment, readLoadTimes } from "../table/moments.ts";
import type { Load } from "./load.ts";
import { datingColumn } from "./load.ts";

/** One state of the source, and its time. */
export interface Snapshot {
  readonly at: Moment;
  /** In a replay: the value of the dating column that picks its rows. */
  readonly picks?: string;
  readonly file?: string;
  /** About how many rows it had when the snapshots were listed. */
  readonly rows?: number;
  /** The source's columns that this snapshot lacks. */
  readonly missing: readonly string[];
}

/** The snapshots that the options name, oldest first; undefined for a load at the present time. */
export async function statedSnapshots(db: Connection, load: Load): Promise<Snapshot[] | undefined> {
  const { options, source, target } = load;
  if (source.dated) return distinctTimes(await datedFiles(db, load));
  if (options.atColumn !== undefined) return distinctTimes(await datedRows(db, load, await datingValues(db, load)));
  const time = options.restate === undefined ? options.at : await timeOfRun(db, load, options.restate);
  if (time === undefined) return undefined;
  return (await readLoadTimes(db, target, [await typedTime(db, target, time)], "--at")).map((at) => ({
    at,
    missing: [],
  }));
}

async function timeOfRun(db: Connection, { target, options }: Load, number: number): Promise<string> {
  if (target.ledger.runsExist && !target.ledger.readable) throw new Refusal(unreadableLedger(target));
  const [run] = await listRuns(db, target.ledger, { where: `r.run = ${literal(String(number))}` });
  const refuse = (cause: string, fix: string): Refusal => new Refusal({ code: "bad_restate", cause, fix });
  if (run?.kind !== "load" || run.status !== "applied" || run.run < target.ledger.firstRun) {
    throw refuse(`Run ${number} is not a load of this table, or was skipped or undone.`, "`yore runs` lists its runs.");
  }
  if (run.times.length === 0) throw refuse(`Run ${number} loaded events.`, "Load the mended events: they restate it.");
  if (run.times.length > 1) throw refuse(`Run ${number} replayed several snapshots.`, "Name one with --at.");
  if (run.where !== null && options.where === undefined) {
    throw refuse(
      `Run ${number} loaded only the keys where ${run.where}, and this load would speak for all keys.`,
      `Add that --where, or restate every key with --at ${run.at}.`,
    );
  }
  return run.at;
}

/** Each value of the dating column, with its count of rows. `sample` reads only that percentage of a table. */
async function datingValues(db: Connection, load: Load, sample?: number): Promise<Map<Cell, number>> {
  const { rows } = await db.query(
    `SELECT ${datingColumn(load)}, count(*) FROM ${load.source.relation} s ${sample ? `TABLESAMPLE SYSTEM (${sample})` : ""} GROUP BY 1`,
  );
  return new Map(rows.map(([value, count]) => [value ?? null, (Number(count) * 100) / (sample ?? 100)]));
}

const SAMPLE = { percent: 1, fewestRows: 50_000 };

/**
 * A table's snapshots as a sample shows them, where all are so large that it will hardly have missed one. That spares
 * a read of the table. The replay then has to meet every row, so that it finds out if one was missed.
 */
export async function likelySnapshots(db: Connection, load: Load): Promise<Snapshot[] | undefined> {
  const { source, options, definition, target } = load;
  const meetsAll = options.where === undefined && definition.deletedWhen === undefined;
  if (options.atColumn === undefined || source.kept !== "stored" || target.cluster || !meetsAll) return undefined;
  const found = await datingValues(db, load, SAMPLE.percent);
  if (found.size === 0 || [...found.values()].some((rows) => rows < SAMPLE.fewestRows)) return undefined;
  return distinctTimes(await datedRows(db, load, found));
}

/** The source has a row that was not there when it was read before, or lacks one that was. */
export function sourceMoved({ source }: Load): Refusal {
  const cause = `${source.label} changed while it was read.`;
  return new Refusal({ code: "transaction_conflict", cause, fix: "Run it again.", retryable: true });
}

async function datedRows(db: Connection, load: Load, found: ReadonlyMap<Cell, number>): Promise<Snapshot[]> {
  const name = String(load.options.atColumn);
  const values = [...found.keys()].filter((value) => value !== null);
  if (found.has(null)) {
    throw new Refusal({
      code: "bad_time",
      cause: `Some rows have no ${name}, so they belong to no snapshot.`,
      fix: `Fill it, or leave those rows out with a query: WHERE ${name} IS NOT NULL.`,
    });
  }
  const moments = await readLoadTimes(db, load.target, values, `A value of ${name}`);
  return moments.map((at, index) => ({
    at,
    picks: values[index],
    rows: found.get(values[index] ?? null),
    missing: [],
  }));
}

async function datedFiles(db: Connection, load: Load): Promise<Snapshot[]> {
  const { definition, source, target } = load;
  const files = source.dated?.files ?? [];
  const moments = await readLoadTimes(
    db,
    target,
    files.map((file) => file.date),
    "The date in a file's name",
  );
  const filled = definition.errorIfEmpty || definition.skipIfEmpty ? await datingValues(db, load) : undefined;
  return files.flatMap(({ name, missing }, index) => {
    if (!filled || filled.has(String(index))) {
      return [{ at: moments[index] as Moment, picks: String(index), file: name, missing }];
    }
    if (definition.errorIfEmpty) throw emptySource(name);
    return [];
  });
}

export function emptySource(label: string): Refusal {
  return new Refusal({
    code: "empty_source",
    cause: `${label} has no rows, and error_if_empty is on.`,
    fix: "Check the feed that fills it, then run this again.",
  });
}

function distinctTimes(snapshots: Snapshot[]): Snapshot[] {
  const sorted = snapshots.toSorted((a, b) => Number(a.at.iso > b.at.iso) - Number(a.at.iso < b.at.iso));
  const twin = sorted.findIndex((snapshot, index) => snapshot.at.iso === sorted[index + 1]?.at.iso);
  if (twin < 0) return sorted;
  const names = sorted.slice(twin, twin + 2).map((snapshot) => snapshot.file ?? snapshot.picks);
  throw new Refusal({
    code: "same_time",
    cause: `The snapshots ${names.join(" and ")} fall on one time in the target's period columns.`,
    fix: "Leave one of them out.",
  });
}

function datingType({ source, options }: Load): string | undefined {
  return source.dated ? "int" : matchColumn(source.columns, options.atColumn ?? "")?.baseType;
}

/** A replay's snapshots as a relation: each one's `slot`, counted from 0, and the `dated` that picks its rows. */
export function slotsSql(load: Load, snapshots: readonly Snapshot[]): string {
  const picks = `${arrayLiteral(snapshots.map((snapshot) => snapshot.picks ?? ""))}::${datingType(load)}[]`;
  return `(SELECT dated, n::int - 1 AS slot FROM unnest(${picks}) WITH ORDINALITY u(dated, n))`;
}

const DAY = 86_400_000;

/** The first and the last `dated` as SQL, if they count up by one, as files and daily dates do. */
export function unbrokenRange(load: Load, snapshots: readonly Snapshot[]): [string, string] | undefined {
  const type = datingType(load);
  const picks = snapshots.map((snapshot) => snapshot.picks ?? "");
  const numbers = picks.map((each) => (type === "date" ? Date.parse(each) / DAY : Number(each)));
  const countsUp = numbers.every((number, slot) => number - slot === numbers[0]);
  if ((type !== "date" && type !== "int") || !countsUp) return undefined;
  return [`${literal(picks[0] ?? "")}::${type}`, `${literal(picks.at(-1) ?? "")}::${type}`];
}
