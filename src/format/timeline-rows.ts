import type { Timeline } from "../history/index.ts";
import { freeName } from "../text/free-name.ts";
import type { RowList } from "./row-stream.ts";

/** A timeline as a table, for export: one row for each version. */
export function timelineRows({ keyColumns, key, columns, versions }: Timeline): RowList {
  const own = (name: string): string => freeName(name, [...keyColumns, ...columns]);
  const period = ["from", "to", "reason_start", "reason_end"].map(own);
  const audit = ["changed", "run", "recorded_at", "recorded_by", "backfilled"].map(own);
  const rows = versions.map((version) => [
    ...key,
    version.from,
    version.to,
    version.reasonStart,
    version.reasonEnd,
    ...version.values,
    version.changed.join(", ") || null,
    version.run?.toString() ?? null,
    version.recordedAt,
    version.recordedBy,
    String(version.backfilled),
  ]);
  // A negative number must reach a spreadsheet as a number, and text that is one cannot be a formula.
  const isNumeric = (index: number): boolean => rows.every((row) => /^-?\d+(\.\d+)?$/.test(row[index] ?? "0"));
  const names = [...keyColumns, ...period, ...columns, ...audit];
  return { fields: names.map((name, index) => ({ name, numeric: isNumeric(index) })), rows };
}
