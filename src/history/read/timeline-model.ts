import type { Cell, Field } from "../../warehouse/warehouse.ts";
import type { RunKind } from "../ledger/entries.ts";

/** One live version. Times are ISO 8601 in UTC. */
export interface Version {
  readonly from: string;
  /** Null while open. */
  readonly to: string | null;
  readonly reasonStart: "I" | "U";
  readonly reasonEnd: "U" | "D" | null;
  /** The ledger's run that wrote it; null when another tool did, or the ledger cannot be read. */
  readonly run: number | null;
  /** What the row's own run column holds, which may be another tool's or an external id. */
  readonly runId: string | null;
  readonly recordedAt: string | null;
  readonly recordedBy: string | null;
  readonly backfilled: boolean;
  /** What kind of run that was, and the reason given for it. */
  readonly runKind: RunKind | null;
  readonly note: string | null;
  /** Lines up with the timeline's `columns`. */
  readonly values: readonly Cell[];
  /** The columns that differ from the version before; none for the first. */
  readonly changed: readonly string[];
}

/** One key's versions, oldest first. A gap lies wherever one's `to` is before the next one's `from`. */
export interface Timeline {
  readonly target: string;
  readonly timeZone: string;
  readonly keyColumns: readonly string[];
  readonly key: readonly Cell[];
  readonly columns: readonly string[];
  /** These line up with `keyColumns` and `columns`. */
  readonly keyFields: readonly Field[];
  readonly fields: readonly Field[];
  readonly versions: readonly Version[];
  /** The database's clock. */
  readonly now: string;
}

/** Another tool may have given the latest version an end that is still to come. */
export function isLiveNow({ versions, now }: Timeline): boolean {
  const end = versions.at(-1)?.to;
  return end === null || (end !== undefined && end > now);
}
