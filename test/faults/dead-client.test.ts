import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { applyUnattended } from "../../src/commands/apply.ts";
import { day, type Workshop } from "../history/engine/workshop.ts";
import { startYore } from "../support/cli.ts";
import { realServer, useDatabase } from "../support/database.ts";
import { holding, MOVED, outcomeOf, proxied, scene, sessionsWhere, stateOf, ways } from "./scene.ts";

const db = useDatabase();
const folder = mkdtempSync(join(tmpdir(), "yore-faults-"));
afterAll(() => rmSync(folder, { recursive: true }));

function start(command: string, shop: Workshop, url: string) {
  const path = join(folder, `${shop.schema}.yaml`);
  writeFileSync(path, shop.definition().yaml);
  const flags = { apply: ["--yes", "--at", day(2)], undo: ["--yes"], plan: [] }[command];
  return startYore([command, path, ...flags, "--json", "--db", url], { env: { PGAPPNAME: "doomed" } });
}

const doomed = (condition = "true") => sessionsWhere(db, `application_name = 'doomed' AND ${condition}`);

async function sceneFor(command: string) {
  const shop = await scene(db);
  if (command === "undo") await shop.apply({ at: day(2) });
  return shop;
}

const WRITES = /COMMIT\0|LOCK TABLE|(INTO|UPDATE|DELETE FROM) "s\d+"/;

describe.skipIf(!realServer)("a process", () => {
  test.each(["apply", "undo"])("killed at each write of %s leaves nothing, and at COMMIT all", async (command) => {
    const [shop, twin] = [await sceneFor(command), await sceneFor(command)];
    await ways[`an unattended ${command}`](db.context(), twin);
    const before = await stateOf(shop);
    const { proxy } = await proxied(db.url);
    for (let step = 0, committed = false; !committed; step++) {
      const { child, done } = start(command, shop, proxy.url);
      let stepsLeft = step;
      proxy.onSend = (sent) => {
        if (!WRITES.test(sent) || stepsLeft-- !== 0) return undefined;
        committed = sent.includes("COMMIT\0");
        return void child.kill("SIGKILL");
      };
      expect(await done).toMatchObject({ code: null, stdout: "" });
      await expect.poll(doomed).toBe(0);
      expect(await stateOf(shop)).toEqual(committed ? await stateOf(twin) : before);
    }
    expect((await shop.apply()).counts).toMatchObject(command === "undo" ? MOVED : { unchanged: 6 });
  });

  test.each([
    ["apply", "SIGINT"],
    ["undo", "SIGTERM"],
    ["apply", "SIGKILL"],
    ["plan", "SIGKILL"],
  ] as const)("in a long statement of %s stops it on the server, on %s", async (command, signal) => {
    const shop = await sceneFor(command);
    const before = await stateOf(shop);
    const other = await holding(db.url, shop, command === "plan" ? "LOCK $s.src" : "SELECT FROM $s.hist FOR UPDATE");
    const { child, done } = start(command, shop, db.url);
    await expect.poll(() => doomed("wait_event_type = 'Lock'")).toBe(1);
    child.kill(signal);
    const { code, stdout } = await done;
    if (signal !== "SIGKILL") expect([code, JSON.parse(stdout).errors[0].code]).toEqual([1, "cancelled"]);
    await expect.poll(doomed).toBe(0);
    await other.run("ROLLBACK");
    expect(await stateOf(shop)).toEqual(before);
    expect((await shop.apply()).counts).toMatchObject(command === "undo" ? { unchanged: 6 } : MOVED);
  });
});

describe.skipIf(!realServer)("a half-open connection", () => {
  /** Makes the limit that yore has set on silence pass 100 times as fast. No limit stays no limit. */
  const HURRY = `CREATE FUNCTION $s.hurry() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      PERFORM set_config(name, (setting::int / 100)::text, true) FROM pg_settings
      WHERE name = 'idle_in_transaction_session_timeout' AND NEW.run_id = '7';
      RETURN NEW; END $$;
    CREATE TRIGGER hurry AFTER INSERT ON $s.yore_runs FOR EACH ROW EXECUTE FUNCTION $s.hurry()`;

  test("does not lock out the next run, and Ctrl-C on its own side tells the truth", async () => {
    const shop = await scene(db);
    await shop.exec(HURRY);
    const { proxy, warehouse } = await proxied(db.url);
    const frozen = new Promise<void>((resolve) => {
      proxy.onSend = (sent) => {
        if (!sent.includes("COMMIT\0")) return undefined;
        proxy.onSend = undefined;
        resolve();
        return "freeze";
      };
    });
    const ctrlC = new AbortController();
    const stuck = outcomeOf(
      applyUnattended(db.context({ warehouse, signal: ctrlC.signal }), shop.definition(), { runId: "7" }),
    );
    await Promise.race([frozen, stuck]);
    const next = await applyUnattended(db.context(), shop.definition(), {}, { lockTimeout: 20 });
    expect(next).toMatchObject({ run: 2, summary: { counts: MOVED } });
    ctrlC.abort();
    expect(await stuck).toBe("connection_lost");
  });

  test.each([
    ["", "30s"],
    ["1h", "30s"],
    ["20s", "20s"],
  ])("is watched for within a run alone: a limit of %j becomes %s", async (given, limit) => {
    const shop = await scene(db);
    const url = new URL(db.url);
    if (given) url.searchParams.set("options", `-cidle_in_transaction_session_timeout=${given}`);
    const query = "SELECT 1 AS id, current_setting('idle_in_transaction_session_timeout') AS tier";
    const warehouse = await db.connect(url.href);
    await applyUnattended(db.context({ warehouse }), shop.definition({ query, with_delete: false }));
    expect(await shop.lines("SELECT tier FROM $s.hist WHERE run_start = 2")).toEqual([limit]);
  });
});
