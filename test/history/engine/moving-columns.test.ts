import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, inject, test } from "vitest";
import { parseDefinitions } from "../../../src/definition/parse.ts";
import { readHistory } from "../../../src/history/read/read-history.ts";
import { borrowedTypes } from "../../../src/history/table/borrowed-types.ts";
import { useDatabase } from "../../support/database.ts";
import { day, refusal, workshop } from "./workshop.ts";

const db = useDatabase();
const SOURCE = `CREATE TABLE $s.src (id int PRIMARY KEY, v text, note text);
  INSERT INTO $s.src SELECT n, 'a', 'note ' || n FROM generate_series(1, 4) n`;
const TYPES = `SELECT format_type(atttypid, atttypmod) FROM pg_attribute
  WHERE attrelid = '$s.hist'::regclass AND attname ~ '^c[0-9]' ORDER BY attnum`;
const OPEN = "SELECT id, v, note FROM $s.hist WHERE valid_to IS NULL AND id < 3 ORDER BY id";

describe("borrowed types", () => {
  const STAGE = `CREATE TYPE $s_stage.status AS ENUM ('a', 'b');
    CREATE DOMAIN $s_stage.price AS numeric(5,1); CREATE DOMAIN $s_stage.prices AS numeric(5,1)[];
    CREATE TYPE $s_stage.pair AS (x int, y int); CREATE COLLATION $s_stage.bytes FROM "C";
    CREATE TABLE $s_stage.src (id int, c1 $s_stage.status, c2 $s_stage.status[], c3 $s_stage.price, c4 $s_stage.price[],
      c5 $s_stage.prices, c6 $s_stage.pair, c7 text COLLATE $s_stage.bytes);
    INSERT INTO $s_stage.src VALUES (1, 'a', '{b}', 1.5, '{2.5}', '{3.5}', '(1,2)', 'x')`;
  const PLAIN = ["text", "text[]", "numeric(5,1)", "numeric[]", "numeric(5,1)[]", "text", "text"];
  const VALUES = "SELECT c1, c2, c3, c4, c5, c6, c7 FROM $s.hist";
  const staged = async (more: string = "") => {
    const stage = await db.schema();
    const fill = (sql: string) => sql.replaceAll("$s_stage", stage);
    const shop = await workshop(db, fill(`${STAGE}; ${more}`), { source: `${stage}.src` });
    return { shop, drop: () => db.exec(`DROP SCHEMA ${stage} CASCADE`) };
  };

  test("a created target outlives the source's schema", async () => {
    const { shop, drop } = await staged();
    await shop.apply();
    expect((await shop.apply()).counts.unchanged).toBe(1);
    await drop();
    expect(await shop.lines(TYPES)).toEqual(PLAIN);
    expect(await shop.lines(VALUES)).toEqual(["a {b} 1.5 {2.5} {3.5} (1,2) x"]);
  });

  test("they are found in an older target, and the printed cure frees it", async () => {
    const { shop, drop } = await staged("CREATE TABLE $s.hist (LIKE $s_stage.src, valid_from date, valid_to date)");
    await shop.apply({ at: day(1) });
    const found = () => readHistory(db.context(), "read", shop.definition(), borrowedTypes);
    const problems = await found();
    expect(problems).toHaveLength(7);
    for (const { fix } of problems) await shop.exec(/ALTER TABLE .*/.exec(fix)[0]);
    expect(await found()).toEqual([]);
    expect((await shop.apply()).counts.unchanged).toBe(1);
    await drop();
    expect(await shop.lines(VALUES)).toEqual(["a {b} 1.5 {2.5} {3.5} (1,2) x"]);
  });

  test("types sets the type of a table's or query's column, and rounds nothing", async () => {
    const shop = await workshop(db, "", { query: "select 1 as id, '1.25' as c1" });
    expect((await refusal(shop.apply({}, { types: { c2: "int" } }))).codes).toEqual(["unknown_column"]);
    expect((await refusal(shop.apply({}, { types: { c1: "numbr" } }))).codes).toEqual(["unknown_type"]);
    const { codes, message } = await refusal(shop.apply({}, { types: { c1: "numeric(5,1)" } }));
    expect(codes).toEqual(["value_does_not_fit"]);
    expect(message).not.toContain("ALTER TABLE");
    await shop.apply({}, { types: { c1: "numeric(5,2)" } });
    expect(await shop.lines(TYPES)).toEqual(["numeric(5,2)"]);
  });
});

describe("a column that the target has lost", () => {
  test("is refused until it is given up", async () => {
    const shop = await workshop(db, SOURCE, { on_new_column: "add" });
    await shop.apply();
    await shop.exec("ALTER TABLE $s.hist DROP note");
    expect((await refusal(shop.apply())).codes).toEqual(["lost_column"]);
    await shop.exec("ALTER TABLE $s.src DROP note");
    expect((await refusal(shop.apply())).codes).toEqual(["lost_column"]);
    for (const _ of [1, 2]) expect((await shop.apply({}, { exclude_columns: ["note"] })).counts.unchanged).toBe(4);
  });

  test.each(["note", "id"])("%s, renamed by hand on both sides, points to yore rename", async (name) => {
    const shop = await workshop(db, SOURCE);
    await shop.apply();
    await shop.exec(`ALTER TABLE $s.hist RENAME ${name} TO other; ALTER TABLE $s.src RENAME ${name} TO other`);
    expect((await refusal(shop.apply())).message).toContain(`yore rename ${shop.schema}.hist ${name} other`);
  });
});

describe("a column that the source has lost", () => {
  const lose = async (more: string = "") => {
    const shop = await workshop(db, SOURCE);
    await shop.apply({ at: day(1) });
    await shop.exec(`ALTER TABLE $s.src DROP note; UPDATE $s.src SET v = 'b' WHERE id = 1; ${more}`);
    return shop;
  };

  test.each([
    ["keep", 1, ["1 c note 1", "2 a note 2"]],
    ["null", 4, ["1 c -", "2 a -"]],
  ])("on_missing_column: %s", async (on_missing_column, updated, open) => {
    const shop = await lose("ALTER TABLE $s.hist ALTER note SET DEFAULT 'unrelated'");
    expect((await refusal(shop.apply())).codes).toEqual(["missing_column"]);
    expect((await shop.apply({ at: day(2) }, { on_missing_column })).counts.updated).toBe(updated);
    await shop.exec("UPDATE $s.src SET v = 'c' WHERE id = 1");
    expect((await shop.apply({ at: day(3) }, { on_missing_column })).counts.updated).toBe(1);
    expect(await shop.lines(OPEN)).toEqual(open);
    expect(await shop.lines(`SELECT count(note) FROM $s.hist WHERE valid_from = '${day(1)}'`)).toEqual(["4"]);
  });

  test("null may be written without quotes", () => {
    const [definition] = parseDefinitions("target: h\nsource: s\non_missing_column: null").definitions;
    expect(definition.onMissingColumn).toBe("null");
  });

  const dropped = async (base: Record<string, unknown>) => {
    const folder = mkdtempSync(join(inject("runFolder"), "dropped-"));
    writeFileSync(join(folder, "x-2024-01-01.csv"), "id,v,note\n1,a,old\n2,a,old\n");
    writeFileSync(join(folder, "x-2024-02-01.csv"), "id,v\n1,b\n2,a\n");
    const shop = await workshop(db, "", { source: undefined, file: join(folder, "x-*.csv"), ...base });
    return { shop, newest: { file: join(folder, "x-2024-02-01.csv") } };
  };

  test.each([
    ["keep", ["1 a old", "1 b old", "2 a old"]],
    ["null", ["1 a old", "1 b -", "2 a old", "2 a -"]],
  ])("in a replay with %s, earlier files keep their values, and the next file loads", async (choice, rows) => {
    const { shop, newest } = await dropped({ on_missing_column: choice });
    expect((await refusal(shop.apply({ atFilename: true }, { on_missing_column: "fail" }))).message).toContain(
      "on_missing_column",
    );
    await shop.apply({ atFilename: true });
    expect(await shop.lines("SELECT id, v, note FROM $s.hist ORDER BY id, valid_from")).toEqual(rows);
    expect((await shop.apply({}, newest)).counts.unchanged).toBe(2);
  });

  test("an exclusion may outlive its column, but not be a slip", async () => {
    const { shop, newest } = await dropped({ exclude_columns: ["note"] });
    await shop.apply({ atFilename: true });
    expect((await shop.apply({}, newest)).counts.unchanged).toBe(2);
    expect((await refusal(shop.apply({}, { ...newest, exclude_columns: ["nite"] }))).codes).toEqual(["unknown_column"]);
  });

  test("with one gained that has its values, it is a likely rename, whatever the options allow", async () => {
    const shop = await lose("ALTER TABLE $s.src ADD remark text; UPDATE $s.src SET remark = 'note ' || least(id, 3)");
    for (const more of [{}, { on_new_column: "add", on_missing_column: "keep" }]) {
      expect((await shop.plan({}, more)).summary.blockers).toMatchObject([
        { code: "likely_rename", suggestion: { rename: { from: "note", to: "remark" } } },
      ]);
    }
    for (const way of [{ rename: { remark: "note" } }, { on_new_column: "add", exclude_columns: ["note"] }])
      expect((await shop.plan({}, way)).summary.blockers).toEqual([]);
    await shop.exec("UPDATE $s.src SET remark = 'note 1'");
    expect((await refusal(shop.apply())).codes).toEqual(["new_column", "missing_column"]);
  });
});
