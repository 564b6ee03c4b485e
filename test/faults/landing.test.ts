import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { applyPlan, applyUnattended } from "../../src/commands/apply.ts";
import { planLoad } from "../../src/commands/plan.ts";
import { day, refusal, workshop } from "../history/engine/workshop.ts";
import { realServer, useDatabase } from "../support/database.ts";
import { connected, holding, MOVED, outcomeOf, SOURCE, scene, sessionsWhere } from "./scene.ts";

const db = useDatabase();
const HIST = `CREATE TABLE $s.hist (id int, tier text, valid_from timestamptz, valid_to timestamptz,
  updated_at timestamptz DEFAULT now());`;
const trigger = (when: string, body: string) =>
  `CREATE FUNCTION $s.f() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN ${body}; RETURN new; END$$;
   CREATE ${when.includes("DEFERRED") ? "CONSTRAINT" : ""} TRIGGER t ${when.replace("@", "ON $s.hist")} FOR EACH ROW EXECUTE FUNCTION $s.f();`;
const CLOSE_OPEN = trigger(
  "BEFORE INSERT @",
  "UPDATE $s.hist SET valid_to = new.valid_from WHERE id = new.id AND valid_to IS NULL",
);

describe("a target with triggers or rules", () => {
  test.each([
    ["changes a value", trigger("BEFORE INSERT @", "new.tier = upper(new.tier)"), "id = 1; id = 2; id = 7"],
    [
      "does so at the commit",
      trigger("AFTER INSERT @ INITIALLY DEFERRED", "UPDATE $s.hist SET tier = 'x' WHERE id = 7"),
      "(id = 7)",
    ],
    ["closes another key", trigger("AFTER INSERT @", "UPDATE $s.hist SET valid_to = now() WHERE id = 5"), "(id = 5)"],
    ["removes another key", trigger("AFTER INSERT @", "DELETE FROM $s.hist WHERE id = 5"), "removed rows"],
    [
      "is a rule",
      "CREATE RULE r AS ON INSERT TO $s.hist DO ALSO DELETE FROM $s.hist WHERE id = 3",
      "other than planned (id = 3)",
    ],
  ])("refuses a run when one %s", async (_, setUp, words) => {
    const shop = await scene(db, HIST);
    await shop.exec(setUp);
    const before = await shop.dump();
    expect(await refusal(shop.apply())).toEqual({ codes: ["not_as_planned"], message: expect.stringContaining(words) });
    expect(await shop.dump()).toEqual(before);
  });

  test("takes the runs that a trigger does no harm to, and refuses the backfill that it would break", async () => {
    const shop = await scene(db, HIST + CLOSE_OPEN);
    const plan = await shop.plan({ at: day(5), leaveOut: "id = 2" });
    expect((await applyPlan(db.context(), plan)).summary.rows.added).toBe(2);
    await shop.exec("UPDATE $s.src SET tier = 'old' WHERE id = 1");
    expect(await outcomeOf(shop.apply({ at: day(3) }))).toBe("not_as_planned");
  });

  test("that stamp the rows can be undone run after run", async () => {
    const shop = await scene(db, HIST + trigger("BEFORE UPDATE @", "new.updated_at = clock_timestamp()"));
    await shop.apply({ at: day(2) });
    await shop.exec("UPDATE $s.src SET tier = 'c' WHERE id = 1");
    await shop.apply({ at: day(3) });
    for (const _ of [3, 2, 1]) await shop.undo();
    expect(await shop.dump()).toEqual([]);
  });

  test("that came after the preview is a stale plan", async () => {
    const shop = await scene(db, HIST);
    const plan = await shop.plan();
    await shop.exec(CLOSE_OPEN);
    expect((await refusal(applyPlan(db.context(), plan))).message).toContain("gained a trigger");
  });
});

describe.skipIf(!realServer)("foreign tables", () => {
  async function linked(setUp: string) {
    const { hostname, port, username, password } = new URL(db.url);
    return workshop(
      db,
      `CREATE EXTENSION IF NOT EXISTS postgres_fdw; ${SOURCE}
       CREATE SERVER $s FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '${hostname}', port '${port}', dbname '${db.name}');
       CREATE USER MAPPING FOR CURRENT_USER SERVER $s OPTIONS (user '${username}', password '${password}'); ${setUp}`,
    );
  }
  const COLUMNS = "(id int, tier text, valid_from timestamptz, valid_to timestamptz)";

  test.each([
    `CREATE FOREIGN TABLE $s.hist ${COLUMNS}`,
    `CREATE TABLE $s.hist ${COLUMNS} PARTITION BY LIST (id); CREATE FOREIGN TABLE $s.part PARTITION OF $s.hist DEFAULT`,
  ])("are refused as a target: %s", async (create) => {
    const shop = await linked(`CREATE TABLE $s.far ${COLUMNS}; ${create} SERVER $s OPTIONS (table_name 'far')`);
    expect(await refusal(shop.apply())).toEqual({
      codes: ["bad_target"],
      message: expect.stringContaining("source_db"),
    });
  });

  test.each([
    ["an unattended run", (shop, options) => shop.apply({}, options)],
    ["a preview", async (shop, options) => (await shop.plan({}, options)).summary],
  ])("are read again by %s when they were being refilled, and believed when empty", async (_, load) => {
    const shop = await linked(`CREATE TABLE $s.far AS SELECT 'north' AS name;
      CREATE FOREIGN TABLE $s.region (name text) SERVER $s OPTIONS (table_name 'far')`);
    const options = { source: undefined, query: "SELECT id, name FROM $s.src LEFT JOIN $s.region ON true" };
    await shop.apply({}, options);
    const job = await holding(db.url, shop, "TRUNCATE $s.far; INSERT INTO $s.far VALUES ('north')");
    const loading = load(shop, options);
    await vi.waitUntil(() => sessionsWhere(db, "wait_event_type = 'Lock'"), 20_000);
    await job.run("COMMIT");
    expect((await loading).counts).toMatchObject({ updated: 0, unchanged: 6 });
    await shop.exec("TRUNCATE $s.far");
    expect((await load(shop, options)).counts.updated).toBe(6);
  });
});

describe.skipIf(!realServer)("locks", () => {
  test("a run waits for a vacuum, which would cancel autovacuum, only if it has something to write", async () => {
    const shop = await scene(db);
    const apply = (options = {}) =>
      outcomeOf(applyUnattended(db.context(), shop.definition(), options, { lockTimeout: 0.1 }));
    const vacuum = await holding(db.url, shop, "LOCK $s.hist IN SHARE UPDATE EXCLUSIVE MODE");
    expect([await apply({ where: "id = 5" }), await apply()]).toEqual(["applied", "target_locked"]);
    const plan = await shop.plan({ where: "id = 5" });
    expect(await outcomeOf(applyPlan(db.context(), plan, { lockTimeout: 0.1 }))).toBe("applied");
    await vacuum.run("ROLLBACK");
    expect(await apply()).toBe("applied");
  });

  test("a file is read while other runs wait and other writers do not, with no short limit on silence", async () => {
    const shop = await scene(db);
    const file = join(mkdtempSync(join(tmpdir(), "yore-")), "export.csv");
    writeFileSync(file, "id,tier\n1,b\n2,a\n3,a\n4,a\n5,a\n6,a\n");
    const warehouse = await connected(db.url);
    const seen = [];
    const watching = {
      info: warehouse.info,
      replTransaction: () => "idle",
      use: (lane, signal, work) =>
        warehouse.use(lane, signal, (own) => {
          const copyIn = own.copyIn.bind(own);
          own.copyIn = async (...given) => {
            if (seen.length === 0) {
              seen.push((await own.query("SHOW idle_in_transaction_session_timeout")).rows.join());
              seen.push(await outcomeOf(applyUnattended(db.context(), shop.definition(), {}, { lockTimeout: 0.1 })));
              await shop.exec("ALTER TABLE $s.hist ALTER tier TYPE varchar(9)");
            }
            return copyIn(...given);
          };
          return work(own);
        }),
    };
    const definition = shop.definition({ source: undefined, file });
    const { summary } = await applyUnattended(db.context({ warehouse: watching }), definition);
    expect([seen, summary.counts.updated]).toEqual([["30min", "target_locked"], 1]);
  });
});

describe.skipIf(!realServer)("when the server has too little shared memory for its workers", () => {
  test("a run and a preview start again without them", async () => {
    const shop = await scene(db);
    await shop.exec(`CREATE FUNCTION $s.small_shm() RETURNS boolean LANGUAGE plpgsql AS $$BEGIN
      IF current_setting('max_parallel_workers_per_gather') = '0' THEN RETURN true; END IF;
      RAISE 'could not resize shared memory segment "/PostgreSQL.123" to 50438144 bytes' USING ERRCODE = '53100'; END$$`);
    const options = { source: undefined, query: "SELECT * FROM $s.src WHERE $s.small_shm()" };
    expect((await shop.plan({}, options)).summary.counts).toMatchObject(MOVED);
    expect((await shop.apply({}, options)).counts).toMatchObject(MOVED);
  });
});

describe.skipIf(!realServer)("the SQL that a plan prints", () => {
  test.each([
    ["a table", {}],
    ["a query", { source: undefined, query: "SELECT * FROM $s.src" }],
    [
      "a log",
      {
        source: undefined,
        query: "SELECT *, now() - interval '1 day' AS at FROM $s.src",
        event_time: "at",
        exclude_columns: ["at"],
      },
    ],
  ])("runs in another session, with keys left out, for %s", async (_, options) => {
    const shop = await scene(db);
    const plan = await planLoad(db.context(), shop.definition(options), { leaveOut: "id = 2" });
    await db.exec(`BEGIN; ${plan.sql()} COMMIT`).finally(() => db.exec("ROLLBACK"));
    expect(await shop.lines("SELECT id FROM $s.hist WHERE tier = 'b'")).toEqual(["1"]);
  });
});
