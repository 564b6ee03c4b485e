import type { Target } from "./history.ts";
import { endOf, forever, isOpen, startOf } from "./period-sql.ts";

/** The window for `periodFault`: a key's rows, each after those that start before it. */
export function earlierRows(target: Target, row: string, key: string): string {
  return `(PARTITION BY ${key} ORDER BY ${startOf(target, row)}, ${endOf(target, row)}
    ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)`;
}

/** What is wrong with a row's period, as text; NULL if nothing is. `window` names a window of `earlierRows`. */
export function periodFault(target: Target, row: string, window: string): string {
  const [start, end] = [startOf(target, row), endOf(target, row)];
  const reached = `max(${end}) OVER ${window}`;
  return `CASE WHEN ${start} IS NULL THEN 'no start' WHEN ${end} < ${start} THEN 'negative' WHEN ${end} = ${start} THEN 'empty'
    WHEN ${isOpen(target, row)} AND ${reached} = ${forever(target)} THEN 'open twice'
    WHEN ${reached} > ${start} THEN 'overlap' END`;
}
