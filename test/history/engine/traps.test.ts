import { describe, expect, test } from "vitest";
import { applyUnattended } from "../../../src/commands/apply.ts";
import { timeline } from "../../../src/commands/timeline.ts";
import { ident } from "../../../src/warehouse/sql.ts";
import { realServer, useDatabase } from "../../support/database.ts";
import { day, refusal, workshop } from "./workshop.ts";

const db = useDatabase();
const PERIODS = "extract(day FROM valid_from), extract(day FROM valid_to)";

async function loadEach(columns: string, snapshots: string[], options = {}) {
  const shop = await workshop(db, `CREATE TABLE $s.src (${columns})`, options);
  for (const [index, values] of snapshots.entries()) {
    await shop.exec(`DELETE FROM $s.src; ${values && `INSERT INTO $s.src VALUES ${values}`}`);
    await shop.apply({ at: day(index + 1) });
  }
  return shop;
}

describe("values", () => {
  test("a, b, a makes three versions", async () => {
    const shop = await loadEach("id int, v text", ["(1, 'a')", "(1, 'b')", "(1, 'a')"]);
    expect(
      await shop.lines(`SELECT v, ${PERIODS}, reason_start, reason_end, run_start, run_end FROM $s.hist ORDER BY 2`),
    ).toEqual(["a 1 2 I U 1 2", "b 2 3 U U 2 3", "a 3 - U - 3 -"]);
  });

  test("a closed version keeps its NULL, and NULL is not the empty text", async () => {
    const shop = await loadEach("id int, v text", ["(1, NULL)", "(1, '')", "(1, 'x')"]);
    expect(await shop.rows("SELECT v FROM $s.hist ORDER BY valid_from")).toEqual([[null], [""], ["x"]]);
  });

  test.each([
    ["standard", ["a 1 2", "a 4 -"]],
    ["datasqill", ["a 1 2", "a 2 4", "a 4 -"]],
  ])("present, absent, absent, present makes one gap or tombstone in %s", async (layout, expected) => {
    const columns = { valid_from: "valid_from", valid_to: "valid_to" };
    const shop = await loadEach("id int, v text", ["(1, 'a')", "", "", "(1, 'a')"], {
      layout,
      columns,
      end_of_time: null,
    });
    expect(await shop.lines(`SELECT v, ${PERIODS} FROM $s.hist WHERE id = 1 ORDER BY 2`)).toEqual(expected);
  });

  test.skipIf(!realServer)(
    "with a stated zone, sessions in other zones and date styles write the same instants and values",
    async () => {
      const source =
        "SELECT 1 AS id, timestamp '2024-03-04 05:06' AS seen, date '2024-03-04' AS born, '2024-03-04 05:06' AS said, 0.1::float8 + 0.2 AS sum";
      const histories = [];
      for (const options of [
        "-cTimeZone=Pacific/Auckland -cDateStyle=German -cextra_float_digits=-3",
        "-cTimeZone=America/Denver -cDateStyle=SQL,MDY",
      ]) {
        const table =
          "id int, seen timestamptz, born text, said timestamptz, sum text, valid_from timestamp, valid_to timestamp";
        const shop = await workshop(db, `CREATE TABLE $s.hist (${table})`, { query: source, time_zone: "UTC" });
        const warehouse = await db.connect(`${db.url}?options=${encodeURIComponent(options)}`);
        await applyUnattended(db.context({ warehouse }), shop.definition(), { at: "2024-05-01 12:00" });
        expect((await shop.apply()).writes).toBe(false);
        histories.push(
          await shop.lines("SELECT seen AT TIME ZONE 'UTC', born, said = seen, sum, valid_from FROM $s.hist"),
        );
      }
      expect(histories.flat()).toEqual(
        Array(2).fill("2024-03-04 05:06:00 2024-03-04 t 0.30000000000000004 2024-05-01 12:00:00"),
      );
    },
  );
});

describe("keys", () => {
  test.each(["standard", "dbt", "bis"])(
    "keys that would be one if joined with a bar stay two in %s",
    async (layout) => {
      const rows = "('a|b', 'c', 1), ('a', 'b|c', 1)";
      const options = { key_columns: ["x", "y"], layout, with_delete: true };
      const shop = await loadEach("x text, y text, v int", [rows, rows.replace("'c', 1", "'c', 2")], options);
      expect(await shop.lines("SELECT x, y, v FROM $s.hist ORDER BY 1, 3")).toEqual(["a b|c 1", "a|b c 1", "a|b c 2"]);
    },
  );

  test("a key that holds NULL is one key, which the index lets open only once", async () => {
    const shop = await loadEach("a int, b int, v text", ["(1, NULL, 'x'), (1, 0, 'x')"], { key_columns: ["a", "b"] });
    expect((await shop.apply()).counts).toMatchObject({ unchanged: 2, inserted: 0, deleted: 0 });
    const again = await refusal(shop.exec("INSERT INTO $s.hist (a, b, valid_from) VALUES (1, NULL, now())"));
    expect(again.message).toContain("23505");
  });

  test("a NULL array and an empty one are two keys", async () => {
    const shop = await loadEach("id int[], v text", ["(NULL, 'x'), ('{}', 'y')", "(NULL, 'x'), ('{}', 'z')"]);
    expect(await shop.lines("SELECT id, v FROM $s.hist ORDER BY v")).toEqual(["- x", "{} y", "{} z"]);
  });

  test.each([
    ["no index", "id int, v text", "", "(1, 'a'), (1, 'b')"],
    ["identical rows", "id int, v text", "", "(1, 'a'), (1, 'a')"],
    ["identical new rows", "id int, v text", "", "(1, 'a'), (7, 'a'), (7, 'a')"],
    ["NULLs under a unique index", "id int UNIQUE, v text", "", "(1, 'a'), (NULL, 'a'), (NULL, 'b')"],
    [
      "a partial index",
      "id int NOT NULL, v text",
      "CREATE UNIQUE INDEX ON $s.src (id) WHERE v = 'a'",
      "(1, 'a'), (1, 'b')",
    ],
    ["an index on more columns", "id int, v text, PRIMARY KEY (id, v)", "", "(1, 'a'), (1, 'b')"],
    [
      "an index on an expression",
      "id int NOT NULL, v text",
      "CREATE UNIQUE INDEX ON $s.src ((id || v))",
      "(1, 'a'), (1, 'b')",
    ],
    [
      "a child table",
      "id int PRIMARY KEY, v text",
      "CREATE TABLE $s.child () INHERITS ($s.src); INSERT INTO $s.child VALUES (1, 'a')",
      "(1, 'a')",
    ],
    ["text that the target reads as one number", "id text PRIMARY KEY, v text", "", "('1', 'a'), ('01', 'a')"],
  ])("a duplicate key is refused, even if one copy is unchanged: %s", async (_, columns, more, rows) => {
    const shop = await workshop(db, `CREATE TABLE $s.src (${columns}); INSERT INTO $s.src VALUES ${rows}; ${more}`);
    await shop.apply({ at: day(5) }, { query: "SELECT 1 AS id, 'a' AS v" });
    const before = await shop.dump();
    for (const options of [{}, { at: day(1) }, { at: day(5) }]) {
      for (const with_delete of [true, false]) {
        expect((await refusal(shop.apply(options, { with_delete }))).codes).toEqual(["duplicate_key"]);
      }
    }
    expect(await shop.dump()).toEqual(before);
  });

  test("a duplicate is seen although another key is open twice", async () => {
    const shop = await workshop(
      db,
      `CREATE TABLE $s.src AS VALUES (1, 'a'), (2, 'a'), (2, 'a'); ALTER TABLE $s.src RENAME column1 TO id;
       CREATE TABLE $s.hist (id int, column2 text, valid_from date, valid_to date);
       INSERT INTO $s.hist VALUES (1, 'a', '2024-01-01'), (1, 'a', '2024-01-02'), (2, 'a', '2024-01-01')`,
    );
    expect((await refusal(shop.apply())).codes).toEqual(["duplicate_key"]);
  });

  test("a duplicate is seen in the past although another key overlaps itself there", async () => {
    const shop = await workshop(db, "CREATE TABLE $s.src AS SELECT generate_series(1, 20) AS id");
    for (const at of [day(1), day(5)]) await shop.apply({ at });
    await shop.exec(
      `INSERT INTO $s.hist VALUES (1, '${day(2)} 00:00Z', '${day(9)} 00:00Z'); INSERT INTO $s.src VALUES (2)`,
    );
    expect((await refusal(shop.apply({ at: day(3) }))).codes).toEqual(["duplicate_key"]);
  });

  test("keys that differ only in case are one where the target is citext, off the search path too", async () => {
    const shop = await workshop(
      db,
      `CREATE EXTENSION citext SCHEMA $s; CREATE TABLE $s.src (id text PRIMARY KEY, v text); INSERT INTO $s.src VALUES ('Ab', 'Cd');
       CREATE TABLE $s.hist (id $s.citext, v $s.citext, valid_from timestamptz, valid_to timestamptz)`,
    );
    await shop.apply();
    await shop.exec("UPDATE $s.src SET id = 'aB', v = 'cD'");
    expect((await shop.apply()).counts.unchanged).toBe(1);
    await shop.exec("INSERT INTO $s.src VALUES ('AB', 'cd')");
    expect((await refusal(shop.apply())).codes).toEqual(["duplicate_key"]);
    await shop.exec("DROP EXTENSION citext CASCADE");
  });
});

test.each([
  ["int", "n"],
  ["text", "md5(n::text)"],
])("a table large enough to be compared in halves gives the same counts, with a key of %s", async (type, key) => {
  const shop = await workshop(
    db,
    `CREATE TABLE $s.src AS SELECT ${key}::${type} AS id, n, 0 AS v FROM generate_series(1, 200000) n`,
  );
  await shop.apply();
  await shop.exec("INSERT INTO $s.src SELECT * FROM $s.src WHERE n = 7");
  expect((await refusal(shop.apply())).codes).toEqual(["duplicate_key"]);
  await shop.exec(
    "DELETE FROM $s.src WHERE n % 1000 = 7; UPDATE $s.src SET v = 1 WHERE n % 100 = 0; INSERT INTO $s.src VALUES (NULL, 0, 0)",
  );
  const plan = await shop.plan();
  expect(plan.summary.counts).toEqual({ inserted: 1, updated: 2000, deleted: 200, inplace: 0, unchanged: 197800 });
  await shop.exec("DELETE FROM $s.src WHERE id IS NULL");
  expect((await shop.apply()).counts).toEqual({ ...plan.summary.counts, inserted: 0 });
  await shop.exec("INSERT INTO $s.src VALUES (NULL, 0, 0)");
  await shop.apply();
  await shop.exec("DELETE FROM $s.src WHERE id IS NULL");
  expect((await shop.apply()).counts).toMatchObject({ inserted: 0, deleted: 1, unchanged: 199800 });
  // Without deletes, a source of nearly all keys and one of a few are compared in different ways.
  await shop.exec(`INSERT INTO $s.src SELECT (n + 200000)::${type}, n, 0 FROM generate_series(1, 500) n`);
  await shop.apply();
  for (const [kept, unchanged] of [
    ["n % 100 <> 1", 198294],
    ["n <= 10", 16],
  ]) {
    await shop.exec(
      `DELETE FROM $s.src WHERE NOT ${kept}; UPDATE $s.src SET v = v + 1 WHERE n = 2 AND id::text <> '200002'`,
    );
    const { counts } = await shop.apply({}, { with_delete: false });
    expect(counts).toEqual({ inserted: 0, updated: 1, deleted: 0, inplace: 0, unchanged });
    await shop.exec("INSERT INTO $s.src SELECT * FROM $s.src WHERE n = 3");
    expect((await refusal(shop.apply({}, { with_delete: false }))).codes).toEqual(["duplicate_key"]);
    await shop.exec("DELETE FROM $s.src a USING $s.src b WHERE a.n = 3 AND a.id = b.id AND a.ctid > b.ctid");
  }
});

describe("names and width", () => {
  test("odd names work, and derived names stay distinct", async () => {
    const names = [
      "op",
      "t",
      "c",
      "k1",
      "v1",
      "old",
      "kind",
      "start",
      "present",
      "dated",
      "select",
      'Mixed "Case',
      "a b",
      "__proto__",
      "x".repeat(63),
    ];
    const columns = names.map((name) => `${ident(name)} text DEFAULT 'a'`).join(", ");
    const shop = await workshop(
      db,
      `CREATE TABLE $s."My Source" ("Key Id" int, ${columns}); INSERT INTO $s."My Source" VALUES (1), (2)`,
    );
    for (const ending of ["1", "2"]) {
      const options = {
        source: '$s."My Source"',
        target: `$s."${"Ü".repeat(31)}${ending}"`,
        key_columns: ["key id", "k1"],
        layout: "datasqill",
      };
      await shop.apply({ at: day(1) }, options);
      await shop.exec(`UPDATE $s."My Source" SET "__proto__" = 'b${ending}', old = 'b${ending}'`);
      const where = `"Key Id" = 1 AND k1 = 'a'`;
      expect((await shop.apply({ at: day(5), where }, options)).changedColumns.map(({ column }) => column)).toEqual([
        "old",
        "__proto__",
      ]);
      expect((await shop.apply({ at: day(3), where }, options)).rows).toEqual({ added: 0, altered: 2, removed: 0 });
    }
  });

  test("a table of 1,000 columns loads, previews, backfills and undoes", async () => {
    const columns = Array.from({ length: 999 }, (_, index) => `c${index} int DEFAULT ${index}`);
    const shop = await workshop(
      db,
      `CREATE TABLE $s.src (id int, ${columns}); INSERT INTO $s.src (id) VALUES (1), (2)`,
    );
    await shop.apply({ at: day(1) });
    await shop.exec("UPDATE $s.src SET c998 = -1 WHERE id = 1");
    const plan = await shop.plan({ at: day(5) });
    const [change] = await (await plan.changes.list(db.context())).page(db.context(), 0, 5);
    expect([change.changed, change.old.at(-1), change.new.at(-1)]).toEqual([["c998"], "998", "-1"]);
    await shop.apply({ at: day(5) });
    const before = await shop.dump();
    await shop.exec("UPDATE $s.src SET c0 = -1");
    await shop.apply({ at: day(3) });
    expect((await timeline(db.context(), shop.definition(), ["2"])).versions.map(({ changed }) => changed)).toEqual([
      [],
      ["c0"],
      ["c0"],
    ]);
    await shop.undo();
    expect(await shop.dump()).toEqual(before);
  });
});

test("a target's name can be used again after the table was renamed", async () => {
  const shop = await workshop(db, "CREATE TABLE $s.src AS SELECT 1 AS id, 'a' AS v", { layout: "bis" });
  await shop.apply();
  await shop.exec("ALTER TABLE $s.hist RENAME TO retired");
  expect((await shop.apply()).counts.inserted).toBe(1);
  expect(await shop.lines("SELECT count(*) FROM pg_index WHERE indrelid = '$s.hist'::regclass")).toEqual(
    await shop.lines("SELECT count(*) FROM pg_index WHERE indrelid = '$s.retired'::regclass"),
  );
});

test("json with the escape of a zero byte is compared like any other", async () => {
  const shop = await workshop(db, "CREATE TABLE $s.src (id int, v json); INSERT INTO $s.src VALUES (1)");
  const updated = [];
  for (const json of ['{"a":"\\u0000"}', '{ "a": "\\u0000" }', '{"a":"\\\\u0000"}', '{"a":""}']) {
    await shop.exec(`UPDATE $s.src SET v = '${json}'`);
    updated.push((await shop.apply()).counts.updated);
  }
  expect(updated).toEqual([0, 0, 1, 1]);
  await shop.undo();
  expect(await shop.dump()).toHaveLength(2);
});

test("json that could not be compared again is refused by a first load too", async () => {
  const shop = await workshop(db, `CREATE TABLE $s.src AS SELECT 1 AS id, '"\\ud800"'::json AS v`);
  expect((await refusal(shop.apply())).codes).toEqual(["value_does_not_fit"]);
});

test("a key column that data_columns lists is part of the data hash", async () => {
  const shop = await workshop(db, "CREATE TABLE $s.src AS SELECT 1 AS id, 'a' AS v", { layout: "bis" });
  await shop.apply({}, { data_columns: ["v", "id"] });
  expect(await shop.lines("SELECT dwh_hash_data = encode(digest('(a,1)', 'sha1'), 'hex') FROM $s.hist")).toEqual(["t"]);
});
