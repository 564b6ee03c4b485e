import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readOptions } from "../../src/definition/edit.ts";
import { useDatabase } from "../support/database.ts";
import { newProject } from "./project.ts";

const db = useDatabase();

test("a pattern defines each table, says what it could not do, and replaces nothing", async () => {
  const { schema, cwd, run, write } = await newProject(db);
  const other = await db.schema();
  await db.exec(`CREATE TABLE ${schema}.item (sku text PRIMARY KEY); CREATE TABLE ${other}.item (id int PRIMARY KEY);
    CREATE TABLE ${schema}.twins AS SELECT 1 AS id FROM generate_series(1, 2)`);
  await run("apply customer --yes");
  write("item", "# Mine.\n");
  const { code, json } = await run(`define ${schema}.* ${other}.* --save --json`);
  expect(code).toBe(1);
  expect(json.map(({ subject, status, target }) => [subject, status, target])).toEqual([
    [`${schema}.customer`, "skipped", undefined],
    [`${schema}.history`, "skipped", undefined],
    [`${schema}.item`, "defined", `${schema}.item_history`],
    [`${schema}.twins`, "failed", undefined],
    [`${schema}.yore_runs`, "skipped", undefined],
    [`${other}.item`, "defined", `${schema}.${other}_item_history`],
  ]);
  expect(readFileSync(join(cwd, "histories/item.yaml"), "utf8")).toBe("# Mine.\n");
  expect((await run(`define ${other}.* --save`)).code).toBe(0);
  expect(readdirSync(join(cwd, "histories"))).toHaveLength(4);
  expect((await run(`define ${other}.item`)).stdout).toContain(`target: ${schema}.${other}_item_history`);
  expect((await run(`define ${other}.* --target dwh.one`)).stderr).toContain("dwh.*_history");
});

test("a history table gives the definition of its last load that stands", async () => {
  const { source, target, run, write, change } = await newProject(db);
  await run("apply customer --yes");
  await change();
  write("customer", `target: ${target}\nsource: ${source}\nwith_delete: false\n`);
  await run("apply customer --yes");
  expect(readOptions((await run(`define ${target}`)).stdout)).toEqual({ target, source, with_delete: false });
  await run("undo customer --yes");
  await run(`define ${target} --save again`);
  expect((await run("plan again")).stdout).toContain("1 deleted");
});

test("dbt's snapshots are carried over, and planning them changes nothing", async () => {
  const { schema: s, source, cwd, run } = await newProject(db);
  await db.exec(`
    CREATE TABLE ${s}.seat (hall text, seat_no int, holder text, remark text, touched timestamp);
    INSERT INTO ${s}.seat VALUES ('east', 1, 'Ana', 'new remark', '2024-01-01');
    CREATE TABLE ${s}.checked AS SELECT hall, seat_no, holder, 'old remark' AS remark, touched, 'x' AS row_id,
      touched AS dbt_updated_at, touched AS since, timestamp '2199-01-01' AS till FROM ${s}.seat;
    CREATE TABLE ${s}.stamped AS SELECT *, 'x' AS dbt_scd_id, touched AS dbt_updated_at, touched AS dbt_valid_from,
      NULL::timestamp AS dbt_valid_to FROM ${s}.seat UNION ALL
      SELECT 'west', 2, 'Gone', NULL, '2024-01-01', 'y', '2024-01-01', '2024-01-01', NULL`);
  const snapshot = (name: string, config: object, more: object = {}) => ({
    resource_type: "snapshot",
    name,
    database: "theatre",
    schema: s,
    compiled_code: `select * from "theatre"."${s}"."seat"`,
    config: { strategy: "check", check_cols: "all", unique_key: ["hall", "seat_no"], ...config },
    ...more,
  });
  const nodes = [
    snapshot("checked", {
      check_cols: ["holder"],
      invalidate_hard_deletes: true,
      dbt_valid_to_current: "make_date(2199, 1, 1)",
      snapshot_meta_column_names: { dbt_valid_from: "since", dbt_valid_to: "till", dbt_scd_id: "row_id" },
      "post-hook": [{ sql: "analyze" }],
    }),
    snapshot("stamped", { strategy: "timestamp", updated_at: "touched", unique_key: "hall || '-' || seat_no" }),
    snapshot(
      "tombstones",
      { unique_key: "id", hard_deletes: "new_record" },
      { compiled_code: `select id, 'theatre.a.b' as t\nfrom theatre.${source} -- all` },
    ),
    snapshot("uncompiled", {}, { compiled_code: undefined }),
    snapshot("unusual", { unique_key: "lower(hall)" }),
  ];
  writeFileSync(join(cwd, "manifest.json"), JSON.stringify({ metadata: {}, nodes: { ...nodes } }));

  const { code, json } = await run("define --from-dbt manifest.json --save --json");
  expect(code).toBe(1);
  const [checked, stamped, tombstones, ...failed] = json;
  expect(readOptions(checked.yaml)).toMatchObject({
    source: `${s}.seat`,
    data_columns: ["holder"],
    ignore_columns: ["remark", "touched"],
    with_delete: true,
    end_of_time: "2199-01-01 00:00:00",
  });
  expect(checked.notes).toEqual(["Not carried over: post-hook."]);
  expect(readOptions(stamped.yaml)).toMatchObject({
    key_columns: ["hall", "seat_no"],
    updated_at: "touched",
    with_delete: false,
  });
  expect(tombstones.source).toBe(`select id, 'theatre.a.b' as t\nfrom ${source} -- all`);
  expect(failed.map(({ errors }) => errors[0].message)).toEqual([
    expect.stringContaining("dbt compile"),
    expect.stringContaining("lower(hall)"),
  ]);
  for (const name of ["checked", "stamped"]) expect((await run(`plan ${name}`)).stdout).toContain("Nothing to write");

  await run("apply tombstones --yes");
  await db.exec(`DELETE FROM ${source} WHERE id = 3`);
  await run("apply tombstones --yes");
  expect(await db.rows(`SELECT id::text FROM ${s}.tombstones WHERE dbt_is_deleted = 'True'`)).toEqual([["3"]]);
  expect((await run("define --from-dbt histories/customer.yaml")).stderr).toContain("is not JSON");
});

test("a table of another database does not get the history of its namesake here", async () => {
  const { source, run, write } = await newProject(db);
  write("customer", `target: ${source}_history\nsource: ${source}\n`);
  const there = `define ${source} --source-db ${db.url} --json`;
  const [made] = (await run(`${there} --save far`)).json;
  expect(readOptions(made.yaml)).toMatchObject({ source, source_db: db.url, key_columns: ["id"] });
  expect(made.target).not.toBe(`${source}_history`);
  expect((await run("apply far --yes")).stdout).toContain("3 new");
  expect((await run(there)).json[0].target).toBe(made.target);
});
