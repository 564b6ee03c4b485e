import { describe, expect, onTestFinished, test } from "vitest";
import { applyUnattended } from "../../src/commands/apply.ts";
import { undoUnattended } from "../../src/commands/undo.ts";
import { day, refusal, workshop } from "../history/engine/workshop.ts";
import { neverAborted, realServer, useDatabase } from "../support/database.ts";
import { pgbouncerBin, startPgBouncer } from "../support/pgbouncer.ts";
import { connected, MOVE_ON, MOVED, outcomeOf, SOURCE, scene, stateOf, ways } from "./scene.ts";

const db = useDatabase();

const SESSION_STATE = `SELECT pg_backend_pid(), ARRAY(SELECT name || '=' || setting FROM pg_settings WHERE name !~ '^pgcrypto' ORDER BY 1),
  (SELECT count(*) FROM pg_depend WHERE refclassid = 'pg_namespace'::regclass AND refobjid = pg_my_temp_schema()) AS temporary,
  (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()) AS locks,
  (SELECT count(*) FROM pg_prepared_statements) AS prepared`;

/** A pool of two server sessions, which it hands out in turn. */
async function pool() {
  const pooler = await startPgBouncer(db.url);
  onTestFinished(() => pooler.stop());
  const [warehouse, other] = [await connected(pooler.url), await connected(pooler.url)];
  const state = (session) => session.query(SESSION_STATE).then(({ rows }) => rows[0]);
  const sessions = () =>
    other.use("repl", neverAborted, (one) =>
      one.transaction(async () => [await state(one), await other.use("plan", neverAborted, state)].sort()),
    );
  return { context: db.context({ warehouse }), sessions, untouched: await sessions() };
}

describe.skipIf(!realServer || !pgbouncerBin)("through a transaction pooler", () => {
  test.each([{}, { layout: "bis", query: "TABLE $s.src", time_zone: "Asia/Tokyo" }])(
    "unattended runs work, and leave nothing in the server's sessions (%j)",
    async (options) => {
      const shop = await workshop(db, SOURCE, options);
      const { context, sessions, untouched } = await pool();
      const apply = (at: string) => applyUnattended(context, shop.definition(), { at, leaveOut: "id = 99" });
      await apply(day(1));
      const first = await shop.dump();
      await shop.exec(MOVE_ON);
      expect((await apply(day(5))).summary.counts).toMatchObject(MOVED);
      expect((await apply(day(3))).summary.backfill).toBe(true);
      await shop.exec("INSERT INTO $s.src VALUES (1, 'twin')");
      expect(await outcomeOf(apply(day(6)))).toBe("duplicate_key");
      for (const run of [3, 2])
        expect((await undoUnattended(context, shop.definition())).summary.undoes).toEqual([run]);
      expect(await shop.dump()).toEqual(first);
      expect(await sessions()).toEqual(untouched);
    },
  );

  test("a previewed apply that meets another session says why, and writes nothing", async () => {
    const shop = await scene(db);
    const [before, { context }] = [await stateOf(shop), await pool()];
    expect((await refusal(ways["a previewed apply"](context, shop))).codes).toEqual(["transaction_pooler"]);
    expect(await stateOf(shop)).toEqual(before);
  });
});
