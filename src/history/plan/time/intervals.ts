import type { Connection } from "../../../warehouse/warehouse.ts";
import type { Target } from "../../layout/history.ts";
import { forever } from "../../layout/period-sql.ts";
import type { LoadMark, StoredLoad } from "../../ledger/load-marks.ts";
import { readMoments } from "./moments.ts";
import type { Snapshot } from "./snapshots.ts";

/** `--until`, with a time as ISO text. */
export type Until = { readonly bound: "time"; readonly iso: string } | { readonly bound: "open" | "next" };

/** A snapshot and the interval that it is the state over. */
export interface TimedSnapshot extends Snapshot {
  readonly interval: StoredLoad;
  /** The interval's end as SQL; infinity when it is open. */
  readonly stop: string;
  /** It starts where the one before it ends, with no full load at that time. */
  readonly continues: boolean;
}

/** Each snapshot holds until the next one, or the next full load if that is sooner. `until` bounds the last. */
export function intervalsOf(
  snapshots: readonly Snapshot[],
  marks: readonly LoadMark[],
  until: Until | undefined,
): StoredLoad[] {
  return snapshots.map(({ at: { iso: at } }, index) => {
    const fullLoad = marks.find((mark) => mark.full && mark.at > at)?.at ?? null;
    const following = snapshots[index + 1]?.at.iso;
    if (following)
      return { at, until: fullLoad !== null && fullLoad < following ? fullLoad : following, bound: "load" };
    if (until?.bound === "time") return { at, until: until.iso, bound: "time" };
    return { at, until: until?.bound === "open" ? null : fullLoad, bound: until?.bound ?? "load" };
  });
}

/**
 * The first load of another kind that these intervals would overwrite. Without deletes, a snapshot's rows hold past
 * the next snapshot, so a load at that very time is in the way too, unless it came in a replay that this one repeats.
 */
export function firstInTheWay(
  intervals: readonly StoredLoad[],
  marks: readonly LoadMark[],
  withDelete: boolean,
): LoadMark | undefined {
  const loaded = new Set(marks.map(({ run, at }) => `${run} ${at}`));
  const isOutlasted = (mark: LoadMark, previous: StoredLoad | undefined): boolean =>
    !withDelete && previous !== undefined && !loaded.has(`${mark.run} ${previous.at}`);
  const isCovered = (mark: LoadMark): boolean =>
    intervals.some(
      (interval, index) =>
        liesInside(mark, interval) || (mark.at === interval.at && isOutlasted(mark, intervals[index - 1])),
    );
  return marks.find((mark) => !mark.full && isCovered(mark));
}

export function liesInside(mark: LoadMark, { at, until }: StoredLoad): boolean {
  return mark.at > at && (until === null || mark.at < until);
}

export async function withIntervals(
  db: Connection,
  target: Target,
  snapshots: readonly Snapshot[],
  marks: readonly LoadMark[],
  until: Until | undefined,
): Promise<TimedSnapshot[]> {
  const intervals = intervalsOf(snapshots, marks, until);
  const ends = intervals.flatMap((interval) => interval.until ?? []);
  const stops = ends.length > 0 ? await readMoments(db, target, ends, "--until") : [];
  return snapshots.map((snapshot, index) => ({
    ...snapshot,
    interval: intervals[index] as StoredLoad,
    stop: stops[index]?.sql ?? forever(target),
    continues:
      intervals[index - 1]?.until === snapshot.at.iso &&
      !marks.some((mark) => mark.full && mark.at === snapshot.at.iso),
  }));
}
