/** A repair lets a version carry on, as a new row, after one that lay inside it. No load's time marks that row. */
import type { Problem } from "../../../refusal.ts";
import { counted } from "../../../text/count.ts";
import { allOf, qualified } from "../../../warehouse/sql.ts";
import { isUsedAs } from "../../load/load.ts";
import { evidence } from "../../patch/evidence.ts";
import { readFirst } from "../../patch/stage.ts";
import { matchKey, rowsOfKeys } from "../../patch/steps.ts";
import { anyDiffers, comparableList, named } from "../../table/comparing.ts";
import { isLive } from "../../table/flags.ts";
import { endOf, forever, startOf } from "../../table/periods.ts";
import type { Claims } from "../claims.ts";
import type { Mending } from "../mending.ts";
import { nextSeen, timesSql } from "./retraction.ts";
import type { Retracted } from "./retraction-ledger.ts";

export async function resumedVersions(
  { stage, history, shape }: Mending,
  { run, sightings, laterRepair }: Retracted,
  { key, relation }: Claims,
): Promise<Problem[]> {
  if (laterRepair === undefined) return [];
  const claims = `SELECT c.*, coalesce(${nextSeen(history, sightings, "all")}, ${forever(history)}) AS seen_again
    FROM (SELECT *, start AS at FROM ${relation} c) c`;
  const loaded = timesSql(history, [...run.times, ...sightings.map(({ at }) => at)]);
  // `t` is the row that the load opened, and `r` its resumption.
  const resumes = allOf([
    matchKey(key, named("t"), named("r")),
    isLive(history, "r"),
    `${startOf(history, "r")} > ${endOf(history, "t")} AND ${startOf(history, "r")} <> ALL (${loaded})`,
    `NOT ${anyDiffers(shape.valueColumns, named("t"), named("r"), isUsedAs("data"))}`,
  ]);
  const order = comparableList(key.columns, named("t"));
  const select = `SELECT DISTINCT ON (${order}) ${key.columns.map(named("t")).join(", ")}
    FROM ${rowsOfKeys(history, key, readFirst(claims))} JOIN ${qualified(history.name)} r ON ${resumes}
    WHERE ${isLive(history, "t")} AND ${startOf(history, "t")} = c.start AND ${startOf(history, "r")} < c.seen_again ORDER BY ${order}`;
  const keys = await stage.db.count(`SELECT count(*) FROM (${select}) k`);
  if (keys === 0) return [];
  const found = await evidence(stage.db, history, key.columns, select);
  return [
    {
      code: "partly_retracted",
      cause: `Since the repair in run ${laterRepair}, run ${run.run}'s version of ${counted(keys, "key")} carries on after another row (${found?.examples}). That later part would stay.`,
      fix: "Apply with --force, then put that part right with `yore correct`.",
    },
  ];
}
