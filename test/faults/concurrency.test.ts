import { describe, expect, test } from "vitest";
import { applyPlan, applyUnattended } from "../../src/commands/apply.ts";
import { planLoad } from "../../src/commands/plan.ts";
import { planUndo } from "../../src/commands/undo.ts";
import { day, refusal, workshop } from "../history/engine/workshop.ts";
import { realServer, useDatabase } from "../support/database.ts";
import { connected, holding, MOVED, outcomeOf, pausing, SOURCE, scene, sessionsWhere, stateOf } from "./scene.ts";

const db = useDatabase();
const OPEN = "SELECT id, tier FROM $s.hist WHERE valid_to IS NULL ORDER BY id";
const waiting = () => sessionsWhere(db, "wait_event_type = 'Lock'");

function eightContexts() {
  return Promise.all(Array.from({ length: 8 }, async () => db.context({ warehouse: await connected(db.url) })));
}

describe.skipIf(!realServer)("eight applies at once", () => {
  test.each([
    ["an existing target", () => scene(db), 2],
    ["a target that does not exist yet", () => workshop(db, SOURCE), 1],
  ])("on %s take turns, and one writes", async (_, make, firstRun) => {
    const shop = await make();
    const receipts = await Promise.all((await eightContexts()).map((each) => applyUnattended(each, shop.definition())));
    receipts.sort((a, b) => a.run - b.run);
    expect(receipts.map(({ run }) => run - firstRun)).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
    expect(receipts.filter(({ summary }) => summary.writes)).toEqual([receipts[0]]);
    expect(await shop.lines(OPEN)).toEqual(await shop.lines("TABLE $s.src ORDER BY id"));
  });

  test.each([
    ["an existing target", () => scene(db)],
    ["a target that does not exist yet", () => workshop(db, SOURCE)],
  ])("of plans previewed for %s let one land, and refuse the others", async (_, make) => {
    const shop = await make();
    const contexts = await eightContexts();
    const plans = await Promise.all(contexts.map((each) => planLoad(each, shop.definition())));
    const outcomes = await Promise.all(plans.map((plan, index) => outcomeOf(applyPlan(contexts[index], plan))));
    expect(outcomes.sort()).toEqual(["applied", ...Array(7).fill("stale_plan")]);
    expect(await shop.lines(OPEN)).toEqual(await shop.lines("TABLE $s.src ORDER BY id"));
  });

  test.each(["standard", "bis"])(
    "on eight %s targets share the schema and ledger that one of them creates",
    async (layout) => {
      const shop = await workshop(db, SOURCE, { layout });
      const [gate, contexts] = [await holding(db.url, shop, "LOCK $s.src"), await eightContexts()];
      const runs = contexts.map((each, index) =>
        applyUnattended(each, shop.definition({ target: `new_${layout}.h${index}` })),
      );
      await expect.poll(waiting).toBe(8);
      await gate.run("COMMIT");
      await Promise.all(runs);
      expect(
        await shop.lines(`SELECT count(DISTINCT target_table), sum(inserted) FROM new_${layout}.yore_runs`),
      ).toEqual(["8 48"]);
    },
  );
});

describe.skipIf(!realServer)("a source that is being written", () => {
  const ways = {
    unattended: (context, definition, options) => applyUnattended(context, definition, options, { force: true }),
    previewed: async (context, definition, options) =>
      applyPlan(context, await planLoad(context, definition, options), { force: true }),
  };

  test.each([
    ["unattended", {}],
    ["unattended", { at: "2023-01-01" }],
    ["previewed", {}],
    ["previewed", { at: "2023-01-01" }],
  ])("is read at one moment by an %s load with %j", async (way, options) => {
    const shop = await scene(db);
    const warehouse = pausing(db.warehouse, () =>
      shop.exec(
        "DELETE FROM $s.src; INSERT INTO $s.src SELECT n, txid_current() FROM generate_series(1, 10 + txid_current() % 7) n",
      ),
    );
    const { counts } = (await ways[way](db.context({ warehouse }), shop.definition(), options)).summary;
    const [[tier, rows], ...others] = await shop.rows(
      "SELECT tier, count(*) FROM $s.hist WHERE run_start = 2 GROUP BY 1",
    );
    expect(others).toEqual([]);
    const size = 10 + (Number(tier) % 7);
    expect([Number(rows), counts.inserted + counts.updated, counts.unchanged]).toEqual([size, size, 0]);
  });

  test.each([
    ["appears", 4, {}],
    ["appears", 7, {}],
    ["vanishes", 4, {}],
    ["vanishes", 7, {}],
    ["appears", 7, { at: "2023-01-01" }],
    ["vanishes", 4, { at: "2023-01-01" }],
  ])("cannot slip in a duplicate that %s for one statement (key %i, %j)", async (how, id, options) => {
    const shop = await scene(db);
    const setTwin = (present: boolean) =>
      shop.exec(`DELETE FROM $s.src WHERE tier = 'twin'; INSERT INTO $s.src SELECT ${id}, 'twin' WHERE ${present}`);
    const outcomes = new Set<string>();
    for (let moment = 0, reads = 1; moment < reads; moment++) {
      reads = 0;
      const warehouse = pausing(db.warehouse, async (sql) => {
        if (sql.includes('."src"')) await setTwin((reads++ === moment) === (how === "appears"));
      });
      const outcome = await outcomeOf(applyUnattended(db.context({ warehouse }), shop.definition(), options));
      outcomes.add(outcome);
      expect(await shop.lines("SELECT id FROM $s.hist WHERE tier = 'twin'")).toEqual([]);
      if (outcome === "applied") await shop.undo();
    }
    expect(outcomes).toContain(how === "appears" ? "duplicate_key" : "applied");
    expect([...outcomes].filter((outcome) => !["applied", "duplicate_key"].includes(outcome))).toEqual([]);
  });

  test.each([
    ["grows", "INSERT INTO $s.src SELECT max(id) + 1, 'a' FROM $s.src"],
    ["keeps its size", "UPDATE $s.src SET tier = txid_current()"],
  ])("gives a first load that counts what it wrote and can be undone, while it %s", async (_, write) => {
    const shop = await workshop(db, `${SOURCE} ALTER TABLE $s.src ADD PRIMARY KEY (id)`);
    const warehouse = pausing(db.warehouse, () => shop.exec(write));
    const { inserted } = (await applyUnattended(db.context({ warehouse }), shop.definition())).summary.counts;
    expect(await shop.lines("SELECT count(*), count(DISTINCT tier) FROM $s.hist")).toEqual([`${inserted} 1`]);
    await shop.undo();
    expect(await shop.dump()).toEqual([]);
  });

  const REFILLS = {
    truncated: "CREATE TEMP TABLE kept AS TABLE $s.src; TRUNCATE $s.src; INSERT INTO $s.src TABLE kept",
    recreated: "CREATE TABLE $s.next AS TABLE $s.src; DROP TABLE $s.src; ALTER TABLE $s.next RENAME TO src",
    swapped: "INSERT INTO $s.spare TABLE $s.src; ALTER TABLE $s.src RENAME TO old; ALTER TABLE $s.spare RENAME TO src",
  };

  test.each([
    ["previewed", "truncated", {}],
    ["previewed", "truncated", { error_if_empty: true }],
    ["previewed", "truncated", { query: "TABLE $s.src" }],
    ["previewed", "truncated", { query: "SELECT * FROM $s.src WHERE random() < 2" }],
    ["previewed", "recreated", {}],
    ["previewed", "swapped", {}],
    ["unattended", "truncated", {}],
    ["unattended", "recreated", {}],
  ])("is not taken for empty by a %s load that waits while it is %s (%j)", async (way, refill, more) => {
    const shop = await scene(db, "CREATE TABLE $s.spare (LIKE $s.src)");
    const job = await holding(db.url, shop, REFILLS[refill]);
    const load = ways[way](db.context(), shop.definition(more), {});
    await expect.poll(waiting).toBe(1);
    await job.run("COMMIT");
    expect((await load).summary.counts).toMatchObject(MOVED);
  });
});

describe.skipIf(!realServer)("between preview and apply", () => {
  test("the plan holds no lock or transaction, and what was previewed is written though the source is gone", async () => {
    const shop = await scene(db);
    const previewed = await shop.lines("TABLE $s.src ORDER BY id");
    const plan = await shop.plan({}, { query: "SELECT * FROM $s.src" });
    await plan.changes.list(db.context());
    await plan.timelines(db.context(), ["1"]);
    expect(
      await sessionsWhere(db, "(state <> 'idle' OR backend_xmin IS NOT NULL OR pid IN (SELECT pid FROM pg_locks))"),
    ).toBe(0);
    await shop.exec("ALTER TABLE $s.src ALTER tier TYPE varchar(9); DROP TABLE $s.src; REINDEX TABLE $s.hist");
    await applyPlan(db.context(), plan);
    expect(await shop.lines(OPEN)).toEqual(previewed);
  });

  const EDITS = [
    ["UPDATE $s.hist SET tier = 'x' WHERE id = 2", "1 key in it were edited (id = 2)"],
    ["DELETE FROM $s.hist WHERE id = 3", "(id = 3)"],
    ["INSERT INTO $s.hist (id, valid_from, valid_to) VALUES (7, '2020-01-01', '2021-01-01')", "(id = 7)"],
    ["ALTER TABLE $s.hist ADD note text", "gained note text"],
    ["ALTER TABLE $s.hist ALTER tier TYPE varchar(1)", "lost tier text and gained tier character varying(1)"],
    ["ALTER TABLE $s.hist DROP tier", "lost tier text"],
    ["DROP TABLE $s.hist", "was dropped"],
    ["ALTER TABLE $s.hist RENAME TO old; CREATE TABLE $s.hist AS TABLE $s.old", "was replaced"],
    ["a load", "by postgres, has landed"],
  ];

  describe.each(["load", "undo"])("of a %s", (kind) => {
    async function previewed() {
      const shop = await scene(db);
      if (kind === "undo") await shop.apply();
      return { shop, plan: await (kind === "undo" ? planUndo(db.context(), shop.definition()) : shop.plan()) };
    }

    test.each(EDITS)("%s is refused, and named", async (edit, named) => {
      const { shop, plan } = await previewed();
      await (edit === "a load" ? shop.apply() : shop.exec(edit));
      const before = await stateOf(shop);
      const { codes, message } = await refusal(applyPlan(db.context(), plan));
      expect(codes).toEqual(["stale_plan"]);
      expect(message).toContain(named.replace("postgres", db.warehouse.info.user));
      expect(await stateOf(shop)).toEqual(before);
    });

    test("an edit of another key is kept", async () => {
      const { shop, plan } = await previewed();
      await shop.exec("UPDATE $s.hist SET tier = 'x' WHERE id = 5");
      await applyPlan(db.context(), plan);
      expect((await shop.lines(OPEN)).join()).toBe(
        kind === "undo" ? "1 a,2 a,3 a,4 a,5 x,6 a" : "1 b,2 b,4 a,5 x,6 a,7 a",
      );
    });
  });

  test("an edit that is not yet committed is waited for, and then refused", async () => {
    const shop = await scene(db);
    const plan = await shop.plan();
    const editor = await holding(db.url, shop, "UPDATE $s.hist SET tier = 'x' WHERE id = 1");
    const outcome = outcomeOf(applyPlan(db.context(), plan));
    await expect.poll(waiting).toBe(1);
    await editor.run("COMMIT");
    expect(await outcome).toBe("stale_plan");
  });

  test("a target that was emptied is refused, though the plan only adds keys", async () => {
    const shop = await scene(db);
    const plan = await shop.plan({ where: "id = 7" });
    await shop.exec("TRUNCATE $s.hist");
    expect((await refusal(applyPlan(db.context(), plan))).message).toContain("was emptied");
  });
});

describe.skipIf(!realServer)("locks", () => {
  test("a plain load neither blocks a reader nor waits for one, who sees all of it or none", async () => {
    const shop = await scene(db);
    await holding(db.url, shop, "TABLE $s.hist; TABLE $s.yore_runs");
    const seen = new Set<string>();
    const warehouse = pausing(db.warehouse, async () => seen.add((await shop.lines(OPEN)).join()));
    await applyUnattended(db.context({ warehouse }), shop.definition(), {}, { lockTimeout: 5 });
    expect([...seen]).toEqual(["1 a,2 a,3 a,4 a,5 a,6 a"]);
  });

  test("a timeout of years is as good as none", async () => {
    const shop = await scene(db);
    expect(await outcomeOf(applyUnattended(db.context(), shop.definition(), {}, { lockTimeout: 1e9 }))).toBe("applied");
  });

  test.each([
    ["a writer of the target", "UPDATE $s.hist SET tier = tier WHERE id = 6", "target_locked"],
    ["a locked row", "SELECT FROM $s.hist FOR SHARE", "lock_timeout"],
    ["a locked source", "LOCK $s.src", "lock_timeout"],
    ["a reader, when a column is to be added,", "TABLE $s.hist", "lock_timeout"],
  ])("%s is named after the timeout", async (_, sql, code) => {
    const shop = await scene(db, "", { on_new_column: "add" });
    if (sql.startsWith("TABLE")) await shop.exec("ALTER TABLE $s.src ADD city text");
    const before = await stateOf(shop);
    const other = await holding(db.url, shop, sql);
    const { codes, message } = await refusal(
      applyUnattended(db.context(), shop.definition(), {}, { lockTimeout: 0.1 }),
    );
    expect(codes).toEqual([code]);
    expect(message).toMatch(
      new RegExp(`^After 0.1 s, .* process ${other.pid} of \\w+ \\(yore\\), in a transaction for `),
    );
    await other.run("ROLLBACK");
    expect(await stateOf(shop)).toEqual(before);
    expect((await shop.apply()).counts).toMatchObject(MOVED);
  });

  test("another first run, on a target that does not exist yet, is named too", async () => {
    const shop = await workshop(db, SOURCE);
    const second = db.context({ warehouse: await connected(db.url) });
    let refused: Awaited<ReturnType<typeof refusal>> | undefined;
    const warehouse = pausing(db.warehouse, async (sql) => {
      if (sql.includes("DROP TABLE IF EXISTS"))
        refused = await refusal(applyUnattended(second, shop.definition(), { at: day(1) }, { lockTimeout: 0 }));
    });
    await applyUnattended(db.context({ warehouse }), shop.definition());
    expect(refused?.message).toMatch(/hist is still locked by process \d+/);
  });
});
