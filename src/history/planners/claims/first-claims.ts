/**
 * Claims into a target with no rows. Where every claim of a key is a boundary, they are its changes and its versions
 * already, and only the other keys need a planner.
 */
import { keyNames } from "../../patch/steps.ts";
import { staged } from "../../table/comparing.ts";
import { forever } from "../../table/periods.ts";
import { PREVIOUS_STOP } from "../append.ts";
import type { Planned, Work } from "../planner.ts";
import { addVersions, wantedSql } from "../wanted-rows.ts";

/** Claims, parted by key. */
export interface Parted {
  /** A table of those that are still to be planned. */
  readonly rest: string;
  /** Makes the plan of all from theirs. */
  complete(planned: Planned): Promise<Planned>;
}

/**
 * Each row of `all` is `inSequence`, `besidePrevious` and `besideNext`. `odd` is true of those that need a planner for
 * a reason of the source's own.
 */
export async function partFirst({ stage, shape, previewed }: Work, all: string, odd: string): Promise<Parted> {
  const { target, keyColumns, storedColumns } = shape;
  const names = keyNames(keyColumns);
  // Keys that hold a NULL go to the planner too, so that its way to match keys serves for all.
  const uneven = await stage.table(
    "uneven",
    `SELECT DISTINCT key_id FROM ${all}
WHERE ${odd} OR kind IS NULL OR kind = 'inplace' OR num_nulls(${names.join(", ")}) > 0`,
    ["key_id"],
  );
  const isUneven = uneven.count > 0 ? `EXISTS (SELECT FROM ${uneven.name} u WHERE u.key_id = c.key_id)` : "false";
  const even = `(SELECT * FROM ${all} c WHERE NOT ${isUneven})`;
  const versions = `(SELECT v.*, ${PREVIOUS_STOP} FROM ${even} v WHERE v.live)`;
  const values = storedColumns.map(staged("c", "v"));
  const union = (columns: readonly string[], ...relations: (string | undefined)[]): string =>
    `(${relations.map((relation) => `SELECT ${columns.join(", ")} FROM ${relation} c`).join("\nUNION ALL ")})`;

  async function allChanges(planned: string): Promise<string> {
    if (uneven.count === 0) return all;
    const columns = ["key_id, at, kind", ...names, ...values, "old, differs"].join(", ");
    const both = `SELECT id * 2 AS id, ${columns} FROM ${even} c UNION ALL SELECT id * 2 + 1, ${columns} FROM ${planned} c`;
    // A preview finds its changes by an index.
    return previewed ? (await stage.table("all_changes", both, ["key_id", "kind"])).name : `(${both})`;
  }

  return {
    rest: (await stage.table("uneven_claims", `SELECT * FROM ${all} c WHERE ${isUneven}`, ["id", "key_id"])).name,
    complete: async (planned) => ({
      ...planned,
      keys: `(SELECT key_id, ${names.join(", ")} FROM ${all} WHERE place = 1)`,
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
