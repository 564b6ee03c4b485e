/** Backfills, replays, files, and the commands that read or reverse a history. */
import { createWriteStream, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { formatCount } from "../../src/text/count.ts";
import { changeSource, createSource, definitionOf, usual } from "./data.ts";
import { startHistory } from "./loads.ts";
import { dayOf, type Figure, median, type Rig, seconds, times } from "./rig.ts";

const SNAPSHOTS = 30;

export async function benchBackfill(rig: Rig): Promise<Figure[]> {
  await startHistory(rig, usual);
  await rig.sql(...changeSource(usual, 1), "CREATE TABLE b.middle AS TABLE b.src", ...changeSource(usual, 2));
  const apply = async (...args: string[]) => {
    await rig.settle();
    return rig.yore("apply", "load.yaml", "--yes", ...args);
  };
  const taken = { keeping: [], plain: [], backfill: [], undo: [] };
  // The same snapshot is loaded as the latest, and then between two others.
  const middle = ["--source", "b.middle", "--at", dayOf(10)];
  for (const kind of ["plain", "keeping", "backfill"]) {
    rig.define("load", { ...definitionOf(usual), with_delete: kind !== "keeping" });
    if (kind === "backfill") await apply("--at", dayOf(20));
    for (let round = 0; round < 3; round++) {
      taken[kind].push(await apply(...middle));
      taken.undo.push(rig.yore("undo", "load.yaml", "--yes"));
    }
  }
  await rig.settle();
  const [plain, backfill] = [median(taken.plain), median(taken.backfill)];
  const beside = (work: string, took: number, goal = "") => ({
    work,
    figure: `${seconds(took)}, ${times(took / plain)} the time of a plain load`,
    goal,
  });
  const timed = (work: string, ...args: string[]) => ({
    work,
    figure: seconds(median([0, 1, 2].map(() => rig.yore(...args)))),
    goal: "",
  });
  return [
    beside("Backfill into the middle", backfill, "2x"),
    beside("Usual load without deletes", median(taken.keeping)),
    { work: "undo", figure: seconds(median(taken.undo.slice(0, 3))), goal: "" },
    timed("plan", "plan", "load.yaml", "--source", "b.middle"),
    timed("plan --out, every change as CSV", "plan", "load.yaml", "--source", "b.middle", "--out", "changes.csv"),
    timed("check", "check", "load.yaml"),
    timed("asof --csv, every row", "asof", "load.yaml", dayOf(5), "--csv"),
    timed("diff --csv", "diff", "load.yaml", dayOf(5), dayOf(25), "--csv"),
    timed("timeline", "timeline", "load.yaml", "4711"),
    beside("Backfill before the first load", await apply("--source", "b.middle", "--at", "2023-12-01")),
  ];
}

const REPLAYS = {
  plain: "",
  /** The snapshots follow a load that the target already has. */
  catchUp: ", after a load",
  /** Each row has the time of its export, in an ignored column. */
  stamped: ", with an export time",
};

export async function benchReplay(rig: Rig, keys: number, kind: keyof typeof REPLAYS = "plain"): Promise<Figure[]> {
  const shape = { ...usual, keys };
  const rows = (round: number) =>
    `* ${kind === "stamped" ? `, timestamp '${dayOf(round)}' AS exported` : ""} FROM b.src`;
  await rig.clear();
  await rig.sql(...createSource(shape), `CREATE TABLE b.dated AS SELECT NULL::date AS day, ${rows(0)} LIMIT 0`);
  rig.define("load", { ...definitionOf(shape), ignore_columns: kind === "stamped" ? ["exported"] : [] });
  const apply = (target: string, ...args: string[]) =>
    rig.yore("apply", "load.yaml", "--yes", "--target", target, ...args);
  if (kind === "catchUp") for (const target of ["b.yore", "b.replayed"]) apply(target, "--at", dayOf(0));
  for (let round = 1; round <= SNAPSHOTS; round++) {
    await rig.sql(
      ...changeSource(shape, round),
      `CREATE TABLE b.day${round} AS SELECT ${rows(round)}`,
      `INSERT INTO b.dated SELECT '${dayOf(round)}', ${rows(round)}`,
    );
  }
  await rig.settle();
  let oneByOne = 0;
  for (let round = 1; round <= SNAPSHOTS; round++) {
    oneByOne += apply("b.yore", "--source", `b.day${round}`, "--at", dayOf(round));
    await rig.sql("VACUUM ANALYZE b.yore");
  }
  await rig.sql("CHECKPOINT");
  const replay = apply("b.replayed", "--source", "b.dated", "--at-column", "day");
  const digest = (table: string) =>
    rig.value(`SELECT sum(hashtext((to_jsonb(t) - 'run_start' - 'run_end')::text)) FROM ${table} t`);
  if ((await digest("b.yore")) !== (await digest("b.replayed"))) throw new Error("The replay gave another history.");
  const figure = `${seconds(replay)}; one by one ${seconds(oneByOne)}, ${times(oneByOne / replay)}`;
  const work = `Replay of ${SNAPSHOTS} snapshots of ${formatCount(keys)} keys${REPLAYS[kind]}`;
  return [{ work, figure, goal: "2x" }];
}

export async function benchFile(rig: Rig): Promise<Figure[]> {
  const path = join(rig.folder, "export.csv");
  const line = (n: number) =>
    `${n},Customer ${n},customer${n}@example.org,"${n % 900} Long Street, Köln",${"remark ".repeat(16)}${n},2024-01-31\n`;
  function* chunks() {
    yield "id,name,email,address,remark,since\n";
    for (let first = 0; first < 5_000_000; first += 1000)
      yield Array.from({ length: 1000 }, (_, n) => line(first + n)).join("");
  }
  await pipeline(chunks(), createWriteStream(path));
  await rig.clear();
  rig.define("file", { target: "b.yore", file: path, key_columns: ["id"], types: { id: "int", since: "date" } });
  const { seconds: taken, megabytes } = rig.yoreWithMemory("apply", "file.yaml", "--yes");
  const work = `First load of a ${(statSync(path).size / 1e9).toFixed(1)} GB CSV file`;
  return [{ work, figure: `${seconds(taken)}; Node ${Math.round(megabytes)} MB`, goal: "250 MB" }];
}
