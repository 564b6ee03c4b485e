/** A rewrite over rows that are there: the history of each key that may change is worked out anew. */

import { keyNames } from "../../patch/steps.ts";
import type { Planning, Rewritten } from "../../planners/planner.ts";
import type { CandidateKeys } from "./candidate-keys.ts";
import { changesSql, eventsSql, presentSql } from "./changes-sql.ts";
import { gather } from "./gather.ts";
import { overwriteSteps } from "./overwrite-steps.ts";
import { cutPieces } from "./pieces.ts";
import type { Slot } from "./slots.ts";
import { differingSql, matchedSql, unwantedSql, versionsSql } from "./versions-sql.ts";

export async function planOverwrite(
  planning: Planning,
  slots: readonly Slot[],
  runs: string,
  candidates: CandidateKeys,
): Promise<Rewritten> {
  const { stage, load } = planning;
  const gathered = await gather(planning, slots, runs, candidates);
  const { rows, keys } = gathered;
  const key = keyNames(load.keyColumns);
  const table = async (purpose: string, select: string, ...joinedBy: string[]): Promise<string> =>
    (await stage.table(purpose, select, ["key_id", ...joinedBy])).name;
  return stage.withoutNestedLoops(async () => {
    const pieces = await cutPieces(planning, slots, gathered);
    const events = await table("events", eventsSql(pieces));
    const versions = await table("versions", versionsSql(load, pieces, rows, events));
    const wanted = await table("wanted", matchedSql(load, versions, rows), "row_id");
    const marks = ["old_start", "retimed", "revalued"];
    const differing = await table("differing", differingSql(load, wanted, gathered), ...key, ...marks);
    const unwanted = await table("unwanted", unwantedSql(load, wanted, gathered, events), ...key);
    // A key whose rows come out as they are was loaded before.
    const written = await table(
      "written",
      `SELECT * FROM ${keys} WHERE key_id IN (SELECT key_id FROM ${differing} UNION ALL SELECT key_id FROM ${unwanted})`,
      ...key,
    );
    return {
      changes: await table("changes", changesSql(planning, { events, written, rows, pieces: pieces.values })),
      keys: written,
      values: differing,
      present: presentSql(load, pieces, written),
      steps: (stamp) => overwriteSteps(load, stamp, differing, unwanted),
    };
  });
}
