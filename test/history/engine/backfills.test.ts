import { describe, expect, test } from "vitest";
import { runs } from "../../../src/commands/runs.ts";
import { timeline } from "../../../src/commands/timeline.ts";
import { intervalText } from "../../../src/format/receipt.ts";
import { runsText } from "../../../src/format/runs-text.ts";
import { plain } from "../../../src/format/style.ts";
import { timelineText } from "../../../src/format/timeline-text.ts";
import { useDatabase } from "../../support/database.ts";
import { day, refusal, type Workshop, workshop } from "./workshop.ts";

const db = useDatabase();
const SOURCE = "CREATE TABLE $s.src (id int, v text, note text)";
const iso = (number: number) => `${day(number)}T00:00:00.000000Z`;

async function load(shop: Workshop, rows: string, options, more = {}) {
  await shop.exec(`DELETE FROM $s.src; ${rows && `INSERT INTO $s.src VALUES ${rows}`}`);
  return shop.apply(typeof options === "number" ? { at: day(options) } : options, more);
}

const history = (shop: Workshop, columns = "id, v") =>
  shop.lines(
    `SELECT ${columns}, extract(day FROM valid_from), extract(day FROM valid_to) FROM $s.hist ORDER BY id, valid_from`,
  );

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

  test("is asked for when a partial load lies in the way, unless it has the same --where", async () => {
    const shop = await workshop(db, SOURCE);
    await load(shop, "(1, 'a'), (2, 'a')", 1);
    await load(shop, "(1, 'b')", { at: day(5), where: "id = 1" });
    expect((await shop.plan({ at: day(3) })).summary.blockers).toMatchObject([
      { code: "until_needed", suggestion: { until: "2024-01-05T00:00:00Z" } },
    ]);
    expect((await shop.plan({ at: day(3), where: "id = 1" })).summary).toMatchObject({ blockers: [], until: iso(5) });
  });

  test("is asked for in another tool's time, and next stops at each key's own boundary", async () => {
    const shop = await workshop(
      db,
      `${SOURCE}; CREATE TABLE $s.hist (id int, v text, note text, valid_from date, valid_to date);
       INSERT INTO $s.hist VALUES (1, 'a', NULL, '2024-01-01', '2024-01-05'), (1, 'b', NULL, '2024-01-05', NULL), (2, 'a', NULL, '2024-01-07', NULL),
         (3, 'a', NULL, '2024-01-01', NULL), (4, 'a', NULL, '2024-01-06', NULL)`,
    );
    expect((await refusal(load(shop, "(1, 'x')", 3))).message).toContain("--until next");
    await load(shop, "(1, 'b'), (2, 'a'), (3, 'a'), (4, 'a')", 20);
    expect((await refusal(load(shop, "(1, 'x')", 10))).codes).toEqual(["until_needed"]);
    expect((await load(shop, "(1, 'x'), (2, 'x')", { at: day(3), until: "next" })).counts).toMatchObject({
      inserted: 1,
      updated: 1,
      deleted: 1,
    });
    expect(await history(shop)).toEqual([
      "1 a 1 3",
      "1 x 3 5",
      "1 b 5 -",
      "2 x 3 7",
      "2 a 7 -",
      "3 a 1 3",
      "3 a 20 -",
      "4 a 6 -",
    ]);
  });

  test("is never suggested as a time that would overwrite another tool's versions", async () => {
    const shop = await workshop(
      db,
      `${SOURCE}; CREATE TABLE $s.hist (id int, v text, note text, valid_from date, valid_to date);
       INSERT INTO $s.hist VALUES (1, 'a', NULL, '${day(2)}', '${day(4)}'), (1, 'b', NULL, '${day(4)}', NULL)`,
    );
    const suggested = async (at) => (await shop.plan({ at: day(at) })).summary.blockers.map((each) => each.suggestion);
    await load(shop, "(2, 'a')", { at: day(9), where: "id = 2" });
    expect(await suggested(1)).toEqual([{ until: "next" }]);
    await load(shop, "(2, 'a')", { at: day(20), where: "id = 2" });
    expect(await suggested(12)).toEqual([{ until: "2024-01-20T00:00:00Z" }]);
    await shop.exec(`INSERT INTO $s.hist VALUES (3, 'by hand', NULL, '${day(15)}', NULL)`);
    expect(await suggested(12)).toEqual([{ until: "next" }]);
  });

  test("a --where that reads a table is not the same scope twice, and a random one is refused", async () => {
    const shop = await workshop(db, SOURCE);
    const where = `id IN (SELECT id FROM ${shop.schema}.src)`;
    await load(shop, "(1, 'a'), (2, 'a')", 1);
    await load(shop, "(2, 'c')", { at: day(9), where });
    expect((await refusal(load(shop, "(1, 'b')", { at: day(5), where }))).codes).toEqual(["until_needed"]);
    expect((await refusal(shop.apply({ where: "random() < 0.5" }))).codes).toEqual(["bad_where"]);
  });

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

  test("a split says that it resets a column with a fixed default, which data_columns prevents", async () => {
    const shop = await workshop(
      db,
      `${SOURCE}; INSERT INTO $s.src VALUES (1, 'b');
       CREATE TABLE $s.hist (id int, v text, note text, tier text DEFAULT 'basic', seen timestamp DEFAULT now(), valid_from date, valid_to date);
       INSERT INTO $s.hist (id, v, tier, valid_from) VALUES (1, 'a', 'gold', '${day(1)}')`,
    );
    const options = { at: day(3), until: day(5) };
    expect((await shop.plan(options)).summary.notices).toEqual([expect.stringContaining("tier takes its default")]);
    await shop.apply(options, { data_columns: ["v", "tier"] });
    expect(await history(shop, "v, tier")).toEqual(["a gold 1 3", "b gold 3 5", "a gold 5 -"]);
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

describe("a replay", () => {
  const DATED = "CREATE TABLE $s.src (day timestamp, id int, v text, PRIMARY KEY (day, id))";

  test("is one run with guards for each load, and --until bounds the last", async () => {
    const shop = await workshop(
      db,
      `${DATED}; INSERT INTO $s.src VALUES ('${day(1)}', 1, 'a'), ('${day(2)}', 2, 'a')`,
      { key_columns: undefined },
    );
    const options = { atColumn: "day", until: day(4) };
    expect((await refusal(shop.apply(options, {}, false))).message).toContain(
      "The load of 2024-01-02 would delete every live key",
    );
    await shop.apply(options);
    expect(await history(shop)).toEqual(["1 a 1 2", "2 a 2 4"]);
    expect((await shop.apply(options)).writes).toBe(false);
    expect((await shop.undo()).undoes).toEqual([1, 2]);
    expect(await history(shop)).toEqual([]);
  });

  test("without deletes changes nothing when it is repeated", async () => {
    const shop = await workshop(
      db,
      `${DATED}; ALTER TABLE $s.src ADD note text;
       INSERT INTO $s.src VALUES ('${day(1)}', 1, 'a', 'p'), ('${day(2)}', 1, 'a', 'q'), ('${day(3)}', 1, 'b', 'r')`,
      { with_delete: false, inplace_columns: ["note"] },
    );
    await shop.apply({ atColumn: "day" });
    expect(await shop.apply({ atColumn: "day" })).toMatchObject({ writes: false, counts: { updated: 0, inplace: 0 } });
    expect(await history(shop, "v, note")).toEqual(["a q 1 3", "b r 3 -"]);
  });

  test("finds a key that is open twice, even if one of its versions stays", async () => {
    const shop = await workshop(
      db,
      `${DATED}; INSERT INTO $s.src VALUES ('${day(5)}', 1, 'a'), ('${day(6)}', 1, 'a');
       CREATE TABLE $s.hist (id int, v text, valid_from date, valid_to date);
       INSERT INTO $s.hist VALUES (1, 'b', '${day(1)}', NULL), (1, 'a', '${day(2)}', NULL)`,
    );
    expect((await refusal(shop.apply({ atColumn: "day" }))).codes).toEqual(["broken_history"]);
  });

  test("gives each version its own spelling of the key", async () => {
    const shop = await workshop(
      db,
      `CREATE TABLE $s.src (day date, id numeric, v text); INSERT INTO $s.src VALUES ('${day(1)}', 1.0, 'a'), ('${day(2)}', 1.00, 'b')`,
    );
    await shop.apply({ atColumn: "day" });
    expect(await history(shop)).toEqual(["1.0 a 1 2", "1.00 b 2 -"]);
  });

  test("that is large enough to be folded in halves gives the same counts", async () => {
    const shop = await workshop(
      db,
      `CREATE TABLE $s.src AS SELECT date '${day(1)}' + d AS day, nullif(n, 1) AS id, d > 0 AND n % 10 = d AS v
       FROM generate_series(0, 39) d, generate_series(1, 5000) n`,
    );
    expect((await shop.apply({ atColumn: "day" })).counts).toMatchObject({
      inserted: 5000,
      updated: 9000,
      unchanged: 186000,
    });
  });

  test("refuses two snapshots on one time, and a key twice in one snapshot", async () => {
    const shop = await workshop(
      db,
      `${DATED}; INSERT INTO $s.src VALUES ('${day(1)}', 1, 'a'), ('${day(1)} 00:00:00.5', 2, 'a'), ('${day(1)}', 3, 'a')`,
    );
    expect((await refusal(shop.apply({ atColumn: "day" }, { layout: "datasqill" }))).codes).toEqual(["same_time"]);
    for (const more of [{ key_columns: ["v"] }, { key_columns: ["v"], exclude_columns: ["id"] }]) {
      expect((await refusal(shop.apply({ atColumn: "day" }, more))).codes).toEqual(["duplicate_key"]);
    }
  });
});

test("the interval and the runs are named in the history's zone", async () => {
  const shop = await workshop(db, SOURCE, { time_zone: "Asia/Tokyo" });
  await load(shop, "(1, 'a')", 1);
  await load(shop, "(1, 'b')", 9);
  const named = async (at, until) => intervalText((await shop.plan({ at: day(at), until })).summary);
  expect(await named(5, "open")).toBe("at 2024-01-05 Asia/Tokyo onwards");
  expect(await named(5, "next")).toBe("at 2024-01-05 until 2024-01-09 Asia/Tokyo or each key's next change");
  const listed = await runs(db.context(), { target: `${shop.schema}.hist` });
  expect(runsText("hist", listed, { width: 80, style: plain })).toMatch(
    /at \(Asia\/Tokyo\).*2024-01-09 .*2024-01-01 /s,
  );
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
