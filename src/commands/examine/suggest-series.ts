/** Sources with many rows for a key: dated snapshots, and logs. Taking one for the other would lose or invent deletes. */

import type { Definition } from "../../definition/definition.ts";
import type { OptionValues } from "../../definition/options.ts";
import {
  comparable,
  isCount,
  isNamedLike,
  isTime,
  named,
  namedLike,
  sinceEpoch,
  stageAs,
  staged,
} from "../../history/index.ts";
import { counted } from "../../text/count.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { displayIdent, literal } from "../../warehouse/sql.ts";
import { columnsNamed, type ExaminedSource, type SourceRows } from "./examine-source.ts";
import { keyCandidates } from "./key-candidates.ts";
import { tellingColumns } from "./suggest-key.ts";
import { fewValues, spelledLike } from "./suggest-marks.ts";
import type { Suggestion } from "./suggestion.ts";
import { estimateRows, findDuplicates, uniqueInSample } from "./unique-in-data.ts";

type Key = readonly Column[];

export interface Series extends SourceRows {
  readonly source: ExaminedSource;
  readonly definition: Definition;
  /** The key that a person or the target states. */
  readonly given?: Key;
  /** That key has several rows. */
  readonly repeats?: boolean;
  /** The key that tells all rows apart. */
  readonly rowKey: Key;
}

const MAX_TRIES = 6;

/** What could only be offered is not worth sorting a large table for. */
async function isSmall({ db, relation }: Series): Promise<boolean> {
  return (await estimateRows(db, relation)) <= 200_000;
}

/** The keys to try, and the columns whose values tell whether a row changed. */
function candidatesFor(series: Series, technical: Key): { keys: Key[]; data: Key; own: OptionValues } {
  const { source, definition, given, rowKey } = series;
  // Among many rows for a key, a primary key of one column only numbers them, and would make each a change.
  const primary = source.described.uniqueKeys.find((key) => key.primary && key.columns.length === 1)?.columns ?? [];
  const rowId = columnsNamed(source, primary).filter((column) => ![...technical, ...(given ?? [])].includes(column));
  const data = tellingColumns(source, definition).filter((column) => ![...technical, ...rowId].includes(column));
  const rest = rowKey.filter((column) => data.includes(column));
  const inRowKey = rest.length > 0 && rest.length < rowKey.length ? [rest] : [];
  const keys = given ? [given] : [...inRowKey, ...keyCandidates(data, source.described.label)];
  const own =
    rowId.length > 0 ? { exclude_columns: [...new Set([...definition.excludeColumns, ...namesOf(rowId)])] } : {};
  return { keys, data, own };
}

function selected(key: Key, data: Key): { columns: string; partition: string } {
  const keys = stageAs(key, (column, index) => comparable(column, named("s")(column, index)), "k");
  return {
    columns: `${keys.join(", ")}, md5(ROW(${data.map(named("s")).join(", ")})::text) AS data`,
    partition: `PARTITION BY ${key.map(staged("s", "k")).join(", ")}`,
  };
}

interface Steps {
  readonly steps: number;
  readonly repeats: number;
  /** The least share of one time's keys that the next time has too. */
  readonly kept: number;
  readonly unchanged: number;
}

function stepsOf({ db, relation }: Series, key: Key, time: Column, data: Key): Promise<Steps> {
  const { columns, partition } = selected(key, data);
  return db.one<Steps>(
    `SELECT count(*) AS steps, coalesce(sum(repeats), 0) AS repeats, coalesce(sum(unchanged), 0) AS unchanged,
       coalesce(min(kept) FILTER (WHERE step < last), 0) AS kept
     FROM (
       SELECT step, max(step) OVER () AS last, count(*) FILTER (WHERE next = step) AS repeats,
         count(*) FILTER (WHERE same) AS unchanged, avg((next = step + 1 IS TRUE)::int) AS kept
       FROM (
         SELECT step, lead(step) OVER w AS next, lead(data) OVER w = data AS same
         FROM (SELECT ${columns}, dense_rank() OVER (ORDER BY ${named("s")(time, 0)}) AS step FROM ${relation} s) s
         WINDOW w AS (${partition} ORDER BY step)
       ) s GROUP BY step
     ) s`,
  );
}

/** Batches of changes would lack most keys, or hold no row twice. */
function areWhole({ kept, unchanged }: Steps): boolean {
  return kept >= 0.9 || (kept >= 0.5 && unchanged > 0);
}

export async function suggestDatedFiles(series: Series): Promise<Suggestion | undefined> {
  const [file] = series.file;
  const key = series.given ?? series.rowKey;
  if (!file || key.length === 0) return undefined;
  const steps = await stepsOf(series, key, file, candidatesFor(series, []).data);
  if (steps.repeats > 0) return undefined;
  if (!series.source.described.dated?.files.every(({ date }) => date)) {
    const why =
      "Keys recur from file to file, and the names tell no times. Load them one by one, with --file and --at.";
    return steps.kept > 0 ? { options: {}, why, sure: false } : undefined;
  }
  const why = areWhole(steps)
    ? "Each file holds most keys of the one before, so each is a snapshot at the time in its name."
    : "The files have times in their names but few keys in common. They may be parts of one snapshot, or hold only changes, which needs with_delete: false too.";
  return { options: { at_filename: true }, why, sure: areWhole(steps) };
}

export async function suggestSnapshots(series: Series): Promise<Suggestion | undefined> {
  const { db, relation, source, definition, rowKey } = series;
  const [stated] = columnsNamed(source, [definition.atColumn]);
  const times = source.described.columns.filter(isTime);
  const [byName] = namedLike("snapshot", times);
  const time = stated ?? byName ?? rowKey.find((column) => isTime(column) && rowKey.length > 1);
  if (!time || (!stated && !byName && !(await isSmall(series)))) return undefined;
  const { keys, data, own } = candidatesFor(series, [time]);
  const dated = keys.map((key) => [...key, time]);
  let unproven: Suggestion | undefined;
  for (const unique of (await uniqueInSample(db, relation, dated)).slice(0, (stated ?? byName) ? MAX_TRIES : 1)) {
    const key = unique.slice(0, -1);
    const steps = await stepsOf(series, key, time, data);
    if (steps.repeats > 0) continue;
    const options = { key_columns: namesOf(key), at_column: time.name, ...own };
    if (areWhole(steps)) {
      const why = `Each of the ${counted(steps.steps, "time")} in ${time.name} holds most keys of the one before, like a snapshot of them all.`;
      return { options, why, sure: time === (stated ?? byName) };
    }
    if (stated || (byName && steps.steps === 1 && !own.exclude_columns)) {
      const sure = steps.steps <= 1 && (stated !== undefined || /snap|as_?of/i.test(time.name));
      unproven ??= { options, why: `${time.name} looks like the date of a snapshot.`, sure };
    }
  }
  return unproven;
}

/** In lower case: a delete, an insert, an update, and a row read at the start of a feed. */
const operations: readonly (readonly string[])[] = [
  ["d", "i", "u"],
  ["d", "c", "u", "r"],
  ["delete", "insert", "update"],
  ["delete", "create", "update", "read"],
  ["deleted", "inserted", "updated"],
  ["deleted", "created", "updated"],
];

interface Operation {
  readonly column: Column;
  readonly words: readonly string[];
}

async function operationOf(series: Series): Promise<Operation | undefined> {
  for (const column of namedLike("operation", series.source.described.columns)) {
    const values = await fewValues(series, column);
    const family = operations.find((words) => values.every((value) => words.includes(value.toLowerCase())));
    const words = family?.map((word) => spelledLike(word, values));
    if (words && values.length > 0 && values.every((value) => words.includes(value))) return { column, words };
  }
  return undefined;
}

/** A position in the feed, or the log's own serial number. As text, 10 would come before 9. */
async function orderOf({ db, relation, source, definition, given }: Series): Promise<Key> {
  if (definition.eventOrder.length > 0) return columnsNamed(source, definition.eventOrder);
  const ordered = source.described.columns.filter(
    (column) => (column.category === "N" || column.baseType === "pg_lsn") && !given?.includes(column),
  );
  const byName = namedLike("order", ordered).slice(0, 1);
  const id = ordered.filter(({ name }) => name.toLowerCase() === "id");
  if (byName.length > 0 || id.length === 0) return byName;
  return (await findDuplicates(db, relation, id)).duplicates === 0 ? id : [];
}

/** Feeds such as Debezium's count their time from 1970. */
async function eventTimeOf({ db, relation, source }: Series): Promise<Column | undefined> {
  const candidates = namedLike("event", source.described.columns);
  const [time, count] = [candidates.find(isTime), candidates.find(isCount)];
  if (time || !count) return time;
  const { fits } = await db.one<{ fits: boolean | null }>(
    `SELECT bool_and(${sinceEpoch(named("s")(count, 0))} <= now() + '1 day' IS TRUE) AS fits FROM ${relation} s`,
  );
  return fits ? count : undefined;
}

interface Events {
  /** Those that follow another of their key. */
  readonly later: number;
  readonly ties: number;
  readonly inserts: number;
  /** Inserts of a live key, and changes of a deleted one. */
  readonly impossible: number;
  /** Every update after an insert repeats it, as in a log of the values before each change. */
  readonly lagging: boolean | null;
  /** Every delete has the time of the event before it, so the time is the row's and not the event's. */
  readonly undated: boolean | null;
}

function eventsOf(series: Series, key: Key, timing: Key, data: Key, operation?: Operation): Promise<Events> {
  const { columns, partition } = selected(key, data);
  const words = `ARRAY[${operation?.words.map(literal).join(", ")}]`;
  const op = operation ? `substr('DIUR', array_position(${words}, ${named("s")(operation.column, 0)}::text), 1)` : "''";
  const place = timing.map(staged("s", "v")).join(", ");
  return series.db.one<Events>(
    `SELECT count(before) AS later, count(*) FILTER (WHERE tie) AS ties, count(*) FILTER (WHERE op IN ('I', 'R')) AS inserts,
       count(*) FILTER (WHERE before || op IN ('II', 'UI', 'DU', 'DD') OR (before || op = 'RR' AND same_time)) AS impossible,
       bool_and(same) FILTER (WHERE before || op = 'IU') AS lagging, bool_and(same_time) FILTER (WHERE op = 'D') AS undated
     FROM (
       SELECT op, lag(op) OVER w AS before, lag(data) OVER w = data AS same, lag(v1) OVER w = v1 AS same_time,
         rank() OVER w < row_number() OVER w AS tie
       FROM (SELECT DISTINCT ${columns}, ${stageAs(timing, named("s"), "v").join(", ")}, ${op} AS op FROM ${series.relation} s) s
       WINDOW w AS (${partition} ORDER BY ${place})
     ) s`,
  );
}

/**
 * Orders look like a log of their customers, so a time and a repeating column prove nothing. Operations that make
 * sense for a key do, and so does a key that someone stated.
 */
export async function suggestLog(series: Series): Promise<Suggestion | undefined> {
  const { source, definition, given, rowKey } = series;
  const { label, columns, uniqueKeys } = source.described;
  const [stated] = columnsNamed(source, [definition.eventTime]);
  const eventTime = await eventTimeOf(series);
  const time = stated ?? eventTime ?? namedLike("updated", columns.filter(isTime))[0];
  if (!time) return undefined;
  const operation = await operationOf(series);
  const isKeyedByTime = rowKey.includes(time) && rowKey.length > 1;
  if (!stated && !operation && !series.repeats && !(isKeyedByTime && (await isSmall(series)))) return undefined;
  const order = await orderOf(series);
  const { keys, data, own } = candidatesFor(series, [time, ...order, ...(operation ? [operation.column] : [])]);
  let offered: Suggestion | undefined;
  for (const key of keys.slice(0, operation ? MAX_TRIES : stated ? 2 : 1)) {
    const events = await eventsOf(series, key, [time, ...order], data, operation);
    if (events.later === 0 && !stated && !(operation && given)) continue;
    const options = {
      key_columns: namesOf(key),
      event_time: time.name,
      ...own,
      ...(order.length > 0 && { event_order: namesOf(order) }),
      ...(operation && {
        deleted_when: `${displayIdent(operation.column.name)} = ${literal(operation.words[0] ?? "")}`,
      }),
    };
    const isDeclared = isKeyedByTime && uniqueKeys.some((unique) => unique.columns.includes(time.name));
    const isShown = operation
      ? events.impossible === 0 && (given !== undefined || (events.inserts > 0 && events.later > 0))
      : given !== undefined && (stated !== undefined || isDeclared || isNamedLike("log", label));
    const doubt =
      (events.lagging && "its updates seem to hold the values from before each change") ||
      (events.undated && time !== eventTime && `its deletes have no ${time.name} of their own`) ||
      (events.ties > 0 && "some of a key's rows have one time, and nothing tells their order");
    const rows = `${namesOf(key).join(", ")} has a row for each change, at ${time.name}`;
    if (isShown && !doubt) return { options, why: `This is a log: ${rows}.`, sure: true };
    const suggestion = {
      options,
      why: `This may be a log, where ${rows}${doubt ? `, but ${doubt}` : ""}.`,
      sure: false,
    };
    if (isShown) return suggestion;
    if (events.impossible === 0) offered ??= suggestion;
  }
  return offered;
}
