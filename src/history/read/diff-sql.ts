import type { Column } from "../../warehouse/catalog/table.ts";
import { allOf, literal, qualified } from "../../warehouse/sql.ts";
import { anyDiffers, either, named, sameKey, stageAs, staged } from "../table/comparing.ts";
import { isLive } from "../table/flags.ts";
import type { Moment } from "../table/moments.ts";
import { isOpen, startOf, storedEndOf } from "../table/periods.ts";
import type { History } from "../table/target.ts";
import { liveAt } from "./moment.ts";

/** The versions on one side of a comparison: a condition on the alias `t`, and the time of their change. */
interface Versions {
  readonly where: string;
  readonly at: string;
}

export interface Comparison {
  readonly old: Versions;
  readonly new: Versions;
}

/** A version that holds at both times cannot differ, so only the others are joined. */
export function betweenMoments(history: History, first: Moment, second: Moment): Comparison {
  const only = (moment: Moment, other: Moment): Versions => ({
    where: `${liveAt(history, "t", moment)} AND NOT ${liveAt(history, "t", other)}`,
    at: `${literal(second.exact)}::timestamptz`,
  });
  return { old: only(first, second), new: only(second, first) };
}

/** The versions that end at one of the times, against those that start then. */
export function atTimes(history: History, times: readonly string[]): Comparison {
  const bounds = `ARRAY(SELECT unnest(ARRAY[${times.map(literal).join(", ")}]::timestamptz[])::${history.period.type})`;
  const [start, end] = [startOf(history, "t"), storedEndOf(history, "t")];
  const lasts = `(${isOpen(history, "t")} OR ${start} < ${end})`;
  const at = (bound: string): Versions => ({
    where: allOf([`${bound} = ANY (${bounds})`, lasts, isLive(history, "t")]),
    at: `${bound}::timestamptz`,
  });
  return { old: at(end), new: at(start) };
}

/** The differences in the one form of changes, less its ids. `oldRow` packs the alias `t` into one composite. */
export function changesSql(
  history: History,
  comparison: Comparison,
  isCompared: (column: Column) => boolean,
  oldRow: string,
): string {
  const { keyColumns, valueColumns } = history;
  const side = ({ where, at }: Versions, values: readonly string[]): string =>
    `(SELECT ${[`${at} AS at`, ...stageAs(keyColumns, named("t"), "k"), ...values].join(", ")}
      FROM ${qualified(history.name)} t WHERE ${where})`;
  const [oldKey, newKey] = [staged("o", "k"), staged("n", "k")];
  const columns = [
    "coalesce(n.at, o.at) AS at",
    "CASE WHEN o.at IS NULL THEN 'inserted' WHEN n.at IS NULL THEN 'deleted' ELSE 'updated' END AS kind",
    ...stageAs(keyColumns, either(newKey, oldKey), "k"),
    ...valueColumns.map(staged("n", "v")),
    "o.old",
  ];
  return `
    SELECT ${columns.join(", ")}
    FROM ${side(comparison.old, [`${oldRow} AS old`])} o
    FULL JOIN ${side(comparison.new, stageAs(valueColumns, named("t"), "v"))} n
      ON ${sameKey(keyColumns, oldKey, newKey, (column) => !column.notNull)} AND o.at = n.at
    WHERE o.at IS NULL OR n.at IS NULL OR ${anyDiffers(valueColumns, named("(o.old)"), staged("n", "v"), isCompared)}`;
}
