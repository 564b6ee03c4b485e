/** Whole `yore apply` processes beside the baselines, on the same data, ending in the same history. */
import { layouts } from "../../src/history/table/layouts.ts";
import { formatCount } from "../../src/text/count.ts";
import { bisLoad, createBis, dbtFirstLoad, dbtLoad, floor } from "./baselines.ts";
import { changeSource, createSource, deepen, definitionOf, keyOf, type Shape, usual, valuesOf } from "./data.ts";
import { dayOf, type Figure, median, type Rig, seconds, times } from "./rig.ts";

const ROUNDS = 3;

type Variant = Partial<Shape> & { againstBis?: boolean };

export const variants: Record<string, Variant> = {
  usual: { againstBis: true },
  "uuid key": { key: "uuid" },
  "key of two texts": { key: "text pair" },
  "rows in random order": { order: "random" },
  "source with a primary key": { source: "keyed table" },
  "source is a view": { source: "view" },
  "source is a query": { source: "query" },
  "bis layout": { layout: "bis", againstBis: true },
  "datasqill layout": { layout: "datasqill" },
  "dbt layout": { layout: "dbt" },
  "3 columns": { width: 2 },
  "41 columns": { width: 40 },
  "5 versions a key": { depth: 5 },
  "nothing changed": { changed: 0 },
  "50% changed": { changed: 50 },
  "50% changed, uuid key": { changed: 50, key: "uuid" },
  "100,000 keys": { keys: 100_000 },
};

function digest(shape: Shape, table: string, layout: Shape["layout"]) {
  const { valid_from, valid_to } = layouts[layout].columns;
  const end = `CASE WHEN ${valid_to.name} < '9000-01-01' THEN ${valid_to.name}::date END`;
  return `SELECT count(*), sum(hashtextextended(row(${keyOf(shape)}, ${valuesOf(shape)}, ${valid_from.name}::date, ${end})::text, 0))
    FROM ${table} ${layout === "datasqill" ? "WHERE is_deleted = 'N'" : ""}`;
}

async function expectSameHistory(rig: Rig, shape: Shape, baselines: ("dbt" | "bis")[]) {
  const ours = await rig.value(digest(shape, "b.yore", shape.layout));
  for (const name of baselines) {
    if ((await rig.value(digest(shape, `b.${name}`, name))) !== ours)
      throw new Error(`yore's history differs from ${name}'s.`);
  }
}

export async function startHistory(rig: Rig, shape: Shape) {
  await rig.clear();
  await rig.sql(...createSource(shape));
  rig.define("load", definitionOf(shape));
  rig.yore("apply", "load.yaml", "--yes", "--at", dayOf(0));
}

export async function benchLoad(rig: Rig, name: string, { againstBis, ...variant }: Variant): Promise<Figure[]> {
  const shape = { ...usual, ...variant };
  await startHistory(rig, shape);
  await rig.sql(...dbtFirstLoad(shape, dayOf(0)), ...(againstBis ? [...createBis, ...bisLoad(shape, dayOf(0))] : []));
  if (shape.depth > 1) {
    await rig.sql(
      deepen(shape, "b.yore", "valid_from", "valid_to"),
      deepen(shape, "b.dbt", "dbt_valid_from", "dbt_valid_to"),
    );
  }
  const taken = { yore: [], dbt: [], bis: [], floor: [] };
  for (let round = 1; round <= ROUNDS; round++) {
    await rig.sql(...changeSource(shape, round));
    await rig.settle();
    taken.floor.push(await rig.sql(...floor(shape)));
    taken.yore.push(rig.yore("apply", "load.yaml", "--yes", "--at", dayOf(round)));
    taken.dbt.push(await rig.sql(...dbtLoad(shape, dayOf(round))));
    if (againstBis) taken.bis.push(await rig.sql(...bisLoad(shape, dayOf(round))));
  }
  await expectSameHistory(rig, shape, againstBis ? ["dbt", "bis"] : ["dbt"]);
  const ours = median(taken.yore);
  const against = (tool: "dbt" | "bis") => `${seconds(median(taken[tool]))}, ${times(median(taken[tool]) / ours)}`;
  const figure = `yore ${seconds(ours)}; dbt ${against("dbt")}${againstBis ? `; BIS ${against("bis")}` : ""}; floor ${seconds(median(taken.floor))}`;
  return [
    {
      work: `Load: ${name}`,
      figure,
      goal: shape.keys < usual.keys ? "" : shape.changed > 2 ? "1.1x dbt" : `3.5x dbt${againstBis ? ", 6x BIS" : ""}`,
    },
  ];
}

export async function benchFirstLoad(rig: Rig): Promise<Figure[]> {
  await startHistory(rig, usual);
  const taken = { yore: [], dbt: [] };
  for (let round = 0; round < ROUNDS; round++) {
    await rig.sql("DROP TABLE IF EXISTS b.yore, b.dbt");
    await rig.settle();
    taken.yore.push(rig.yore("apply", "load.yaml", "--yes", "--at", dayOf(0)));
    taken.dbt.push(await rig.sql(...dbtFirstLoad(usual, dayOf(0))));
  }
  await expectSameHistory(rig, usual, ["dbt"]);
  const [ours, theirs] = [median(taken.yore), median(taken.dbt)];
  return [
    {
      work: "First load, index included",
      figure: `yore ${seconds(ours)}; dbt ${seconds(theirs)}, ${times(theirs / ours)}`,
      goal: "1x dbt",
    },
  ];
}

async function laterLoads(rig: Rig, shape: Shape, rounds: number) {
  await startHistory(rig, shape);
  const taken = [];
  for (let round = 1; round <= rounds; round++) {
    await rig.sql(...changeSource(shape, round));
    await rig.settle();
    const args = ["apply", "load.yaml", "--yes", "--at", dayOf(round)];
    taken.push(shape.keys < usual.keys ? { seconds: rig.yore(...args) } : rig.yoreWithMemory(...args));
  }
  return {
    seconds: median(taken.map((each) => each.seconds)),
    megabytes: Math.max(...taken.map((each) => each.megabytes)),
  };
}

export async function benchSmall(rig: Rig): Promise<Figure[]> {
  const small = await laterLoads(rig, { ...usual, keys: 1000 }, 9);
  return [{ work: "Load: 1,000 keys", figure: seconds(small.seconds), goal: "250 ms" }];
}

export async function benchScale(rig: Rig): Promise<Figure[]> {
  const keys = usual.keys * 10;
  const base = await laterLoads(rig, usual, ROUNDS);
  const large = await laterLoads(rig, { ...usual, keys }, ROUNDS);
  await rig.sql("CREATE UNIQUE INDEX ON b.src (id)", "ANALYZE b.src");
  const oneKey = [];
  for (const id of (await rig.value("SELECT string_agg(id::text, ',') FROM (SELECT id FROM b.src LIMIT 5) s")).split(
    ",",
  )) {
    await rig.sql(`UPDATE b.src SET c0 = c0 + 1 WHERE id = ${id}`);
    oneKey.push(rig.yore("apply", "load.yaml", "--yes", "--where", `id = ${id}`));
  }
  return [
    {
      work: `Load: ${formatCount(keys)} keys`,
      figure: `${seconds(large.seconds)}, ${times(large.seconds / base.seconds)} the time of a tenth; Node ${Math.round(large.megabytes)} MB`,
      goal: "13x, 150 MB",
    },
    { work: `One key of ${formatCount(keys)} by --where`, figure: seconds(median(oneKey)), goal: "300 ms" },
  ];
}
