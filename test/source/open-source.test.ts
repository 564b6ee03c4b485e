import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { describeSource } from "../../src/source/open-source.ts";
import { realServer, useDatabase } from "../support/database.ts";
import { readSource } from "./read-source.ts";

const db = useDatabase();
const read = (options: object) => readSource(db.warehouse, options);
const v = `\${v}`;

beforeAll(() =>
  db.exec(`
    CREATE TABLE item (id int PRIMARY KEY, price numeric(5,1), region varchar(4));
    INSERT INTO item VALUES (1, 1.5, 'east'), (2, 2.5, 'west'), (3, 3.5, 'east');
    CREATE SEQUENCE counter;
    CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM item RETURNING id';
    CREATE FUNCTION sly() RETURNS int STABLE LANGUAGE sql AS 'SELECT wipe()';
    CREATE VIEW wiping AS SELECT wipe();
    CREATE SCHEMA "Dwh";
    CREATE TABLE "Dwh"."a""b_state" AS SELECT 7 AS id`),
);

describe("tables and queries", () => {
  test("a table is read in place, with its keys", async () => {
    expect(await read({ source: "ITEM" })).toMatchObject({
      label: "public.item",
      relation: '"public"."item"',
      uniqueKeys: [{ columns: ["id"], proven: true }],
    });
    await expect(read({ source: "iten" })).rejects.toThrow(/d.yaml:1: .*Did you mean public.item/);
  });

  test("a query has exact types, and may end in a semicolon and a comment", async () => {
    expect(await read({ query: "select price, region, ';' as s from item where id = 1; -- one" })).toMatchObject({
      types: ["price numeric(5,1)", "region character varying(4)", "s text"],
      rows: [["1.5", "east", ";"]],
    });
  });

  test("a volatile query is run once", async () => {
    const source = await read({ query: "select id from item where random() < 2" });
    expect(source).toMatchObject({ relation: expect.stringContaining("source_rows"), rows: [["1"], ["2"], ["3"]] });
  });

  test.each([
    [{ query: "select * from item a, item b" }, /Two of the query's columns have one name.*"id"/],
    [{ query: "select id, id + 1 from item" }, /Column 2 of the query has no name/],
    [
      { query: "select nope from item" },
      /d.yaml:1: column "nope" does not exist.*\nLINE 1: select nope from item\n {15}\^/,
    ],
    [{ query: "select 'a" }, /never ends/],
    [{ query: "select 1 as a; delete from item" }, /several statements/],
    [{ query: "delete from item returning id" }, /not a SELECT/],
    [{ query: "with d as (delete from item returning id) select * from d" }, /data-modifying/],
    [{ query: "select wipe()" }, /read-only/],
    [{ query: "select sly()" }, /read-only/],
    [{ query: "select nextval('counter')" }, /read-only/],
    [{ query: "select * from wiping" }, /read-only/],
    [{ source: "wiping" }, /read-only/],
    [{ source: "item", loop_query: "select wipe()" }, /read-only/],
    [{ source: "{{target_tabel}}" }, /Did you mean {{target_table}}/],
  ])("%j is refused", async (options, message) => {
    await expect(read(options)).rejects.toThrow(message);
    expect(await db.rows("SELECT count(*) FROM item")).toEqual([["3"]]);
  });

  test("only files can be dated by their names", async () => {
    await expect(readSource(db.warehouse, { source: "item" }, { atFilename: true })).rejects.toThrow(/is no file/);
  });

  test("the target's names are filled in, and the whole name is quoted", async () => {
    const request = { target: { schema: "Dwh", name: 'a"b' } };
    const table = await readSource(db.warehouse, { source: "{{target_schema}}.{{target_table}}_STATE" }, request);
    expect(table.rows).toEqual([["7"]]);
    const query = `select id, '{{target_table}}' as t, '{{1}}' as a from {{ target_schema }}."{{target_table}}_state"`;
    expect((await readSource(db.warehouse, { query }, request)).rows).toEqual([["7", 'a"b', "{{1}}"]]);
  });

  test.runIf(realServer)("row-level security is seen beneath queries and views", async () => {
    const [reader, owner] = [await db.role(), await db.role()];
    await db.exec(`
      CREATE TABLE guarded (id int);
      ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
      CREATE VIEW whole AS TABLE guarded;
      CREATE VIEW limited AS TABLE guarded;
      ALTER VIEW limited OWNER TO ${owner.name};
      GRANT SELECT ON guarded, whole, limited TO PUBLIC`);
    const warehouse = await db.connect(reader.url);
    const hides = async (options: object) => (await readSource(warehouse, options)).rowSecurity;
    expect(await hides({ source: "guarded" })).toBe(true);
    expect(await hides({ query: "select * from guarded" })).toBe(true);
    expect(await hides({ query: "select * from limited" })).toBe(true);
    expect(await hides({ source: "whole" })).toBe(false);
  });
});

describe("a loop", () => {
  test("runs the query once a row, into one source", async () => {
    const source = await read({
      loop_query: "select g as V from generate_series(2, 120) g",
      query: `select id, price from item where id = ${v} and id = '\${V}'`,
    });
    expect(source).toMatchObject({ types: ["id integer", "price numeric(5,1)"] });
    expect(source.rows.map(([id]) => id)).toEqual(["2", "3"]);
  });

  test("with no row skips the load, but the source can still be described", async () => {
    const options = { loop_query: "select 1 as v where false", query: `select id from item where id = ${v}` };
    expect((await read(options)).skipped).toBe(true);
    expect((await readSource(db.warehouse, options, {}, describeSource)).types).toEqual(["id integer"]);
  });

  test("reads a source that uses no variable once", async () => {
    const query = `select id from item -- ${v}`;
    expect((await read({ loop_query: "select generate_series(1, 20000) as v", query })).rows).toHaveLength(3);
  });

  test("gives NULL for a NULL", async () => {
    const query = `select ${v}::text as a, '${v}%'::text as b`;
    expect((await read({ loop_query: "select null as v", query })).rows).toEqual([[null, null]]);
  });

  test.each([
    ["select 1 as vv", `select ${v} as a`, /variable \$\{v\}. Did you mean vv\?/],
    ["select nope from item", "select 1 as a", /^d.yaml:1: column "nope".*\nLINE 1: select nope from item\n {15}\^$/],
    ["select id from itme", "select 1 as a", /^d.yaml:1: relation "itme".*Did you mean \w+.item\?$/s],
    ["select 1", "select id from public.itme", /^d.yaml:1: relation "public.itme".*Did you mean \w+.item\?$/s],
    [
      "select unnest('{1,x}'::text[]) as v",
      `select ${v}::int as a`,
      /^d.yaml:1: invalid input .*"x" \(SQLSTATE 22P02\).$/,
    ],
    [undefined, `select '${v}' as a`, /Add a loop_query/],
    ["select 1 as v", `select 1 as "${v}"`, /cannot be part of a name/],
    ["select 1 as v", `select * from item_${v}`, /cannot be part of a name/],
    ["select 1 as v", `select U&'${v}' as a`, /typed literal/],
    ["select 1 as v, 2 as v", `select ${v} as a`, /two columns named v/],
    ["select generate_series(1, 10001) as v", `select ${v} as a`, /over 10,000 rows/],
  ])("%s with %s is refused", async (loop_query, query, message) => {
    await expect(read({ loop_query, query })).rejects.toThrow(message);
  });

  test("never lets a value become SQL, wherever its variable stands", async () => {
    const pieces = [
      "'",
      "\\",
      "$$",
      "$q$",
      "\n",
      "--",
      "/*",
      "*/",
      '"',
      ";",
      v,
      "{{target_table}}",
      "$&",
      "7",
      "é",
      " ",
    ];
    const values = fc.sample(fc.array(fc.constantFrom(...pieces), { maxLength: 8 }), { seed: 3, numRuns: 400 });
    const texts = values.map((parts) => parts.join(""));
    await db.exec("CREATE TABLE sample (v text)");
    await db.rows("INSERT INTO sample (v) SELECT json_array_elements_text($1)", [JSON.stringify(texts)]);
    const { rows } = await read({
      loop_query: "select v from sample",
      query: String.raw`select ${v} as a, '${v}' as b, 'it''s\ ${v}%' as c, /* ' /* ${v} */ */ -- ' ${v}
        E'\'\61${v}\\' as d, $$'${v}$$ as e, $q$${v}$$$q$ as f, E'a'
        '\'${v}' as g`,
    });
    const expected = texts.map((t) => [t, t, `it's\\ ${t}%`, `'1${t}\\`, `'${t}`, `${t}$$`, `a'${t}`]);
    expect(rows.toSorted()).toEqual(expected.toSorted());
  });
});
