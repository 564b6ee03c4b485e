/** A source in another database, and the start of the practice warehouse. */
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { postgresBin } from "../support/server.ts";
import { rowsSql, usual } from "./data.ts";
import { type Figure, median, type Rig, seconds, times } from "./rig.ts";

const ROUNDS = 3;

/** `url` is the rig's own database, which serves as the other one too. By hand, \copy is piped into \copy. */
export async function benchRemote(rig: Rig, url: string, keys = usual.keys): Promise<Figure[]> {
  await rig.clear();
  await rig.sql(`CREATE TABLE b.far AS ${rowsSql(usual, 1, keys)}`, "CREATE UNLOGGED TABLE b.near (LIKE b.far)");
  await rig.settle();
  const psql = `'${join(postgresBin ?? "", "psql")}' -Xq '${url}' -c`;
  const [byHand, direct, memory]: number[][] = [[], [], []];
  for (let round = 0; round < ROUNDS; round++) {
    await rig.sql("TRUNCATE b.near");
    const begun = performance.now();
    execFileSync("sh", ["-c", `${psql} '\\copy b.far to stdout' | ${psql} '\\copy b.near from stdin'`]);
    const copied = (performance.now() - begun) / 1000;
    rig.define("near", { target: `b.near_${round}`, source: "b.near", key_columns: ["id"] });
    byHand.push(copied + rig.yore("apply", "near.yaml", "--yes"));
    rig.define("far", { target: `b.far_${round}`, source_db: url, source: "b.far", key_columns: ["id"] });
    const run = rig.yoreWithMemory("apply", "far.yaml", "--yes");
    direct.push(run.seconds);
    memory.push(run.megabytes);
  }
  const ratio = times(median(direct) / median(byHand));
  return [
    {
      work: `First load of ${keys.toLocaleString("en")} rows from another database, against \\copy plus a load from a table`,
      figure: `${seconds(median(direct))} against ${seconds(median(byHand))}, ${ratio}; Node ${Math.round(Math.max(...memory))} MB`,
      goal: "1.5x; 250 MB",
    },
  ];
}

export async function benchDemoStart(rig: Rig): Promise<Figure[]> {
  const [first, second]: number[][] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    rmSync(join(rig.folder, "demo"), { recursive: true, force: true });
    for (const taken of [first, second]) taken.push(rig.yore("demo", "--json"));
  }
  const figure = `${seconds(median(first))} against ${seconds(median(second))}, ${times(median(first) / median(second))}`;
  return [{ work: "The practice warehouse's first start, against its second", figure, goal: "2x, aim 1.3x" }];
}
