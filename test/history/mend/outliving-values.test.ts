import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { useDatabase } from "../../support/database.ts";
import { day, history, refusal, workshop } from "../engine/workshop.ts";
import { mends } from "./mends.ts";

const db = useDatabase();
const [SOUND, BAD, LACKING] = ["id,v,w\n1,a,x\n2,a,x", "id,v,w\n1,a,bad\n2,a,x", "id,v\n1,a\n2,a"];
const keep = { on_missing_column: "keep" };

/** Run 1 is sound. `load` takes files by their days, and replays them if there are several. */
async function started() {
  const shop = await workshop(db, "", { source: undefined, file: "none.csv" });
  async function load(files: Record<number, string>, options = {}, more = {}) {
    const folder = mkdtempSync(join(tmpdir(), "yore-outliving-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const days = Object.keys(files).map(Number);
    for (const at of days) writeFileSync(join(folder, `${day(at)}.csv`), `${files[at]}\n`);
    const time = "event_time" in more ? {} : days.length > 1 ? { atFilename: true } : { at: day(days[0]) };
    await shop.apply({ ...time, ...options }, { file: join(folder, "*.csv"), ...more });
  }
  await load({ 1: SOUND });
  return { shop, load, ...mends(db, shop) };
}

const stories = {
  "one file of a replay": async (load) => {
    await load({ 2: BAD });
    await load({ 3: LACKING, 4: SOUND });
  },
  "a backfill": async (load) => {
    await load({ 2: BAD });
    await load({ 4: SOUND });
    await load({ 3: LACKING });
  },
  "a load after one of other keys": async (load) => {
    await load({ 2: BAD });
    await load({ 2: "id,v,w\n2,a,x" }, { at: `${day(2)} 12:00`, where: "id = '2'" });
    await load({ 3: LACKING }, {}, keep);
  },
  "a load between its own snapshots": async (load) => {
    await load({ 2: BAD, 5: SOUND });
    await load({ 3: LACKING });
    await load({ 4: SOUND });
  },
  "a load that brought back a key which it had lost": async (load) => {
    await load({ 2: "id,v,w\n2,a,x" });
    await load({ 3: LACKING, 4: SOUND });
  },
  "a log": async (load) => {
    await load({ 2: BAD });
    await load({ 3: `id,v,at\n1,b,${day(3)}` }, {}, { ...keep, event_time: "at" });
  },
};

test.each(Object.keys(stories))(
  "a retraction stops where %s lacked a column, and its advice mends it",
  async (name) => {
    const { shop, load, retract, correct } = await started();
    await stories[name](load);
    const { codes, message } = await refusal(retract(2, { until: "change" }));
    expect(codes).toEqual(["partly_retracted"]);
    expect(message).toContain("lacked or ignored w, so from its time on 1 key would keep");
    await retract(2, { until: "change" }, true);
    const [, from, to] = /from (\d\S+) (?:to (\S+),|on)/.exec(message);
    await correct({ keys: [["1"]], from, to, set: [{ column: "w", value: "x" }] });
    expect(await shop.lines("SELECT DISTINCT w FROM $s.hist")).toEqual(["x"]);
  },
);

test("it goes through where a load read the column before one lacked it", async () => {
  const { shop, load, retract } = await started();
  await load({ 2: BAD });
  await load({ 3: BAD, 4: LACKING, 5: SOUND });
  await retract(2);
  expect(await history(shop, "id, w")).toEqual(["1 x 1 3", "1 bad 3 5", "1 x 5 -", "2 x 1 -"]);
});

test("it stops where an older entry does not tell which columns a file had", async () => {
  const { shop, load, retract } = await started();
  await stories["one file of a replay"](load);
  await shop.exec("UPDATE $s.yore_runs SET loads = loads #- '{0,lacks}' #- '{1,lacks}'");
  expect((await refusal(retract(2))).message).toContain("Run 3 may have lacked w");
});

test.each([
  ["skipped its row", { 3: "id,v,w\n1,a,x,y\n2,a,x" }, {}],
  ["skipped its row in a replay", { 3: "id,v,w\n1,a,x,y\n2,a,x", 4: SOUND }, {}],
  ["left it out", { 3: SOUND }, { leaveOut: "id = '1'" }],
])("it stops for a key where the next load %s", async (_, files, options) => {
  const { load, retract } = await started();
  await load({ 2: BAD });
  await load(files, options, { ragged_rows: "skip" });
  expect((await refusal(retract(2))).message).toContain("Run 3 left keys out or skipped rows");
});

test("it goes through where only a later file skipped a row", async () => {
  const { shop, load, retract } = await started();
  await load({ 2: "id,v,w\n1,a,bad\n2,a,bad" });
  await load({ 3: BAD, 4: "id,v,w\n1,a,x\n2,a,x,y" }, {}, { ragged_rows: "skip" });
  await retract(2);
  expect(await history(shop, "id, w")).toEqual(["1 x 1 3", "1 bad 3 4", "1 x 4 -", "2 x 1 -"]);
});
