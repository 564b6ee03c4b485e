import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { inLoadOrder } from "../../src/commands/lineage.ts";
import { startYore } from "../support/cli.ts";
import { realServer, useDatabase } from "../support/database.ts";
import { startProxy } from "../support/proxy.ts";
import { newProject } from "./project.ts";

const db = useDatabase();

/** Beside `customer`: `twice` has a duplicate key, `typo` cannot be read, and `report` has no source. */
async function troubled() {
  const project = await newProject(db);
  const { schema, source, target, write } = project;
  write("twice", `target: ${schema}.twice\nquery: SELECT 1 AS id FROM ${source}\nkey_columns: [id]\n`);
  write("typo", `target: ${schema}.typo\nsorce: ${source}\n`);
  write("report", `target: ${target}\n`);
  return project;
}

const byName = (lines: { name: string; status: string }[]) => lines.map(({ name, status }) => `${name} ${status}`);

describe("status", () => {
  test("lists every definition past the broken ones, and exits as plan does when asked to", async () => {
    const { run, change, target } = await troubled();
    await run("apply customer --yes");
    expect((await run("status customer --exit-code")).code).toBe(0);
    await change();
    const { code, json } = await run("status --json");
    expect([code, ...byName(json)]).toEqual([0, "customer pending", "report current", "twice blocked", "typo blocked"]);
    expect(json[0]).toMatchObject({ target, inserted: 1, updated: 1, deleted: 1, last_run: 1, errors: [] });
    expect(json[2].errors[0].code).toBe("duplicate_key");
    expect((await run("status --exit-code")).code).toBe(1);
    const text = await run("status cust* --exit-code");
    expect(text.code).toBe(2);
    expect(text.stdout).toMatch(/● +customer +#1 just now +1 +1 +1\n\n1 history · 1 pending\n$/);
  });

  test("names a guard, finds histories/ from a folder below, and matches tables where a pattern has a dot", async () => {
    const { run, source, schema, cwd } = await newProject(db);
    await run("apply customer --yes");
    await db.exec(`DELETE FROM ${source}`);
    const below = join(cwd, "reports", "2024");
    mkdirSync(below, { recursive: true });
    expect((await run(`status ${schema}.*`, { cwd: below })).stdout).toMatch(
      /! +customer .* would delete every live key/,
    );
    expect((await run("status other.* --json")).json[0].errors[0].code).toBe("unknown_definition");
  });
});

describe("several definitions", () => {
  test("apply goes on past failures, and ends with a summary and exit code 1", async () => {
    const { run, target } = await troubled();
    const { code, json, stderr } = await run("apply typo twice nowhere cust* r* --yes --json");
    expect([code, ...byName(json)]).toEqual([
      1,
      "typo refused",
      "twice refused",
      "nowhere refused",
      "customer applied",
    ]);
    expect(stderr).toContain("5 definitions: 1 applied, 1 without a source, 3 failed (nowhere, twice, typo).");
    expect(await db.rows(`SELECT count(*) FROM ${target}`)).toEqual([["3"]]);
    const checked = await run(`check customer report ${target} --json`);
    expect([checked.code, checked.json.map(({ status }) => status)]).toEqual([0, ["ok", "ok", "ok"]]);
  });

  test("a list in one file stops at its first failure, and the next file is applied", async () => {
    const { run, write, schema, source } = await newProject(db);
    write("a_job", `- {target: ${schema}.a, source: ${schema}.gone}\n- {target: ${schema}.b, source: ${source}}\n`);
    expect(byName((await run("apply --all --yes --json")).json)).toEqual(["a_job refused", "customer applied"]);
    expect(await db.rows(`SELECT to_regclass('${schema}.b')`)).toEqual([[null]]);
  });

  test("one that reads another's target, also through a view, runs after it, and not after its failure", async () => {
    const { run, write, change, schema, source, target } = await newProject(db);
    const live = (name: string, from: string) =>
      write(name, `target: ${schema}.${name}\nquery: SELECT id, tier FROM ${from}\nkey_columns: [id]\n`);
    live("b", `${target} WHERE valid_to IS NULL`);
    expect(byName((await run("apply --all --yes --json --jobs 4")).json)).toEqual(["customer applied", "b applied"]);
    await db.exec(`CREATE VIEW ${schema}.v AS SELECT * FROM ${schema}.b WHERE valid_to IS NULL`);
    live("a", `${schema}.v`);
    await change();
    const { json } = await run("apply --all --yes --json --jobs 4");
    expect(json.map(({ name }) => name)).toEqual(["customer", "b", "a"]);
    expect(await db.rows(`SELECT id FROM ${schema}.a ORDER BY 1`)).toEqual([["-4"], ["1"], ["3"]]);
    await db.exec(`DELETE FROM ${source}`);
    const codes = (await run("apply --all --yes --json")).json.map(({ errors }) => errors[0].code);
    expect(codes).toEqual(["too_many_deletes", "upstream_failed", "upstream_failed"]);
  });

  test("a backfill's definition beside the daily one is not applied as the present", async () => {
    const { run, write, source, target } = await newProject(db);
    write("january", `target: ${target}\nquery: SELECT * FROM ${source} WHERE id < 3\nkey_columns: [id]\n`);
    expect((await run("apply --all --yes --json")).json.map(({ errors }) => errors[0].code)).toEqual([
      "shared_target",
      "shared_target",
    ]);
    expect(byName((await run("apply january customer --yes --json")).json)).toEqual([
      "january applied",
      "customer applied",
    ]);
  });

  test("definitions that read each other's targets each get one turn", () => {
    const lineage = (writes: string, reads: string) => ({ writes: [writes], reads: [reads], rows: 0, foreign: false });
    const turns = inLoadOrder(["a", "b", "c"], [lineage("A", "B"), lineage("B", "A"), lineage("C", "C")]);
    expect(turns.map(({ item, after }) => [item, ...after])).toEqual([["b"], ["a", "b"], ["c"]]);
  });

  test("first loads into one new schema run side by side", async () => {
    const { run, write, schema, source } = await newProject(db);
    for (const name of "abcdefgh") write(`n_${name}`, `target: ${schema}_new.${name}\nsource: ${source}\n`);
    expect((await run("plan n_* --exit-code")).code).toBe(2);
    expect(await run("apply n_* --yes --jobs 8")).toMatchObject({ code: 0, stderr: "" });
    expect((await run("plan n_* --exit-code")).stdout).toMatch(/8 definitions: 8 current.\n$/);
  });

  test.each([
    "plan",
    "plan customer --all",
    "plan --all --target x",
    "apply a b --yes --file x.csv",
    "plan --all --jobs 0",
  ])("%s is a wrong command line", async (line) => {
    const { run } = await newProject(db);
    expect((await run(`${line} --json`)).json[0].errors[0].code).toBe("usage");
  });

  test.runIf(realServer)("two work at a time, and SIGTERM cancels both and starts no other", async () => {
    const { options, write, schema } = await newProject(db);
    for (const name of "abc")
      write(name, `target: ${schema}.${name}\nquery: SELECT 1 AS id FROM pg_sleep(600)\nkey_columns: [id]\n`);
    const sleeping = async () =>
      (await db.rows("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"))
        .length;
    const { child, done } = startYore(["plan", "--all"], options);
    await expect.poll(sleeping, { timeout: 30_000 }).toBe(2);
    child.kill("SIGTERM");
    const { code, stdout } = await done;
    expect([code, stdout.trim(), await sleeping()]).toEqual([1, "4 definitions: 2 failed (a, b), 2 not started.", 0]);
  });
});

test.runIf(realServer)("SIGTERM ends a run whose server has stopped answering, and says so", async () => {
  const { options } = await newProject(db);
  const proxy = await startProxy(db.url);
  onTestFinished(() => proxy.stop());
  const { child, done } = startYore(["apply", "customer", "--yes", "--json", "--db", proxy.url], options);
  proxy.onSend = (sent) => {
    if (!sent.includes("COMMIT")) return undefined;
    proxy.onSend = () => "freeze";
    child.kill("SIGTERM");
    return "freeze";
  };
  const { code, stdout } = await done;
  expect([code, JSON.parse(stdout).errors[0].message]).toEqual([1, expect.stringContaining("yore runs")]);
});
