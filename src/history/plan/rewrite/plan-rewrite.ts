/** Backfills and replays, for all keys and all snapshots at once. */
import { setAsideDuplicates } from "../../planners/duplicate-keys.ts";
import type { Planned, Planning } from "../../planners/planner.ts";
import { stageKeys } from "./candidate-keys.ts";
import { foldSnapshots } from "./fold-snapshots.ts";
import { onlyAppends, planAppend } from "./plan-append.ts";
import { planOverwrite } from "./plan-overwrite.ts";
import { slotsOf } from "./slots.ts";
import { readSnapshot } from "./source-runs.ts";

export async function planRewrite(planning: Planning): Promise<Planned> {
  const { stage, schedule } = planning;
  const slots = slotsOf(schedule.snapshots);
  const read = schedule.replay ? await foldSnapshots(planning, slots) : await readSnapshot(planning);
  stage.progress("Rewriting periods");
  const candidates = await stageKeys(planning, slots, read);
  const { runs, sourceRows } = read;
  const sifted = read.hasDuplicates
    ? await setAsideDuplicates(planning, candidates.keys, sourceRows)
    : { blockers: [], sourceRows };
  const planner = onlyAppends(planning, slots) ? planAppend : planOverwrite;
  return { key: candidates.key, ...sifted, ...(await planner(planning, slots, runs, candidates)) };
}
