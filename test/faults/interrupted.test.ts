import { describe, expect, test } from "vitest";
import { applyPlan } from "../../src/commands/apply.ts";
import { planLoad } from "../../src/commands/plan.ts";
import { day, refusal, workshop } from "../history/engine/workshop.ts";
import { realServer, useDatabase } from "../support/database.ts";
import { MOVED, outcomeOf, proxied, SOURCE, scene, stateOf, ways } from "./scene.ts";

const db = useDatabase();

/** Its second run adds a column too, which an undo drops. */
async function sceneFor(way: string) {
  const shop = await scene(db, "", { on_new_column: "add" });
  await shop.exec("ALTER TABLE $s.src ADD city text; UPDATE $s.src SET city = 'Tartu' WHERE id = 1");
  if (way.endsWith("undo")) await shop.apply({ at: day(2) });
  return shop;
}

/** Statements that lock or write anything that lasts, the first temporary table, and the ends of a transaction. */
const STEP =
  /BEGIN|COMMIT|advisory|LOCK TABLE|_changes" AS|(INTO|UPDATE|DELETE FROM|TABLE|SCHEMA|ON) "s\d+"|DROP TABLE/;

/** Breaks the run at its first step, then at its second, and so on until it lands. */
async function breakEachStep(run, shop, twin, fault: "drop" | "drop-answer" | "cancel") {
  await run(db.context(), twin);
  const [before, after] = [await stateOf(shop), await stateOf(twin)];
  const { proxy, warehouse } = await proxied(db.url);
  const outcomes: string[] = [];
  let lastBroken = "";
  while (outcomes.at(-1) !== "applied") {
    const ctrlC = new AbortController();
    let stepsLeft = outcomes.length;
    proxy.onSend = (sent) => {
      if (!STEP.test(sent) || stepsLeft-- !== 0) return undefined;
      lastBroken = sent;
      return fault === "cancel" ? void ctrlC.abort() : fault;
    };
    const context = db.context({ warehouse, signal: ctrlC.signal, confirm: async (_, replanned) => !replanned });
    outcomes.push(await outcomeOf(run(context, shop)));
    expect(await stateOf(shop), `${outcomes.at(-1)} at ${lastBroken}`).toEqual(
      outcomes.at(-1) === "applied" ? after : before,
    );
  }
  proxy.onSend = undefined;
  expect(outcomes.length).toBeGreaterThan(8);
  expect(lastBroken).toMatch(/COMMIT|DROP TABLE/);
  const expected = fault === "cancel" ? ["cancelled"] : ["connection_lost", "declined"];
  expect(outcomes.slice(0, -1).filter((outcome) => !expected.includes(outcome))).toEqual([]);
  return warehouse;
}

describe.skipIf(!realServer).each([
  ["a connection lost before each step", "drop"],
  ["a connection lost after each step", "drop-answer"],
  ["Ctrl-C at each step", "cancel"],
] as const)("%s leaves all or nothing, and says which", (_, fault) => {
  test.each(Object.entries(ways))("of %s", async (way, run) => {
    const shop = await sceneFor(way);
    const warehouse = await breakEachStep(run, shop, await sceneFor(way), fault);
    const next = await ways["an unattended apply"](db.context({ warehouse }), shop);
    expect(next.summary.counts).toMatchObject(way.endsWith("undo") ? MOVED : { unchanged: 6 });
  });

  test("of a first load", async () => {
    await breakEachStep(ways["an unattended apply"], await workshop(db, SOURCE), await workshop(db, SOURCE), fault);
  });
});

describe.skipIf(!realServer)("a lost connection", () => {
  test.each([
    ["drop", "1"],
    ["drop-answer", "1,2"],
  ] as const)("at COMMIT (%s) is said to be unknown while the server cannot be asked", async (fault, runs) => {
    const shop = await scene(db);
    const { proxy, warehouse } = await proxied(db.url);
    proxy.onSend = (sent) => {
      if (!sent.includes("COMMIT\0")) return undefined;
      proxy.onSend = () => "drop";
      return fault;
    };
    const { codes, message } = await refusal(ways["an unattended apply"](db.context({ warehouse }), shop));
    expect(codes).toEqual(["commit_unknown"]);
    expect(message).toContain("whether run 2 landed");
    expect((await shop.lines("SELECT run FROM $s.yore_runs ORDER BY 1")).join()).toBe(runs);
  });

  test("at COMMIT does not take another run of the same number for its own", async () => {
    const shop = await scene(db);
    const { proxy, warehouse } = await proxied(db.url);
    let uses = 0;
    proxy.onSend = (sent) => (sent.includes("COMMIT\0") && uses === 1 ? "drop" : undefined);
    const overtaken = Object.assign(Object.create(warehouse), {
      async use(...args) {
        if (uses++ > 0) await shop.apply();
        return warehouse.use(...args);
      },
    });
    expect(await outcomeOf(ways["an unattended apply"](db.context({ warehouse: overtaken }), shop))).toBe(
      "connection_lost",
    );
    expect(await shop.lines("SELECT max(run) FROM $s.yore_runs")).toEqual(["2"]);
  });

  test("takes its plan along, which is made again with the same keys left out, and asked about again", async () => {
    const shop = await scene(db);
    const { proxy, warehouse } = await proxied(db.url);
    const asked: unknown[] = [];
    const context = db.context({
      warehouse,
      confirm: async ({ counts, leftOut }, replanned) => asked.push([replanned, counts.updated, leftOut]) > 0,
    });
    const plan = await planLoad(context, shop.definition(), { leaveOut: "id = 7" });
    await plan.leaveOut(context, { key: ["1"] }, true);
    proxy.dropAll();
    await shop.exec("UPDATE $s.src SET tier = 'c' WHERE id = 4");
    expect(await outcomeOf(plan.changes.sample(context, 1))).toBe("plan_lost");
    await applyPlan(context, plan);
    expect(asked).toEqual([
      [false, 1, 2],
      [true, 2, 2],
    ]);
    expect(await shop.lines("SELECT DISTINCT id FROM $s.hist WHERE 2 IN (run_start, run_end) ORDER BY 1")).toEqual([
      "2",
      "3",
      "4",
    ]);
  });
});
