import { isoTime, literal, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { type Ledger, stands } from "./find-ledger.ts";

/** One snapshot of a run, as the ledger keeps it. */
export interface StoredLoad {
  readonly at: string;
  readonly until: string | null;
  /** What set `until`: the next load, or `--until` with a time, `open` or `next`. */
  readonly bound: "load" | "time" | "open" | "next";
}

/** A time at which the ledger says that the history was stated anew. */
export interface LoadMark {
  readonly at: string;
  readonly run: number;
  /** It spoke for every key in the scope of the load being planned. */
  readonly full: boolean;
  /** How many keys its run left out. */
  readonly leftOut: number;
}

export interface LoadMarks {
  /** From the given time on, oldest first. */
  readonly marks: readonly LoadMark[];
  /** The time lies where another tool kept the history, and no full load of yore's has overwritten it. */
  readonly anotherTools: boolean;
}

interface Entry extends Omit<LoadMark, "at"> {
  readonly loads: readonly StoredLoad[];
  readonly adoptedUntil: string | null;
}

/** Replays the standing loads in the order that they ran, since a later one may have overwritten an earlier one. */
export async function loadMarks(
  db: Connection,
  ledger: Ledger,
  from: string,
  scope: string | null,
): Promise<LoadMarks> {
  if (!ledger.lastLoad) return { marks: [], anotherTools: false };
  const time = `${literal(from)}::timestamptz`;
  const entries = await db.records<Entry>(
    `SELECT run, with_delete AND (scope IS NULL OR scope IS NOT DISTINCT FROM ${literal(scope)}) AS full, loads,
       left_out AS "leftOut",
       ${isoTime("adopted_until")} AS "adoptedUntil"
     FROM ${qualified(ledger.runs)} r WHERE ${stands(ledger, "r")}
       AND (at >= ${time} OR adopted_until > ${time} OR backfill OR jsonb_array_length(loads) > 1)
     ORDER BY run`,
  );
  let marks: LoadMark[] = [];
  let anotherTools = false;
  for (const { loads, adoptedUntil, ...run } of entries) {
    anotherTools ||= adoptedUntil !== null && adoptedUntil > from;
    for (const { at, until, bound } of loads) {
      if (run.full && bound !== "next") {
        const overwrites = (instant: string): boolean => at <= instant && (until === null || instant < until);
        marks = marks.filter((mark) => !overwrites(mark.at));
        anotherTools &&= !overwrites(from);
      }
      marks.push({ ...run, at });
      if (bound === "time" && until !== null) marks.push({ ...run, at: until });
    }
  }
  const later = marks.filter((mark) => mark.at >= from);
  return { marks: later.sort((a, b) => Number(a.at > b.at) - Number(a.at < b.at)), anotherTools };
}
