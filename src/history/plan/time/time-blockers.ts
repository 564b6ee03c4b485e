import { formatTime } from "../../../format/time.ts";
import { displayName } from "../../../warehouse/sql.ts";
import type { Target } from "../../layout/history.ts";
import type { Blocker } from "../plan.ts";
import type { Until } from "./intervals.ts";
import type { Moment } from "./moments.ts";

function when(iso: string, target: Target): string {
  return `${formatTime(iso, target.timeZone)} ${target.timeZone}`;
}

export function timeInFuture(what: string, time: Moment, target: Target): Blocker {
  return {
    code: "time_in_future",
    cause: `${what}, ${when(time.exact, target)}, is in the future.`,
    fix: `Give a time that has passed. One without an offset is read in ${target.timeZone}.`,
  };
}

export function untilOutOfOrder(at: Moment, until: Moment, target: Target): Blocker {
  return {
    code: "time_out_of_order",
    cause: `--until ${when(until.iso, target)} is not after the load's time, ${when(at.iso, target)}.`,
    fix: "Give a later time, open or next.",
  };
}

export function laterThanNow(latest: string, target: Target): Blocker {
  return {
    code: "target_in_future",
    cause: `${displayName(target.name)} holds times up to ${when(latest, target)}, which is later than now.`,
    fix: "Set time_zone if its times are in another zone, or end_of_time if that date marks open versions. Otherwise wait, or mend those rows.",
  };
}

export function unreadableLedger(target: Target): Blocker {
  return {
    code: "ledger_unreadable",
    cause: `This role cannot read ${displayName(target.ledger.runs)}, which tells what was loaded after that time.`,
    fix: "Plan a load for now, or have the owner run what `yore ddl --grant ROLE` prints.",
  };
}

/** A load of another kind, a change in the rows with no load to it, or a time before yore's first run. */
export type Reason = { readonly at: string; readonly run?: number } | "another tool";

export function askForUntil(reason: Reason, until: Until, target: Target): Blocker {
  const value = until.bound === "time" ? until.iso.replace(/\.0+Z$/, "Z") : until.bound;
  const meaning = until.bound === "time" ? "to stop there" : "to stop at each key's own next change";
  return {
    code: "until_needed",
    cause: `${obstacle(reason, target)}, so yore cannot tell how long the source held.`,
    fix: `Add --until ${value} ${meaning}. A later time, or open, overwrites all that lies between.`,
    suggestion: { until: value },
  };
}

function obstacle(reason: Reason, target: Target): string {
  if (reason === "another tool") return "Another tool kept this history at that time";
  if (reason.run === undefined)
    return `The history changes at ${when(reason.at, target)}, where the ledger has no load`;
  return `Run ${reason.run} loaded only some keys, or made no deletes, at ${when(reason.at, target)}`;
}
