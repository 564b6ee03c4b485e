import { describe, expect, test } from "vitest";
import { applyPlan } from "../../../src/commands/apply.ts";
import { runs } from "../../../src/commands/runs.ts";
import { timeline } from "../../../src/commands/timeline.ts";
import { intervalText } from "../../../src/format/receipt.ts";
import { runsText } from "../../../src/format/runs-text.ts";
import { plain } from "../../../src/format/style.ts";
import { timelineText } from "../../../src/format/version-lines.ts";
import { cluster, useDatabase } from "../../support/database.ts";
import { day, history, refusal, type Workshop, workshop } from "./workshop.ts";

const db = useDatabase();
const SOURCE = "CREATE TABLE $s.src (id int, v text, note text)";
const iso = (number: number) => `${day(number)}T00:00:00.000000Z`;

async function load(shop: Workshop, rows: string, options, more = {}) {
  await shop.exec(`DELETE FROM $s.src; ${rows && `INSERT INTO $s.src VALUES ${rows}`}`);
  return shop.apply(typeof options === "number" ? { at: day(options) } : options, more);
}

describe("the interval", () => {
  test("ends at the next full load, also one that changed nothing, but not one that was undone", async () => {
    const shop = await workshop(db, SOURCE);
    await load(shop, "(1, 'a')", 1);
    await load(shop, "(1, 'a')", 9);
    await load(shop, "(1, 'z')", 7);
    await shop.undo();
    expect(await load(shop, "(1, 'b')", 5)).toMatchObject({
      until: iso(9),
      backfill: true,
      presentChanges: 0,
      rows: { added: 2, altered: 1, removed: 0 },
    });
    expect(await history(shop, "v, run_start, run_end")).toEqual(["a 1 5 1 5", "b 5 5 5 9", "a 5 - 9 -"]);
  });

  test("an --until time counts as a full load, and what it overwrote no longer does", async () => {
    const shop = await workshop(db, SOURCE);
    await load(shop, "(1, 'a')", 5);
    await load(shop, "(1, 'b')", { at: day(2), until: day(8) });
    expect((await load(shop, "(1, 'c')", 3)).until).toBe(iso(8));
    expect(await history(shop)).toEqual(["1 b 2 3", "1 c 3 8", "1 a 8 -"]);
  });

  test("stops for each key by itself where a load of another scope lies in the way", async () => {
    const shop = await workshop(db, SOURCE);
    await load(shop, "(1, 'jan'), (2, 'jan')", 1);
    await load(shop, "(1, 'fix')", { at: day(5), where: "id = 1" });
    await load(shop, "(1, 'mar'), (2, 'mar')", 9);
    expect(await load(shop, "(1, 'feb'), (2, 'feb')", 3)).toMatchObject({ until: iso(9), presentChanges: 0 });
    expect(await history(shop)).toEqual([
      "1 jan 1 3",
      "1 feb 3 5",
      "1 fix 5 9",
      "1 mar 9 -",
      "2 jan 1 3",
      "2 feb 3 9",
      "2 mar 9 -",
    ]);
  });

  test("is asked for only where the present would change, and each answer does what it says", async () => {
    const shop = await workshop(db, SOURCE);
    await load(shop, "(1, 'a'), (2, 'a')", 1);
    await load(shop, "(1, 'b')", { at: day(5), where: "id = 1" });
    expect((await shop.plan({ at: day(3), where: "id = 1" })).summary).toMatchObject({ blockers: [], until: iso(5) });
    const { codes, message } = await refusal(load(shop, "(1, 'x'), (2, 'x')", 3));
    expect([codes, message]).toEqual([["until_needed"], expect.stringContaining("present of 1 key")]);
    expect((await shop.apply({ at: day(3), until: /--until (2\S+),/.exec(message)?.[1] })).presentChanges).toBe(0);
    await shop.undo();
    expect((await shop.apply({ at: day(3), leaveOut: "id = 2" })).presentChanges).toBe(0);
    expect((await shop.apply({ at: day(3), until: "next" })).presentChanges).toBe(1);
    expect(await history(shop)).toEqual(["1 a 1 3", "1 x 3 5", "1 b 5 -", "2 a 1 3", "2 x 3 -"]);
  });

  test("still ends at a scoped load's boundary once that has been merged away", async () => {
    const shop = await workshop(db, SOURCE);
    await load(shop, "(1, 'a')", 1);
    await load(shop, "(1, 'b')", { at: day(5), where: "id = 1" });
    await load(shop, "(1, 'b')", 2);
    await load(shop, "(1, 'x')", 3);
    expect(await history(shop)).toEqual(["1 a 1 2", "1 b 2 3", "1 x 3 5", "1 b 5 -"]);
  });

  test("no answer is named that would overwrite a version", async () => {
    const shop = await workshop(db, SOURCE);
    await load(shop, "(1, 'a'), (2, 'a')", 1);
    await load(shop, "(1, 'b')", { at: day(9), where: "id = 1" });
    await shop.exec(`INSERT INTO $s.hist (id, v, valid_from) VALUES (3, 'by hand', '${day(5)}')`);
    expect((await refusal(load(shop, "(1, 'x'), (2, 'x')", 3))).message).not.toContain("--until 2");
  });

  test("ends at a load without deletes, for the keys that were live when it ran", async () => {
    const shop = await workshop(db, SOURCE, { with_delete: false });
    await load(shop, "(1, 'active')", 1);
    await load(shop, "(1, 'active')", 9);
    await load(shop, "(1, 'blocked')", 3);
    await load(shop, "(2, 'first')", { at: day(2), until: "next" });
    await load(shop, "(2, 'second')", { at: day(4), until: "next" });
    expect(await history(shop)).toEqual([
      "1 active 1 3",
      "1 blocked 3 9",
      "1 active 9 -",
      "2 first 2 4",
      "2 second 4 -",
    ]);
  });

  const ADOPTED = `${SOURCE}; CREATE TABLE $s.hist (id int, v text, note text, valid_from date, valid_to date);
    INSERT INTO $s.hist VALUES (1, 'a', NULL, '${day(1)}', '${day(5)}'), (1, 'b', NULL, '${day(5)}', NULL),
      (2, 'a', NULL, '${day(7)}', NULL), (3, 'a', NULL, '${day(1)}', NULL)`;

  test("in another tool's time, ends at the next boundary of any key, or at a key's first version", async () => {
    const shop = await workshop(db, ADOPTED);
    expect(await load(shop, "(1, 'x'), (2, 'x'), (4, 'x')", 3)).toMatchObject({ until: iso(5), presentChanges: 0 });
    expect(await history(shop)).toEqual([
      "1 a 1 3",
      "1 x 3 5",
      "1 b 5 -",
      "2 x 3 7",
      "2 a 7 -",
      "3 a 1 3",
      "3 a 5 -",
      "4 x 3 5",
    ]);
  });

  test("still ends at another tool's boundary once that has been merged away", async () => {
    const shop = await workshop(db, ADOPTED);
    await load(shop, "(1, 'b'), (2, 'a'), (3, 'a')", 2);
    await load(shop, "(1, 'x'), (2, 'x'), (3, 'x')", 3);
    expect(await history(shop)).toEqual([
      "1 a 1 2",
      "1 b 2 3",
      "1 x 3 5",
      "1 b 5 -",
      "2 a 2 3",
      "2 x 3 7",
      "2 a 7 -",
      "3 a 1 3",
      "3 x 3 5",
      "3 a 5 -",
    ]);
  });

  test("in a replay, keeps another tool's finer history between the snapshots", async () => {
    const shop = await workshop(
      db,
      `CREATE TABLE $s.hist (id int, v int, valid_from date, valid_to date);
       INSERT INTO $s.hist VALUES (1, 10, '${day(2)}', '${day(4)}'), (1, 11, '${day(4)}', '${day(6)}'), (1, 12, '${day(6)}', NULL), (2, 50, '${day(3)}', '${day(4)}');
       CREATE TABLE $s.src (day, id, v) AS VALUES (date '${day(1)}', 1, 9), ('${day(5)}', 1, 11), ('${day(9)}', 1, 12)`,
    );
    await shop.apply({ atColumn: "day" });
    expect(await history(shop)).toEqual(["1 9 1 2", "1 10 2 4", "1 11 4 6", "1 12 6 -", "2 50 3 4"]);
  });

  test.skipIf(cluster)(
    "a --where that reads a table is not the same scope twice, and a random one is refused",
    async () => {
      const shop = await workshop(db, SOURCE);
      const where = `id IN (SELECT id FROM ${shop.schema}.src)`;
      await load(shop, "(1, 'a'), (2, 'a')", 1);
      await load(shop, "(2, 'c')", { at: day(9), where });
      expect((await refusal(load(shop, "(1, 'b')", { at: day(5), where }))).codes).toEqual(["until_needed"]);
      expect((await refusal(shop.apply({ where: "random() < 0.5" }))).codes).toEqual(["bad_where"]);
    },
  );

  test("the plan names the runs that it overwrites, and a run at its end that left keys out", async () => {
    const shop = await workshop(db, SOURCE);
    await load(shop, "(1, 'a'), (2, 'a')", 1);
    await load(shop, "(1, 'b'), (2, 'b')", { at: day(5), leaveOut: "id = 1" });
    await load(shop, "(1, 'b'), (2, 'b')", 9);
    const notices = async (options) => (await shop.plan(options)).summary.notices;
    expect(await notices({ at: day(3) })).toEqual([expect.stringContaining("left out of run 2")]);
    expect(await notices({ at: day(3), until: "open" })).toEqual([expect.stringContaining("what runs 2, 3 loaded")]);
    expect(await notices({ at: day(7) })).toEqual([]);
  });

  test("--restate of a run with a scope needs a scope", async () => {
    const shop = await workshop(db, SOURCE);
    await load(shop, "(1, 'a'), (2, 'a')", 1);
    await load(shop, "(1, 'b')", { at: day(2), where: "id = 1" });
    expect((await refusal(load(shop, "(1, 'c')", { restate: 2 }))).message).toContain("only the keys where id = 1");
    await shop.apply({ restate: 2, where: "id = 1" });
    expect(await history(shop)).toEqual(["1 a 1 2", "1 c 2 -", "2 a 1 -"]);
  });

  test("--restate replaces one load, and says for how many keys the present changes", async () => {
    const shop = await workshop(db, SOURCE);
    await load(shop, "(1, 'a'), (2, 'a')", 1);
    await load(shop, "(1, 'wrong'), (2, 'b')", 2);
    expect(await load(shop, "(1, 'a'), (2, 'b')", { restate: 2 })).toMatchObject({
      at: iso(2),
      presentChanges: 1,
      rows: { added: 0, altered: 1, removed: 1 },
    });
    expect(await history(shop)).toEqual(["1 a 1 -", "2 a 1 2", "2 b 2 -"]);
    expect((await refusal(shop.apply({ restate: 9 }))).codes).toEqual(["bad_restate"]);
  });
});

describe("rows", () => {
  test("in a merge the latest row survives, with its ignored values", async () => {
    const shop = await workshop(db, SOURCE, { ignore_columns: ["note"] });
    await load(shop, "(1, 'a', 'first')", 1);
    await load(shop, "(1, 'b', 'second')", 2);
    await load(shop, "(1, 'a', 'third')", 3);
    await load(shop, "(1, 'a', 'restated')", 2);
    expect(await history(shop, "v, note, run_start, reason_start")).toEqual(["a third 3 I 1 -"]);
  });

  test("in-place columns are overwritten only when the interval is open", async () => {
    const shop = await workshop(db, SOURCE, { inplace_columns: ["note"] });
    await load(shop, "(1, 'a', 'now')", 5);
    await load(shop, "(1, 'a', 'then')", 1);
    expect(await history(shop, "note")).toEqual(["now 1 -"]);
    expect((await load(shop, "(1, 'a', 'later')", { at: day(2), until: "open" })).counts.inplace).toBe(1);
    expect(await history(shop, "note")).toEqual(["later 1 -"]);
  });

  test("a row with an id keeps its start, and one that a foreign key refers to is never removed", async () => {
    const shop = await workshop(
      db,
      `${SOURCE}; CREATE TABLE $s.hist (sk serial PRIMARY KEY, id int, v text, note text, valid_from date, valid_to date);
       CREATE TABLE $s.fact (sk int REFERENCES $s.hist ON DELETE CASCADE)`,
    );
    await load(shop, "(1, 'a')", 5);
    await load(shop, "(1, 'a')", 1);
    await load(shop, "(1, 'b')", { at: day(7), until: day(8) });
    expect(await history(shop, "least(sk, 3), v")).toEqual(["2 a 1 5", "1 a 5 7", "3 b 7 8", "3 a 8 -"]);
    await shop.exec("INSERT INTO $s.fact SELECT sk FROM $s.hist");
    expect((await refusal(load(shop, "", 5))).codes).toEqual(["referenced_row"]);
    expect((await refusal(shop.undo())).codes).toEqual(["referenced_row"]);
    expect(await shop.lines("SELECT count(*) FROM $s.fact")).toEqual(["4"]);
  });

  test("an undo does not move a start that a foreign key refers to", async () => {
    const shop = await workshop(
      db,
      `${SOURCE}; CREATE TABLE $s.hist (id int, v text, note text, valid_from date, valid_to date, PRIMARY KEY (id, valid_from))`,
    );
    await load(shop, "(1, 'a')", 5);
    await load(shop, "(1, 'a')", 1);
    await shop.exec(`CREATE TABLE $s.fact AS SELECT id, valid_from FROM $s.hist;
      ALTER TABLE $s.fact ADD FOREIGN KEY (id, valid_from) REFERENCES $s.hist ON UPDATE SET NULL`);
    expect((await refusal(shop.undo())).codes).toEqual(["referenced_row"]);
  });

  test("the later part of a split keeps the target's own values, and a new version takes their defaults", async () => {
    const shop = await workshop(
      db,
      `${SOURCE}; INSERT INTO $s.src VALUES (1, 'b');
       CREATE TABLE $s.hist (id int, v text, note text, tier text DEFAULT 'basic', seen date DEFAULT current_date, valid_from date, valid_to date);
       INSERT INTO $s.hist (id, v, tier, seen, valid_from) VALUES (1, 'a', 'gold', '2020-01-01', '${day(1)}')`,
    );
    await shop.apply({ at: day(3), until: day(5) });
    expect(await history(shop, "v, tier, seen = '2020-01-01'")).toEqual([
      "a gold t 1 3",
      "b basic f 3 5",
      "a gold t 5 -",
    ]);
  });

  test("a column that an old source lacks is unknown in the past, and a blocker in the present", async () => {
    const shop = await workshop(db, SOURCE);
    await load(shop, "(1, 'a', 'n'), (2, 'a', 'n')", 1);
    await load(shop, "(1, 'a', 'n'), (2, 'a', 'n')", 9);
    const old = { query: "SELECT * FROM (VALUES (1, 'b'), (2, 'a'), (3, 'a')) old(id, v)" };
    expect((await shop.apply({ at: day(5) }, old)).notices.join()).toContain("note is unknown");
    expect(await history(shop, "id, v, note")).toEqual([
      "1 a n 1 5",
      "1 b n 5 9",
      "1 a n 9 -",
      "2 a n 1 -",
      "3 a - 5 9",
    ]);
    expect((await refusal(shop.apply({}, old))).codes).toEqual(["missing_column"]);
  });
});

test("the interval and the runs are named in the history's zone", async () => {
  const shop = await workshop(db, SOURCE, { time_zone: "Asia/Tokyo" });
  await load(shop, "(1, 'a')", 1);
  await load(shop, "(1, 'b')", 9);
  const named = async (at, until) => intervalText((await shop.plan({ at: day(at), until })).summary);
  expect(await named(5, "open")).toBe("at 2024-01-05 Asia/Tokyo onwards");
  expect(await named(5, "next")).toBe("at 2024-01-05 until 2024-01-09 Asia/Tokyo");
  const listed = await runs(db.context(), { target: `${shop.schema}.hist` });
  expect(runsText("hist", listed, { width: 80, style: plain })).toMatch(/Asia\/Tokyo.*2024-01-09 .*2024-01-01 /s);
});

test("a version whose end is still to come is live, and a load names end_of_time", async () => {
  const shop = await workshop(
    db,
    `${SOURCE}; CREATE TABLE $s.hist AS SELECT 1 AS id, 'a' AS v, '' AS note, date '${day(1)}' AS valid_from, date '2999-12-31' AS valid_to`,
  );
  const text = timelineText(await timeline(db.context(), shop.definition(), ["1"]), { width: 80, style: plain });
  expect([text.includes("live"), text.includes("deleted")]).toEqual([true, false]);
  expect((await refusal(load(shop, "(1, 'b')", 5))).message).toContain("end_of_time");
});

test.skipIf(cluster)(
  "before the first load, equal keys start sooner beside the others, and each can be left out",
  async () => {
    const shop = await workshop(db, SOURCE, { ignore_columns: ["note"] });
    await load(shop, "(1, 'a', 'n'), (2, 'b', 'n'), (3, 'c', 'n'), (4, 'd', 'n'), (NULL, 'e', 'n')", 5);
    await load(shop, "(1, 'z', 'n'), (2, 'b', 'n'), (3, 'c', 'n'), (4, 'd', 'n'), (NULL, 'e', 'n')", 7);
    const before = await shop.dump();
    await shop.exec(
      "DELETE FROM $s.src; INSERT INTO $s.src VALUES (1, 'a'), (2, 'x'), (3, 'c'), (5, 'f'), (NULL, 'e')",
    );
    const plan = await shop.plan({ at: day(1) });
    expect(plan.summary).toMatchObject({ counts: { inserted: 5 }, rows: { added: 2, altered: 4 }, presentChanges: 0 });
    const changes = await (await plan.changes.list(db.context())).page(db.context(), 0, 9);
    expect(changes.map((change) => `${change.key[0]} ${change.new[0]}`)).toEqual([
      "1 a",
      "2 x",
      "3 c",
      "5 f",
      "null e",
    ]);
    await plan.leaveOut(db.context(), { key: ["3"] }, true);
    await applyPlan(db.context(), plan);
    expect(await history(shop)).toEqual([
      ...["1 a 1 7", "1 z 7 -", "2 x 1 5", "2 b 5 -"],
      ...["3 c 5 -", "4 d 5 -", "5 f 1 5", "- e 1 -"],
    ]);
    await shop.undo();
    expect(await shop.dump()).toEqual(before);
  },
);
