/** What every run without a source starts from. */
import type { HistoryOptions } from "../../definition/definition.ts";
import { Refusal } from "../../refusal.ts";
import { unknownTable } from "../../warehouse/catalog/describe-table.ts";
import { locateTarget, withKey } from "../ledger/open-target.ts";
import { hiddenTargetRows } from "../load/definition-blockers.ts";
import { lookInside } from "../load/open-load.ts";
import { shapeOfHistory } from "../load/resolve-load.ts";
import type { StagingOptions } from "../patch/patch.ts";
import type { Stage } from "../patch/stage.ts";
import { comparedColumns } from "../read/read-history.ts";
import { reversedFlags } from "../table/flags.ts";
import { type Moment, readClock } from "../table/moments.ts";
import { historySettings } from "../table/settings.ts";
import type { History } from "../table/target.ts";
import type { Work } from "./planner.ts";

/** The work of a mend. */
export interface Mending extends Work {
  readonly history: History;
  readonly clock: Moment;
}

/** Opens a history that exists, and puts its settings in force. */
export async function openMending(
  stage: Stage,
  options: HistoryOptions,
  { previewed }: StagingOptions,
): Promise<Mending> {
  const { db } = stage;
  const { target, hasRows } = await lookInside(db, await locateTarget(db, options));
  const { table } = target;
  if (!table) throw await unknownTable(db, target.name, options.locate?.("target"));
  if (table.rowSecurity) throw new Refusal(hiddenTargetRows(target));
  const history = withKey({ ...target, table }, options);
  await db.script(historySettings(history.timeZone));
  const reversed = hasRows && !history.ledger.lastLoad ? await reversedFlags(db, history) : undefined;
  if (reversed) throw new Refusal(reversed);
  const shape = shapeOfHistory(history, await comparedColumns(db, history));
  return { stage, history, shape, hasRows, previewed, clock: await readClock(db, history) };
}
