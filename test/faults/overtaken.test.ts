import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { mendUnattended } from "../../src/commands/mend.ts";
import { mendOfSaved, savePlan } from "../../src/commands/saved-plan.ts";
import { readSavedPlan } from "../../src/history/saved/restore.ts";
import { day, history, refusal, type Workshop, workshop } from "../history/engine/workshop.ts";
import { mends } from "../history/mend/mends.ts";
import { neverAborted, useDatabase } from "../support/database.ts";
import { SOURCE } from "./scene.ts";

const db = useDatabase();

/** Saves a plan that changes key 2 on day 3, and gives what applies it. */
async function saved(shop: Workshop) {
  await shop.exec("UPDATE $s.src SET tier = 'b' WHERE id = 2");
  const path = join(process.env.YORE_HOME as string, `${shop.schema}.plan`);
  const plan = await shop.plan({ at: day(3) });
  await savePlan(db.context(), plan, path);
  await plan.dispose(db.context());
  return async () => mendUnattended(db.context(), mendOfSaved(await readSavedPlan(path, neverAborted)));
}

describe("a table that was put back", () => {
  test.each(["a saved plan", "a correction", "a retraction"])("takes %s only once the ledger knows", async (run) => {
    const shop = await workshop(db, SOURCE);
    await shop.apply({ at: day(1) });
    await shop.exec("CREATE TABLE $s.copy AS TABLE $s.hist; UPDATE $s.src SET tier = 'b' WHERE id = 1");
    await shop.apply({ at: day(2) });
    const { correct, retract } = mends(db, shop);
    const write = {
      "a saved plan": await saved(shop),
      "a correction": () => correct({ keys: [["2"]], from: day(2), delete: true }),
      "a retraction": () => retract(1),
    }[run];
    await shop.exec("TRUNCATE $s.hist; INSERT INTO $s.hist TABLE $s.copy");
    expect((await refusal(write())).message).toContain("put back from an older copy");
    await shop.undo();
    await shop.apply({ at: day(2) });
    expect((await history(shop, "id, tier")).slice(0, 2)).toEqual(["1 a 1 2", "1 b 2 -"]);
  });
});

test("a saved plan does not overrule what another tool has seen since", async () => {
  const shop = await workshop(db, SOURCE, { layout: "dbt", with_delete: true });
  await shop.apply({ at: day(1) });
  const apply = await saved(shop);
  await shop.exec(`UPDATE $s.hist SET dbt_valid_to = '${day(4)}' WHERE id = 5`);
  expect((await refusal(apply())).message).toContain("another tool has loaded");
  await (await saved(shop))();
  expect(await shop.lines("SELECT tier FROM $s.hist WHERE id = 2 ORDER BY dbt_valid_from")).toEqual(["a", "b", "a"]);
});
