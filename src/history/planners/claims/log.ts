/**
 * A log of events as claims. Of one key's events at one time of the period columns, the last is the claim. Each event
 * whose time or order the rows will not show is remembered, so that batches may come in any order.
 */

import { counted } from "../../../text/count.ts";
import type { Column } from "../../../warehouse/catalog/table.ts";
import { allOf, outputText } from "../../../warehouse/sql.ts";
import type { Connection } from "../../../warehouse/warehouse.ts";
import type { Counts, RunDetails } from "../../ledger/entries.ts";
import { changeKinds } from "../../ledger/entries.ts";
import { unreadableLedger } from "../../ledger/find-ledger.ts";
import { remembered } from "../../ledger/memory.ts";
import { tenureOf } from "../../ledger/sightings.ts";
import { guardsOf } from "../../load/guards.ts";
import { lookAhead } from "../../load/horizon.ts";
import type { Load } from "../../load/load.ts";
import { rowsHaveIds } from "../../load/resolve-load.ts";
import { targetInScope } from "../../load/scope.ts";
import { surveyTarget } from "../../load/survey.ts";
import type { Measured } from "../../patch/patch.ts";
import { countsOf, timesOf, totalOf } from "../../patch/staged-changes.ts";
import type { KeyMatch } from "../../patch/steps.ts";
import { keyMatchFor, keyNames, matchKey, rowsOfKeys } from "../../patch/steps.ts";
import type { PlanSummary } from "../../patch/summary.ts";
import { staged } from "../../table/comparing.ts";
import { isLive } from "../../table/flags.ts";
import type { Moment } from "../../table/moments.ts";
import { readClock, readMoments } from "../../table/moments.ts";
import { endOf, forever, isOpen, startOf } from "../../table/periods.ts";
import { plainColumns } from "../../table/target.ts";
import { planClaims } from "../claims.ts";
import type { Loading, Planned } from "../planner.ts";
import { withMisfits } from "../planner.ts";
import type { Reading } from "../stage-load.ts";
import { repeatsCorrected } from "./corrected-events.ts";
import { partFirst } from "./first-claims.ts";
import { orderOf, rankOf, stageEvents } from "./log-events.ts";
import { faultBlockers, faultsAsChangesSql, faultySql } from "./log-faults.ts";
import { onlyNews } from "./news.ts";

interface PlannedLog extends Planned {
  readonly events: number;
  readonly dated: RunDetails["dated"];
  readonly faulty: string | undefined;
  readonly restated: number;
}

export async function readLog(given: Loading): Promise<Reading> {
  const { stage, load, hasRows } = given;
  const { target } = load;
  // An id that is derived from the start need not keep equal neighbours apart. Nested tables refer to those of dlt's making.
  const adopted = target.ledger.lastLoad ? (await tenureOf(stage.db, target.ledger)).adoptedUntil !== null : hasRows;
  const rowId = adopted ? target.roles.row_id : undefined;
  const withoutIds = { ...target, roles: { ...target.roles, dbt_scd_id: undefined, row_id: rowId } };
  const own = plainColumns(target).filter(
    ({ name }) => ![...load.keyColumns, ...load.valueColumns].some((each) => each.name === name),
  );
  const loading = { ...given, shape: { ...load, rowsHaveIds: rowsHaveIds(withoutIds, own) } };
  const clock = await readClock(stage.db, target);
  const planned = await withMisfits(loading, (each) => planLog(each, clock));
  const { events, dated, faulty, restated } = planned;
  const vouched = target.ledger.lastLoad !== undefined || !hasRows;
  return {
    planned,
    clock,
    isNow: true,
    empty: events === 0,
    snapshots: [],
    survey: vouched ? undefined : await surveyTarget(stage.db, load, clock.sql, clock),
    about: {
      at: clock.iso,
      ownTimes: true,
      details: { dated },
      blockers: target.ledger.runsExist && !target.ledger.readable ? [unreadableLedger(target)] : [],
      notices:
        restated > 0
          ? [
              `${counted(restated, "event")} restate${restated === 1 ? "s" : ""} what was loaded before for the same key and time.`,
            ]
          : [],
    },
    async judge(db: Connection, { tallies, present, leftOut }: Measured): Promise<Partial<PlanSummary>> {
      return {
        counts: countsOf(tallies, Math.max(0, events - totalOf(tallies, ...changeKinds))),
        guards: present && hasRows ? guardsOf(load, [{ ...present, live: await liveKeys(db, load, present) }]) : [],
        blockers: faulty ? await faultBlockers(db, load, faulty, leftOut) : [],
      };
    },
  };
}

async function planLog(loading: Loading, clock: Moment): Promise<PlannedLog> {
  const { stage, load, hasRows } = loading;
  const { db } = stage;
  const { target, keyColumns } = load;
  const names = keyNames(keyColumns);
  const isFirst = !hasRows && !target.ledger.lastLoad;
  const { name: log, count } = await stageEvents(loading, clock, isFirst);
  const parted = isFirst ? await partFirst(loading, log, "NOT last OR fault IS NOT NULL") : undefined;
  const events = parted?.rest ?? log;
  const { name: keys } = await stage.table(
    "keys",
    `SELECT key_id, ${names.join(", ")} FROM ${events} c WHERE place = 1`,
    ["key_id", ...names],
  );
  const key = await keyMatchFor(db, keyColumns, keys);
  const faulty = await stage.withoutNestedLoops(() => stage.table("faulty", faultySql(load, events)));
  const dated = await timesOf(db, `(SELECT start AS at FROM ${log} WHERE fault IS NULL)`);

  const memory = remembered(target.ledger);
  const known = memory && (await stage.table("known", knownSql(load, memory, events, key), ["id"])).name;
  const claimsOf = (some: string): string =>
    `(SELECT *, start AS through FROM ${some} c WHERE ${allOf([
      "last AND fault IS NULL",
      known && `NOT EXISTS (SELECT FROM ${known} m WHERE m.id = c.id AND m.outranks)`,
    ])})`;
  const [first = clock] = dated ? await readMoments(db, target, [dated.from], "An event's time") : [];
  const horizon = await lookAhead(stage, load, first, { stated: true, boundaries: hasRows });
  stage.progress("Rewriting periods");
  const claims = { key, keys, relation: claimsOf(events) };
  const planned = await planClaims(loading, {
    // Citus cannot make the outer join that finds them.
    ...(hasRows && !target.cluster ? await onlyNews(loading, claims, known) : claims),
    reach: { ...horizon, ownBoundaries: true },
    appendsUntil: isFirst ? forever(target) : undefined,
  });

  const restated = isFirst ? 0 : await db.count(restatedSql(load, planned, claimsOf(log), known));
  // As changes, so that the preview shows these keys and can leave them out.
  if (faulty.count > 0)
    await stage.withoutNestedLoops(() => stage.run(faultsAsChangesSql(load, planned.changes, faulty.name, clock)));
  const amidOtherTools = horizon.otherTools !== undefined;
  const { name: remembering } = await stage.withoutNestedLoops(() =>
    stage.table("remembering", rememberingSql(load, planned, claimsOf(log), known, amidOtherTools)),
  );
  return {
    ...(parted ? await parted.complete(planned) : planned),
    memory: remembering,
    events: count,
    dated,
    restated,
    faulty: faulty.count > 0 ? faulty.name : undefined,
  };
}

/** The claims at whose key and start an event is remembered: whether it came later or was corrected, or is this very one. */
function knownSql(load: Load, memory: string, events: string, key: KeyMatch): string {
  const stored = (column: Column, index: number): string => `(m.rank[${index + 1}]::${column.baseType})`;
  const parts = (time: string, rank: readonly string[]): string => `ROW(${[time, ...rank].join(", ")})::record`;
  const [before, now] = [parts("m.exact", rankOf(load, stored)), parts("c.timed", rankOf(load, orderOf("c")))];
  return `SELECT c.id, bool_or(CASE m.kind WHEN 'event' THEN record_gt(${before}, ${now}) ELSE ${repeatsCorrected(load, "c")} END) AS outranks,
  bool_or(CASE m.kind WHEN 'event' THEN record_eq(${before}, ${now}) END) AS repeats
FROM ${events} c JOIN ${memory} m ON ${matchKey(key, staged("c", "k"), staged("m", "k"))} AND m.at = c.start
WHERE c.last AND m.kind IN ('event', 'corrected') GROUP BY c.id`;
}

/** Without `event_order` and with exact periods, a boundary says all that there is to say of its event. */
function rememberingSql(load: Load, planned: Planned, claims: string, known: string | undefined, all: boolean): string {
  const { target, keyColumns, order } = load;
  const rank =
    order.length > 0 ? `ARRAY[${order.map((_, index) => outputText(`c.o${index + 1}`)).join(", ")}]` : "NULL";
  const select = (where: string): string =>
    `SELECT c.key_id, ${keyNames(keyColumns, "c").join(", ")}, c.start AS at, 'event' AS kind, NULL::${target.period.type} AS since,
  c.timed AS exact, ${rank}::text[] AS rank
FROM ${claims} c WHERE ${allOf([where, known && `NOT EXISTS (SELECT FROM ${known} m WHERE m.id = c.id AND m.repeats)`])}`;
  const selects =
    all || order.length > 0
      ? [select("true")]
      : [select("c.timed <> c.start"), select(`c.timed = c.start AND c.id IN ${planned.traceless}`)];
  return [...selects, ...(planned.memory ? [`TABLE ${planned.memory}`] : [])].join("\nUNION ALL ");
}

/** Counts the changes at a time that had an event of the same order before: a remembered one, or a boundary. */
function restatedSql(
  { target, order }: Load,
  { key, changes }: Planned,
  claims: string,
  known: string | undefined,
): string {
  const changed = `(SELECT e.* FROM ${claims} e JOIN ${changes} c ON c.key_id = e.key_id AND c.at = e.start::timestamptz)`;
  const found = [
    known && `SELECT id FROM ${changed} c JOIN ${known} m USING (id) WHERE m.repeats`,
    target.table &&
      order.length === 0 &&
      `SELECT c.id FROM ${rowsOfKeys(target, key, changed)} WHERE c.timed = c.start AND c.start IN (${startOf(target, "t")}, ${endOf(target, "t")})`,
  ].filter(Boolean);
  return found.length > 0 ? `SELECT count(DISTINCT id) FROM (${found.join(" UNION ALL ")}) r` : "SELECT 0";
}

/** Counted only as far as a guard could trip, so that a small batch never reads a large table. */
function liveKeys(db: Connection, load: Load, { deleted, updated }: Counts): Promise<number> {
  const { target, definition } = load;
  const enough = (count: number, percent: number): number =>
    percent >= 100 || count === 0 ? 0 : (count * 100) / percent + 1;
  const most = Math.ceil(
    Math.max(enough(deleted, definition.maxDeletePercent), enough(updated, definition.maxUpdatePercent)),
  );
  return db.count(
    `SELECT count(*) FROM (SELECT 1 FROM ${targetInScope(load)} t WHERE ${isOpen(target, "t")} AND ${isLive(target, "t")}
     LIMIT ${Number.isFinite(most) ? most : "ALL"}) live`,
  );
}
