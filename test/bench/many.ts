/** A project of many small tables, and a saved plan beside a load made afresh. */
import { changeSource, usual } from "./data.ts";
import { startHistory } from "./loads.ts";
import { type Figure, median, type Rig, seconds, times } from "./rig.ts";

const rounds = [1, 2, 3];

export async function benchStatus(rig: Rig): Promise<Figure[]> {
  const names = Array.from({ length: 25 }, (_, index) => `t${index}`);
  await rig.clear();
  for (const name of names) {
    await rig.sql(`CREATE TABLE b.${name} AS SELECT n AS id, md5(n::text) AS name FROM generate_series(1, 1000) n`);
    rig.define(`histories/${name}`, { target: `b.${name}_history`, source: `b.${name}`, key_columns: ["id"] });
  }
  rig.yore("apply", "--all", "--yes");
  await rig.sql(...names.map((name) => `UPDATE b.${name} SET name = 'new' WHERE id % 50 = 0`));
  await rig.settle();
  const together = median(rounds.map(() => rig.yore("status")));
  const apart = median(rounds.map(() => names.reduce((sum, name) => sum + rig.yore("plan", name), 0)));
  const figure = `${seconds(together)}, ${times(apart / together)} as fast as 25 \`yore plan\` (${seconds(apart)})`;
  return [{ work: "`status` of 25 tables of 1,000 keys", figure, goal: "4x" }];
}

/** Each round's changes are written both ways, with an undo after each but the last. */
export async function benchSavedPlan(rig: Rig, keys = usual.keys): Promise<Figure[]> {
  const shape = { ...usual, keys };
  await startHistory(rig, shape);
  const [saved, afresh]: number[][] = [[], []];
  for (const round of rounds) {
    await rig.sql(...changeSource(shape, round));
    await rig.settle();
    afresh.push(rig.yore("apply", "load.yaml", "--yes"));
    rig.yore("undo", "load.yaml", "--yes");
    rig.yore("plan", "load.yaml", "--save", `${round}.plan`);
    await rig.settle();
    saved.push(rig.yore("apply", "--plan", `${round}.plan`, "--yes"));
  }
  const figure = `${seconds(median(saved))}, against ${seconds(median(afresh))} afresh`;
  return [{ work: `A saved plan for 1.6% of ${keys.toLocaleString("en")} keys`, figure, goal: "faster than afresh" }];
}
