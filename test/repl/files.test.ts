import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { openSessionStore } from "../../sessions/store.ts";
import { plain } from "../../src/format/style.ts";
import { Repl } from "../../src/repl/repl.ts";
import { useDatabase } from "../support/database.ts";

const db = useDatabase();
const store = openSessionStore({ kind: "repl", warn() {} });
let repl: Repl;
let folder: string;

/** An @ stands for the test's folder. */
async function run(text: string, paneHeight?: number) {
  let printed = "";
  const print = (piece: string) => {
    printed += piece;
  };
  const output = { write: print, note: print, width: 80, terminal: true, style: plain, paneHeight };
  return { ...(await repl.run(db.context(), text.replaceAll("@", `${folder}/`), output)), printed };
}

const read = (name: string) => readFileSync(join(folder, name), "utf8");
const write = (name: string, text: string) => writeFileSync(join(folder, name), text.replaceAll("@", `${folder}/`));
const count = async () => (await db.rows("SELECT count(*) FROM t"))[0]?.[0];

beforeEach(async () => {
  repl = new Repl({ store });
  folder = mkdtempSync(join(process.env.YORE_HOME as string, "repl-"));
  await db.exec(
    `DROP TABLE IF EXISTS t; CREATE TABLE t (id int, "to" text); INSERT INTO t VALUES (1, '=a'), (2, NULL)`,
  );
});

test.each([
  ["(SELECT * FROM t WHERE ') to ' <> '') to @a.csv", "a.csv", "id,to\n1,'=a\n2,\n"],
  ["t TO '@a b.csv' WITH (FORMAT csv, HEADER true);", "a b.csv", "id,to\n1,'=a\n2,\n"],
  ['public.t ("to", id) to @a.txt csv header', "a.txt", "to,id\n'=a,1\n,2\n"],
  ["t to @a.csv with csv", "a.csv", "1,'=a\n2,\n"],
  ["t to @a.csv (format csv, header, delimiter ';')", "a.csv", "id;to\n1;=a\n2;\n"],
  ["t to @a.dat", "a.dat", "1\t=a\n2\t\\N\n"],
  ["t (id) to @a.jsonl", "a.jsonl", '{"id":"1"}\n{"id":"2"}\n'],
])("\\copy %s", async (line, name, text) => {
  const { printed } = await run(`\\copy ${line}`);
  expect([printed, read(name)]).toEqual([expect.stringContaining("Wrote 2 rows"), text]);
  expect(printed.includes("exactly")).toBe(/[^']=a/.test(text));
});

test.each([
  ["\\copy (DELETE FROM t RETURNING *) to @a.csv", "read-only"],
  ["\\copy (DELETE FROM t RETURNING *) to @a.csv delimiter ';'", "read-only"],
  ["\\copy t to @a.csv csv; DELETE FROM t", "multiple commands"],
  ["\\copy t from @a.csv", "\\apply with --file"],
  ["\\copy t to program 'cat'", "runs no programs"],
  ["\\copy t", "needs rows and a file"],
  ["\\copy t to @a.xlsx csv", "takes no options"],
  ["\\export @a.csv", "no result to export"],
  ["\\o @a.xlsx", "only one result"],
  ["\\i @none.sql", "no such file"],
])("%s is refused", async (line, cause) => {
  const { ok, printed } = await run(line);
  expect([ok, printed.replaceAll("\n  ", " ")]).toEqual([false, expect.stringContaining(cause)]);
  expect([await count(), existsSync(join(folder, "a.csv"))]).toEqual(["2", false]);
});

test("\\copy to stdout prints", async () => {
  expect((await run("\\copy t (id) to stdout csv header")).printed).toBe("id\n1\n2\n");
});

test("\\o takes every row of each result, in the format of its ending", async () => {
  const { printed } = await run(
    "\\limit 1\n\\o @a.csv\nSELECT id FROM t; SELECT 3 AS n;\n\\o @b.txt\nSELECT id FROM t;",
  );
  expect([printed.includes("rows)"), repl.prompt(db.warehouse)]).toEqual([false, expect.stringContaining("b.txt>")]);
  expect([read("a.csv"), read("b.txt")]).toEqual(["id\n1\n2\nn\n3\n", "id\n──\n 1\n 2\n(2 rows)\n"]);
  expect((await run("\\o\nSELECT 7 AS n;")).printed).toContain("7\n(1 row)");
});

test("\\i runs files within files, and names the line that failed", async () => {
  write("a.sql", "\ufeffSELECT 'one';\r\n\\i @b.sql\r\nSELECT\r\n  nothing;\r\nSELECT 'never';");
  write("b.sql", "SELECT 'two';\n\\q\nSELECT 'never';");
  const { ok, quit, printed } = await run("\\i @a.sql");
  expect([ok, quit, printed.includes("never")]).toEqual([false, undefined, false]);
  expect(printed).toMatch(/one.*two.*a\.sql\s+stopped\s+at\s+line\s+4/s);
  expect(store.history(1)).toEqual([`\\i ${folder}/a.sql`]);
  write("c.sql", "\\i @c.sql");
  expect((await run("\\i @c.sql")).printed).toContain("more than 16 deep");
});

test("\\export writes all of the last result, and never runs a write again", async () => {
  await run("SELECT generate_series(1, 12000) AS n;\n\\export @a.csv");
  expect(read("a.csv").split("\n")).toHaveLength(12_002);
  await run("\\write on\nINSERT INTO t VALUES (3) RETURNING id;\n\\export @a.csv");
  expect([read("a.csv"), await count()]).toEqual(["id\n3\n", "3"]);
  const many = await run("INSERT INTO t SELECT generate_series(1, 2000) RETURNING id;\n\\write off\n\\export @a.csv");
  expect([many.printed, await count()]).toEqual([expect.stringContaining("Only the first 1,000 rows"), "2003"]);
});

test("a result that does not fit a pane is held for the grid", async () => {
  const columns = Array.from({ length: 40 }, (_, at) => `n AS column_${at}`).join(", ");
  const { overflowed, printed } = await run(`SELECT ${columns} FROM generate_series(1, 3000) n;`, 20);
  expect([overflowed, printed.split("\n").length, repl.results.last?.rows.length]).toEqual([true, 10, 3000]);
  expect(await run("SELECT id FROM t;", 20)).toMatchObject({
    overflowed: false,
    printed: "id\n──\n 1\n 2\n(2 rows)\n",
  });
});

test("\\dn lists schemas, and a suggestion is made only when it is close", async () => {
  const { printed } = await run("\\dn");
  expect([/^public .* 1 /m.test(printed), printed.includes("pg_catalog")]).toEqual([true, false]);
  expect((await run("\\dn pg_c*")).printed).toContain("pg_catalog");
  expect((await run("\\aply")).printed).toContain("Did you mean \\apply?");
  for (const name of ["\\l", "\\pset", "\\echo", "\\watch"]) expect((await run(name)).printed).not.toContain("Did you");
});
