import { beforeAll, expect, test } from "vitest";
import { literal } from "../../../src/warehouse/sql.ts";
import { useDatabase } from "../../support/database.ts";
import { day, refusal, workshop } from "./workshop.ts";

const db = useDatabase();

beforeAll(() =>
  db.exec(`CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE DOMAIN feeling AS mood; CREATE DOMAIN doc AS json;
    CREATE DOMAIN code AS varchar(3) CHECK (VALUE <> 'bad'); CREATE TYPE pair AS (n int, t text); CREATE TYPE holder AS (j json)`),
);

/** A type, a value, another spelling of it, and a different value. */
const TYPES = [
  ["smallint", "1", "01", "2"],
  ["bigint", "9007199254740993", "9007199254740993", "9007199254740992"],
  ["numeric", "1.0", "1.00", "NaN"],
  ["real", "NaN", "nan", "1.5"],
  ["double precision", "0.30000000000000004", "0.30000000000000004", "0.3"],
  ["money", "1.5", "1.50", "2"],
  ["boolean", "t", "yes", "f"],
  ["char(3)", "a", "a  ", "b"],
  ['text COLLATE "C"', "a\\'b", "a\\'b", "a\\'b "],
  ["name", "a", "a", "A"],
  ['"char"', "a", "a", "b"],
  ["bytea", "\\x00ff", "\\x00FF", "\\x00"],
  ["date", "infinity", "infinity", "0044-03-15 BC"],
  ["time", "01:02", "01:02:00", "01:02:00.000001"],
  ["timetz", "01:02+01", "01:02:00+01", "01:02+02"],
  ["timestamp(3)", "2024-01-01", "2024-01-01 00:00", "2024-01-01 00:00:00.001"],
  ["timestamptz", "2024-01-01 01:00+01", "2024-01-01 00:00Z", "2024-01-01 00:00:00.000001Z"],
  ["interval", "1 hour", "60 minutes", "-1 day +1 second"],
  ["uuid", "a0eebc999c0b4ef8bb6d6bb9bd380a11", "A0EEBC999C0B4EF8BB6D6BB9BD380A11", "b0eebc999c0b4ef8bb6d6bb9bd380a11"],
  ["inet", "10.0.0.1", "10.0.0.1/32", "10.0.0.1/24"],
  ["cidr", "10.0.0.0/8", "10/8", "10.0.0.0/16"],
  ["macaddr", "08:00:2b:01:02:03", "08002b010203", "08:00:2b:01:02:04"],
  ["bit(3)", "101", "101", "100"],
  ["varbit", "10", "10", "100"],
  ["tsvector", "a b", "b a", "a"],
  ["tsquery", "a & b", "a&b", "a | b"],
  ["json", '{"a":1,"b":2}', '{"b": 2, "a": 1.0}', "null"],
  ["jsonb", '{"a":1}', '{"a": 1.0}', '{"a":"1"}'],
  ["jsonpath", "$.a", '$."a"', "$.b"],
  ["xml", "<a>1</a>", "<a>1</a>", "<a>2</a>"],
  ["point", "(1,2)", "(1.0, 2)", "(1,2.0000001)"],
  ["line", "{1,2,3}", "{1,2,3.0}", "{1,2,4}"],
  ["lseg", "[(0,0),(1,1)]", "(0,0),(1,1)", "[(0,0),(1,2)]"],
  ["box", "(1,1),(0,0)", "(0,0),(1,1)", "(6,6),(5,5)"],
  ["path", "[(0,0),(1,1)]", "[(0,0),(1,1)]", "[(5,5),(1,1)]"],
  ["polygon", "((0,0),(1,1),(1,0))", "(0,0),(1,1),(1,0)", "((0,0),(2,2),(1,0))"],
  ["circle", "<(0,0),1>", "0,0,1", "<(5,5),1>"],
  ["pg_lsn", "0/1", "0/01", "0/2"],
  ["xid", "1", "1", "2"],
  ["oid", "1", "1", "2"],
  ["int4range", "[1,2]", "[1,3)", "empty"],
  ["tstzmultirange", "{[2024-01-01,)}", "{[2024-01-01 00:00,)}", "{}"],
  ["text[]", "{a,NULL}", '{"a",null}', '{a,"NULL"}'],
  ["int[]", "{1}", "[1:1]={1}", "[0:0]={1}"],
  ["json[]", '{"[1]"}', '{"[ 1 ]"}', "{}"],
  ["box[]", "{(1,1),(0,0)}", "{(0,0),(1,1)}", "{(6,6),(5,5)}"],
  ["mood", "sad", "sad", "glad"],
  ["feeling", "sad", "sad", "glad"],
  ["feeling[]", "{sad}", "{sad}", "{glad}"],
  ["doc", "[1]", "[ 1 ]", "[2]"],
  ["doc[]", '{"[1]"}', '{"[ 1 ]"}', "{}"],
  ["code", "a", "a", "b"],
  ["pair", "(1,)", "(01,)", "(,)"],
  ["holder", "(1)", "(1)", "(2)"],
];

const COLUMNS = TYPES.map(([type], index) => `c${index} ${type}`).join(", ");
const values = (choice: number) => TYPES.map((type) => literal(type[choice])).join(", ");
const typesOf = (table: string) =>
  `SELECT format_type(atttypid, atttypmod), attcollation FROM pg_attribute WHERE attrelid = '$s.${table}'::regclass AND attname ~ '^c[0-9]' ORDER BY attnum`;

test("every type can be stored as itself, compared by its own equality, and restored exactly", async () => {
  const types = Object.fromEntries(TYPES.slice(-8).map(([type], index) => [`c${TYPES.length - 8 + index}`, type]));
  const shop = await workshop(db, `CREATE TABLE $s.src (id int, ${COLUMNS})`, { layout: "datasqill", types });
  const load = async (at: number, row: string) => {
    await shop.exec(`DELETE FROM $s.src; INSERT INTO $s.src VALUES (1${row && `, ${row}`})`);
    return shop.apply({ at: day(at) });
  };
  await load(1, values(1));
  expect(await shop.rows(typesOf("hist"))).toEqual(await shop.rows(typesOf("src")));
  expect((await load(2, values(2))).changedColumns).toEqual([]);
  expect((await load(3, values(3))).changedColumns).toHaveLength(TYPES.length);
  expect((await load(4, "")).changedColumns).toHaveLength(TYPES.length);
  const before = await shop.dump();
  expect((await load(3, values(2))).rows).toEqual({ added: 0, altered: 1, removed: 1 });
  await shop.undo();
  expect(await shop.dump()).toEqual(before);

  await shop.exec(`CREATE TABLE $s.dated (day date, id int, ${COLUMNS});
    INSERT INTO $s.dated VALUES ${[1, 2, 3].map((choice) => `('${day(choice)}', 1, ${values(choice)})`)}`);
  await shop.apply({ atColumn: "day" }, { source: "$s.dated", target: "$s.replayed" });
  const all = TYPES.map((_, index) => `c${index}`);
  expect(await shop.rows(`SELECT ${all} FROM $s.replayed ORDER BY valid_from_dt`)).toEqual(
    await shop.rows(`SELECT ${all} FROM $s.dated WHERE day <> '${day(2)}' ORDER BY day`),
  );
});

test.each(["box[]", "holder"])("%s cannot be indexed, so it is refused as a key", async (type) => {
  const shop = await workshop(db, `CREATE TABLE $s.src (id ${type})`, { types: { id: type } });
  expect((await refusal(shop.apply())).codes).toEqual(["bad_key"]);
});

test.each(TYPES.filter(([type]) => !["box[]", "holder"].includes(type)))(
  "%s can be the key",
  async (type, one, same, other) => {
    const shop = await workshop(
      db,
      `CREATE TABLE $s.src (id ${type}, v int); INSERT INTO $s.src VALUES (${literal(one)}, 1), (${literal(other)}, 1), (NULL, 1)`,
    );
    await shop.apply({ at: day(1) });
    await shop.exec(
      `DELETE FROM $s.src; INSERT INTO $s.src VALUES (${literal(same)}, 2), (${literal(other)}, 1), (NULL, 1)`,
    );
    expect((await shop.apply({ at: day(2) })).counts).toEqual({
      inserted: 0,
      updated: 1,
      deleted: 0,
      inplace: 0,
      unchanged: 2,
    });
    expect((await shop.undo()).counts.updated).toBe(1);
  },
);

test("a new array, enum or domain column is added with a plain type, and versions only the rows that fill it", async () => {
  const shop = await workshop(db, "CREATE TABLE $s.src (id int); INSERT INTO $s.src VALUES (1), (2)", {
    on_new_column: "add",
  });
  await shop.apply();
  await shop.exec(
    "ALTER TABLE $s.src ADD c1 text[], ADD c2 mood, ADD c3 code; UPDATE $s.src SET c2 = 'sad' WHERE id = 1",
  );
  expect((await shop.apply()).counts).toMatchObject({ updated: 1, unchanged: 1 });
  expect((await shop.rows(typesOf("hist"))).map(([type]) => type)).toEqual(["text[]", "text", "character varying(3)"]);
  await shop.undo();
  expect(await shop.rows(typesOf("hist"))).toEqual([]);
});

const NO_WIDER_TYPE = ["text integer", "text date", "text timestamp", "timestamp time", "text mood", "integer boolean"];

/** The source's type, the target's, a value that fits and one that does not. */
test.each([
  ["numeric", "numeric(5,1)", "1.20", "1.25"],
  ["numeric", "numeric(5,1)", "1.2", "123456"],
  ["numeric", "integer", "2.0", "2.5"],
  ["bigint", "integer", "1", "3000000000"],
  ["double precision", "numeric(10,3)", "0.125", "0.30000000000000004"],
  ["double precision", "real", "0.1", "0.123456789"],
  ["bigint", "double precision", "1", "9007199254740993"],
  ["text", "varchar(5)", "abcde", "abcdef"],
  ["varchar(9)", "char(2)", "ab", "abc"],
  ["text", "name", "a", "x".repeat(70)],
  ["text", "integer", " 7", "seven"],
  ["text", "numeric(5,1)", "1.2", "1.25"],
  ["text", "date", "2024-03-04", "03/04/2024"],
  ["text", "date", "2024-03-04", "2024-03-04 10:00"],
  ["text", "timestamp", "2024-03-04 10:00", "2024-03-04 10:00+02"],
  ["timestamp", "date", "2024-03-04", "2024-03-04 10:00"],
  ["timestamptz", "timestamp(0)", "2024-03-04 10:00Z", "2024-03-04 10:00:00.5Z"],
  ["timestamp", "time", null, "2024-03-04 10:00"],
  ["interval", "interval day", "1 day", "1 day 1 hour"],
  ["varbit", "bit(3)", "101", "1010"],
  ["text[]", "varchar(2)[]", "{ab}", "{abc}"],
  ["numeric[]", "int[]", "{1}", "{1.5}"],
  ["timestamp[]", "date[]", "{2024-03-04}", '{"2024-03-04 10:00"}'],
  ["text", "mood", "sad", "mad"],
  ["text", "code", "ok", "bad"],
  ["text", "code", "ok", "long"],
  ["integer", "boolean", "1", "2"],
  ["json", "json", "[1]", '"\\ud800"'],
  ["json[]", "json[]", "{1}", '{"\\"\\\\u0000\\""}'],
  ["json", "jsonb", "[1]", '"\\u0000"'],
])("%s into %s: %s fits, and %s is refused", async (from, to, fits, misfit) => {
  const shop = await workshop(
    db,
    `CREATE TABLE $s.src (id int, v ${from}); INSERT INTO $s.src VALUES (1, ${literal(fits)});
     CREATE TABLE $s.hist (id int, v ${to}, valid_from timestamptz, valid_to timestamptz)`,
  );
  expect((await shop.apply()).counts.inserted).toBe(1);
  expect((await shop.apply()).counts.unchanged).toBe(1);
  await shop.exec(`UPDATE $s.src SET v = ${literal(misfit)}`);
  const { codes, message } = await refusal(shop.apply());
  expect(codes).toEqual(["value_does_not_fit"]);
  const [alter] = /ALTER TABLE [^;]+/.exec(message) ?? [];
  expect(alter === undefined).toBe(NO_WIDER_TYPE.includes(`${from} ${to}`));
  if (!alter) return;
  await shop.exec(alter);
  expect((await shop.apply()).writes).toBe(true);
});

test("a value that would round to what is stored is still refused, and the printed ALTER TABLE mends it", async () => {
  const shop = await workshop(db, "CREATE TABLE $s.src (id int, v numeric(5,1)); INSERT INTO $s.src VALUES (1, 1.3)");
  await shop.apply();
  await shop.exec("ALTER TABLE $s.src ALTER v TYPE numeric(6,2); UPDATE $s.src SET v = 1.25");
  await shop.exec(/ALTER TABLE [^;]+/.exec((await refusal(shop.apply())).message)[0]);
  expect((await shop.apply()).counts.updated).toBe(1);
});
