import { expect, test } from "vitest";
import { applyPlan } from "../../src/commands/apply.ts";
import { planUndo } from "../../src/commands/undo.ts";
import { day, refusal, type Workshop, workshop } from "../history/engine/workshop.ts";
import { useDatabase } from "../support/database.ts";
import { MOVE_ON, SOURCE, scene, stateOf } from "./scene.ts";

const db = useDatabase();

const TARGET = `CREATE TABLE $s.hist (id int, tier text, valid_from timestamptz, valid_to timestamptz,
  reason_start char, reason_end char, run_start bigint, run_end bigint)`;

function partitioned(by: string, ...bounds: string[]) {
  const parts = bounds.map((bound, index) => `CREATE TABLE $s.part${index} PARTITION OF $s.hist ${bound};`);
  return `${TARGET} PARTITION BY ${by}; ${parts.join(" ")}`;
}

const range = (from: number, to: number) => `FOR VALUES FROM ('${day(from)} 00:00Z') TO ('${day(to)} 00:00Z')`;

/** Loads, backfills that move a start and an end, split and merge, and a new column. Gives the rows after each. */
async function story(shop: Workshop) {
  const states = [await shop.dump()];
  const load = async (at: number, change: string) => {
    await shop.exec(change);
    await applyPlan(db.context(), await shop.plan({ at: day(at) }, { on_new_column: "add" }), { force: true });
    states.push(await shop.dump());
  };
  await load(2, "");
  await load(8, MOVE_ON);
  await load(5, "UPDATE $s.src SET tier = 'c' WHERE id = 4");
  await load(1, "");
  await load(2, "");
  await load(9, "ALTER TABLE $s.src ADD city text DEFAULT 'Tartu'");
  return states;
}

test.each([
  ["key", partitioned("HASH (id)", ...[0, 1].map((rest) => `FOR VALUES WITH (MODULUS 2, REMAINDER ${rest})`))],
  ["period start", partitioned("RANGE (valid_from)", range(1, 2), range(2, 6), "DEFAULT")],
  ["period end", partitioned("LIST (valid_to)", "FOR VALUES IN (NULL)", "DEFAULT")],
])("a target partitioned by %s is loaded, backfilled and undone like a plain one", async (_, target) => {
  const shop = await workshop(db, SOURCE + target);
  const states = await story(shop);
  expect(states).toEqual(await story(await workshop(db, SOURCE + TARGET)));
  expect(await shop.lines("SELECT count(DISTINCT tableoid) > 1 FROM $s.hist")).toEqual(["t"]);
  for (const state of states.reverse().slice(1)) {
    await applyPlan(db.context(), await planUndo(db.context(), shop.definition()));
    expect(await shop.dump()).toEqual(state);
  }
});

test("a row with no partition to go to stops the run, and nothing is kept", async () => {
  const shop = await scene(db, partitioned("RANGE (valid_from)", range(1, 2)));
  const before = await stateOf(shop);
  expect((await refusal(shop.apply({ at: day(3) }))).message).toContain("no partition");
  expect(await stateOf(shop)).toEqual(before);
});
