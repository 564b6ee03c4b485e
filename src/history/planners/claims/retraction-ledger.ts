/** What the ledger tells of a load to be retracted: when it spoke, who else did, and whether it can be taken back. */

import { type Problem, Refusal } from "../../../refusal.ts";
import { counted } from "../../../text/count.ts";
import { displayName, isoTime, literal, qualified } from "../../../warehouse/sql.ts";
import type { Connection } from "../../../warehouse/warehouse.ts";
import { listRuns, namesToday, type Run, type RunDetails, type StoredLoad } from "../../ledger/entries.ts";
import { stands, unreadableLedger } from "../../ledger/find-ledger.ts";
import { ledgerSightings, type Sighting, type Tenure, tenureOf } from "../../ledger/sightings.ts";
import type { History } from "../../table/target.ts";

export interface Retracted {
  readonly run: Run;
  /** The columns that it compared. */
  readonly dataColumns: readonly string[];
  /** The times at which the history still has it from this load, oldest first. */
  readonly times: readonly string[];
  /** The times that its rows gave themselves, where those are not its own. */
  readonly dated: RunDetails["dated"];
  /** The times of loads that were retracted before. A boundary that is left there says nothing. */
  readonly voided: readonly string[];
  /** Those of the other loads, from its first time on. */
  readonly sightings: readonly Sighting[];
  readonly nextFull: Sighting | undefined;
  /** The first later load that may or may not have seen its keys, if one comes before `nextFull`. */
  readonly partial: Sighting | undefined;
  /** The other loads that speak of its time or a later one. */
  readonly laterLoads: readonly Entry[];
  /** The first repair after it. */
  readonly laterRepair: number | undefined;
  readonly tenure: Tenure;
  readonly guards: readonly Problem[];
}

/** A standing run, as far as it bears on another. */
interface Entry extends Pick<Run, "run" | "kind" | "at" | "until" | "details" | "leftOut" | "runId"> {
  readonly loads: readonly StoredLoad[];
  readonly dataColumns: readonly string[];
  readonly inplaceColumns: readonly string[];
}

/** The same words may pick other keys another time. A ledger's SQL is never run, so this goes by its looks. */
const VARYING_SCOPE = /\b(select|table|now|today|tomorrow|yesterday|current_\w+|localtime\w*)\b/i;

export async function readRetracted(db: Connection, history: History, number: number): Promise<Retracted> {
  const { ledger } = history;
  const run = await loadNumbered(db, history, number);
  const entries = await entriesFrom(db, history, run);
  const own = entries.find((entry) => entry.run === number) as Entry;
  const retractions = entries.filter(({ kind }) => kind === "retract");
  const retractionsOf = (load: number): Entry[] => retractions.filter(({ details }) => details.retracts === load);
  const isVoid = (entry: Entry): boolean => retractionsOf(entry.run).some(({ leftOut }) => leftOut === 0);
  if (isVoid(own)) throw badRetract(`Run ${retractionsOf(number).at(-1)?.run} has retracted run ${number} already.`);
  const others = entries.filter((entry) => entry !== own && entry.kind !== "retract" && !isVoid(entry));
  const scope = run.where !== null && !VARYING_SCOPE.test(run.where) ? run.where : null;
  const all = await ledgerSightings(db, ledger, run.at, scope);
  const sightings = all.filter((sighting) => sighting.run !== number);
  const tenure = await tenureOf(db, ledger);
  refuseOverwriting(own, others, tenure);
  // Its sightings lack the times that were overwritten, and all of them once some of its keys were retracted.
  const left = retractionsOf(number).length > 0 ? timesOf(own) : all.filter((s) => s.run === number).map((s) => s.at);
  const times = standingTimes(own, left, sightings, others);
  const nextFull = sightings.find(({ at, saw }) => saw === "all" && at > (run.times.at(-1) ?? run.at));
  const partial = sightings.find(({ at, saw }) => saw !== "all" && at > run.at && at < (nextFull?.at ?? "~"));
  return {
    run,
    dataColumns: own.dataColumns,
    times,
    dated: times.length > 0 ? ownDates(history, own, others) : undefined,
    voided: entries
      .filter(isVoid)
      .flatMap(timesOf)
      .filter((time) => !sightings.some(({ at }) => at === time)),
    sightings,
    nextFull,
    partial,
    laterLoads: others.filter(({ kind }) => kind === "load"),
    laterRepair: others.find((entry) => entry.kind === "repair" && entry.run > number)?.run,
    tenure,
    guards: times.length > 0 ? guardsOf(run, others, sightings) : [],
  };
}

function badRetract(cause: string, fix: string = "`yore runs` lists its runs."): Refusal {
  return new Refusal({ code: "bad_retract", cause, fix });
}

const CORRECT = "put keys right with `yore correct`";

function unknowable(cause: string, ...ways: string[]): Refusal {
  const fix = `You can ${[...ways, "undo it while it is the latest run"].join(", ")}, or ${CORRECT}.`;
  return new Refusal({ code: "cannot_retract", cause, fix });
}

async function loadNumbered(db: Connection, history: History, number: number): Promise<Run> {
  const { ledger, name } = history;
  if (ledger.runsExist && !ledger.readable) throw new Refusal(unreadableLedger(history));
  const [run] = await listRuns(db, ledger, { where: `r.run = ${literal(String(number))}` });
  if (!run) throw badRetract(`${displayName(name)} has no run ${number}.`);
  if (run.kind !== "load") {
    throw badRetract(`Run ${number} is not a load.`, `Undo it while it is the latest run, or ${CORRECT}.`);
  }
  if (run.status !== "applied") throw badRetract(`Run ${number} was ${run.status}, so the history has nothing of it.`);
  if (number < ledger.firstRun) throw badRetract(`Run ${number} wrote to an earlier table of this name.`);
  if (run.times.length > 0) return run;
  throw unknowable(
    `Run ${number} loaded events, which may have replaced earlier ones or left no trace in the rows.`,
    "load the mended events, which restate it",
  );
}

/** The standing runs that speak of its time or a later one. Of a log's many small batches, those that end sooner are left. */
async function entriesFrom(db: Connection, { ledger }: History, { at }: Run): Promise<Entry[]> {
  const entries = await db.records<Entry>(
    `SELECT run, kind, ${isoTime("at")} AS at, ${isoTime("until")} AS until, left_out AS "leftOut", run_id AS "runId",
       loads, coalesce(shape -> 'details', '{}') AS details, shape -> 'dataColumns' AS "dataColumns",
       shape -> 'inplaceColumns' AS "inplaceColumns"
     FROM ${qualified(ledger.runs)} r
     WHERE ${stands(ledger, "r")} AND (kind <> 'load' OR greatest(at, until, (loads -> -1 ->> 'at')::timestamptz) >= ${literal(at)})
     ORDER BY run`,
  );
  const renames = entries.flatMap(({ run, details: { renamed } }) => (renamed ? { run, renamed } : []));
  return entries.map((entry) => ({
    ...entry,
    loads: entry.loads.map((load) =>
      load.lacks?.length ? { ...load, lacks: namesToday(load.lacks, entry.run, renames) } : load,
    ),
    dataColumns: namesToday(entry.dataColumns, entry.run, renames),
    inplaceColumns: namesToday(entry.inplaceColumns, entry.run, renames),
  }));
}

/** The times at which a run may have left a boundary: those of its snapshots, and the ends of a stated interval. */
function timesOf({ kind, at, until, loads }: Entry): string[] {
  if (kind === "correct") return until ? [at, until] : [at];
  return loads.flatMap((load) => (load.bound === "time" && load.until ? [load.at, load.until] : [load.at]));
}

/** What a load overwrote is gone, and the state before it is no stand-in. */
function refuseOverwriting(own: Entry, others: readonly Entry[], { adoptedFrom, adoptedUntil }: Tenure): void {
  const overwritten = own.loads.filter(({ bound }) => bound !== "next");
  const overlaps = (from: string, to: string): boolean =>
    overwritten.some(({ at, until }) => to >= at && from < (until ?? "~"));
  const restate = `restate it from a sound source with --restate ${own.run}`;
  const lost = others.find(
    (entry) =>
      entry.run < own.run &&
      (timesOf(entry).some((time) => overlaps(time, time)) ||
        (entry.details.dated && overlaps(entry.details.dated.from, entry.details.dated.to))),
  );
  if (lost) throw replaced(own, lost);
  if (own.details.sharedTimes?.length || (adoptedUntil && overlaps(adoptedFrom ?? "", adoptedUntil))) {
    throw unknowable(`Run ${own.run} overwrote what another tool had loaded, and that is not kept.`, restate);
  }
}

function replaced({ run }: Entry, lost: Pick<Entry, "run" | "kind">): Refusal {
  return unknowable(
    `Run ${run} overwrote what run ${lost.run} wrote, and that is not kept.`,
    `restate it from a sound source with --restate ${run}`,
    ...(lost.kind === "load" ? [`drop both by retracting run ${lost.run} first`] : []),
  );
}

/** Of its times, those that no other load shares. Where one does, it must be a later one that has replaced all of it. */
function standingTimes(
  own: Entry,
  times: readonly string[],
  sightings: readonly Sighting[],
  others: readonly Entry[],
): string[] {
  const [loaded, seen] = [own.loads, sightings].map((all) => new Set(all.map(({ at }) => at)));
  return times.filter((time) => {
    const [first, ...rest] = seen?.has(time) ? sightings.filter(({ at }) => at === time) : [];
    if (!first || !loaded?.has(time)) return !first;
    const loadsThen = ({ run }: Sighting): boolean =>
      others.some((entry) => entry.run === run && entry.loads.some(({ at }) => at === time));
    const restates = (other: Sighting): boolean =>
      other.run > own.run && other.saw === "all" && other.leftOut === 0 && loadsThen(other);
    if ([first, ...rest].some(restates)) return false;
    if (first.run < own.run && loadsThen(first) && first.saw === "all") {
      throw replaced(own, { run: first.run, kind: "load" });
    }
    throw unknowable(
      `Run ${first.run} speaks of the same time as run ${own.run}, and the rows do not tell the two apart.`,
      `restate it from a sound source with --restate ${own.run}`,
    );
  });
}

/** Changes that their rows dated lie among those of other loads, and only the run's id tells them apart. */
function ownDates({ roles }: History, own: Entry, others: readonly Entry[]): RunDetails["dated"] {
  const { dated } = own.details;
  if (!dated || dated.from === own.at) return undefined;
  const idOf = ({ run, runId }: Entry): string => runId ?? String(run);
  if (roles.run_start && roles.run_end && !others.some((entry) => idOf(entry) === idOf(own))) return dated;
  throw unknowable(`Run ${own.run} dated its changes by updated_at, and no run column tells which rows are its own.`);
}

function guardsOf(run: Run, others: readonly Entry[], sightings: readonly Sighting[]): Problem[] {
  const stated = others.filter((entry) => entry.kind === "correct" || entry.loads.at(-1)?.bound === "time");
  const last = run.times.at(-1) ?? run.at;
  const end = sightings.find(
    (sighting) => sighting.saw === "all" && sighting.at > last && !stated.some(({ run }) => run === sighting.run),
  );
  const inTheWay = stated.filter((entry) =>
    (entry.kind === "correct" ? timesOf(entry) : timesOf(entry).slice(-1)).some(
      (time) => time >= run.at && time < (end?.at ?? "~") && (entry.run > run.run || time === run.at),
    ),
  );
  const runs = `${inTheWay.length === 1 ? "Run" : "Runs"} ${inTheWay.map((entry) => entry.run).join(", ")}`;
  const guards = [
    run.counts.inplace > 0 && {
      cause: `Run ${run.run} changed ${counted(run.counts.inplace, "key")} in place, and the earlier values are not kept.`,
      fix: `Undo it while it is the latest run. Otherwise --force retracts its versions and leaves those values, for the next load or \`yore correct\` to put right.`,
    },
    inTheWay.length > 0 && {
      cause: `${runs} rewrote part of the time that run ${run.run} held. What starts with run ${run.run} is taken back, whoever wrote it; what follows a rewritten part stays.`,
      fix: "Look at those keys, leave out any that are right, and apply with --force.",
    },
  ];
  return guards.flatMap((guard) => (guard ? { code: "partly_retracted", ...guard } : []));
}
