/** Logs of events, updated_at, and histories with very many times. */
import { formatCount } from "../../src/text/count.ts";
import { changeSource, definitionOf, rowsSql, usual, valuesOf } from "./data.ts";
import { startHistory } from "./loads.ts";
import { dayOf, type Figure, median, type Rig, seconds, times } from "./rig.ts";

const VALUES = valuesOf(usual);
const LOG = { target: "b.yore", source: "b.log", key_columns: ["id"], event_time: "at" };

/** Events number `first` to `last` of each key, a day apart and in time order. Every one changes c0. */
export function eventsSql(keys: number, first: number, last: number) {
  return `SELECT id, c0 + e AS c0, ${VALUES.slice(1)}, timestamptz '2020-01-01' + e * interval '1 day' + id * interval '1 ms' AS at
    FROM generate_series(${first}, ${last}) e, (${rowsSql(usual, 1, keys)}) r ORDER BY at`;
}

export async function benchFirstLog(rig: Rig): Promise<Figure[]> {
  await rig.clear();
  await rig.sql(`CREATE TABLE b.log AS ${eventsSql(200_000, 1, 5)}`);
  rig.define("log", LOG);
  const byHand = [
    `CREATE TABLE b.hand AS SELECT id, ${VALUES}, at AS valid_from, lead(at) OVER (PARTITION BY id ORDER BY at) AS valid_to FROM b.log`,
    "CREATE UNIQUE INDEX ON b.hand (id, valid_to)",
  ];
  const taken = { yore: [], hand: [] };
  for (let round = 0; round < 3; round++) {
    await rig.sql("DROP TABLE IF EXISTS b.yore, b.hand");
    await rig.settle();
    taken.yore.push(rig.yore("apply", "log.yaml", "--yes"));
    taken.hand.push(await rig.sql(...byHand));
  }
  const digest = (table: string) =>
    rig.value(`SELECT sum(hashtext(row(id, ${VALUES}, valid_from, valid_to)::text)) FROM ${table}`);
  if ((await digest("b.yore")) !== (await digest("b.hand"))) throw new Error("The log gave another history.");
  const [ours, theirs] = [median(taken.yore), median(taken.hand)];
  const figure = `${seconds(ours)}; one lead() with its index ${seconds(theirs)}, ${times(ours / theirs)} its time`;
  await rig.sql(`INSERT INTO b.log ${eventsSql(2000, 6, 6)}`);
  await rig.settle();
  const again = rig.yore("apply", "log.yaml", "--yes");
  return [
    { work: "First load of 1,000,000 events", figure, goal: "2x" },
    {
      work: "The same log again, with 2,000 more",
      figure: `${seconds(again)}, ${times(again / ours)} the first load's time`,
      goal: "",
    },
  ];
}

async function batchInto(rig: Rig, rows: number) {
  const keys = rows / 5;
  await rig.clear();
  await rig.sql(`CREATE TABLE b.log AS ${eventsSql(keys, 1, 5)}`);
  rig.define("log", LOG);
  rig.yore("apply", "log.yaml", "--yes");
  const taken = [];
  for (let round = 6; round <= 8; round++) {
    const spread = `SELECT id * ${keys / 10_000} AS id, ${VALUES}, at FROM (${eventsSql(10_000, round, round)}) e`;
    await rig.sql("DROP TABLE b.log", `CREATE TABLE b.log AS ${spread}`);
    await rig.settle();
    taken.push(rig.yore("apply", "log.yaml", "--yes"));
  }
  return median(taken);
}

export async function benchBatch(rig: Rig): Promise<Figure[]> {
  const [small, large] = [await batchInto(rig, 100_000), await batchInto(rig, 10_000_000)];
  const figure = `${seconds(large)}; into 100,000 rows ${seconds(small)}, ${times(large / small)} that time`;
  return [{ work: "10,000 events into 10,000,000 rows", figure, goal: "2x" }];
}

export async function benchUpdatedAt(rig: Rig): Promise<Figure[]> {
  await startHistory(rig, usual);
  rig.define("plain", { ...definitionOf(usual), ignore_columns: ["c8"] });
  rig.define("dated", { ...definitionOf(usual), updated_at: "c8" });
  await rig.sql(
    ...changeSource(usual, 1),
    `UPDATE b.src SET c8 = '${dayOf(1)}' WHERE c0 <> id % 1000`,
    "VACUUM FULL b.src",
  );
  const taken = { plain: [], dated: [] };
  for (const name of ["plain", "dated", "dated", "plain", "plain", "dated"]) {
    await rig.settle();
    taken[name].push(rig.yore("apply", `${name}.yaml`, "--yes", "--at", dayOf(2)));
    rig.yore("undo", "load.yaml", "--yes");
  }
  const [plain, dated] = [median(taken.plain), median(taken.dated)];
  return [
    {
      work: "Usual load with updated_at",
      figure: `${seconds(dated)}, ${times(dated / plain)} the time of a plain one`,
      goal: "1.2x",
    },
  ];
}

/** One key with very many versions: a replay, a load after it, and the undo of a backfill. */
export async function benchGrowth(rig: Rig): Promise<Figure[]> {
  rig.define("one", { target: "b.yore", source: "b.src", key_columns: ["id"] });
  const measure = async (count: number) => {
    await rig.clear();
    await rig.sql(
      "CREATE TABLE b.src AS SELECT 1 AS id, -1 AS v",
      `CREATE TABLE b.dated AS SELECT 1 AS id, n AS v, timestamptz '2010-01-01' + n * interval '1 hour' AS at FROM generate_series(1, ${count}) n`,
    );
    const replay = rig.yore("apply", "one.yaml", "--yes", "--source", "b.dated", "--at-column", "at");
    const load = rig.yore("apply", "one.yaml", "--yes");
    rig.yore("apply", "one.yaml", "--yes", "--at", "2010-01-05 00:30");
    return [replay, load, rig.yore("undo", "one.yaml", "--yes")];
  };
  const [few, many] = [await measure(2000), await measure(20_000)];
  return ["A replay of", "A load after", "Undo of a backfill amid"].map((what, index) => ({
    work: `${what} ${formatCount(20_000)} snapshots of one key`,
    figure: `${seconds(many[index])}, ${times(many[index] / few[index])} the time of a tenth`,
    goal: "12x",
  }));
}
