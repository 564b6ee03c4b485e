import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useDatabase } from "../support/database.ts";
import { newProject } from "./project.ts";

const db = useDatabase();

test("define takes the option that its own refusal names", async () => {
  const { run, cwd, target } = await newProject(db);
  writeFileSync(join(cwd, "stock.csv"), "id,name,amount\n1,A,5\n2,B\n3,C,7\n");
  const define = `define stock.csv --target ${target} --save`;
  expect((await run(define)).stderr).toContain("--option ragged_rows=VALUE");
  expect((await run(`${define} --option ragged_rows=cut`)).stderr).toMatch(/^✗ [^✗]*ragged_rows cannot be cut[^✗]*$/);
  expect((await run(`${define} --option raged_rows=pad`)).stderr).toContain("Did you mean ragged_rows?");
  expect((await run(`${define} --option source=other`)).stderr).toContain("any option but the source");
  expect((await run(`${define} --option ragged_rows=pad`)).code).toBe(0);
  expect((await run("apply stock --yes --json")).json).toMatchObject([{ inserted: 3 }]);
});
