import type { Counts } from "../changes/change.ts";

/** One entry of the ledger, as people read it. Times are ISO 8601 in UTC. */
export interface Run {
  readonly run: number;
  readonly kind: "load" | "undo";
  readonly status: "applied" | "skipped" | "undone";
  readonly runId: string | null;
  readonly at: string;
  readonly until: string | null;
  /** The time of each load; a replay has several. */
  readonly times: readonly string[];
  /** The zone that the history was loaded in. */
  readonly timeZone: string;
  readonly backfill: boolean;
  readonly recordedAt: string;
  readonly recordedBy: string;
  readonly counts: Counts;
  readonly rows: { readonly added: number; readonly altered: number; readonly removed: number };
  readonly leftOut: number;
  readonly where: string | null;
  readonly source: string;
  /** As YAML. It is shown, never run. */
  readonly definition: string;
  /** The runs that an undo reversed. */
  readonly undoes: readonly number[];
}

/** The zone in which to show a target's runs, newest first: that of its plans and timelines. */
export function zoneOf(runs: readonly Run[]): string {
  return runs[0]?.timeZone ?? "UTC";
}
