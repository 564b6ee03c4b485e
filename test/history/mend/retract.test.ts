import { expect, test } from "vitest";
import { mendUnattended } from "../../../src/commands/mend.ts";
import { repairing } from "../../../src/commands/repair.ts";
import { useDatabase } from "../../support/database.ts";
import { day, refusal, workshop } from "../engine/workshop.ts";
import { mends } from "./mends.ts";

const db = useDatabase();

async function feed(options = {}) {
  const shop = await workshop(db, "CREATE TABLE $s.src (id int, v text, seen text, tag text)", options);
  /** Each row is `id v seen tag`. */
  async function load(at: number, rows: string[], how = {}, more = {}) {
    const values = rows.map((row) => `INSERT INTO $s.src VALUES ('${row.split(" ").join("', '")}');`);
    await shop.exec(`DELETE FROM $s.src; ${values.join("")}`);
    await shop.apply({ at: day(at), ...how }, more);
  }
  const versions = (columns = "v") =>
    shop.lines(
      `SELECT id, extract(day FROM valid_from), extract(day FROM valid_to), ${columns} FROM $s.hist ORDER BY id, valid_from`,
    );
  return { shop, load, versions, ...mends(db, shop) };
}

test("a version that carries on keeps its own row, with the latest in-place values, and needs no undo data", async () => {
  const { shop, load, retract, versions } = await feed({ ignore_columns: ["seen"], inplace_columns: ["tag"] });
  await load(1, ["1 a mon t", "2 a mon t"]);
  await load(2, ["1 broken tue t"]);
  await load(3, ["1 a wed u", "2 a wed u"]);
  await load(4, ["1 a thu u", "2 b thu u"]);
  const [[undoData]] = await shop.rows(
    "SELECT tablename FROM pg_tables WHERE schemaname = '$s' AND tablename ~ 'undo'",
  );
  await shop.exec(`TRUNCATE $s.${undoData}`);
  expect(await retract(2)).toMatchObject({ presentChanges: 0, details: { retracts: 2 } });
  expect(await versions("v, seen, tag, run_start")).toEqual(["1 1 - a mon u 1", "2 1 4 a mon u 1", "2 4 - b thu u 4"]);
});

test("a later backfill no longer stops at a retracted load", async () => {
  const { load, retract, versions } = await feed();
  await load(1, ["1 a"]);
  await load(5, ["1 broken"]);
  await load(9, ["1 c"]);
  await retract(2);
  await load(3, ["1 b"]);
  expect(await versions()).toEqual(["1 1 3 a", "1 3 9 b", "1 9 - c"]);
});

test("a restatement cannot be retracted until the load that it replaced is", async () => {
  const { load, retract, versions } = await feed();
  await load(1, ["1 a"]);
  await load(2, ["1 b"]);
  await load(2, ["1 c"]);
  expect(await refusal(retract(3))).toEqual({
    codes: ["cannot_retract"],
    message: expect.stringContaining("retracting run 2 first"),
  });
  expect((await retract(2)).writes).toBe(false);
  await retract(3);
  expect(await versions()).toEqual(["1 1 - a"]);
  expect((await refusal(retract(3))).message).toContain("already");
});

test("a load with --until is retracted, unless it overwrote another", async () => {
  const { load, retract, versions } = await feed();
  await load(1, ["1 a"]);
  await load(9, ["1 z"]);
  await load(3, ["1 b"], { until: day(5) });
  await load(2, ["1 c"]);
  await retract(3);
  expect(await versions()).toEqual(["1 1 2 a", "1 2 9 c", "1 9 - z"]);
  await load(7, ["1 d"], { until: "open" });
  expect((await refusal(retract(6))).message).toContain("overwrote what run 2 wrote");
});

test("values changed in place, and corrections in its time, need --force", async () => {
  const { load, retract, correct, versions } = await feed({ inplace_columns: ["tag"] });
  await load(1, ["1 a - t", "2 a - t"]);
  await load(2, ["1 a - u", "2 b - t"]);
  await correct({ keys: [["2"]], from: day(2), set: [{ column: "v", value: "c" }] });
  const { codes, message } = await refusal(retract(2));
  expect(codes).toEqual(["partly_retracted", "partly_retracted"]);
  expect(message).toMatch(/1 key in place[\s\S]*Run 3 rewrote/);
  await retract(2, {}, true);
  expect(await versions("v, tag")).toEqual(["1 1 - a u", "2 1 - a t"]);
});

test("keys that were left out of a retraction can be retracted later", async () => {
  const { load, retract, versions } = await feed();
  await load(1, ["1 a", "2 a"]);
  await load(2, ["1 b", "2 b"]);
  await retract(2, { leaveOut: "id = 2" });
  expect(await versions()).toEqual(["1 1 - a", "2 1 2 a", "2 2 - b"]);
  await retract(2);
  expect(await versions()).toEqual(["1 1 - a", "2 1 - a"]);
});

test("it asks how far to go past a scoped load, but not past one of the same scope", async () => {
  const { shop, load, retract, versions } = await feed();
  await load(1, ["1 a", "2 a"]);
  await load(2, ["1 b"], { where: "id = 1" });
  await load(3, ["2 b"], { where: "id = 2" });
  await load(4, ["1 b"], { where: "id = 1" });
  expect((await refusal(retract(2))).codes).toEqual(["until_needed"]);
  await retract(2, { until: "change" });
  expect((await versions()).slice(0, 2)).toEqual(["1 1 4 a", "1 4 - b"]);
  await shop.undo();
  await retract(3, { until: "change" });
  await retract(2);
  expect(await versions()).toEqual(["1 1 4 a", "1 4 - b", "2 1 - a"]);
});

test("changes that their rows dated are told by the run columns", async () => {
  const dated = { updated_at: "seen", ignore_columns: ["seen"] };
  const loads = async ({ load }) => {
    await load(2, [`1 a ${day(1)}`, `2 a ${day(1)}`, `3 a ${day(1)}`]);
    await load(6, [`1 broken ${day(4)}`, `3 a ${day(1)}`]);
    await load(9, [`1 a ${day(1)}`, `2 a ${day(1)}`, `3 b ${day(5)}`]);
  };
  const standard = await feed(dated);
  await loads(standard);
  await standard.retract(2);
  expect(await standard.versions()).toEqual(["1 1 - a", "2 1 - a", "3 1 5 a", "3 5 - b"]);
  const dbt = await feed({ ...dated, layout: "dbt", with_delete: true });
  await loads(dbt);
  expect((await refusal(dbt.retract(2))).message).toContain("no run column");
});

test("in a table that another tool also loads, the earlier state ends at that tool's next load", async () => {
  const { shop, load, retract, versions } = await feed();
  await shop.exec(`CREATE TABLE $s.hist (id int, v text, seen text, tag text, valid_from timestamptz, valid_to timestamptz);
    INSERT INTO $s.hist (id, v, valid_from) VALUES (1, 'a', '${day(1)}Z'), (2, 'a', '${day(1)}Z')`);
  await load(3, ["1 b", "2 a"]);
  await shop.exec(`UPDATE $s.hist SET valid_to = '${day(5)}Z' WHERE id = 2;
    INSERT INTO $s.hist (id, v, valid_from) VALUES (2, 'c', '${day(5)}Z')`);
  await retract(1);
  expect((await versions()).slice(0, 2)).toEqual(["1 1 5 a", "1 5 - b"]);
});

test("only a load of snapshots that stands can be retracted", async () => {
  const { shop, load, retract } = await feed();
  await load(1, ["1 a"]);
  await load(2, ["1 b"]);
  await shop.undo();
  for (const run of [2, 3, 9]) expect((await refusal(retract(run))).codes).toEqual(["bad_retract"]);
  await load(3, [`1 c ${day(3)}`], { at: undefined }, { event_time: "seen" });
  expect((await refusal(retract(4))).message).toContain("mended events");
});

test("a retraction stops where a repair let the load's version carry on, and its advice mends it", async () => {
  const { shop, load, retract, correct, versions } = await feed();
  await load(1, ["1 a", "2 a"]);
  await load(2, ["1 broken", "2 broken"]);
  await load(8, ["1 a", "2 a"]);
  await load(9, ["1 a", "2 b"]);
  await shop.exec(`INSERT INTO $s.hist (id, v, valid_from, valid_to, reason_start, run_start)
    VALUES (1, 'by hand', '${day(4)}', '${day(5)}', 'U', 0)`);
  await mendUnattended(db.context(), await repairing(db.context(), shop.definition(), {}), {});
  await retract(4);
  const { codes, message } = await refusal(retract(2));
  expect(codes).toEqual(["partly_retracted"]);
  expect(message).toContain("Since the repair in run 5, run 2's version of 1 key carries on");
  await retract(2, {}, true);
  await correct({ keys: [["1"]], from: day(5), to: day(8), set: [{ column: "v", value: "a" }] });
  expect(await versions()).toEqual(["1 1 4 a", "1 4 5 by hand", "1 5 - a", "2 1 - a"]);
});
