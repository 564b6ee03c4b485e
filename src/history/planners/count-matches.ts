/**
 * A key that the source has twice shows as a surplus match in the join. The join drops the rows that are the same, so
 * the matches are counted in the cheapest way that the two tables' indexes allow.
 */

import { namesOf } from "../../warehouse/catalog/column-name.ts";
import type { UniqueKey } from "../../warehouse/catalog/table.ts";
import { qualified } from "../../warehouse/sql.ts";
import { onlySnapshot } from "../load/schedule.ts";
import { targetInScope } from "../load/scope.ts";
import type { Stage } from "../patch/stage.ts";
import { comparableList, named, sameKey, staged } from "../table/comparing.ts";
import { covers, isOpen, storedEndOf } from "../table/periods.ts";
import { FEWEST_TO_SPLIT, isCheapToRead } from "./key-shares.ts";
import type { Planning } from "./planner.ts";

export type Counting =
  /** The source's key is unique, so each live row that is not deleted matches once. */
  | { readonly by: "index" }
  /** No source row matches twice, so each one that is not new matches once. */
  | { readonly by: "source" }
  /** The source is grouped by its key. That needs none of the target's other rows, and works on a cluster's workers. */
  | { readonly by: "groups" }
  /** Sequences count the dropped rows: those that are the same, and those gone but not deleted. */
  | { readonly by: "sequences"; readonly same: string; readonly gone: string };

const NEARLY_ALL = 0.8;

/** What the join staged. */
export interface Found {
  readonly inserted: number;
  readonly deleted: number;
  readonly matched: number;
  /** Where the counting is by source. */
  readonly sourceRows: number | null;
}

export async function chooseCounting(planning: Planning, proven: boolean, nullSafe: boolean): Promise<Counting> {
  const { stage, load } = planning;
  if (load.withDelete && proven) return { by: "index" };
  if (load.target.cluster) return { by: "groups" };
  if (!nullSafe && (await matchesOnce(planning))) return { by: load.withDelete ? "source" : "groups" };
  return { by: "sequences", same: await createCounter(stage, "same"), gone: await createCounter(stage, "gone") };
}

/** Without deletes: so few keys are missing from a large source that staging them is cheaper than grouping all others. */
export async function lacksFew(planning: Planning): Promise<boolean> {
  const { stage, load, source, schedule } = planning;
  const { live } = schedule.survey;
  if (load.withDelete || load.definition.deletedWhen !== undefined || live < FEWEST_TO_SPLIT) return false;
  return (
    (await isCheapToRead(planning)) && (await stage.db.count(`SELECT count(*) FROM ${source} s`)) > live * NEARLY_ALL
  );
}

async function createCounter(stage: Stage, purpose: string): Promise<string> {
  const name = stage.scratch.sql(purpose, "SEQUENCE");
  await stage.run(`CREATE SEQUENCE ${name} MINVALUE 0 CACHE 1000000`);
  return name;
}

/** Every live row is either matched or gone, so more `matches` than `matchedRows` mean a duplicate key. */
export async function countMatches(
  { stage, load, schedule, source }: Planning,
  counting: Counting,
  found: Found,
): Promise<{ matches: number; matchedRows: number }> {
  const notDeleted = schedule.survey.live - found.deleted;
  if (counting.by === "index") return { matches: notDeleted, matchedRows: notDeleted };
  if (counting.by === "source") return { matches: Number(found.sourceRows) - found.inserted, matchedRows: notDeleted };
  if (counting.by === "groups") {
    const { rows, keys } = await stage.db.one<{ rows: number; keys: number }>(
      `SELECT coalesce(sum(count), 0) AS rows, count(*) AS keys
       FROM (SELECT count(*) FROM ${source} s GROUP BY ${comparableList(load.keyColumns, staged("s", "k"))}) g`,
    );
    return { matches: rows - found.inserted, matchedRows: keys - found.inserted };
  }
  const { rows } = await stage.db.query(`SELECT nextval('${counting.same}'), nextval('${counting.gone}')`);
  await stage.run(`DROP SEQUENCE ${counting.same}, ${counting.gone}`);
  const [same = 0, gone = 0] = rows.flat().map(Number);
  return { matches: same + found.matched, matchedRows: notDeleted - gone };
}

/** An index proves that no key has two open rows. */
export function isOpenOnce({ load: { target, keyColumns }, schedule }: Planning): boolean {
  const allowed = [...namesOf(keyColumns), target.roles.valid_to.name];
  const guards = (key: UniqueKey): boolean => key.proven && key.columns.every((name) => allowed.includes(name));
  return schedule.survey.oneOpenEnd && (target.table?.uniqueKeys ?? []).some(guards);
}

/** Beyond this share of closed rows, looking for their overlaps costs more than it saves. */
const MOST_CLOSED = 0.1;

/** Whether no source row can match two target rows, and the source is cheap to count. */
async function matchesOnce(planning: Planning): Promise<boolean> {
  const { stage, load, schedule } = planning;
  const { target, keyColumns } = load;
  const { live, liveAndClosed } = schedule.survey;
  if (!isOpenOnce(planning) || liveAndClosed > live * MOST_CLOSED || !(await isCheapToRead(planning))) return false;
  if (liveAndClosed === 0) return true;
  // The index keeps open rows apart. In the past, a closed row may overlap another.
  const { at } = onlySnapshot(schedule);
  const { rowCount } = await stage.db.query(
    `SELECT FROM ${targetInScope(load)} t JOIN ${qualified(target.name)} o ON ${sameKey(keyColumns, named("t"), named("o"), () => false)}
     WHERE ${covers(target, "t", at.sql)} AND NOT ${isOpen(target, "t")} AND ${covers(target, "o", at.sql)}
       AND ${storedEndOf(target, "o")} IS DISTINCT FROM ${storedEndOf(target, "t")}
     HAVING count(*) > 0`,
  );
  return rowCount === 0;
}
