import type { Run, Timeline } from "../history/index.ts";
import type { Cell } from "../warehouse/warehouse.ts";
import { countsJson, detailsJson } from "./plan-json.ts";

export function byName(names: readonly string[], cells: readonly Cell[]): Record<string, Cell> {
  return Object.fromEntries(names.map((name, at) => [name, cells[at] ?? null]));
}

export function timelineJson({ target, keyColumns, key, columns, versions }: Timeline): object {
  return {
    key: byName(keyColumns, key),
    versions: versions.map((version) => ({
      from: version.from,
      to: version.to,
      reason_start: version.reasonStart,
      reason_end: version.reasonEnd,
      run: version.run,
      recorded_at: version.recordedAt,
      recorded_by: version.recordedBy,
      values: byName(columns, version.values),
      changed: version.changed,
      run_id: version.runId,
      backfilled: version.backfilled,
      note: version.note,
      run_kind: version.runKind,
    })),
    target,
  };
}

export function runJson(run: Run): Record<string, unknown> {
  return {
    run: run.run,
    kind: run.kind,
    status: run.status,
    run_id: run.runId,
    at: run.at,
    until: run.until,
    ...countsJson(run.counts),
    rows: run.rows,
    left_out: run.leftOut,
    backfill: run.backfill,
    times: run.times,
    undoes: run.undoes,
    where: run.where,
    source: run.source,
    recorded_at: run.recordedAt,
    recorded_by: run.recordedBy,
    ...detailsJson(run.details),
    definition: run.definition,
  };
}
