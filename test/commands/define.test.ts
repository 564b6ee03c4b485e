import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { checkKey, define, sourceColumns, suggestTarget } from "../../src/commands/define.ts";
import { examineOptions } from "../../src/commands/examine/suggest-options.ts";
import { parseDefinitions } from "../../src/definition/parse.ts";
import { useDatabase } from "../support/database.ts";

const db = useDatabase();
const definitionOf = (yaml: string) => parseDefinitions(`target: nowhere\n${yaml}`).definitions[0];
const suggest = async (yaml: string, scanLarge = false) =>
  (await examineOptions(db.context(), definitionOf(yaml), { scanLarge })).key;

test("a primary key is taken as it is", async () => {
  await db.exec("CREATE TABLE keyed (id int, b int, a int, PRIMARY KEY (a, b))");
  expect(await suggest("source: keyed")).toEqual({ columns: ["a", "b"], basis: "primary key", verified: true });
});

test("a unique index that lets NULL repeat is checked against the data", async () => {
  await db.exec(`CREATE TABLE loose (code text UNIQUE, name text);
    INSERT INTO loose VALUES (NULL, 'a'), (NULL, 'b'), ('', 'c')`);
  expect(await suggest("source: loose")).toMatchObject({ columns: ["name"], verified: true });
  expect(await checkKey(db.context(), definitionOf("source: loose"), ["CODE"])).toEqual({
    duplicates: 1,
    examples: [[null, "2"]],
  });
});

test("two ids are preferred to a column that happens to be unique", async () => {
  await db.exec(`CREATE TABLE line AS SELECT 'n' || n AS remark, n * 1.5 AS amount, n / 3 AS "OrderID", n % 3 AS line_no,
    '{}'::json AS doc FROM generate_series(1, 30) n`);
  expect((await suggest("source: line"))?.columns).toEqual(["OrderID", "line_no"]);
  expect((await suggest("source: line\nexclude_columns: [line_no]"))?.columns).toEqual(["remark"]);
});

test("a column that is unique only in the first rows is not the key", async () => {
  await db.exec(`CREATE TABLE daily AS SELECT n AS sku, n % 7 AS shelf_id, n % 5 AS brand_id, 'x' AS name, day::date
    FROM (VALUES ('2024-01-01'), ('2024-01-02')) days (day), generate_series(1, 6000) n ORDER BY day`);
  expect(await suggest("source: daily")).toMatchObject({ columns: ["sku", "day"], verified: true });
});

test("a large source is read whole only when asked", async () => {
  await db.exec(`CREATE TABLE large AS SELECT n % 6000 AS id, n AS other_id FROM generate_series(1, 6001) n;
    ANALYZE large; UPDATE pg_class SET reltuples = 5e6 WHERE relname = 'large'`);
  expect(await suggest("source: large")).toMatchObject({ columns: ["id"], verified: false });
  expect(await suggest("source: large", true)).toMatchObject({ columns: ["other_id"], verified: true });
});

test("a query has columns and a key, and leaves nothing behind", async () => {
  const query = "query: SELECT n / 2 AS region_key, n AS nation_key FROM generate_series(1, 9) n";
  expect((await sourceColumns(db.context(), definitionOf(query))).map(({ type }) => type)).toEqual([
    "integer",
    "integer",
  ]);
  expect((await suggest(query))?.columns).toEqual(["nation_key"]);
  expect(await db.rows("SELECT relname FROM pg_class WHERE relpersistence = 't'")).toEqual([]);
});

test("define writes a definition for a CSV file", async () => {
  const folder = mkdtempSync(join(tmpdir(), "yore-define-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const source = join(folder, "Members 2024-01-31.csv");
  writeFileSync(source, "Name,Symbol,Sector Code\nA,x,1\nB,y,1\n");
  expect(parseDefinitions((await define(db.context(), { source })).yaml).definitions[0]).toMatchObject({
    target: "public.members_history",
    source: { paths: [source] },
    keyColumns: ["Symbol"],
  });
  writeFileSync(join(folder, "Members 2024-02-29.csv"), "Name,Symbol,Sector Code\nA,x,1\nB,y,1\n");
  const pattern = join(folder, "*.csv");
  expect((await define(db.context(), { source: pattern })).yaml).toBe(
    `target: public.members_history\nfile: ${pattern}\nkey_columns: [Symbol]\nat_filename: true\n`,
  );
});

test("define refuses a key that repeats, and a source that has none", async () => {
  await db.exec("CREATE TABLE twins AS SELECT 7 AS id FROM generate_series(1, 3)");
  await expect(define(db.context(), { source: "twins", stated: { key_columns: ["id"] } })).rejects.toThrow(
    "id = 7 has 3",
  );
  await expect(define(db.context(), { source: "twins", stated: { key_columns: ["di"] } })).rejects.toThrow(
    "Did you mean id?",
  );
  await expect(define(db.context(), { source: "twins" })).rejects.toMatchObject({ problems: [{ code: "no_key" }] });
});

test("a target is suggested beside its source, or beside a ledger", async () => {
  await db.exec(`CREATE SCHEMA "Stage"; CREATE TABLE "Stage"."Order" (id int PRIMARY KEY)`);
  expect((await define(db.context(), { source: '"Stage"."Order"' })).yaml).toContain(`"Stage"."Order_history"`);
  await db.exec("CREATE SCHEMA dwh; CREATE TABLE dwh.yore_runs ()");
  expect(await suggestTarget(db.context(), '"Stage"."Order"')).toBe('dwh."Order_history"');
  expect(await suggestTarget(db.context(), "x".repeat(63))).toMatch(/^dwh\.x{46}_\w{8}_history$/);
});
