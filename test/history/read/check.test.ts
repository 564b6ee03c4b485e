import { expect, test } from "vitest";
import { check } from "../../../src/commands/check.ts";
import { useDatabase } from "../../support/database.ts";
import { day, workshop } from "../engine/workshop.ts";

const db = useDatabase();

async function checked(columns: string, rows: string, options = {}) {
  const target = `${await db.schema()}.h`;
  await db.exec(`CREATE TABLE ${target} (id int, ${columns}); INSERT INTO ${target} VALUES ${rows}`);
  const report = await check(db.context(), { target, keyColumns: ["id"], ...options });
  const keys: Record<string, unknown> = {};
  for (const { code, rows } of report.findings) keys[code] = (await rows.page(db.context(), 0, 99)).map(([id]) => id);
  return { ...report, keys };
}

test("each fault of a period is found, with its rows", async () => {
  const { keys, repairSql } = await checked(
    "valid_from date, valid_to date",
    `(1, '2024-01-01', '2024-09-01'), (1, '2024-02-01', '2024-03-01'), (1, '2024-04-01', '2024-05-01'),
     (2, '2024-01-01', '2024-01-01'), (2, '2024-01-01', NULL), (3, '2024-02-01', '2024-01-01'),
     (NULL, '2024-01-01', NULL), (NULL, '2024-02-01', '9999-12-31'), (5, NULL, NULL),
     (6, '-infinity', '2024-02-01'), (6, '2024-02-01', 'infinity')`,
  );
  expect(keys).toEqual({
    overlap: ["1", "1", "1"],
    empty_period: ["2"],
    negative_period: ["3"],
    open_twice: [null, null],
    missing_start: ["5"],
  });
  expect(repairSql).toBeUndefined();
});

test("flags must agree with the periods", async () => {
  const { keys } = await checked(
    "valid_from_dt timestamp, invalid_from_dt timestamp, is_current_and_active char, is_latest_period char, is_deleted char",
    `(1, '2024-01-01', '9999-12-31', 'N', 'Y', 'N'),
     (2, '2024-01-01', '2024-02-01', 'N', 'Y', 'N'), (2, '2024-02-01', '9999-12-31', 'N', 'Y', 'Y'),
     (3, '2024-01-01', '2024-02-01', 'Y', 'Y', 'N'), (4, '2024-01-01', '9999-12-31', 'Y', 'Y', '?'),
     (6, '2024-01-01', '9999-12-31', 'N', 'Y', 'Y'),
     (5, '2024-01-01', '2024-02-01', 'N', 'N', 'N'), (5, '2024-02-01', '9999-12-31', 'N', 'Y', 'Y')`,
  );
  expect(keys).toEqual({ wrong_flag: ["1", "2", "3", "4"], first_is_tombstone: ["6"] });
});

test("reasons must agree with the neighbours, but I after U is only a notice", async () => {
  const { keys, notices } = await checked(
    "valid_from timestamptz, valid_to timestamptz, reason_start char, reason_end char",
    `(1, '2024-01-01', '2024-02-01', 'I', 'U'), (1, '2024-02-01', NULL, 'I', NULL),
     (2, '2024-01-01', NULL, 'U', NULL), (3, '2024-01-01', NULL, 'I', 'D'), (4, '2024-01-01', '2024-02-01', 'I', 'U'),
     (5, '2024-01-01', '2024-02-01', 'I', 'D'), (5, '2024-02-01', NULL, 'U', NULL),
     (6, '2024-01-01', '2024-02-01', 'I', NULL)`,
  );
  expect(keys).toEqual({ wrong_reason: ["2", "3", "4", "5", "6"] });
  expect(notices).toEqual([expect.stringContaining("1 version starts with I")]);
});

test.each([
  ["date", "2024-01-31", "2024-02-01"],
  ["timestamp", "2024-01-31 23:59:59", "2024-02-01 23:59:59"],
])("inclusive ends of type %s are refused until they are stated", async (type, first, second) => {
  const checking = checked(
    `valid_from ${type}, valid_to ${type}, reason_start char, reason_end char`,
    `(1, '2024-01-01', '${first}', 'I', 'U'), (1, '2024-02-01', '${second}', 'U', 'U'), (1, '2024-02-02', NULL, 'U', NULL)`,
  );
  await expect(checking).rejects.toThrow("period_end: inclusive");
});

test("the repair removes exact duplicates and nothing else, across partitions", async () => {
  await db.exec(`
    CREATE TABLE parts (id int, t json, valid_from date, valid_to date) PARTITION BY LIST (id);
    CREATE TABLE parts_1 PARTITION OF parts FOR VALUES IN (1); CREATE TABLE parts_rest PARTITION OF parts DEFAULT;
    INSERT INTO parts SELECT id, t::json, '2024-01-01' FROM
      (VALUES (1, '1'), (1, '1'), (1, '1'), (2, '1'), (3, '1'), (3, '2'), (NULL, NULL), (NULL, NULL)) v (id, t)`);
  const history = { target: "parts", keyColumns: ["id"] };
  const { repairSql, notices } = await check(db.context(), history);
  expect(notices).toEqual(["3 rows are equal to another in every column."]);
  await db.exec(repairSql);
  expect((await db.rows("SELECT id FROM parts ORDER BY 1")).flat()).toEqual(["1", "2", "3", "3", null]);
  expect(await check(db.context(), history)).toMatchObject({
    findings: [{ code: "open_twice" }],
    repairSql: undefined,
  });
});

test("a borrowed type, a lost column and a table put back from an older copy are found", async () => {
  const shop = await workshop(db, "CREATE TABLE $s.src AS SELECT 1 AS id, 'a' AS a, 'x' AS b");
  await shop.apply({ at: day(1) });
  await shop.exec("CREATE TABLE $s.copy AS TABLE $s.hist; UPDATE $s.src SET a = 'b'");
  await shop.apply({ at: day(2) });
  const found = async () => (await check(db.context(), shop.definition())).findings;
  await shop.exec("DELETE FROM $s.hist; INSERT INTO $s.hist TABLE $s.copy");
  expect(await found()).toMatchObject([{ code: "table_put_back", cause: expect.stringContaining("id = 1") }]);
  await shop.undo();

  await shop.exec(
    "CREATE TYPE public.letter AS ENUM ('a'); ALTER TABLE $s.hist ALTER a TYPE letter USING a::letter, DROP b",
  );
  const [borrowed, lost] = await found();
  expect([borrowed.code, lost.code]).toEqual(["borrowed_type", "lost_column"]);
  await shop.exec(/ALTER TABLE.*/.exec(borrowed.fix)[0]);
  expect(await found()).toMatchObject([{ code: "lost_column" }]);
});

test("a key of several columns is the same key however its parts are written", async () => {
  const { keys } = await checked(
    "site bpchar, size numeric, price money, valid_from date, valid_to date",
    `(1, 'a', 1.0, 5, '2024-01-01', NULL), (1, 'a ', 1.00, 5, '2024-02-01', NULL),
     (2, NULL, 1, 5, '2024-01-01', NULL), (2, NULL, 1, 5, '2024-02-01', NULL),
     (3, 'a', 1, 5, '2024-01-01', NULL), (3, 'a', 1, 6, '2024-02-01', NULL), (3, 'b', 1, 6, '2024-03-01', NULL)`,
    { keyColumns: ["id", "site", "size", "price"] },
  );
  expect(keys).toEqual({ open_twice: ["1", "1", "2", "2"] });
});
