/**
 * An ignored column, such as the time of an export, often differs in every snapshot, and no two rows would fold. So a
 * replay folds without those columns, and fetches them afterwards for the few rows that may start a version.
 */

import { timesSql } from "../../load/horizon.ts";
import type { Load } from "../../load/load.ts";
import { isReadAs } from "../../load/load.ts";
import { slotsSql, sourceMoved } from "../../load/snapshots.ts";
import { keyMatchFor, keyNames, matchKey } from "../../patch/steps.ts";
import { staged } from "../../table/comparing.ts";
import type { Planning } from "../planner.ts";

export interface Unread {
  /** The load, as if its source lacked those columns. */
  readonly without: Load;
  /** Stages a select of k1 …, v1 …, `live` and a snapshot's time as `start`, with that snapshot's ignored values. */
  complete(select: string, joinedBy?: readonly string[]): Promise<string>;
}

/** Nothing is left unread where a value may come from an earlier file, or where Citus could not make the join. */
export function ignoredValues(planning: Planning): Unread | undefined {
  const { load, schedule } = planning;
  const isIgnored = isReadAs("ignore");
  const names = load.storedColumns.flatMap((column, index) => (isIgnored(column) ? `v${index + 1}` : []));
  if (names.length === 0 || load.target.cluster || schedule.snapshots.some(({ missing }) => missing.length > 0))
    return undefined;
  const storedColumns = load.storedColumns.map((column) =>
    isIgnored(column) ? { ...column, source: undefined } : column,
  );
  return {
    without: { ...load, storedColumns },
    complete: (select, joinedBy = []) => complete(planning, names, select, joinedBy),
  };
}

async function complete(
  { stage, load, schedule, source }: Planning,
  names: readonly string[],
  select: string,
  joinedBy: readonly string[],
): Promise<string> {
  const { keyColumns, target } = load;
  const { snapshots } = schedule;
  const { name: bare } = await stage.table(
    "bare",
    `SELECT c.*, d.dated FROM (${select}) c LEFT JOIN ${slotsSql(load, snapshots)} d ON (${timesSql(target, snapshots)})[d.slot + 1] = c.start`,
    [...keyNames(keyColumns), "dated"],
  );
  await stage.run(`ALTER TABLE ${bare} ${names.map((name) => `DROP ${name}`).join(", ")}`);
  const key = await keyMatchFor(stage.db, keyColumns, bare);
  const { name } = await stage.table(
    "completed",
    `SELECT c.live AND s.dated IS NULL AS vanished, c.*, ${names.map((each) => `s.${each}`).join(", ")}
FROM ${bare} c LEFT JOIN ${source} s ON ${matchKey(key, staged("c", "k"), staged("s", "k"))} AND s.dated = c.dated`,
    ["live", ...joinedBy],
  );
  if ((await stage.db.query(`SELECT FROM ${name} WHERE vanished LIMIT 1`)).rowCount > 0) throw sourceMoved(load);
  return name;
}
