import { beforeAll, describe, expect, test } from "vitest";
import { startYore } from "../support/cli.ts";
import { realServer, useDatabase } from "../support/database.ts";
import { newProject, type Project } from "./project.ts";

const db = useDatabase();
const [january, february] = ["2024-01-01T00:00:00.000000Z", "2024-02-01T00:00:00.000000Z"];

describe.runIf(realServer)("on a history of two runs", () => {
  let project: Project;
  let run: Project["run"];
  beforeAll(async () => {
    project = await newProject(db);
    run = project.run;
    await run("apply customer --yes --at 2024-01-01");
    await project.change();
    await run("apply customer --yes --at 2024-02-01 --run-id 900");
  });

  test("tables and describe mark the history", async () => {
    expect((await run(`tables ${project.schema}.h* --csv`)).stdout).toMatch(
      /^schema,name,kind,.*\n\w+,history,table,.*,standard\n$/,
    );
    expect((await run(`describe ${project.target} --json`)).json).toMatchObject([
      { layout: "standard", history_key: ["id"] },
    ]);
  });

  test("timeline", async () => {
    const recorded = { recorded_at: expect.stringMatching(/Z$/), recorded_by: db.warehouse.info.user };
    expect((await run("timeline customer id=1 --json")).json).toMatchObject([
      {
        key: { id: "1" },
        versions: [
          { from: january, to: february, reason_start: "I", reason_end: "U", run: 1, ...recorded, changed: [] },
          { from: february, to: null, reason_end: null, run: 2, values: { tier: "gold" }, changed: ["tier"] },
        ],
      },
    ]);
    expect((await run("timeline customer 1")).stdout).toMatch(
      /U {2}2024-02-01 +→ open .* run 2 .*\n +tier +silver → gold\n$/,
    );
    expect((await run(`timeline ${project.target} 2`)).stdout).toMatch(/1 version · deleted.*D {2}deleted .* ago/s);
    expect((await run("timeline customer -4 --csv")).stdout).toContain(`\n-4,${february},,I,,'=cmd`);
    expect((await run("timeline customer --find weber --json")).json).toMatchObject([
      { key: { id: "2" }, column: "name" },
    ]);
  });

  test("asof tells NULL from empty text in every form", async () => {
    expect((await run("asof customer 2024-01-15 --json")).json.slice(1)).toEqual([
      { id: "2", name: "Jan Weber", tier: null },
      { id: "3", name: "Li Wei", tier: "" },
    ]);
    expect((await run("asof customer 2024-01-15 --csv --where id>1")).stdout).toBe(
      'id,name,tier\n2,Jan Weber,\n3,Li Wei,""\n',
    );
    expect((await run("asof customer 2024-01-15")).stdout).toContain(
      " 2  Jan Weber  NULL\n 3  Li Wei     ''\n(3 rows)\n",
    );
    expect((await run("asof customer 2020-01-01 --csv")).stdout).toBe("id,name,tier\n");
  });

  test("diff and runs", async () => {
    expect((await run("diff customer 2024-01-15 2024-02-15")).stdout).toMatch(
      /\+ 1 new {3}~ 1 changed {3}- 1 deleted.*silver → gold/s,
    );
    expect((await run("diff customer 2024-01-15 2024-02-15 --json")).json.map(({ id }) => id)).toEqual([
      "-4",
      "1",
      "2",
    ]);
    expect((await run("runs customer --limit 1 --json")).json).toMatchObject([
      { run: 2, run_id: "900", at: february, updated: 1 },
    ]);
    expect((await run("runs customer")).stdout).toMatch(/#2 +2024-02-01 +\+1 ~1 -1 .* id 900\n +#1 +2024-01-01 +\+3 /);
  });

  test("check exits 1 on a fault, with SQL that repairs it", async () => {
    const copy = `${project.schema}.copy`;
    await db.exec(
      `CREATE TABLE ${copy} AS TABLE ${project.target}; INSERT INTO ${copy} SELECT * FROM ${copy} WHERE id = 3`,
    );
    const { code, json } = await run(`check ${copy} --key id --json`);
    expect([code, json[0].status]).toEqual([1, "failed"]);
    expect((await run(`check ${copy} --key id`)).stdout).toContain(json[0].repair_sql.trim());
    await db.exec(json[0].repair_sql);
    expect(await run(`check ${copy} --key id`)).toMatchObject({ code: 0, stdout: `✓ ${copy} has no faults.\n` });
  });

  test("a piped script runs SQL and commands, and stops at its first error", async () => {
    const input = "\ufeffSELECT 'a;'\n  AS x;\n\\asof customer 2024-01-15 --where id=1\nSELECT nope;\nSELECT 2;";
    expect(await run("repl --csv", { input })).toMatchObject({
      code: 1,
      stdout: 'x\n"a;"\nid,name,tier\n1,Mari Tamm,silver\n',
      stderr: expect.stringMatching(/column "nope" does not exist.*stopped at line 4\./s),
    });
    const { child, done } = startYore(["repl", "--csv"], project.options);
    child.stdin.end(Buffer.concat([Buffer.from("SELECT 'é' AS a;\r\n"), Buffer.from("SELECT 'é';", "latin1")]));
    expect(await done).toMatchObject({
      code: 1,
      stdout: "a\né\n",
      stderr: expect.stringMatching(/Line 2 .* not UTF-8/),
    });
    const unended = await run("repl --json", {
      input: `\\write on\nBEGIN;\nDELETE FROM ${project.source} RETURNING id`,
    });
    expect(unended).toMatchObject({ code: 0, json: { length: 3 }, stderr: expect.stringContaining("rolled back") });
    expect(await db.rows(`SELECT count(*) FROM ${project.source}`)).toEqual([["3"]]);
  });
});
