import { redactPasswords } from "../../text/redact.ts";
import { allOf, arrayLiteral, isoTime, literal, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { StoredShape } from "../table/stored-shape.ts";
import type { Ledger } from "../table/target.ts";
import { isUndone, ofTarget } from "./find-ledger.ts";
import { LEDGER_FORMAT } from "./ledger-ddl.ts";

export const changeKinds = ["inserted", "updated", "deleted", "inplace"] as const;
export type ChangeKind = (typeof changeKinds)[number];

export type Counts = Readonly<Record<ChangeKind | "unchanged", number>>;

export function changedKeys(counts: Counts): number {
  return changeKinds.reduce((sum, kind) => sum + counts[kind], 0);
}

export interface RowCounts {
  readonly added: number;
  readonly altered: number;
  readonly removed: number;
}

export type RunKind = "load" | "undo" | "correct" | "retract" | "repair" | "erase" | "rename";

/**
 * What format 2 adds to an entry. It lies inside the column `shape`, so that a ledger of format 1 takes it as it is,
 * also from a role that cannot alter tables.
 */
export interface RunDetails {
  readonly note?: string;
  /** The earliest and latest time that the rows themselves gave. */
  readonly dated?: { readonly from: string; readonly to: string };
  /** Of yore's first run on a table that had rows: their earliest time. */
  readonly adoptedFrom?: string;
  /** Those of its times at which another tool had loaded too. */
  readonly sharedTimes?: readonly string[];
  /** Of a saved plan: its id, and who made it. */
  readonly planId?: string;
  readonly plannedBy?: string;
  /** The load that no longer counts. */
  readonly retracts?: number;
  /** Old column name to new. */
  readonly renamed?: Readonly<Record<string, string>>;
  /** The target's name before and after. */
  readonly moved?: { readonly from: string; readonly to: string };
  /** It cannot be undone. */
  readonly barrier?: boolean;
  /** It creates the history of a protected source, which default privileges must not open. */
  readonly startsPrivate?: boolean;
  /** It loaded such a source into a table that was there, whose readers were then accepted. */
  readonly protectedSource?: boolean;
}

/** One snapshot of a run, as the ledger keeps it. */
export interface StoredLoad {
  readonly at: string;
  readonly until: string | null;
  /** `next` overwrote nothing. The others overwrote all up to `until`: the next load, a stated time, or the present. */
  readonly bound: "load" | "time" | "open" | "next";
  /** In a replay of files, its own. */
  readonly file?: string;
  /** Those of its run's value columns that it did not have. Older entries do not tell. */
  readonly lacks?: readonly string[];
  /** How many keys it left as they were, since their rows were skipped. */
  readonly spared?: number;
}

/** One entry of the ledger, as people read it. Times are ISO 8601 in UTC. */
export interface Run {
  readonly run: number;
  readonly kind: RunKind;
  readonly status: "applied" | "skipped" | "undone";
  readonly runId: string | null;
  readonly at: string;
  readonly until: string | null;
  /** The time of each snapshot: a replay has several, and a log or a mend none. */
  readonly times: readonly string[];
  /** The zone that the history was loaded in. */
  readonly timeZone: string;
  readonly backfill: boolean;
  readonly recordedAt: string;
  readonly recordedBy: string;
  readonly counts: Counts;
  readonly rows: RowCounts;
  readonly details: RunDetails;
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

/** Newest first; none where the ledger cannot be read. `where` is yore's own SQL over the alias `r`. */
export async function listRuns(
  db: Connection,
  ledger: Ledger,
  { limit, where }: { limit?: number; where?: string } = {},
): Promise<Run[]> {
  if (!ledger.readable) return [];
  return db.records<Run>(
    `SELECT r.run, r.kind, CASE WHEN ${isUndone(ledger, "r")} THEN 'undone' ELSE r.status END AS status,
       r.run_id AS "runId", ${isoTime("r.at")} AS at, ${isoTime("r.until")} AS until,
       jsonb_path_query_array(r.loads, '$[*].at') AS times, r.shape ->> 'timeZone' AS "timeZone", r.backfill,
       ${isoTime("r.recorded_at")} AS "recordedAt", r.recorded_by AS "recordedBy",
       json_build_object('inserted', inserted, 'updated', updated, 'deleted', deleted, 'inplace', inplace,
         'unchanged', unchanged) AS counts,
       json_build_object('added', rows_added, 'altered', rows_altered, 'removed', rows_removed) AS rows,
       r.left_out AS "leftOut", r.scope AS where, r.source, r.definition, r.undoes,
       coalesce(r.shape -> 'details', '{}') AS details
     FROM ${qualified(ledger.runs)} r WHERE ${allOf([ofTarget(ledger, "r"), where])}
     ORDER BY r.run DESC LIMIT ${limit ?? "ALL"}`,
  );
}

/** The names that a run knew, as they are after all later ones of `runs`, which are oldest first. */
export function namesToday(
  names: readonly string[] | null,
  run: number,
  runs: readonly { readonly run: number; readonly renamed: RunDetails["renamed"] | null }[],
): string[] {
  const renames = runs
    .filter((later) => later.run > run)
    .flatMap(({ renamed }) => (renamed ? new Map(Object.entries(renamed)) : []));
  return (names ?? []).map((name) => renames.reduce((latest, renamed) => renamed.get(latest) ?? latest, name));
}

/** All that a run writes of itself. */
export interface NewEntry extends Omit<Run, "run" | "status" | "times" | "timeZone" | "recordedAt" | "recordedBy"> {
  readonly skipped: boolean;
  readonly loads: readonly StoredLoad[];
  readonly withDelete: boolean;
  readonly keyColumns: readonly string[];
  readonly shape: StoredShape;
  /** Of yore's first run on a table that had rows: their latest time. */
  readonly adoptedUntil: string | undefined;
  /** How to read its undo data. */
  readonly undo: object | undefined;
  /** Lets a client that lost its connection during COMMIT find out whether this very run landed. */
  readonly token: string;
}

/** `leavesRows` is SQL. */
export function addEntrySql(ledger: Ledger, run: NewEntry, leavesRows: string): string {
  const note = run.details.note && redactPasswords(run.details.note);
  const row = {
    format: LEDGER_FORMAT,
    target_schema: ledger.target.schema,
    target_table: ledger.target.name,
    run: ledger.lastRun + 1,
    kind: run.kind,
    status: run.skipped ? "skipped" : "applied",
    run_id: run.runId,
    at: run.at,
    until: run.until,
    loads: JSON.stringify(run.loads),
    backfill: run.backfill,
    with_delete: run.withDelete,
    scope: run.where && redactPasswords(run.where),
    ...run.counts,
    left_out: run.leftOut,
    rows_added: run.rows.added,
    rows_altered: run.rows.altered,
    rows_removed: run.rows.removed,
    source: run.source,
    definition: redactPasswords(run.definition),
    key_columns: run.keyColumns,
    shape: JSON.stringify({ ...run.shape, details: { ...run.details, note } }),
    starts_afresh: ledger.firstRun > ledger.lastRun,
    adopted_until: run.adoptedUntil,
    undoes: run.undoes,
    undo: JSON.stringify(run.undo),
    token: run.token,
  };
  const values = Object.values(row).map((value) =>
    Array.isArray(value) ? arrayLiteral(value) : literal(value?.toString() ?? null),
  );
  return `INSERT INTO ${qualified(ledger.runs)} (${Object.keys(row).join(", ")}, recorded_at, recorded_by, leaves_rows)
SELECT ${values.join(", ")}, clock_timestamp(), session_user, ${leavesRows}`;
}
