import { expect, test } from "vitest";
import { check } from "../../../src/commands/check.ts";
import { mendUnattended, planMend } from "../../../src/commands/mend.ts";
import { firstDisputes, repairing } from "../../../src/commands/repair.ts";
import { useDatabase } from "../../support/database.ts";
import { day, refusal, type Workshop, workshop } from "./workshop.ts";

const db = useDatabase();

/** Rows are `id, value, first day, last day`, with days of January. */
function adopted(rows: string, more = "", options = {}) {
  return workshop(
    db,
    `CREATE TABLE $s.hist (sk serial PRIMARY KEY, id int, a text, valid_from date, valid_to date);
     INSERT INTO $s.hist (id, a, valid_from, valid_to)
     SELECT id, a, date '2023-12-31' + f::int, date '2023-12-31' + t::int FROM (VALUES ${rows}) v (id, a, f, t); ${more}`,
    { period_end: "exclusive", ...options },
  );
}

const versions = (shop: Workshop) =>
  shop.lines(
    "SELECT id, a, extract(day FROM valid_from), extract(day FROM valid_to) FROM $s.hist ORDER BY id, valid_from, a",
  );

const mendOf = (shop: Workshop, options = {}, more = {}) => repairing(db.context(), shop.definition(more), options);
const repair = async (shop: Workshop, options = {}, more = {}) =>
  (await mendUnattended(db.context(), await mendOf(shop, options, more))).summary;
const codes = async (shop: Workshop) => (await check(db.context(), shop.definition())).findings.map(({ code }) => code);

test("the later start wins, and a version that outlasts it carries on", async () => {
  const shop = await adopted("(1, 'a', 1, NULL), (1, 'b', 3, 9), (1, 'c', 4, 6), (2, 'a', 1, 7), (2, 'b', 5, NULL)");
  const { notices, rows } = await repair(shop);
  expect(await versions(shop)).toEqual(["1 a 1 3", "1 b 3 4", "1 c 4 6", "1 b 6 9", "1 a 9 -", "2 a 1 5", "2 b 5 -"]);
  expect(rows).toEqual({ added: 2, altered: 3, removed: 0 });
  expect(notices).toEqual(["3 versions end where later ones start; 2 versions carry on after ones inside them."]);
  expect((await refusal(repair(shop))).codes).toEqual(["nothing_to_repair"]);
});

test("rows of one start that disagree stay, until one is picked", async () => {
  const shop = await adopted(
    "(1, 'a', 1, NULL), (1, 'b', 1, NULL), (1, 'b', 1, 4), (2, 'a', 1, NULL), (2, 'a', 1, NULL)",
  );
  const left = [];
  await repair(shop, { onLeft: (problems) => left.push(...problems) });
  expect(left).toMatchObject([{ code: "disputed_start", cause: expect.stringContaining("(id = 1)") }]);
  expect((await versions(shop)).sort()).toEqual(["1 a 1 -", "1 b 1 -", "1 b 1 4", "2 a 1 -"]);
  const { count, first } = await firstDisputes(db.context(), shop.definition());
  expect([count, first[0].key, first[0].sides.map(({ values }) => values[2])]).toEqual([1, "id = 1", ["a", "b"]]);
  expect((await refusal(repair(shop, { keep: ["0123456789"] }))).message).toContain("No row in dispute has the mark");
  expect((await refusal(repair(shop, { keep: first[0].sides.map(({ mark }) => mark) }))).message).toContain("disagree");
  await repair(shop, { keep: [first[0].sides[1].mark] });
  expect(await versions(shop)).toEqual(["1 b 1 -", "2 a 1 -"]);
});

test("a copy that a foreign key needs is the one that stays, and a key that needs both is left", async () => {
  const shop = await adopted(
    "(1, 'a', 1, NULL), (1, 'a', 1, 5), (2, 'a', 1, NULL), (2, 'a', 1, NULL), (3, 'a', 1, 2), (3, 'a', 2, 3), (3, 'a', 3, NULL), (4, 'a', NULL, NULL)",
    "CREATE TABLE $s.fact (sk int REFERENCES $s.hist ON DELETE CASCADE); INSERT INTO $s.fact VALUES (2), (3), (4), (6), (8), (8)",
  );
  const before = await shop.dump();
  const { notices } = await repair(shop, { merge: true });
  expect(await shop.lines("SELECT sk, valid_from, valid_to FROM $s.hist ORDER BY 1")).toEqual([
    "2 2024-01-01 -",
    "3 2024-01-01 -",
    "4 2024-01-01 -",
    "5 2024-01-01 2024-01-02",
    "6 2024-01-02 -",
    "8 -infinity -",
  ]);
  expect(notices.join("\n")).toMatch(
    /left unrepaired, as a foreign key .*\(id = 2\).*\n.*not fully merged.*\(id = 3\)/,
  );
  await shop.undo();
  expect([await shop.dump(), await shop.lines("SELECT count(*) FROM $s.fact")]).toEqual([before, ["6"]]);
});

test("ends that move along a chain pass a unique index on the end, both ways", async () => {
  const shop = await adopted(
    "(1, 'd', 4, NULL), (1, 'c', 3, 5), (1, 'b', 2, 4), (1, 'a', 1, 3)",
    "CREATE UNIQUE INDEX ON $s.hist (id, valid_to)",
  );
  const before = await shop.dump();
  await repair(shop);
  expect(await shop.lines("SELECT sk, extract(day FROM valid_to) FROM $s.hist ORDER BY 1")).toEqual([
    "1 -",
    "2 4",
    "3 3",
    "4 2",
  ]);
  await shop.undo();
  expect(await shop.dump()).toEqual(before);
});

test("a time in the future is found, and goes only when asked", async () => {
  const shop = await adopted("(1, 'a', 1, 90000), (1, 'b', 90000, NULL), (2, 'a', 1, 1), (2, 'b', 1, NULL)");
  expect(await codes(shop)).toEqual(["empty_period", "future_row"]);
  expect((await repair(shop)).notices[0]).toMatch(/future \(id = 1\).*--drop-future/);
  await repair(shop, { dropFuture: true });
  expect([await versions(shop), await codes(shop)]).toEqual([["1 a 1 -", "2 b 1 -"], []]);
});

test("inclusive ends stay inclusive, and a version of one day stays", async () => {
  const shop = await adopted("(1, 'a', 1, 1), (1, 'b', 2, NULL), (1, 'c', 5, NULL)", "", { period_end: "inclusive" });
  await repair(shop);
  expect(await versions(shop)).toEqual(["1 a 1 1", "1 b 2 4", "1 c 5 -"]);
});

test("what dbt leaves when a key returns with an old updated_at is mended, and loads go on", async () => {
  // dbt dates the returning row by its updated_at: 1 as it was when it left, and 2 as in an older backup.
  const shop = await workshop(
    db,
    `CREATE TABLE $s.src AS SELECT * FROM (VALUES (1, 'a'), (2, 'z')) v (id, a);
     CREATE TABLE $s.hist AS SELECT id, a, md5(id || '|' || f) AS dbt_scd_id, f::timestamp AS dbt_updated_at,
       f::timestamp AS dbt_valid_from, t::timestamp AS dbt_valid_to
     FROM (VALUES (1, 'a', '${day(1)}', '${day(5)}'), (1, 'a', '${day(1)}', NULL),
       (2, 'a', '${day(1)}', '${day(3)}'), (2, 'b', '${day(3)}', '${day(5)}'), (2, 'a', '${day(1)}', NULL)) v (id, a, f, t)`,
    { with_delete: true, time_zone: "UTC" },
  );
  expect((await refusal(shop.apply({ at: day(9) }))).message).toContain("yore repair");
  await repair(shop);
  await shop.apply({ at: day(9) });
  expect(
    await shop.lines(
      `SELECT id, a, extract(day FROM dbt_valid_from), extract(day FROM dbt_valid_to), count(*) OVER (PARTITION BY dbt_scd_id)
       FROM $s.hist ORDER BY 1, 3`,
    ),
  ).toEqual(["1 a 1 - 1", "2 a 1 3 1", "2 b 3 5 1", "2 a 5 9 1", "2 z 9 - 1"]);
});

test("the preview shows each row, a key can be left out, and an edit since is noticed", async () => {
  const shop = await adopted("(1, 'a', 1, NULL), (1, 'b', 2, NULL), (2, 'a', 1, NULL), (2, 'a', 1, NULL)");
  const context = db.context();
  const plan = await planMend(context, await mendOf(shop));
  expect(await plan.changes.sample(context, 5)).toMatchObject([
    { kind: "updated", key: ["1"], changed: ["valid_to"], new: [day(1), day(2), "a"] },
    { kind: "deleted", key: ["2"], old: [day(1), null, "a"] },
  ]);
  const { before, after } = await plan.timelines(context, ["2"]);
  expect([before.versions.length, after.versions.length, after.columns]).toEqual([2, 1, ["a"]]);
  expect((await plan.leaveOut(context, { key: ["1"] }, true)).rows).toEqual({ added: 0, altered: 0, removed: 1 });
  await shop.exec("UPDATE $s.hist SET a = 'c' WHERE sk = 4");
  expect((await refusal(plan.write(context, 5))).codes).toEqual(["stale_plan"]);
  await shop.exec("UPDATE $s.hist SET a = 'a' WHERE sk = 4");
  await plan.write(context, 5);
  expect(await versions(shop)).toEqual(["1 a 1 -", "1 b 2 -", "2 a 1 -"]);
});

test("exact copies of awkward values go across partitions, and come back", async () => {
  const shop = await workshop(
    db,
    `CREATE TABLE $s.hist (id int, j json, c char(3), f float8, p point, l text[], twice int GENERATED ALWAYS AS (id * 2) STORED,
       valid_from timestamptz, valid_to timestamptz) PARTITION BY LIST (id);
     CREATE TABLE $s.one PARTITION OF $s.hist FOR VALUES IN (1); CREATE TABLE $s.rest PARTITION OF $s.hist DEFAULT;
     INSERT INTO $s.hist (id, j, c, f, p, l, valid_from) SELECT id, '{"a":  1}', 'x', 0.1::float8 + 0.2, '(1,2)', '{"a,b",NULL}', '${day(1)}'
     FROM unnest(ARRAY[1, 1, 1, 2, NULL, NULL]) id`,
  );
  const before = await shop.dump();
  expect((await repair(shop)).rows).toEqual({ added: 0, altered: 0, removed: 3 });
  expect(await shop.lines("SELECT t::text FROM $s.hist t ORDER BY 1")).toEqual([...new Set(before.flat())]);
  await shop.undo();
  expect(await shop.dump()).toEqual(before);
});

test("a merge spares a column that no one has said to ignore, and a backfill still stops where the key was seen", async () => {
  const shop = await adopted(
    "(1, 'a', 1, 5), (1, 'a', 5, NULL), (2, 'a', 1, 3), (2, 'a', 3, NULL)",
    `ALTER TABLE $s.hist ADD remark text; UPDATE $s.hist SET remark = 'by hand' WHERE sk = 4;
     CREATE TABLE $s.src AS SELECT 1 AS id, 'b' AS a`,
    { data_columns: ["a"] },
  );
  await repair(shop, { merge: true });
  expect(await versions(shop)).toEqual(["1 a 1 -", "2 a 1 3", "2 a 3 -"]);
  await shop.apply({ at: day(4), where: "id = 1", until: "next" });
  expect((await versions(shop)).slice(0, 3)).toEqual(["1 a 1 4", "1 b 4 5", "1 a 5 -"]);
});

test("the same damage again is repaired again, but a table that has lost a load is not", async () => {
  const shop = await adopted(
    "(1, 'a', 1, NULL)",
    "CREATE TABLE $s.src AS SELECT 1 AS id, 'b' AS a; ALTER TABLE $s.hist DROP sk",
  );
  for (const _ of [1, 2]) {
    await shop.exec("INSERT INTO $s.hist TABLE $s.hist");
    expect((await repair(shop)).rows.removed).toBe(1);
  }
  await shop.apply({ at: day(2) });
  await shop.exec("UPDATE $s.hist SET a = 'a', valid_from = '2024-01-01', valid_to = NULL");
  expect((await refusal(repair(shop))).codes).toEqual(["table_put_back"]);
});

test("a month and 30 days are two values, as they are for a load", async () => {
  const shop = await adopted(
    "(1, '1 mon', 1, 3), (1, '30 days', 3, 5), (1, '30 days', 5, NULL), (2, '1 mon', 1, NULL), (2, '30 days', 1, NULL)",
    "ALTER TABLE $s.hist ALTER a TYPE interval USING a::interval",
  );
  const { notices } = await repair(shop, { merge: true });
  expect((await versions(shop)).slice(0, 2)).toEqual(["1 1 mon 1 3", "1 30 days 3 -"]);
  expect(notices[0]).toContain("disagree (id = 2)");
});
