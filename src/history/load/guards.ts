import type { Problem } from "../../refusal.ts";
import { counted, formatCount } from "../../text/count.ts";
import type { Counts } from "../ledger/entries.ts";
import type { Load } from "./load.ts";

const FEWEST_GUARDED = 10;
const MOST_LISTED = 5;
const FORCE = "If that is meant, apply with --force";

/** One load's effect, and how many keys were live before it. */
export interface Guarded extends Pick<Counts, "deleted" | "updated"> {
  readonly live: number;
  /** Says which load of a replay this is. */
  name?(): string;
}

export function guardsOf({ definition, options, source }: Load, loads: readonly Guarded[]): Problem[] {
  const guard = (verb: "delete" | "update", limit: number): Problem[] => {
    const tripped = loads.filter(({ [`${verb}d` as const]: count, live }) => {
      return limit < 100 && count > 0 && (count >= live || (count >= FEWEST_GUARDED && count * 100 > limit * live));
    });
    const isRule = tripped.length > 2 && tripped.length * 2 >= loads.length;
    if (verb === "delete" && isRule) return [noSnapshots(source.label, options.atColumn, tripped.length, loads.length)];
    return tripped.slice(0, MOST_LISTED).map(({ [`${verb}d` as const]: count, live, name }, index) => {
      const share =
        count >= live
          ? `every live key (${formatCount(count)})`
          : `${formatCount(count)} of ${counted(live, "live key")} (${Math.round((count * 100) / live)}%)`;
      const unlisted = index === MOST_LISTED - 1 ? tripped.length - MOST_LISTED : 0;
      const others = unlisted > 0 ? ` So would ${counted(unlisted, "later load")}.` : "";
      return {
        code: `too_many_${verb}s`,
        cause: `${name ? `The load of ${name()}` : "This load"} would ${verb} ${share}; max_${verb}_percent is ${limit}.${others}`,
        fix: `Check that the source is complete and sound. ${FORCE}, or raise the limit.`,
      };
    });
  };
  const guards = [...guard("delete", definition.maxDeletePercent), ...guard("update", definition.maxUpdatePercent)];
  // Absence from a log deletes nothing.
  if (source.rowSecurity && !definition.eventTime && loads.some(({ deleted }) => deleted > 0)) {
    guards.push({
      code: "hidden_source_rows",
      cause: `This load would delete keys while row-level security may hide rows of the source, ${source.label}, from this role.`,
      fix: `Load as a role that sees every row, or limit the load with --where. ${FORCE}.`,
    });
  }
  return guards;
}

/** Where most loads of a replay trip the guard, its rows are likely only those that changed at their time. */
function noSnapshots(label: string, column: string | undefined, tripped: number, loads: number): Problem {
  const instead = column
    ? `In place of --at-column, put event_time: ${column} in the definition for a log of changes, or updated_at: ${column} for today's rows with their last change.`
    : "If each file holds only what changed, set with_delete: false.";
  return {
    code: "too_many_deletes",
    cause: `${formatCount(tripped)} of ${counted(loads, "load")} would delete more keys than max_delete_percent allows, so ${label} does not look like whole snapshots.`,
    fix: `${instead} If they are whole snapshots, apply with --force, or raise the limit.`,
  };
}
