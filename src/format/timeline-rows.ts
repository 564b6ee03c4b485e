import type { Timeline } from "../history/index.ts";
import { freeName } from "../text/free-name.ts";
import type { Field } from "../warehouse/warehouse.ts";
import type { Looks, Row, RowList } from "./row-stream.ts";

/** A timeline as a table, for export: one row for each version. */
export function timelineRows({
  keyColumns,
  keyFields,
  key,
  columns,
  fields,
  versions,
  timeZone,
}: Timeline): RowList & Looks {
  const own = (name: string, type?: Field["type"]): Field => ({
    name: freeName(name, [...keyColumns, ...columns]),
    numeric: name === "run",
    type,
  });
  const period = [own("from", "time"), own("to", "time"), own("reason_start"), own("reason_end")];
  const audit = [
    own("changed"),
    own("run"),
    own("recorded_at", "time"),
    own("recorded_by"),
    own("backfilled", "boolean"),
    own("note"),
    own("run_kind"),
  ];
  const changedIn = new Map<Row, readonly string[]>();
  const rows = versions.map((version) => {
    const { from, to, reasonStart, reasonEnd, values, changed, run, recordedAt, recordedBy, backfilled } = version;
    const recorded = [changed.join(", ") || null, run?.toString() ?? null, recordedAt, recordedBy, String(backfilled)];
    const row = [...key, from, to, reasonStart, reasonEnd, ...values, ...recorded, version.note, version.runKind];
    changedIn.set(row, changed);
    return row;
  });
  const markOf: Looks["markOf"] = (row, at) =>
    changedIn.get(row)?.includes(columns[at - key.length - period.length] ?? "") ? "updated" : undefined;
  return { fields: [...keyFields, ...period, ...fields, ...audit], rows, timeZone, markOf };
}
