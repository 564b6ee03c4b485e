import { describe, expect, test } from "vitest";
import { applyPlan, applyUnattended } from "../../src/commands/apply.ts";
import { ddl } from "../../src/commands/ddl.ts";
import { planLoad } from "../../src/commands/plan.ts";
import { runs } from "../../src/commands/runs.ts";
import { timeline } from "../../src/commands/timeline.ts";
import { planUndo, undoUnattended } from "../../src/commands/undo.ts";
import { day, refusal, type Workshop, workshop } from "../history/engine/workshop.ts";
import { neverAborted, realServer, useDatabase } from "../support/database.ts";
import { connected, MOVED, outcomeOf, SOURCE, scene, stateOf } from "./scene.ts";

const db = useDatabase();
const READS = "GRANT USAGE ON SCHEMA $s TO $r; GRANT SELECT ON $s.src, $s.hist TO $r";

/** A role with the rights in `grants`, where `$r` stands for it. */
async function roleWith(shop: Workshop, grants = "") {
  const { name, url } = await db.role();
  await shop.exec(`REVOKE TEMP ON DATABASE ${db.name} FROM PUBLIC; ${grants.replaceAll("$r", name)}`);
  const warehouse = await connected(url);
  const rows = async (sql: string) => (await warehouse.use("repl", neverAborted, (own) => own.query(sql))).rows;
  return { name, rows, context: db.context({ warehouse }) };
}

const reader = (shop: Workshop) => roleWith(shop, `${READS}; GRANT TEMP ON DATABASE ${db.name} TO $r`);

async function writer(shop: Workshop) {
  const role = await roleWith(shop);
  await db.exec(await ddl(db.context(), shop.definition(), { grant: role.name }));
  return role;
}

const codesOf = (problems) => problems.map(({ code }) => code);

describe.skipIf(!realServer)("a reader", () => {
  test("can plan for now, and is told which rights an apply lacks before being asked", async () => {
    const shop = await scene(db);
    const [before, { name, context }] = [await stateOf(shop), await reader(shop)];
    const plan = await planLoad(context, shop.definition());
    expect(plan.summary).toMatchObject({ counts: MOVED, blockers: [] });
    expect((await plan.timelines(context, ["1"])).after.versions).toHaveLength(2);
    const never = () => Promise.reject(new Error("It asked."));
    for (const work of [
      () => applyPlan({ ...context, confirm: never }, plan),
      () => applyUnattended(context, shop.definition()),
    ]) {
      const { codes, message } = await refusal(work());
      expect(codes).toEqual(["missing_right"]);
      for (const right of ["INSERT ON $s.hist", "UPDATE ON $s.hist", "SELECT ON $s.yore_runs", `--grant ${name}`])
        expect(message).toContain(right.replace("$s", shop.schema));
    }
    expect(await stateOf(shop)).toEqual(before);
  });

  test("can read timelines, but nothing that needs the ledger", async () => {
    const shop = await scene(db);
    await shop.apply({ at: day(3) });
    const { context } = await reader(shop);
    const history = { target: `${shop.schema}.hist` };
    expect((await timeline(context, history, ["1"])).versions.map(({ values }) => values)).toEqual([["a"], ["b"]]);
    expect((await refusal(runs(context, history))).message).toContain("may not read the ledger");
    expect(await outcomeOf(planUndo(context, history))).toBe("ledger_unreadable");
    expect(codesOf((await planLoad(context, shop.definition(), { at: day(2) })).summary.blockers)).toContain(
      "ledger_unreadable",
    );
  });

  test("without TEMP is told what to ask for", async () => {
    const shop = await scene(db);
    const { name, context } = await roleWith(shop, READS);
    const { codes, message } = await refusal(planLoad(context, shop.definition()));
    expect(codes).toEqual(["no_temp_right"]);
    expect(message).toContain(`GRANT TEMP ON DATABASE ${db.name} TO ${name};`);
  });

  test("of a target that does not exist yet is told that it cannot create it", async () => {
    const shop = await scene(db);
    const { context } = await reader(shop);
    const lacking = async (target: string) =>
      (await planLoad(context, shop.definition({ target }))).summary.missingRights[0].cause;
    expect(await lacking("$s.other")).toContain(`CREATE ON SCHEMA ${shop.schema}`);
    expect(await lacking("nowhere.other")).toContain(`CREATE ON DATABASE ${db.name}`);
  });
});

describe.skipIf(!realServer)("a second writer with just what ddl --grant prints", () => {
  const OWN_ID = "CREATE TABLE $s.hist (sk $id, id int, tier text, valid_from timestamptz, valid_to timestamptz)";

  test.each([
    ["a created target", "", {}],
    ["a serial column", OWN_ID.replace("$id", "serial PRIMARY KEY"), {}],
    ["an identity column", OWN_ID.replace("$id", "int GENERATED ALWAYS AS IDENTITY"), {}],
    ["a ledger elsewhere", "", { ledger_schema: "audit" }],
    [
      "hashes from a schema of their own",
      "CREATE SCHEMA crypto; CREATE EXTENSION pgcrypto SCHEMA crypto",
      { layout: "bis" },
    ],
    [
      "a query over two schemas, and a type from a third",
      `CREATE SCHEMA kinds; CREATE TYPE kinds.mood AS ENUM ('calm'); CREATE SCHEMA more; CREATE TABLE more.extra AS SELECT 'calm'::kinds.mood AS mood`,
      { query: "SELECT * FROM $s.src, more.extra" },
    ],
    [
      "a loop query",
      "CREATE TABLE $s.parts AS SELECT 'a' AS p UNION SELECT 'b'",
      { query: `SELECT * FROM $s.src WHERE tier = \${p}`, loop_query: "SELECT p FROM $s.parts" },
    ],
  ])("can load, backfill and undo, with %s", async (_, setUp, options) => {
    const shop = await scene(db, setUp, options);
    const first = await shop.dump();
    const { name, context } = await writer(shop);
    const plan = await planLoad(context, shop.definition(), { at: day(5) });
    expect(plan.summary).toMatchObject({ counts: MOVED, missingRights: [] });
    await applyPlan(context, plan);
    await shop.exec("UPDATE $s.src SET tier = 'b' WHERE id = 4");
    expect((await applyUnattended(context, shop.definition(), { at: day(3) })).summary).toMatchObject({
      backfill: true,
      writes: true,
    });
    await undoUnattended(context, shop.definition());
    await applyPlan(context, await planUndo(context, shop.definition()));
    expect(await shop.dump()).toEqual(first);
    expect((await runs(context, shop.definition(), { limit: 1 }))[0]).toMatchObject({ run: 5, recordedBy: name });
    await undoUnattended(context, shop.definition());
    expect(await shop.dump()).toEqual([]);
  });

  test("can make the first load of a target that ddl created", async () => {
    const shop = await workshop(db, SOURCE);
    const { context } = await writer(shop);
    expect((await applyUnattended(context, shop.definition())).summary.counts.inserted).toBe(6);
  });

  test("is told that only the owner can add a column", async () => {
    const shop = await scene(db, "", { on_new_column: "add" });
    const { context } = await writer(shop);
    await shop.exec("ALTER TABLE $s.src ADD city text");
    expect((await refusal(applyUnattended(context, shop.definition()))).message).toContain("Only the owner");
  });

  test("is told of a right that was taken away, be it only a sequence's", async () => {
    const shop = await scene(db, OWN_ID.replace("$id", "serial"));
    const { name, context } = await writer(shop);
    await shop.exec(`REVOKE ALL ON SEQUENCE $s.hist_sk_seq FROM ${name}`);
    const { missingRights } = (await planLoad(context, shop.definition())).summary;
    expect(missingRights[0].cause).toContain(`lacks USAGE ON SEQUENCE ${shop.schema}.hist_sk_seq.`);
  });
});

describe.skipIf(!realServer)("a role with only some columns of the source", () => {
  test.each([
    [{}, 6],
    [{ deleted_when: "id = 6" }, 5],
    [{ rename: { tier: "level" } }, 6],
    [{ duplicates: "identical" }, 6],
    [{}, 200_006],
  ])("can load them (%j, %i keys)", async (options, keys) => {
    const more = `INSERT INTO $s.src SELECT n, 'a' FROM generate_series(7, ${keys}) n; ALTER TABLE $s.src ADD secret text`;
    const shop = await workshop(db, SOURCE + more, { exclude_columns: ["secret"], ...options });
    const { context } = await roleWith(
      shop,
      `GRANT ALL ON SCHEMA $s TO $r; GRANT TEMP ON DATABASE ${db.name} TO $r; GRANT SELECT (id, tier) ON $s.src TO $r`,
    );
    await applyUnattended(context, shop.definition());
    expect((await applyUnattended(context, shop.definition())).summary.counts.unchanged).toBe(keys);
  });
});

describe.skipIf(!realServer)("row-level security", () => {
  const hide = (table: string) =>
    `ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY; CREATE POLICY not_six ON ${table} USING (id <> 6)`;

  test.each([{}, { query: "TABLE $s.src" }])("on the source guards deletes, and nothing else (%j)", async (options) => {
    const shop = await scene(db, "", options);
    const { context } = await writer(shop);
    await shop.exec(hide("$s.src"));
    expect(await outcomeOf(applyUnattended(context, shop.definition()))).toBe("hidden_source_rows");
    expect(await outcomeOf(applyUnattended(context, shop.definition({ with_delete: false })))).toBe("applied");
    expect((await applyUnattended(context, shop.definition(), {}, { force: true })).summary.counts.deleted).toBe(2);
  });

  test("on the target stops a load and an undo, also when it comes after the preview", async () => {
    const shop = await scene(db);
    const { context } = await writer(shop);
    await shop.apply({ where: "id = 1" });
    const [before, plan] = [await stateOf(shop), await planLoad(context, shop.definition())];
    await shop.exec(hide("$s.hist"));
    expect((await refusal(applyPlan(context, plan))).message).toContain("came under row-level security");
    expect(await outcomeOf(applyUnattended(context, shop.definition(), {}, { force: true }))).toBe(
      "hidden_target_rows",
    );
    expect(await outcomeOf(undoUnattended(context, shop.definition()))).toBe("hidden_target_rows");
    expect(await stateOf(shop)).toEqual(before);
  });
});
