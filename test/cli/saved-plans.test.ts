import { createHash } from "node:crypto";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { useDatabase } from "../support/database.ts";
import { newProject, type Project } from "./project.ts";

const db = useDatabase();
const otherDb = useDatabase();

const read = ({ cwd }: Project) => readFileSync(join(cwd, "p"), "utf8");
const codeOf = async ({ run }: Project, line = "apply --plan p --yes") =>
  (await run(`${line} --json`)).json[0].errors?.[0].code;

/** One insert, one update and one delete wait in the file `p`. */
async function saved() {
  const project = await newProject(db);
  await project.run("apply customer --yes --at 2024-01-01");
  await project.change();
  expect((await project.run("plan customer --save p")).stderr).toContain("yore apply --plan p");
  return project;
}

/** A plan with another header, and the digest that fits it. */
// biome-ignore lint/suspicious/noExplicitAny: the header is JSON
function resealed(text: string, change: (header: any) => void) {
  const [first, json, ...rest] = text.replace(/sha256 \w+\n$/, "").split("\n");
  const header = JSON.parse(json);
  change(header);
  const body = [first, JSON.stringify(header), ...rest].join("\n");
  return `${body}sha256 ${createHash("sha256").update(body).digest("hex")}\n`;
}

test("one role plans with no right to write, and another applies just that after the source is gone", async () => {
  const project = await newProject(db);
  const { run, change, schema, source, target, cwd } = project;
  await run("apply customer --yes --at 2024-01-01");
  await change();
  const analyst = await db.role("analyst");
  await db.exec(
    `GRANT USAGE ON SCHEMA ${schema} TO ${analyst.name}; GRANT SELECT ON ${source}, ${target} TO ${analyst.name}`,
  );
  const plan = [
    "plan",
    "customer",
    "--save",
    "p",
    "--leave-out",
    "id = 2",
    "--note",
    "ticket 7",
    "--json",
    "--db",
    analyst.url,
  ];
  const { message } = (await run(plan)).json[0].errors[0];
  await db.exec(/GRANT .*/.exec(message)?.[0] ?? "");
  const [planned] = (await run(plan)).json;
  expect(statSync(join(cwd, "p")).mode & 0o777).toBe(0o600);
  await db.exec(`DROP TABLE ${source}`);

  const shown = await run("apply --plan p");
  expect(shown.stdout).toMatch(/silver → gold[\s\S]*1 key left out/);
  expect(shown.stderr).toMatch(new RegExp(`Plan ${planned.plan_id}, saved by ${analyst.name}[\\s\\S]*Add --yes`));
  expect((await run("apply --plan p --yes --json")).json[0]).toMatchObject({
    run: 2,
    at: planned.at,
    inserted: 1,
    updated: 1,
    deleted: 0,
    left_out: 1,
  });
  expect(await db.rows(`SELECT id, tier FROM ${target} WHERE valid_to IS NULL ORDER BY 1`)).toEqual([
    ["-4", null],
    ["1", "gold"],
    ["2", null],
    ["3", ""],
  ]);
  expect((await run("runs customer --json")).json[0]).toMatchObject({
    planned_by: analyst.name,
    recorded_by: db.warehouse.info.user,
    note: "ticket 7",
  });
  expect(await codeOf(project)).toBe("plan_applied");
  expect((await run("undo customer --yes")).code).toBe(0);
  expect(await codeOf(project)).toBe("plan_applied");
});

describe("a saved plan leaves what the load itself would", () => {
  const day = (n: number) => `--at 2024-01-0${n}`;
  const stories: Record<string, { options: string; loads: [sql: string, flags: string][] }> = {
    "loads, a new column and a backfill": {
      options: "inplace_columns: [name]\non_new_column: add",
      loads: [
        ["", day(2)],
        [
          "UPDATE $ SET tier = E'a\\tb\\n\\\\.\\n' WHERE id = 1; DELETE FROM $ WHERE id = 2; UPDATE $ SET name = '\\.' WHERE id = 3",
          day(4),
        ],
        [
          "ALTER TABLE $ ADD doc jsonb, ADD code varchar(3)[] COLLATE \"C\"; INSERT INTO $ VALUES (2, 'back', NULL, '{\"a\": 1.10}', '{x}')",
          day(6),
        ],
        ["UPDATE $ SET tier = 'old' WHERE id > 1", day(3)],
        ["UPDATE $ SET tier = 'all'", `${day(1)} --until open`],
        ["", day(8)],
      ],
    },
    ...Object.fromEntries(
      ["bis", "datasqill", "dbt"].map((layout) => [
        `the ${layout} layout`,
        {
          options: `layout: ${layout}\nwith_delete: true`,
          loads: [
            [
              "CREATE EXTENSION IF NOT EXISTS pgcrypto; ALTER TABLE $ ADD seen timestamptz DEFAULT '2020-02-03 04:05+00'",
              day(1),
            ],
            ["UPDATE $ SET tier = 'gold' WHERE id = 1; DELETE FROM $ WHERE id = 2", day(3)],
            ["INSERT INTO $ VALUES (2, 'back')", day(5)],
            ["UPDATE $ SET tier = 'old'", day(2)],
          ],
        },
      ]),
    ),
    "a log with a late event": {
      options: "event_time: day",
      loads: [
        [
          "ALTER TABLE $ DROP CONSTRAINT customer_pkey, ADD day date DEFAULT '2024-01-01'; INSERT INTO $ VALUES (1, 'Mari Tamm', 'silver', '2024-01-05')",
          "",
        ],
        ["TRUNCATE $; INSERT INTO $ VALUES (1, 'Mari Tamm', 'gold', '2024-01-03')", ""],
      ],
    },
    "a replay, a NULL key and flags of one's own": {
      options: "at_column: day\ncolumns: {is_current: now}\nflags: {is_current: [J, N]}",
      loads: [
        [
          "ALTER TABLE $ DROP CONSTRAINT customer_pkey, ALTER id DROP NOT NULL, ADD day date DEFAULT '2024-01-01'; INSERT INTO $ VALUES (NULL, 'a', 'b', '2024-01-02')",
          "",
        ],
        ["TRUNCATE $; INSERT INTO $ VALUES (NULL, 'a', 'c', '2024-01-03'), (1, 'a', 'c', '2024-01-04')", ""],
      ],
    },
    "inclusive ends": {
      options: "period_end: inclusive",
      loads: [
        ["", day(1)],
        ["UPDATE $ SET tier = 'gold' WHERE id = 1", day(4)],
        ["UPDATE $ SET tier = 'old'", day(2)],
      ],
    },
    "an empty source that is skipped": { options: "skip_if_empty: true", loads: [["TRUNCATE $", day(1)]] },
  };

  test.for(Object.entries(stories))("%s", async ([, { options, loads }], { skip }) => {
    skip(options.includes("bis") && db.warehouse.info.embedded);
    const { run, write, schema, source } = await newProject(db);
    for (const name of ["direct", "saved"])
      write(name, `target: ${schema}_${name}.h\nsource: ${source}\nkey_columns: [id]\n${options}\n`);
    const state = async (name: string) => {
      const table = `${schema}_${name}.h`;
      const columns = await db.rows(
        `SELECT attname, format_type(atttypid, atttypmod), attcollation, attnotnull FROM pg_attribute WHERE attrelid = to_regclass('${table}') AND attnum > 0 ORDER BY attnum`,
      );
      const indexes = await db.rows(
        `SELECT replace(indexdef, schemaname, '') FROM pg_indexes WHERE schemaname = '${schema}_${name}' AND tablename = 'h' ORDER BY 1`,
      );
      // The clock's own stamp differs between any two runs.
      const rows =
        columns.length > 0 &&
        (await db.rows(`SELECT (to_jsonb(t) - 'last_changed_dt')::text FROM ${table} t ORDER BY 1`));
      const ledger = await db.rows(
        `SELECT status, inserted, updated, deleted, inplace, unchanged, rows_added, rows_altered, rows_removed, loads, backfill, shape - 'details' FROM ${schema}_${name}.yore_runs ORDER BY run`,
      );
      return { columns, indexes, rows, ledger };
    };
    const ok = async (line: string) => expect(await run(line.trim())).toMatchObject({ code: 0 });
    for (const [sql, flags] of loads) {
      await db.exec(sql.replaceAll("$", source));
      await ok(`plan saved --save p ${flags}`);
      await ok("apply --plan p --yes --force");
      await ok(`apply direct --yes --force ${flags}`);
      expect(await state("saved")).toEqual(await state("direct"));
    }
    if (loads.length === 1) return;
    await ok("undo saved --yes");
    await ok("undo direct --yes");
    expect(await state("saved")).toEqual(await state("direct"));
  });
});

describe("the keys that a saved plan brings are watched like the others", () => {
  test("it is refused if someone has added one of them since", async () => {
    const project = await saved();
    await db.exec(`INSERT INTO ${project.target} (id, valid_from, valid_to) VALUES (-4, '2024-01-01', '2999-01-01')`);
    expect(await codeOf(project)).toBe("stale_plan");
  });

  test("its undo is refused if someone has edited one of them since", async () => {
    const project = await saved();
    await project.run("apply --plan p --yes");
    await db.exec(`UPDATE ${project.target} SET tier = 'by hand' WHERE id = -4`);
    expect((await project.run("undo customer --yes")).stderr).toContain("id = -4");
  });
});

describe("a plan is refused, saying why", () => {
  test("if the file is cut short, edited, of a newer format or no plan", async () => {
    const project = await saved();
    const text = read(project);
    const codes = [];
    for (const damaged of [
      "",
      text.slice(0, 300),
      text.slice(0, -1),
      text.replace("gold", "gilt"),
      text.replaceAll("\n", "\r\n"),
      `${text}more\n`,
      text.replace("plan 1", "plan 2"),
      "id,name\n",
    ]) {
      writeFileSync(join(project.cwd, "p"), damaged);
      codes.push(await codeOf(project));
    }
    expect(codes.join(" ")).toBe(
      "plan_cut_short plan_cut_short plan_cut_short plan_edited plan_edited plan_edited newer_format not_a_plan",
    );
    expect(await codeOf(project, "apply --plan nowhere --yes")).toBe("unreadable_file");
    expect(await codeOf(project, "apply --plan p --yes --at now")).toBe("usage");
  });

  test("on another database", async () => {
    expect(await codeOf(await saved(), `apply --plan p --yes --db ${otherDb.url}`)).toBe("other_database");
  });

  test.each([
    ["run 2, by", (project: Project) => project.run("apply customer --yes")],
    ["were edited (id = 1)", ({ target }: Project) => db.exec(`UPDATE ${target} SET name = 'x' WHERE id = 1`)],
    ["was altered (name)", ({ target }: Project) => db.exec(`ALTER TABLE ${target} ALTER name TYPE varchar(40)`)],
    ["was emptied", ({ target }: Project) => db.exec(`TRUNCATE ${target}`)],
    ["was dropped", ({ target }: Project) => db.exec(`DROP TABLE ${target}`)],
  ])("if it is overtaken: %s", async (words, overtake) => {
    const project = await saved();
    await overtake(project);
    const [error] = (await project.run("apply --plan p --yes --json")).json[0].errors;
    expect(error).toMatchObject({ code: "stale_plan", message: expect.stringContaining(words), retryable: false });
  });

  test("past a guard without --force; and neither a blocked plan nor over another file is one saved", async () => {
    const project = await saved();
    const { run, write, source, target, cwd } = project;
    expect(await codeOf(project, "plan customer --save histories/customer.yaml")).toBe("file_exists");
    await db.exec(`TRUNCATE ${source}`);
    expect((await run("plan customer --save p")).stderr).toContain("--plan p --force");
    expect(await codeOf(project)).toBe("too_many_deletes");
    write("twice", `target: ${target}\nquery: SELECT 1 AS id, 'a' AS name, 'b' AS tier FROM generate_series(1, 2)\n`);
    expect(await codeOf(project, "plan twice --save q")).toBe("duplicate_key");
    expect(existsSync(join(cwd, "q"))).toBe(false);
  });
});

test("SQL where the file has a name is never run, even under a fitting digest", async () => {
  const project = await newProject(db);
  await project.run("plan customer --save p");
  const text = read(project);
  const sql = `text); CREATE TABLE ${project.schema}.made (); --`;
  const codes = [];
  for (const file of [
    resealed(text, (header) => Object.assign(header.added[1].type, { name: sql })),
    resealed(text, (header) => header.steps[0].columns.splice(1, 1, sql)),
    resealed(text, (header) => Object.assign(header.steps[0], { op: sql })),
  ]) {
    writeFileSync(join(project.cwd, "p"), file);
    codes.push(await codeOf(project));
  }
  expect(codes).toEqual(["stale_plan", "plan_edited", "plan_edited"]);
  expect(await db.rows(`SELECT to_regclass('${project.schema}.made'), to_regclass('${project.target}')`)).toEqual([
    [null, null],
  ]);
});

test("a file of format 1 is still applied", async () => {
  const project = await newProject(db);
  const { run, write, source, cwd } = project;
  write("customer", `target: plan_format_1.history\nsource: ${source}\n`);
  await run("apply customer --yes --at 2024-01-01");
  const [[oid]] = await db.rows("SELECT oid FROM pg_database WHERE datname = current_database()");
  const fixture = readFileSync(new URL("formats/plan-1.txt", import.meta.url), "utf8");
  writeFileSync(join(cwd, "p"), fixture);
  expect(await codeOf(project)).toBe("other_database");
  writeFileSync(
    join(cwd, "p"),
    resealed(fixture, (header) => Object.assign(header.database, { oid, system: null })),
  );
  expect((await run("plan --plan p")).stdout).toContain("silver → gold");
  expect((await run("apply --plan p --yes --json")).json[0]).toMatchObject({ run: 2, left_out: 1, note: "February" });
  expect(
    await db.rows("SELECT id, tier, price, valid_from::date, valid_to::date FROM plan_format_1.history ORDER BY 1, 4"),
  ).toEqual([
    ["1", "silver", null, "2024-01-01", "2024-02-01"],
    ["1", "gold", "9.50", "2024-02-01", null],
    ["2", null, null, "2024-01-01", "2024-02-01"],
    ["3", "", null, "2024-01-01", null],
    ["4", null, null, "2024-02-01", null],
  ]);
});
