import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { splitWords } from "../../src/text/words.ts";
import { yore } from "../support/cli.ts";
import { useDatabase } from "../support/database.ts";

const db = useDatabase();
const cwd = mkdtempSync(join(tmpdir(), "yore-citus-"));
afterAll(() => rmSync(cwd, { recursive: true }));

beforeAll(() =>
  db.exec(`CREATE SCHEMA stage;
    CREATE TABLE stage.customer (id int PRIMARY KEY, name text, tier text, fee int);
    SELECT create_distributed_table('stage.customer', 'id');
    INSERT INTO stage.customer SELECT n, 'Name ' || n, 'gold', 10 FROM generate_series(1, 100) n`),
);

const copyRow =
  "INSERT INTO dwh.h SELECT id, name, tier, fee, valid_from + '1 day', valid_to - '1 day'::interval FROM dwh.h WHERE id = 9 AND valid_to IS NOT NULL";

/** One after the other: the command, what it must print, and SQL to run first. */
const steps = [
  ["define stage.customer --target dwh.h --save c", "Saved histories/c.yaml"],
  ["plan c --at 2024-01-01 --save first", "+ 100 new"],
  ["apply --plan first --yes", "Run 1"],
  ["status --json", '"status":"pending"', "UPDATE stage.customer SET tier = 'silver' WHERE id <= 10"],
  ["plan c --at 2024-02-01 --leave-out 'id = 1' --save second", "~ 9 changed"],
  ["apply --plan second --yes", "Run 2"],
  ["apply c --yes --at 2024-03-01", "- 2 deleted", "DELETE FROM stage.customer WHERE id > 98"],
  ["timeline c 2", "gold → silver"],
  ["timeline c --find 'name 42'", "42"],
  ["asof c 2024-02-15 --where 'id = 2' --csv", "2,Name 2,silver,10"],
  ["diff c 2024-01-15 now", "~ 10 changed"],
  ["diff c 2024-01-15 now --csv", "deleted"],
  ["changes c --from 2024-01-15 --to now", "- 2 deleted"],
  ["trend c --by tier --every month --from 2024-01 --to 2024-03 --csv", "silver,10"],
  ["trend c --sum fee --every month --from 2024-01 --to 2024-03 --csv", "980"],
  ["ddl c --views", "h_asof"],
  ["runs c", "#3"],
  ["correct c 5 --from 2024-01-10 --to 2024-01-20 --set tier=tin --yes", "Run 4"],
  ["correct c --where 'id = 6' --from 2024-01-10 --set-sql 'fee = fee + 1' --yes", "Run 5"],
  ["undo c --yes", "undid run 5"],
  ["retract c 2 --yes", "Run 7"],
  ["repair c --yes", "Run 8", copyRow],
  ["check c", "no faults"],
  ["undo c --yes", "undid run 8"],
  ["repair c --merge --yes", "Run 10"],
  ["rename c name title --yes", "Run 11"],
  ["erase c 7 --columns title --yes --force", "Run 12"],
  ["erase c 8 --yes --force", "Run 13"],
  ["rename c --table dwh.kept --yes", "Run 14"],
  ["apply c --yes", "+ 1 new"],
  ["tables", "kept"],
  ["describe dwh.kept", "valid_from"],
];

test.each(steps.map(([line, shown, first]) => [line, shown, first]))("yore %s", async (line, shown, first) => {
  if (first) await db.exec(first);
  const { stdout, stderr } = await yore(splitWords(line), { cwd, env: { DATABASE_URL: db.url } });
  expect(stdout + stderr).toContain(shown);
  expect(stderr).not.toContain("SQLSTATE");
});

test("a saved first load is distributed too", async () => {
  expect(await db.rows("SELECT partmethod FROM pg_dist_partition WHERE logicalrelid = 'dwh.kept'::regclass")).toEqual([
    ["h"],
  ]);
});
