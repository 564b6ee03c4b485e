import type { LoadMark, StoredLoad } from "../../ledger/load-marks.ts";
import type { Snapshot } from "./snapshots.ts";

/** `--until`, with a time as ISO text. */
export type Until = { readonly bound: "time"; readonly iso: string } | { readonly bound: "open" | "next" };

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
 * the next snapshot, so a load at that very time is in the way too.
 */
export function firstInTheWay(
  intervals: readonly StoredLoad[],
  marks: readonly LoadMark[],
  withDelete: boolean,
): LoadMark | undefined {
  const isCovered = (mark: LoadMark): boolean =>
    intervals.some(
      ({ at, until }, index) =>
        (mark.at > at || (!withDelete && index > 0 && mark.at === at)) && (until === null || mark.at < until),
    );
  return marks.find((mark) => !mark.full && isCovered(mark));
}
