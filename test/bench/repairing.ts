/** Repair, merge, erase and rename on a history of three versions for each key, each against `check` of that history. */
import { rowsSql, usual, valuesOf } from "./data.ts";
import { type Figure, type Rig, seconds, times } from "./rig.ts";

export async function benchRepairing(rig: Rig, keys = 200_000): Promise<Figure[]> {
  const values = valuesOf(usual).map((name) => (name === "c0" ? "c0 + v * (id % 2) AS c0" : name));
  const start = (version: string) => `timestamptz '2024-01-01' + ${version} * interval '24 hours'`;
  await rig.clear();
  await rig.sql(
    `CREATE TABLE b.h AS SELECT id, ${values}, ${start("v")} AS valid_from, CASE WHEN v < 2 THEN ${start("(v + 1)")} END AS valid_to
     FROM (${rowsSql(usual, 1, keys)}) s, generate_series(0, 2) v ORDER BY v, id`,
    "CREATE INDEX ON b.h (id, valid_to)",
  );
  await rig.settle();
  const mend = (...args: string[]) => rig.yore(args[0], "b.h", ...args.slice(1), "--key", "id", "--yes");
  const checking = rig.yore("check", "b.h", "--key", "id");
  const figures: Figure[] = [];
  const time = (work: string, goal: string, took: number) =>
    figures.push({
      work,
      goal,
      figure: `${seconds(took)}, ${times(took / checking)} the time of check's ${seconds(checking)}`,
    });

  await rig.sql(
    "INSERT INTO b.h SELECT * FROM b.h WHERE id % 200 = 0",
    "UPDATE b.h SET valid_to = NULL WHERE id % 200 = 1",
  );
  time("repair, 1% of keys damaged", "4x", mend("repair"));
  await rig.sql("INSERT INTO b.h TABLE b.h", "ANALYZE b.h");
  time("repair, every row twice", "none", mend("repair"));
  await rig.settle();
  time("repair --merge, half of the keys", "none", mend("repair", "--merge"));
  time("erase, with the undo data of those runs", "none", mend("erase", "2", "--force"));
  time("rename a column", "1x", mend("rename", "c1", "renamed"));
  return figures;
}
