import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useDatabase } from "../support/database.ts";
import { newProject } from "./project.ts";

const db = useDatabase();
const exists = async (table: string) => (await db.rows(`SELECT to_regclass('${table}')`))[0]?.[0] !== null;

test("define, plan, apply and undo, as a script reads them", async () => {
  const { run, change, source, target } = await newProject(db);
  expect((await run(`define ${source} --target ${target} --save mine`)).stdout).toContain("Saved histories/mine.yaml");
  expect((await run("apply mine --yes --at 2024-01-01")).stdout).toMatch(/^✓ Run 1 applied .*\n {2}\+ 3 new/);
  await change();
  const counts = { inserted: 1, updated: 1, deleted: 1, inplace: 0, unchanged: 1 };
  const rows = { added: 2, altered: 2, removed: 0 };
  const line = { target, at: "2024-02-01T00:00:00.000000Z", until: null, ...counts, rows, notices: [] };
  expect(await run("plan mine --at 2024-02-01 --json --exit-code")).toMatchObject({
    code: 2,
    stderr: "",
    json: [{ ...line, status: "planned", changed_columns: { tier: 1 } }],
  });
  expect(await run("apply mine --at 2024-02-01 --json --yes")).toMatchObject({
    code: 0,
    stderr: "",
    json: [{ ...line, status: "applied", run: 2 }],
  });
  expect(await run("plan mine --exit-code")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Nothing to write"),
  });
  expect((await run("undo mine --yes --json")).json).toMatchObject([{ status: "undone", run: 3, undoes: [2] }]);
  expect(await db.rows(`SELECT count(*), count(valid_to) FROM ${target}`)).toEqual([["3", "0"]]);
  expect((await run("sessions 4 --json")).json[0].events).toMatchObject([
    { text: "yore apply mine --at 2024-02-01 --json --yes" },
    { action: "apply", outcome: "applied", run: 2, counts },
  ]);
});

test("a plan as text, as CSV and as SQL", async () => {
  const { run, change, source, target, cwd } = await newProject(db);
  await run("apply customer --yes --at 2024-01-01");
  await change();
  const { stdout } = await run("plan customer --at 2024-02-01 --out changes.csv");
  expect(stdout).toContain(
    `${source} → ${target}   at 2024-02-01 UTC\n  + 1 new   ~ 1 changed   - 1 deleted   1 unchanged`,
  );
  expect(stdout).toMatch(/~ +1 +Mari Tamm +silver → gold\n/);
  expect(stdout).toMatch(/\+ +-4 +=cmd␛\[2J +NULL\n/);
  const guarded = readFileSync(join(cwd, "changes.csv"), "utf8");
  expect(guarded).toContain(",-4,,'=cmd");
  expect((await run("plan customer --at 2024-02-01 --raw")).stdout).toBe(guarded.replace("'=cmd", "=cmd"));
  expect((await run("plan customer --sql")).stdout).toMatch(/INSERT INTO .*"history"/);
  expect((await run("plan customer", { env: { FORCE_COLOR: "1" } })).stdout).toContain("\u001b[32m+ 1 new");
});

test("a blocked plan shows its blockers with their rows, and apply writes nothing", async () => {
  const { run, write, source, target } = await newProject(db);
  write("twice", `target: ${target}\nquery: TABLE ${source} UNION ALL SELECT 2, 'Again', NULL\nkey_columns: [id]\n`);
  const text = await run("plan twice");
  expect(text).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("+ 2 new"),
    stderr: expect.stringContaining("Again"),
  });
  const errors = [{ code: "duplicate_key", message: expect.any(String), retryable: false }];
  for (const line of ["plan twice --json --exit-code", "apply twice --json --yes"]) {
    expect(await run(line)).toMatchObject({
      code: 1,
      json: [{ status: "refused", errors }],
      stderr: expect.stringContaining("✗"),
    });
  }
  expect(await exists(target)).toBe(false);
});

test("a guard is a notice of the plan, and stops an apply until it is forced", async () => {
  const { run, source } = await newProject(db);
  await run("apply customer --yes");
  await db.exec(`DELETE FROM ${source}`);
  const plan = await run("plan customer --json");
  const [guard] = plan.json[0].guards;
  expect([plan.code, plan.json[0].notices]).toEqual([0, [guard.message]]);
  expect(await run("apply customer --yes --json")).toMatchObject({
    code: 1,
    json: [{ errors: [{ code: guard.code }] }],
  });
  expect(await run("apply customer --yes --json --force")).toMatchObject({ code: 0, json: [{ deleted: 3 }] });
});

test("a list runs in order and stops at its first failure, and other actions must be skipped knowingly", async () => {
  const { run, write, schema, source } = await newProject(db);
  const entry = (target: string, from: string) => `- {target: ${schema}.${target}, source: ${from}}\n`;
  write("job", `- {do: sql, sql: SELECT 1}\n${entry("a", source)}${entry("b", "missing")}${entry("c", source)}`);
  expect((await run("apply job --yes --json")).json).toMatchObject([{ errors: [{ code: "other_actions" }] }]);
  expect(await run("apply job --yes --json --skip-other-actions")).toMatchObject({
    code: 1,
    json: [{ target: `${schema}.a`, status: "applied" }, { errors: [{ code: "unknown_table" }] }],
  });
  expect([await exists(`${schema}.a`), await exists(`${schema}.c`)]).toEqual([true, false]);
});

test("a replay sums its loads and lists each", async () => {
  const { run, write, target } = await newProject(db);
  const query = "SELECT * FROM (VALUES (date '2024-01-01', 1, 'a'), ('2024-02-01', 1, 'b')) v (day, id, tier)";
  write("days", `target: ${target}\nquery: ${query}\nkey_columns: [id]\nmax_update_percent: 100\n`);
  expect((await run("plan days --at-column day")).stdout).toMatch(/2024-02-01 +→ open +~1\n/);
  expect((await run("apply days --at-column day --yes --json")).json).toMatchObject([
    { at: "2024-01-01T00:00:00.000000Z", inserted: 1, updated: 1, loads: [{ inserted: 1 }, { updated: 1 }] },
  ]);
});

test("with no terminal and no --yes, nothing is written, whatever the input says", async () => {
  const { run, target } = await newProject(db);
  expect(await run("apply customer", { input: "y\n" })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--yes"),
  });
  expect(await exists(target)).toBe(false);
});

test("ddl prints SQL that makes a target which apply then fills", async () => {
  const { run, target } = await newProject(db);
  await db.exec((await run("ddl customer")).stdout);
  expect(await exists(target)).toBe(true);
  expect((await run("apply customer --yes --json")).json).toMatchObject([{ inserted: 3, creates_target: false }]);
});
