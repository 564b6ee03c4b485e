/**
 * A first load of a log. Where every event of a key is a boundary, its staged events are its changes and its versions
 * already, and only the other keys need a planner.
 */

import { keyNames } from "../../patch/steps.ts";
import { staged } from "../../table/comparing.ts";
import { forever } from "../../table/periods.ts";
import { PREVIOUS_STOP } from "../append.ts";
import type { Planned, Work } from "../planner.ts";
import { addVersions, wantedSql } from "../wanted-rows.ts";

/** A log's events, parted by key. */
export interface Parted {
  /** The events that are still to be planned. */
  readonly events: string;
  /** Makes the plan of the whole log from theirs. */
  complete(planned: Planned): Promise<Planned>;
}

/** `log` is from `stageEvents`. */
export async function partFirstLog({ stage, shape, previewed }: Work, log: string): Promise<Parted> {
  const { target, keyColumns, storedColumns } = shape;
  const names = keyNames(keyColumns);
  // Keys that hold a NULL go to the planner too, so that its way to match keys serves for all.
  const uneven = await stage.table(
    "uneven",
    `SELECT DISTINCT key_id FROM ${log}
WHERE NOT last OR fault IS NOT NULL OR kind IS NULL OR kind = 'inplace' OR num_nulls(${names.join(", ")}) > 0`,
    ["key_id"],
  );
  const isUneven = uneven.count > 0 ? `EXISTS (SELECT FROM ${uneven.name} u WHERE u.key_id = c.key_id)` : "false";
  const even = `(SELECT * FROM ${log} c WHERE NOT ${isUneven})`;
  const versions = `(SELECT v.*, ${PREVIOUS_STOP} FROM ${even} v WHERE v.live)`;
  const values = storedColumns.map(staged("c", "v"));
  const union = (columns: readonly string[], ...relations: (string | undefined)[]): string =>
    `(${relations.map((relation) => `SELECT ${columns.join(", ")} FROM ${relation} c`).join("\nUNION ALL ")})`;

  async function allChanges(planned: string): Promise<string> {
    if (uneven.count === 0) return log;
    const columns = ["key_id, at, kind", ...names, ...values, "old, differs"].join(", ");
    const both = `SELECT id * 2 AS id, ${columns} FROM ${even} c UNION ALL SELECT id * 2 + 1, ${columns} FROM ${planned} c`;
    // A preview finds its changes by an index.
    return previewed ? (await stage.table("all_changes", both, ["key_id", "kind"])).name : `(${both})`;
  }

  return {
    events: (await stage.table("uneven_log", `SELECT * FROM ${log} c WHERE ${isUneven}`, ["id", "key_id"])).name,
    complete: async (planned) => ({
      ...planned,
      keys: `(SELECT key_id, ${names.join(", ")} FROM ${log} WHERE place = 1)`,
      changes: await allChanges(planned.changes),
      values: union(values, versions, planned.values),
      present: union(
        ["key_id, kind"],
        `(SELECT key_id, 'inserted' AS kind FROM ${versions} v WHERE stop = ${forever(target)})`,
        planned.present,
      ),
      steps: (stamp, states) => [
        addVersions(shape, stamp, `(${wantedSql(shape, versions, keyNames(keyColumns, "v"))})`),
        ...planned.steps(stamp, states),
      ],
    }),
  };
}
