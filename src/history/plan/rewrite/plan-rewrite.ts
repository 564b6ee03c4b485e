/** Backfills and replays: the history of each key that may change is worked out anew, for all keys at once. */
import { setAsideDuplicates } from "../checks/duplicate-keys.ts";
import type { Planned, Planning } from "../planner.ts";
import { keyNames } from "../row-patch.ts";
import { changesSql, eventsSql, presentSql } from "./changes-sql.ts";
import { gather, stageKeys } from "./gather.ts";
import { cutPieces } from "./pieces.ts";
import { readReplay, readSnapshot } from "./read-source.ts";
import { rewriteSteps } from "./rewrite-steps.ts";
import { slotsOf } from "./slots.ts";
import { differingSql, unwantedSql, versionsSql, wantedSql } from "./versions-sql.ts";

export async function planRewrite(planning: Planning): Promise<Planned> {
  const { stage, load, schedule } = planning;
  const slots = slotsOf(schedule.snapshots);
  const read = schedule.replay ? await readReplay(planning, slots) : await readSnapshot(planning);
  stage.progress("Rewriting periods");
  const candidates = await stageKeys(planning, slots, read);
  const { sourceRows } = read;
  const sifted = read.hasDuplicates
    ? await setAsideDuplicates(planning, candidates.keys, sourceRows)
    : { blockers: [], sourceRows };
  const gathered = await gather(planning, slots, read, candidates);
  const { rows, keys } = gathered;
  // From here on the tables have no index, so one wrong estimate would make a nested loop take hours.
  await stage.db.script("SET LOCAL enable_nestloop = off");
  const pieces = await cutPieces(planning, slots, gathered);
  const table = async (purpose: string, select: string, ...joinedBy: string[]): Promise<string> =>
    (await stage.table(purpose, select, ["key_id", ...joinedBy])).name;

  const key = keyNames(load.keyColumns);
  const events = await table("events", eventsSql(pieces));
  const versions = await table("versions", versionsSql(load, pieces, rows, events));
  const wanted = await table("wanted", wantedSql(load, versions, rows), "row_id");
  const differing = await table(
    "differing",
    differingSql(load, wanted, gathered),
    ...key,
    "old_start",
    "retimed",
    "revalued",
  );
  const unwanted = await table("unwanted", unwantedSql(load, wanted, gathered, events), ...key);
  // A key whose rows come out as they are was loaded before, unless it was overwritten in place and back again.
  const written = await table(
    "written",
    `SELECT * FROM ${keys} WHERE key_id IN (SELECT key_id FROM ${differing} UNION ALL SELECT key_id FROM ${unwanted}
  UNION ALL SELECT key_id FROM ${events} WHERE kind = 'inplace')`,
    ...key,
  );
  const changes = await table("changes", changesSql(planning, { events, written, rows, pieces: pieces.values }));
  await stage.db.script("SET LOCAL enable_nestloop = on");
  return {
    key: gathered.key,
    changes,
    keys: written,
    values: differing,
    present: presentSql(load, pieces, written),
    ...sifted,
    steps: (stamp) => rewriteSteps(load, stamp, differing, unwanted),
  };
}
