import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { applyPlan, applyUnattended } from "../../src/commands/apply.ts";
import { asOf } from "../../src/commands/asof.ts";
import { check } from "../../src/commands/check.ts";
import { diff } from "../../src/commands/diff.ts";
import { timeline } from "../../src/commands/timeline.ts";
import { planUndo, undoUnattended } from "../../src/commands/undo.ts";
import { day, refusal, workshop } from "../history/engine/workshop.ts";
import {
  connectTo,
  execAt,
  neverAborted,
  postgresBin,
  realServer,
  startServer,
  type TestDatabase,
  uniqueName,
  useDatabase,
} from "../support/database.ts";
import type { TestServer } from "../support/server.ts";
import { connected, holding, MOVE_ON, MOVED, outcomeOf, SOURCE, scene, sessionsWhere, stateOf, ways } from "./scene.ts";

const db = useDatabase();

/** What a workshop needs of a test database, on another server. It connects anew each time, to outlive a restart. */
async function databaseAt(url: string) {
  const warehouse = await connected(url);
  const exec = (sql: string) => execAt(url, sql);
  async function rows(sql: string) {
    const own = await connectTo(url);
    return (await own.use("plan", neverAborted, (session) => session.query(sql)).finally(() => own.close())).rows;
  }
  async function schema() {
    const name = uniqueName("s");
    await exec(`CREATE SCHEMA ${name}`);
    return name;
  }
  return { exec, rows, schema, context: (more = {}) => db.context({ warehouse, ...more }) } as TestDatabase;
}

describe.skipIf(!realServer || !postgresBin)("on servers of its own", () => {
  let first: TestServer;
  let second: TestServer;
  beforeAll(async () => {
    [first, second] = await Promise.all([startServer(), startServer()]);
  });
  afterAll(() => Promise.all([first?.stop(), second?.stop()]));

  /** Holds a run up while it commits, for as long as the test holds advisory lock 1. */
  const SLOW_COMMIT = `CREATE FUNCTION $s.wait() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END $$;
    CREATE CONSTRAINT TRIGGER wait AFTER INSERT ON $s.yore_runs INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION $s.wait()`;

  test.each([
    ["an unattended apply", "a write", "fast"],
    ["a previewed undo", "a write", "immediate"],
    ["a previewed apply", "COMMIT", "immediate"],
  ] as const)("%s, cut off in %s by a %s restart, leaves nothing", async (way, step, mode) => {
    const own = await databaseAt(first.url);
    const shop = await scene(own);
    if (way.endsWith("undo")) await shop.apply({ at: day(2) });
    await shop.exec(SLOW_COMMIT);
    const before = await stateOf(shop);
    await holding(
      first.url,
      shop,
      step === "COMMIT" ? "SELECT pg_advisory_xact_lock(1)" : "SELECT FROM $s.hist FOR UPDATE",
    );
    const outcome = outcomeOf(ways[way](own.context(), shop));
    await expect.poll(() => sessionsWhere(own, "wait_event_type = 'Lock'")).toBe(1);
    await first.restart(mode);
    expect(step === "COMMIT" ? ["connection_lost", "commit_unknown"] : ["connection_lost"]).toContain(await outcome);
    expect(await stateOf(shop)).toEqual(before);
    expect(await outcomeOf(ways[way](own.context(), shop))).toBe("applied");
  });

  test("a run outlives a crash, and an open plan is made again after it", async () => {
    const own = await databaseAt(first.url);
    const shop = await scene(own);
    const [before, plan] = [await stateOf(shop), await shop.plan()];
    await first.restart("immediate");
    expect(await stateOf(shop)).toEqual(before);
    const asked: boolean[] = [];
    const receipt = await applyPlan(own.context({ confirm: async (_, replanned) => asked.push(replanned) > 0 }), plan);
    expect([asked, receipt]).toMatchObject([[false, true], { run: 2, summary: { counts: MOVED } }]);
  });

  test("a standby reads histories, and says that it cannot plan", async () => {
    const shop = await scene(await databaseAt(first.url));
    await shop.apply({ at: day(2) });
    const standby = await startServer({ standbyOf: first });
    onTestFinished(() => standby.stop());
    const [context, history] = [db.context({ warehouse: await connected(standby.url) }), shop.definition()];
    for (const run of Object.values(ways))
      expect((await refusal(run(context, shop))).message).toContain("This server is a standby");
    expect((await timeline(context, history, ["1"])).versions).toHaveLength(2);
    expect(await (await asOf(context, history, day(1))).count(context)).toBe(6);
    expect((await diff(context, history, day(1), day(2))).counts).toMatchObject(MOVED);
    expect((await check(context, history)).findings).toEqual([]);
  });

  test("the ledger and undo data survive a backup role's dump, and a restore on another server", async () => {
    const own = await databaseAt(first.url);
    const shop = await scene(
      own,
      "CREATE TYPE $s.mood AS ENUM ('calm'); ALTER TABLE $s.src ADD mood $s.mood DEFAULT 'calm'",
      { ledger_schema: "audit" },
    );
    const states = [[], await shop.dump()];
    await shop.apply({ at: day(5) });
    states.push(await shop.dump());
    const archive = join(first.folder, "dump");
    const run = (program: string, ...args: string[]) => promisify(execFile)(join(postgresBin, program), args);
    await execAt(first.url, "CREATE ROLE backup IN ROLE pg_read_all_data");
    await run("pg_dump", "-d", first.url, "--role=backup", "--enable-row-security", "-Fc", "-f", archive);
    await run("pg_restore", "-d", second.url, "--exit-on-error", archive);

    const restored = await databaseAt(second.url);
    const history = { target: `${shop.schema}.hist` };
    const backfill = await applyUnattended(restored.context(), shop.definition(), { at: day(3) });
    expect(backfill).toMatchObject({ run: 3, summary: { until: `${day(5)}T00:00:00.000000Z` } });
    for (const state of states.reverse()) {
      await applyPlan(restored.context(), await planUndo(restored.context(), history));
      expect(await restored.rows(`SELECT t::text FROM ${history.target} t ORDER BY 1`)).toEqual(state);
    }
  });

  test("a source sharded over two servers loads like a local one, and not at all while a shard is away", async () => {
    const shards = [first, second];
    const onShards = (sql: string) => Promise.all(shards.map(({ url }) => execAt(url, sql)));
    const foreign = shards.map(
      (
        { port },
        index,
      ) => `CREATE SERVER shard${index} FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '${port}', dbname 'postgres', async_capable 'true');
        CREATE USER MAPPING FOR CURRENT_USER SERVER shard${index} OPTIONS (user 'postgres');
        CREATE FOREIGN TABLE $s.src${index} PARTITION OF $s.src FOR VALUES WITH (MODULUS 2, REMAINDER ${index})
          SERVER shard${index} OPTIONS (schema_name 'public', table_name 'shard');`,
    );
    await onShards("CREATE TABLE shard (id int, tier text)");
    const shop = await workshop(
      db,
      `CREATE EXTENSION postgres_fdw; CREATE TABLE $s.src (id int, tier text) PARTITION BY HASH (id); ${foreign.join("")}
       INSERT INTO $s.src SELECT n, 'a' FROM generate_series(1, 6) n`,
    );
    const local = await workshop(db, SOURCE);
    for (const each of [shop, local]) {
      await each.apply({ at: day(1) });
      await each.exec(MOVE_ON);
      await applyPlan(db.context(), await each.plan({ at: day(5) }));
      await each.exec("UPDATE $s.src SET tier = 'c' WHERE id > 4");
      await each.apply({ at: day(3) });
      await each.apply({ where: "id = 5", at: day(6) });
    }
    expect(await shop.dump()).toEqual(await local.dump());
    const before = await stateOf(shop);

    await onShards("INSERT INTO shard VALUES (99, 'on both')");
    expect(await outcomeOf(shop.apply())).toBe("duplicate_key");
    await second.stop();
    expect((await refusal(shop.apply())).message).toContain("shard1");
    expect(await stateOf(shop)).toEqual(before);
    expect(await outcomeOf(undoUnattended(db.context(), shop.definition()))).toBe("applied");
  });
});
