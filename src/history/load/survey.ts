import { ident, literal, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { liesAhead, presentOf } from "../patch/key-states.ts";
import { flagIsSet, isLive } from "../table/flags.ts";
import { type FlagRole, flagRoles } from "../table/layouts.ts";
import type { Moment } from "../table/moments.ts";
import { covers, endOf, isOpen, periodIso, startOf, storedEndOf } from "../table/periods.ts";
import type { Target } from "../table/target.ts";
import type { Load } from "./load.ts";
import { targetInScope } from "./scope.ts";

/** What one scan tells of the target's rows in scope. */
export interface Survey {
  /** Live rows at the time of the first snapshot. */
  readonly live: number;
  /** Those of them that have since been closed. */
  readonly liveAndClosed: number;
  /** The latest period boundary that has come. One before that time may be missed. */
  readonly latest: string | null;
  /** Rows that start or end later than now. */
  readonly future: number;
  /** Rows with no start. */
  readonly startless: number;
  /** How most open rows end; undefined if there is none. */
  readonly openEnd: string | null | undefined;
  /** All open rows end alike. */
  readonly oneOpenEnd: boolean;
  readonly currentAndDeleted: boolean;
  /** A flag with a value that is neither its true nor its false one. */
  readonly strayFlag: { readonly role: FlagRole; readonly value: string } | undefined;
}

export const NO_ROWS: Survey = {
  live: 0,
  liveAndClosed: 0,
  latest: null,
  future: 0,
  startless: 0,
  openEnd: undefined,
  oneOpenEnd: true,
  currentAndDeleted: false,
  strayFlag: undefined,
};

export async function surveyTarget(db: Connection, load: Load, at: string, clock: Moment): Promise<Survey> {
  const { target } = load;
  const [start, end, open] = [startOf(target, "t"), storedEndOf(target, "t"), isOpen(target, "t")];
  const flags = flagRoles.filter((role) => target.roles[role] && target.roles[role].baseType !== "boolean");
  const strays = flags.map((role) => {
    const column = `t.${ident(String(target.roles[role]?.name))}`;
    // The value that most rows have is tried first.
    const values = role === "is_deleted" ? target.flags[role].toReversed() : target.flags[role];
    return `max(${column}::text) FILTER (WHERE ${column} NOT IN (${values.map(literal).join(", ")}))`;
  });
  // Rows that ended earlier have only their flags to tell, which the first load has seen.
  const concerned = target.ledger.lastLoad ? `${end} IS NULL OR greatest(${start}, ${end}) >= ${at}` : "true";
  const found = await db.one<Found>(
    `SELECT count(*) FILTER (WHERE ${covers(target, "t", at)} AND ${isLive(target, "t")}) AS live,
       count(*) FILTER (WHERE NOT ${open} AND ${covers(target, "t", at)} AND ${isLive(target, "t")}) AS "liveAndClosed",
       ${periodIso(`greatest(max(${start}), max(${endOf(target, "t")}) FILTER (WHERE NOT ${open}))`)} AS latest,
       count(*) FILTER (WHERE ${open}) AS open, count(*) - count(${start}) AS startless, count(${end}) FILTER (WHERE ${open}) AS dated, max(${end})::text AS "farEnd",
       min(${end}) FILTER (WHERE ${open})::text AS "nearEnd",
       ${target.roles.is_deleted ? `bool_or(${flagIsSet(target, "is_current", "t")}) FILTER (WHERE NOT ${isLive(target, "t")})` : "false"} AS "currentAndDeleted",
       ARRAY[${strays.join(", ")}]::text[] AS strays
     FROM ${targetInScope(load)} t WHERE ${concerned}`,
  );
  const stray = found.strays.findIndex((value) => value !== null);
  const role = flags[stray];
  return {
    live: found.live,
    liveAndClosed: found.liveAndClosed,
    ...((found.latest ?? "") > clock.iso ? await beforeNow(db, load) : { latest: found.latest, future: 0 }),
    startless: found.startless,
    openEnd: found.open === 0 ? await anyOpenEnd(db, target) : found.dated * 2 > found.open ? found.farEnd : null,
    oneOpenEnd: found.dated === 0 || (found.dated === found.open && found.nearEnd === found.farEnd),
    currentAndDeleted: found.currentAndDeleted === true,
    strayFlag: role && { role, value: String(found.strays[stray]) },
  };
}

function beforeNow(db: Connection, load: Load): Promise<Pick<Survey, "latest" | "future">> {
  const { target } = load;
  const come = (time: string): string => `max(${time}) FILTER (WHERE ${time} <= ${presentOf(target)})`;
  return db.one(
    `SELECT ${periodIso(`greatest(${come(startOf(target, "t"))}, ${come(endOf(target, "t"))})`)} AS latest,
       count(*) FILTER (WHERE ${liesAhead(target, "t")}) AS future FROM ${targetInScope(load)} t`,
  );
}

interface Found extends Pick<Survey, "live" | "liveAndClosed" | "latest" | "startless"> {
  readonly open: number;
  readonly dated: number;
  readonly farEnd: string | null;
  readonly nearEnd: string | null;
  readonly currentAndDeleted: boolean | null;
  readonly strays: readonly (string | null)[];
}

/** How an open row ends; undefined if there is none. */
export async function anyOpenEnd(db: Connection, target: Target): Promise<string | null | undefined> {
  const { rows } = await db.query(
    `SELECT ${storedEndOf(target, "t")}::text FROM ${qualified(target.name)} t WHERE ${isOpen(target, "t")} LIMIT 1`,
  );
  return rows[0]?.[0];
}
