/** A retraction: the history as if one load had never been made. */
import type { HistoryOptions } from "../../definition/definition.ts";
import type { Problem } from "../../refusal.ts";
import { counted } from "../../text/count.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { isUsedAs } from "../load/load.ts";
import type { Patch, StagingOptions } from "../patch/patch.ts";
import type { Stage } from "../patch/stage.ts";
import type { Blocker } from "../patch/summary.ts";
import { outlivingValues } from "./claims/outliving-values.ts";
import { resumedVersions } from "./claims/resumed-versions.ts";
import { type RetractionClaims, retractionClaims } from "./claims/retraction.ts";
import { type Retracted, readRetracted } from "./claims/retraction-ledger.ts";
import { planClaims } from "./claims.ts";
import { assembleMend, type Mending, openMending, withUses } from "./mending.ts";

export interface Retraction {
  readonly run: number;
  /** Where a later load need not have listed a key: whether the earlier state ends at that `load`, or at the key's next `change`. */
  readonly until?: "load" | "change";
  readonly leaveOut?: string;
  readonly note?: string;
}

export async function stageRetraction(
  stage: Stage,
  options: HistoryOptions,
  retraction: Retraction,
  staging: StagingOptions,
): Promise<Patch> {
  const opened = await openMending(stage, options, staging);
  const retracted = await readRetracted(stage.db, opened.history, retraction.run);
  const { run, dataColumns, nextFull } = retracted;
  // What the load compared made its versions, also if that column is ignored today.
  const mending = withUses(opened, ({ name, use }) => (use === "ignore" && dataColumns.includes(name) ? "data" : use));
  stage.progress(`Finding what run ${run.run} wrote`);
  const { claims, doubtful, unconfirmed } = await retractionClaims(mending, retracted, retraction.until);
  stage.progress("Rewriting periods");
  return assembleMend(mending, await planClaims(mending, claims), {
    leaveOut: retraction.leaveOut,
    about: {
      kind: "retract",
      source: `run ${run.run}`,
      at: run.at,
      until: nextFull?.at ?? null,
      ownTimes: run.times.length > 1 || run.details.dated !== undefined,
      details: { note: retraction.note, retracts: run.run },
      blockers: doubtful > 0 ? [askHowFar(retracted, doubtful)] : [],
      guards: [
        ...retracted.guards,
        ...(unconfirmed ? [leftOutNext(retracted, unconfirmed)] : []),
        ...(await outlivingValues(mending, retracted, retraction.until, claims)),
        ...(await resumedVersions(mending, retracted, claims)),
      ],
      notices: noticesOf(mending, retracted),
    },
  });
}

function askHowFar({ run, partial }: Retracted, keys: number): Blocker {
  return {
    code: "until_needed",
    cause: `After run ${run.run}, run ${partial?.run} loaded ${partial?.saw === "live" ? "without deletes" : "only some keys"}, so the history does not tell whether later loads confirmed or never listed ${counted(keys, "key")}.`,
    fix: "If they listed those keys, add --until load. If they brought only changes or other keys, add --until change.",
  };
}

function leftOutNext({ run }: Retracted, next: NonNullable<RetractionClaims["unconfirmed"]>): Problem {
  return {
    code: "partly_retracted",
    cause: `Run ${next.run} left keys out or skipped rows, so it may not have confirmed the ${counted(next.keys, "key")} that would stay as run ${run.run} left them from its time on.`,
    fix: `Apply with --force, then put those that it did not load right with \`yore correct\`.`,
  };
}

function noticesOf({ shape }: Mending, { run, times, nextFull, dated }: Retracted): string[] {
  const own = `run ${run.run}`;
  if (times.length === 0) return [`A later run has replaced all that ${own} loaded, so only the ledger changes.`];
  const ignored = namesOf(shape.valueColumns.filter(isUsedAs("ignore"))).join(", ");
  const next = nextFull?.run ? `run ${nextFull.run}` : "the next load";
  const confirms = nextFull && run.counts.inserted + run.counts.updated > 0;
  return [
    confirms && dated && `A version that ${next} confirmed starts at that load's time, not at its row's own.`,
    confirms &&
      ignored &&
      `A version that ${next} confirmed keeps ${own}'s values of ${ignored}: no later ones were stored.`,
    shape.rowsHaveIds && "Rows have ids, so they take the earlier values and are not merged with their neighbours.",
  ].filter((notice) => typeof notice === "string" && notice !== "") as string[];
}
