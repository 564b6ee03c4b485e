/** A correction: a person says what some keys were over an interval. */

import type { Definition, HistoryOptions } from "../../definition/definition.ts";
import { Refusal } from "../../refusal.ts";
import { displayKey } from "../../text/cell.ts";
import { sqlTokens } from "../../text/sql-tokens.ts";
import { formatTime } from "../../text/time.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { displayName, qualified } from "../../warehouse/sql.ts";
import { isValueError } from "../../warehouse/sql-error.ts";
import type { Cell } from "../../warehouse/warehouse.ts";
import { typedTime } from "../ledger/typed-time.ts";
import type { LoadColumn } from "../load/load.ts";
import type { Patch, StagingOptions } from "../patch/patch.ts";
import type { Stage } from "../patch/stage.ts";
import { badKey } from "../read/keys.ts";
import { keyIs, named } from "../table/comparing.ts";
import { type Moment, readLoadTimes } from "../table/moments.ts";
import { endOf, periodIso, startOf } from "../table/periods.ts";
import { lastShape } from "../table/stored-shape.ts";
import { stageCorrectedEvents } from "./claims/corrected-events.ts";
import { correctionClaims, type Interval, namedRows } from "./claims/correction.ts";
import { type Assignment, assignedColumns, badCorrection } from "./claims/correction-values.ts";
import { planClaims } from "./claims.ts";
import { assembleMend, type Mending, openMending, withUses } from "./mending.ts";
import { nextLoadNotice } from "./next-load.ts";

export interface Correction {
  /** Each key's values, in key order. */
  readonly keys?: readonly (readonly Cell[])[];
  /** A user's condition on a version. */
  readonly where?: string;
  /** As typed; `start` is before all versions. */
  readonly from: string;
  /** As typed. Without it, or with `open`, the correction reaches the present. */
  readonly to?: string;
  readonly set?: readonly Assignment[];
  /** The keys did not exist over the interval. */
  readonly delete?: boolean;
  /** A time, whose version holds over the whole interval, gaps included. */
  readonly like?: string;
  /** The same, and that version's neighbours take over what it held outside the interval. */
  readonly move?: string;
  readonly leaveOut?: string;
  readonly note?: string;
}

/** Given a definition, its source tells whether the next load would change the present back. */
export async function stageCorrection(
  stage: Stage,
  options: HistoryOptions | Definition,
  correction: Correction,
  staging: StagingOptions,
): Promise<Patch> {
  refuseUnclear(correction);
  const opened = await openMending(stage, options, staging);
  const assigned = assignedColumns(opened, correction.set ?? []);
  const names = namesOf(assigned.map(({ column }) => column));
  const mending = withUses(opened, (column) =>
    names.includes(column.name) ? "data" : useInCorrection(opened, column),
  );
  await refuseUnknownKeys(mending, correction);
  const interval = await readInterval(mending, correction);
  stage.progress("Finding the versions");
  const { claims, picked, earliest } = await correctionClaims(mending, correction, interval, assigned);
  if (picked === 0 && correction.keys?.length && !correction.delete && !correction.where) throw noVersion(interval);
  stage.progress("Rewriting periods");
  const rewritten = await planClaims(mending, claims);
  const events = await stageCorrectedEvents(mending, claims);
  const memories = [rewritten.memory, events].flatMap((table) =>
    table ? `SELECT * FROM ${table} WHERE key_id IN (SELECT key_id FROM ${rewritten.keys})` : [],
  );
  const planned = { ...rewritten, memory: `(${memories.join(" UNION ALL ")})` };
  const compared = interval.like ? namesOf(mending.shape.valueColumns) : names;
  const outlook = await nextLoadNotice(
    mending,
    { claims, planned, compared },
    "source" in options ? options : undefined,
    staging,
  );
  return assembleMend(mending, planned, {
    leaveOut: correction.leaveOut,
    about: {
      kind: "correct",
      // No key or value goes into the ledger, from which nothing is ever taken out again.
      source: `correction${names.length > 0 ? ` of ${names.join(", ")}` : ""}`,
      at: interval.from?.iso ?? earliest ?? mending.clock.iso,
      until: interval.to?.iso ?? null,
      ownTimes: true,
      where: correction.where === undefined ? null : await forLedger(mending, correction.where.trim()),
      details: { note: correction.note },
      notices: [...(picked === 0 ? ["No version matches, so there is nothing to correct."] : []), ...outlook],
    },
  });
}

/** No column falls back to its default. One that loads do not read at all holds history too, which no merge may swallow. */
function useInCorrection({ history }: Mending, { name, use }: LoadColumn): LoadColumn["use"] {
  if (use === "own") return "ignore";
  return use === "ignore" && lastShape(history)?.ignoredColumns?.includes(name) === false ? "data" : use;
}

/** Other histories share the ledger, so some of its readers may have no right to the values that a condition names. */
async function forLedger({ stage, history }: Mending, condition: string): Promise<string> {
  const outsiders = await stage.db.count(
    `SELECT count(*) FROM pg_class t WHERE t.oid = $1 AND (t.relrowsecurity OR EXISTS (
       SELECT FROM pg_class l, aclexplode(coalesce(l.relacl, acldefault('r', l.relowner)))
       WHERE l.relname = $2 AND l.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = $3)
         AND privilege_type = 'SELECT' AND NOT has_table_privilege(grantee, t.oid, 'SELECT')))`,
    [history.table.oid, history.ledger.runs.name, history.ledger.runs.schema],
  );
  if (outsiders === 0) return condition;
  return sqlTokens(condition)
    .map(({ kind, text }) => (/string|number|comment/.test(kind) ? "…" : text))
    .join("");
}

function refuseUnclear({ keys = [], where, set = [], delete: deletes, like, move }: Correction): void {
  const ways = [deletes && "--delete", like !== undefined && "--like", move !== undefined && "--move"].filter(Boolean);
  if (ways.length > 1) throw badCorrection(`${ways.join(" and ")} each say what held.`, "Use one of them.");
  if (deletes && set.length > 0) throw badCorrection("A deleted key has no values to set.", "Use --delete or --set.");
  if (ways.length + set.length === 0) {
    throw badCorrection("Nothing is corrected.", "Give --set COLUMN=VALUE, --set-sql, --delete, --like or --move.");
  }
  const computes = ways.length === 0 && set.every((assignment) => "sql" in assignment);
  if (keys.length === 0 && where === undefined && !computes) {
    throw badCorrection("There is no key.", "Give a key's values, or pick keys with --where; --where true picks all.");
  }
}

async function refuseUnknownKeys({ stage, history }: Mending, { keys = [] }: Correction): Promise<void> {
  const { keyColumns, name } = history;
  for (const key of keys) {
    const { rowCount } = await stage.db
      .query(`SELECT 1 FROM ${qualified(name)} t WHERE ${keyIs(keyColumns, named("t"), key)} LIMIT 1`)
      .catch((error: unknown) => {
        throw isValueError(error) ? badKey(keyColumns, `That cannot be a key: ${error.serverMessage}.`) : error;
      });
    if (rowCount > 0) continue;
    throw new Refusal({
      code: "unknown_key",
      cause: `${displayName(name)} has never had the key ${displayKey(namesOf(keyColumns), key)}.`,
      fix: "To find a key by any value that it ever had, use `yore timeline --find TEXT`.",
    });
  }
}

async function readInterval(mending: Mending, correction: Correction): Promise<Interval> {
  const { history, clock } = mending;
  const when = ({ exact }: Moment): string => `${formatTime(exact, history.timeZone)} ${history.timeZone}`;
  const read = async (what: string, typed: string | undefined, none: RegExp): Promise<Moment | undefined> => {
    if (typed === undefined || none.test(typed.trim())) return undefined;
    const moment = await readBound(mending, correction, what, typed);
    if (moment.exact <= clock.exact) return moment;
    throw new Refusal({
      code: "time_in_future",
      cause: `${what}, ${when(moment)}, is in the future.`,
      fix: `Give a time that has passed. One without an offset is read in ${history.timeZone}.`,
    });
  };
  const from = await read("--from", correction.from, START);
  const to = await read("--to", correction.to, /^(open|infinity)$/i);
  if (from && to && to.iso <= from.iso) {
    throw new Refusal({
      code: "time_out_of_order",
      cause: `The correction would end at ${when(to)}, which is not after its start, ${when(from)}.`,
      fix: "Give a later end, or none to reach the present.",
    });
  }
  const model = correction.like ?? correction.move;
  const like = await read(correction.like === undefined ? "--move" : "--like", model, START);
  return { from, to, like: model === undefined ? undefined : (like?.sql ?? "'-infinity'") };
}

const START = /^(start|-infinity)$/i;

/** Times are shown to the second. One that is typed so means the boundary in that second, and leaves no sliver before it. */
async function readBound(mending: Mending, correction: Correction, what: string, typed: string): Promise<Moment> {
  const { stage, history } = mending;
  const read = async (text: string): Promise<Moment> =>
    (await readLoadTimes(stage.db, history, [text], what))[0] as Moment;
  const moment = await read(await typedTime(stage.db, history, typed));
  if (history.period.type === "date" || !moment.iso.endsWith(".000000Z")) return moment;
  const { rows } = await stage.db.query(
    `SELECT ${periodIso("min(at)")} FROM ${namedRows(history, correction)} t, LATERAL (VALUES (${startOf(history, "t")}), (${endOf(history, "t")})) b(at)
     WHERE at >= ${moment.sql} AND at < ${moment.sql} + interval '1 second'`,
  );
  return rows[0]?.[0] ? read(rows[0][0]) : moment;
}

function noVersion({ like }: Interval): Refusal {
  return new Refusal({
    code: "nothing_to_correct",
    cause: like
      ? "The key has no version at the time to take the values from."
      : "The key has no version in that time.",
    fix: "`yore timeline` shows its versions. To fill a gap, add --like with a time at which it had one.",
  });
}
