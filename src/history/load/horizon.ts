import { arrayLiteral } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { remembered } from "../ledger/memory.ts";
import type { Sighting, Tenure } from "../ledger/sightings.ts";
import { boundariesSql, ledgerSightings, otherToolsTimesSql, retractedTimes, tenureOf } from "../ledger/sightings.ts";
import type { Stage } from "../patch/stage.ts";
import type { Moment } from "../table/moments.ts";
import { periodIso } from "../table/periods.ts";
import type { Target } from "../table/target.ts";
import type { Load, RowShape } from "./load.ts";
import { lastingScope } from "./scope.ts";
import type { Snapshot } from "./snapshots.ts";

/** What is known of later times, which a load in the past must leave as it is. */
export interface Horizon {
  /** The loads that a claim stops at. */
  readonly sightings: readonly Sighting[];
  /** A table of the times at which another tool loaded. */
  readonly otherTools?: string;
  /** The times of retracted loads. A boundary that is left there, and parts nothing, says nothing. */
  readonly retracted?: readonly string[];
  /** It also stops at its key's own boundaries and remembered times. Otherwise it overwrites them. */
  readonly ownBoundaries: boolean;
}

/**
 * `boundaries` says that the table may have some from that time on. They are taken for another tool's loads only where
 * there is a sign of one: elsewhere, a boundary with no run to it is an edit of one key.
 */
export async function lookAhead(
  stage: Stage,
  load: Load,
  from: Moment,
  { stated, boundaries }: { readonly stated: boolean; readonly boundaries: boolean },
): Promise<Omit<Horizon, "ownBoundaries"> & { readonly rememberedUntil: string | null }> {
  const { db } = stage;
  const { target, definition } = load;
  const { ledger } = target;
  const scope = stated && ledger.lastLoad ? await lastingScope(db, load) : null;
  const sightings = await ledgerSightings(db, ledger, from.iso, scope);
  const tenure = await tenureOf(db, ledger);
  const adoptedUntil = ledger.lastLoad ? tenure.adoptedUntil : "infinity";
  const inAdoptedTime = adoptedUntil !== null && adoptedUntil >= from.iso;
  // A log is loaded in small batches, which must not each read the whole table.
  const takesTurns = !definition.eventTime && (adoptedUntil !== null || target.layout.name !== "standard");
  const mayShow = boundaries || (inAdoptedTime && ledger.lastLoad !== undefined);
  const sought = stated && mayShow && (inAdoptedTime || takesTurns);
  const otherTools = sought ? await stageOtherTools(stage, load, tenure, from.sql) : undefined;
  const memory = stated && !definition.eventTime && remembered(ledger);
  const latest = memory
    ? await db.query(`SELECT ${periodIso("max(at)")} FROM ${memory} m WHERE isfinite(at)`)
    : undefined;
  const rememberedUntil = latest?.rows[0]?.[0] ?? null;
  const retracted = stated ? await retractedTimes(db, ledger, from.iso) : [];
  return { sightings, otherTools, retracted, rememberedUntil };
}

/** A table of the times at which another tool loaded, from a time on; undefined if there are none. */
export async function stageOtherTools(
  stage: Stage,
  { target, keyColumns }: RowShape,
  tenure: Tenure,
  from: string,
): Promise<string | undefined> {
  const boundaries = await stage.table("boundaries", boundariesSql(target, keyColumns, from));
  const { name, count } = await stage.table(
    "other_tools",
    otherToolsTimesSql(target, keyColumns, tenure, boundaries.name, from),
  );
  return count > 0 ? name : undefined;
}

/** Of another tool's times, which may be millions, those on or next after each snapshot's. */
export async function otherToolsNext(
  db: Connection,
  target: Target,
  otherTools: string | undefined,
  snapshots: readonly Snapshot[],
): Promise<Sighting[]> {
  if (!otherTools) return [];
  const times = timesSql(target, snapshots);
  return db.records<Sighting>(
    `SELECT ${periodIso("min(at)")} AS at, 0 AS run, 'started' AS saw, 0 AS "leftOut"
     FROM (SELECT at, width_bucket(at, ${times}) AS slot FROM ${otherTools}) o GROUP BY slot, at = (${times})[slot]`,
  );
}

/** The snapshots' times, as an array of the period type. */
export function timesSql(target: Target, snapshots: readonly Snapshot[]): string {
  return `${arrayLiteral(snapshots.map(({ at }) => at.text))}::${target.period.type}[]`;
}
