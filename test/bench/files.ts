/** Files as sources. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { postgresBin } from "../support/server.ts";
import { rowsSql, usual } from "./data.ts";
import { type Figure, median, type Rig, seconds, times } from "./rig.ts";

const ROUNDS = 3;
const types = { id: "int", c0: "int", c5: "numeric(12,2)", c6: "date", c7: "boolean", c8: "timestamp" };

export async function benchCsv(rig: Rig, url: string, keys = usual.keys): Promise<Figure[]> {
  const psql = (command: string) => execFileSync(join(postgresBin ?? "", "psql"), ["-Xq", url, "-c", command]);
  const path = join(rig.folder, "rows.csv");
  await rig.clear();
  await rig.sql(`CREATE UNLOGGED TABLE b.copied AS ${rowsSql(usual, 1, keys)}`);
  psql(`\\copy b.copied to '${path}' csv header`);
  const [byHand, direct, memory]: number[][] = [[], [], []];
  for (let round = 0; round < ROUNDS; round++) {
    await rig.sql("TRUNCATE b.copied");
    const begun = performance.now();
    psql(`\\copy b.copied from '${path}' csv header`);
    const copied = (performance.now() - begun) / 1000;
    rig.define("copied", { target: `b.copied_${round}`, source: "b.copied", key_columns: ["id"] });
    byHand.push(copied + rig.yore("apply", "copied.yaml", "--yes"));
    rig.define("csv", { target: `b.csv_${round}`, file: path, key_columns: ["id"], types });
    const run = rig.yoreWithMemory("apply", "csv.yaml", "--yes");
    direct.push(run.seconds);
    memory.push(run.megabytes);
  }
  const ratio = times(median(direct) / median(byHand));
  return [
    {
      work: `First load of ${keys.toLocaleString("en")} rows of CSV, against \\copy plus a load from a table`,
      figure: `${seconds(median(direct))} against ${seconds(median(byHand))}, ${ratio}; Node ${Math.round(Math.max(...memory))} MB`,
      goal: "1.5x; 250 MB",
    },
  ];
}
