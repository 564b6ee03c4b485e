import type { Problem } from "../../refusal.ts";
import { counted, formatCount } from "../../text/count.ts";
import { formatTime } from "../../text/time.ts";
import type { StagedLoad } from "../patch/patch.ts";
import type { LoadSummary } from "../patch/summary.ts";

const FEWEST_GUARDED = 10;
const FORCE = "If that is meant, apply with --force";

/** `liveKeys` lines up with `loads`. */
export function guardsOf(
  { load, schedule }: StagedLoad,
  loads: readonly LoadSummary[],
  liveKeys: readonly number[],
): Problem[] {
  const { definition, source, target } = load;
  const guards = loads.flatMap((counts, index) => {
    const live = liveKeys[index] ?? 0;
    const subject = schedule.replay
      ? `The load of ${counts.file ?? formatTime(counts.at, target.timeZone)}`
      : "This load";
    const guard = (verb: "delete" | "update", count: number, limit: number): Problem[] => {
      const trips = count > 0 && (count >= live || (count >= FEWEST_GUARDED && count * 100 > limit * live));
      if (limit >= 100 || !trips) return [];
      const share =
        count >= live
          ? `every live key (${formatCount(count)})`
          : `${formatCount(count)} of ${counted(live, "live key")} (${Math.round((count * 100) / live)}%)`;
      return [
        {
          code: `too_many_${verb}s`,
          cause: `${subject} would ${verb} ${share}; max_${verb}_percent is ${limit}.`,
          fix: `Check that the source is complete and sound. ${FORCE}, or raise the limit.`,
        },
      ];
    };
    return [
      ...guard("delete", counts.deleted, definition.maxDeletePercent),
      ...guard("update", counts.updated, definition.maxUpdatePercent),
    ];
  });
  if (source.rowSecurity && loads.some((counts) => counts.deleted > 0)) {
    guards.push({
      code: "hidden_source_rows",
      cause: `This load would delete keys while row-level security may hide rows of the source, ${source.label}, from this role.`,
      fix: `Load as a role that sees every row, or limit the load with --where. ${FORCE}.`,
    });
  }
  return guards;
}
