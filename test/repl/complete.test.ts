import { mkdirSync, writeFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { Completer } from "../../src/repl/complete.ts";
import { useDatabase } from "../support/database.ts";

const db = useDatabase();
const completer = new Completer();

beforeAll(async () => {
  await db.exec(`
    CREATE SCHEMA stage;
    CREATE TABLE stage.customer (id int, city text, "Credit Limit" int);
    CREATE TABLE stage."Order" (id int, customer_id int, "from" text);
    CREATE TABLE customer_history (id int, valid_from timestamptz, valid_to timestamptz)`);
  process.chdir(process.env.YORE_HOME as string);
  mkdirSync("histories");
  writeFileSync("histories/people.yaml", "");
  writeFileSync("my export.csv", "");
});

test.each([
  ["sel|", ["select"]],
  ["select 1; EXP|", ["EXPLAIN"]],
  ["select * from cust|", ["customer_history", "stage.customer"]],
  ["select * from sta|", ["stage."]],
  ["select * from stage.customer c, stage.o|", ['stage."Order"']],
  ["select c| from stage.customer", ["city", '"Credit Limit"']],
  ['select o.| from stage.customer c join stage."Order" as o on true', ["id", "customer_id", '"from"']],
  ["select v| from stage.customer; select * from customer_history", ["vacuum", "values", "varchar", "view"]],
  ["select * from stage.customer wher|", ["where"]],
  ["update stage.customer set ci|", ["city"]],
  ["select 'ci| from stage.customer", []],
  ["select x.| from missing x", []],
  ["\\ti|", ["\\timeline", "\\timing"]],
  ["\\write o|", ["on", "off"]],
  ["\\d stage.c|", ["stage.customer"]],
  ["\\plan pe|", ["people"]],
  ["\\timeline customer_h|", ["customer_history"]],
  ["\\apply people --l|", ["--leave-out", "--lock-timeout"]],
  ["\\apply people --source stage.c|", ["stage.customer"]],
  ["\\apply people --file my|", ["'my export.csv'"]],
])("%s offers %j", async (marked, expected) => {
  const { candidates } = await completer.complete(db.context(), marked.replace("|", ""), marked.indexOf("|"));
  expect(candidates.map(({ text }) => text)).toEqual(expected);
});
