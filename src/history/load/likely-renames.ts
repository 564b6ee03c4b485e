/** Columns that the source seems to have renamed. */

import { displayIdent, qualified } from "../../warehouse/sql.ts";
import { isValueError } from "../../warehouse/sql-error.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { exactText } from "../patch/staged-changes.ts";
import type { Blocker } from "../patch/summary.ts";
import { renameCommand } from "../read/lost-columns.ts";
import { named, sameKey, staged } from "../table/comparing.ts";
import { isLive } from "../table/flags.ts";
import { isOpen } from "../table/periods.ts";
import { lastShape, loadedColumns } from "../table/stored-shape.ts";
import type { Load, LoadColumn } from "./load.ts";
import { convertOrFail, sourceSide } from "./source-side.ts";

/** How many keys are compared, and how many columns of each side. */
const [SAMPLE, MOST_COLUMNS] = [5000, 8];

/** It reads the two tables only when the source has both lost and gained a column. */
export async function likelyRenames(db: Connection, load: Load): Promise<Blocker[]> {
  const { definition, target, source, storedColumns } = load;
  const loaded = loadedColumns(target);
  const wasKept = lastShape(target)?.keptColumns ?? [];
  const isLost = ({ source: partner, lost, use, name }: LoadColumn): boolean =>
    (!partner || lost !== undefined) && use !== "excluded" && loaded.includes(name) && !wasKept.includes(name);
  const gained = storedColumns.filter((column) => column.isNew && column.source).slice(0, MOST_COLUMNS);
  const pairs = storedColumns
    .filter(isLost)
    .slice(0, MOST_COLUMNS)
    .flatMap((from) => gained.map((to) => ({ from, to })));
  if (pairs.length === 0) return [];
  const alike = await db
    .savepoint(() => db.one<{ alike: (boolean | null)[] }>(alikeSql(load, pairs)))
    .catch((error: unknown) => {
      // A value that does not fit has a blocker of its own.
      if (!isValueError(error)) throw error;
    });
  const found: Pair[] = [];
  for (const [index, pair] of pairs.entries()) {
    if (alike?.alike[index] && !found.some(({ from, to }) => from === pair.from || to === pair.to)) found.push(pair);
  }
  return found.map(({ from: { name: from }, to: { name: to } }) => ({
    code: "likely_rename",
    cause: `${source.label} has lost ${displayIdent(from)} and gained ${displayIdent(to)}, which holds the same values. It was likely renamed.`,
    fix: `Follow it with ${renameCommand(definition, target, from, to)}, or keep the old name with rename: {${to}: ${from}}. If they are different things, add ${from} to exclude_columns.`,
    suggestion: { rename: { from, to } },
  }));
}

interface Pair {
  readonly from: LoadColumn;
  readonly to: LoadColumn;
}

/** Some values will have changed since, so a pair need only come halfway from chance agreement to full. */
function alikeSql(load: Load, pairs: readonly Pair[]): string {
  const { target, keyColumns, storedColumns } = load;
  const sides = pairs.map(
    ({ from, to }, index) =>
      `${exactText(named("t")(from, 0))} AS a${index}, ${exactText(staged("s", "v")(to, storedColumns.indexOf(to)))} AS b${index}`,
  );
  const alike = pairs.map(
    (_, index) => `(SELECT 2 * sum(same) >= sum(keys) + max(keys) AND sum(same) > 0 FROM (
      SELECT count(*) AS keys, count(*) FILTER (WHERE a${index} = b${index}) AS same FROM sample
      WHERE coalesce(a${index}, b${index}) IS NOT NULL GROUP BY a${index}) v)`,
  );
  return `WITH sample AS MATERIALIZED (
  SELECT ${sides.join(", ")} FROM ${sourceSide(load, convertOrFail)} s JOIN ${qualified(target.name)} t
    ON ${sameKey(keyColumns, staged("s", "k"), named("t"), () => false)}
  WHERE ${isOpen(target, "t")} AND ${isLive(target, "t")} LIMIT ${SAMPLE})
SELECT ARRAY[${alike.join(", ")}] AS alike`;
}
