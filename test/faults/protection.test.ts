import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { applyUnattended } from "../../src/commands/apply.ts";
import { correctionOf } from "../../src/commands/correct.ts";
import { ddl } from "../../src/commands/ddl.ts";
import { mendUnattended } from "../../src/commands/mend.ts";
import { planLoad } from "../../src/commands/plan.ts";
import { timeline } from "../../src/commands/timeline.ts";
import { undoUnattended } from "../../src/commands/undo.ts";
import { parseDefinitions } from "../../src/definition/parse.ts";
import { day, refusal } from "../history/engine/workshop.ts";
import { execAt, neverAborted, postgresBin, startServer, uniqueName, useDatabase } from "../support/database.ts";
import type { TestServer } from "../support/server.ts";
import { connected, outcomeOf } from "./scene.ts";

const db = useDatabase();
const SOURCE =
  "CREATE TABLE dwh.src AS SELECT n AS id, 'a' AS v, 1 AS seq, '2024-01-01'::date AS at FROM generate_series(1, 3) n";
const ADOPTED =
  "CREATE TABLE dwh.hist (id int, v text, seq int, at date, valid_from timestamptz, valid_to timestamptz)";
const CHANGE = "UPDATE dwh.src SET v = v || 'b', at = at + 1 WHERE id = 1";
/** With an order, every event is remembered. */
const LOG = { event_time: "at", event_order: ["seq"] };
const FORMAT_1 = readFileSync(new URL("../history/engine/formats/ledger-1.sql", import.meta.url), "utf8");
const KEPT = { target: "kept.hist", source: "kept.src" };

const definition = (more = {}) =>
  parseDefinitions(JSON.stringify({ target: "dwh.hist", source: "dwh.src", key_columns: ["id"], ...more }), {})
    .definitions[0];

// Dumps and publications take in a whole database, so each test has one.
describe.skipIf(!postgresBin)("in a database with several roles", () => {
  let server: TestServer;
  beforeAll(async () => {
    server = await startServer({ settings: { wal_level: "logical" } });
    const roles = ["own", "sched", "anon", "backup", "nightly BYPASSRLS"].map((role) => `CREATE ROLE ${role} LOGIN`);
    await execAt(server.url, ...roles, "GRANT pg_read_all_data TO backup");
  });
  afterAll(() => server?.stop());

  async function warehouse() {
    const name = uniqueName("dwh");
    await execAt(server.url, `CREATE DATABASE ${name} OWNER own`);
    const urlOf = (role: string) => `postgres://${role}@127.0.0.1:${server.port}/${name}`;
    const as = async (role: string) => {
      const own = await connected(urlOf(role));
      const context = db.context({ warehouse: own });
      const rows = async (sql: string) => (await own.use("repl", neverAborted, (each) => each.query(sql))).rows;
      return {
        url: urlOf(role),
        context,
        rows,
        exec: (sql: string) => own.use("repl", neverAborted, (each) => each.script(sql)),
        apply: async (more = {}, options = {}) =>
          (await applyUnattended(context, definition(more), options, { force: true })).summary,
        undo: (more = {}) => undoUnattended(context, definition(more)),
      };
    };
    const [admin, own] = [await as("postgres"), await as("own")];
    await own.exec("CREATE SCHEMA dwh; GRANT USAGE ON SCHEMA dwh TO PUBLIC");
    return {
      as,
      admin,
      own,
      dumps: (role: string) =>
        promisify(execFile)(join(postgresBin, "pg_dump"), [urlOf(role)]).then(
          () => true,
          (error) => error.stderr,
        ),
      /** By table, with the hash cut from its name. */
      async rightsOf(role: string) {
        const rights = "unnest('{SELECT,INSERT,UPDATE,DELETE,TRUNCATE}'::text[]) WITH ORDINALITY u(r, place)";
        const found = await admin.rows(
          `SELECT regexp_replace(relname, '_hist_.*', ''), string_agg(left(r, 1), '' ORDER BY place) FROM pg_class c, ${rights}
           WHERE relkind = 'r' AND relname ~ '^(hist|yore_)' AND has_table_privilege('${role}', c.oid, r) GROUP BY 1`,
        );
        return Object.fromEntries(found);
      },
      async withFormat1(before = "") {
        await own.exec(`${before}; ${FORMAT_1.replace(" NULLS NOT DISTINCT", "")}; RESET ALL`);
        await own.exec("GRANT USAGE ON SCHEMA kept TO PUBLIC");
      },
    };
  }

  describe("a dump that worked before works after", () => {
    test("for pg_read_all_data, and for a role with default privileges", async () => {
      const { own, dumps } = await warehouse();
      await own.exec(`ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO anon; ${SOURCE}`);
      await own.apply();
      await own.exec(CHANGE);
      await own.apply(LOG);
      expect([await dumps("backup"), await dumps("anon")]).toEqual([true, true]);
    });

    test.each([
      ["an adopted", `${ADOPTED}; GRANT ALL ON dwh.hist TO sched`],
      ["a created", ""],
    ])("for the schema's owner, when a scheduler loads %s target", async (_, setUp) => {
      const { own, as, dumps } = await warehouse();
      await own.exec(`${SOURCE}; GRANT CREATE ON SCHEMA dwh TO sched; GRANT SELECT ON dwh.src TO sched; ${setUp}`);
      await (await as("sched")).apply(LOG);
      expect(await dumps("own")).toBe(true);
      if (setUp) expect(await outcomeOf(own.undo())).toBe("applied");
    });

    test("for a role that was granted every table, but not for one that reads only the target", async () => {
      const { own, dumps, rightsOf } = await warehouse();
      await own.exec(`${SOURCE}; ${ADOPTED}; GRANT SELECT ON ALL TABLES IN SCHEMA dwh TO nightly;
        GRANT SELECT ON dwh.hist TO anon`);
      await own.apply(LOG);
      expect([await dumps("nightly"), await rightsOf("anon")]).toEqual([true, { hist: "S" }]);
    });
  });

  describe("default privileges", () => {
    const DEFAULTS = "ALTER DEFAULT PRIVILEGES IN SCHEMA dwh GRANT ALL ON TABLES TO anon, nightly";
    const RLS = "ALTER TABLE dwh.src ENABLE ROW LEVEL SECURITY";

    test("hold for the target, and let no one write to yore's own tables", async () => {
      const { own, as, rightsOf } = await warehouse();
      await own.exec(`${DEFAULTS}; ${SOURCE}`);
      expect((await own.apply(LOG)).notices).toEqual([]);
      expect(await rightsOf("anon")).toEqual({ hist: "SIUDT", yore_runs: "S", yore_undo: "S", yore_seen: "S" });
      await expect((await as("anon")).exec("DELETE FROM dwh.yore_shapes")).rejects.toThrow("cannot delete from view");
    });

    test.each([
      ["row-level security", RLS, {}],
      ["column grants", "REVOKE ALL ON dwh.src FROM anon; GRANT SELECT (id) ON dwh.src TO anon", {}],
      [
        "a policy inside a function",
        `${RLS}; CREATE FUNCTION dwh.f() RETURNS SETOF dwh.src LANGUAGE plpgsql AS 'BEGIN RETURN QUERY TABLE dwh.src; END'`,
        { source: undefined, query: "SELECT * FROM dwh.f()" },
      ],
    ])("do not open the history of a source with %s, but to a backup role", async (_, protect, more) => {
      const { own, rightsOf, dumps } = await warehouse();
      await own.exec(`${DEFAULTS}; ${SOURCE}; ${protect}`);
      expect((await own.apply({ ...LOG, ...more })).notices.join()).toContain("dwh.hist starts private");
      expect([await rightsOf("anon"), await dumps("nightly")]).toEqual([{}, true]);
    });

    test("nor where that source lies in another database", async () => {
      const { own, rightsOf } = await warehouse();
      await own.exec(`${DEFAULTS}; ${SOURCE}; ${RLS}`);
      await own.apply({ ...LOG, source_db: own.url });
      expect(await rightsOf("anon")).toEqual({});
    });

    test("nor the values in a correction's condition, through a ledger that is open already", async () => {
      const { own, as } = await warehouse();
      await own.exec(`${DEFAULTS}; ${SOURCE}`);
      await own.apply({ target: "dwh.open" });
      await own.exec(RLS);
      await own.apply();
      const correction = { where: "v <> 'secret' AND id < 15", from: "start", set: [{ column: "v", value: "z" }] };
      for (const target of ["dwh.open", "dwh.hist"])
        await mendUnattended(own.context, correctionOf(definition({ target }), correction), { force: true });
      const scopes = "SELECT scope FROM dwh.yore_runs WHERE kind = 'correct' ORDER BY target_table";
      expect((await (await as("anon")).rows(scopes)).flat()).toEqual(["v <> … AND id < …", correction.where]);
    });

    test("nor do they where a DBA runs what ddl prints, after which a scheduler can load a log", async () => {
      const { own, as, rightsOf } = await warehouse();
      await own.exec(`${DEFAULTS}; ${SOURCE}; ${RLS}; CREATE POLICY p ON dwh.src TO sched USING (true)`);
      await own.exec(await ddl(own.context, definition(), { grant: "sched" }));
      expect(await ddl(own.context, definition())).toContain("lack nothing");
      const sched = await as("sched");
      await sched.apply(LOG);
      await own.exec(CHANGE);
      expect((await sched.apply(LOG)).counts.updated).toBe(1);
      await sched.undo();
      expect(await rightsOf("anon")).toEqual({});
    });

    test("do not open the undo data of a target that is closed", async () => {
      const { own, rightsOf } = await warehouse();
      await own.exec(`${SOURCE}; ${ADOPTED}; ${DEFAULTS}`);
      await own.apply(LOG);
      expect(await rightsOf("anon")).toEqual({ yore_runs: "S" });
    });
  });

  test("undo data and memory follow the target's grants and policy at the owner's next run", async () => {
    const { own, as, rightsOf, dumps } = await warehouse();
    await own.exec(`${SOURCE}; ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO anon`);
    await own.apply(LOG);
    const anon = await as("anon");
    const tables = (
      await own.rows("SELECT oid::regclass FROM pg_class WHERE relname ~ '^yore_(undo|seen)' AND relkind = 'r'")
    ).flat();
    const seen = async () =>
      (await anon.rows(tables.map((table) => `SELECT FROM ${table}`).join(" UNION ALL "))).length;
    expect(await seen()).toBe(4);
    await own.exec("ALTER TABLE dwh.hist ENABLE ROW LEVEL SECURITY");
    await own.apply(LOG);
    expect(await seen()).toBe(0);
    await own.exec("ALTER TABLE dwh.hist DISABLE ROW LEVEL SECURITY; REVOKE SELECT ON dwh.hist FROM anon");
    await own.exec(await ddl(own.context, definition(), { grant: "sched" }));
    expect([await rightsOf("anon"), await dumps("backup")]).toEqual([{ yore_runs: "S" }, true]);
    await own.exec(`GRANT SELECT ON ${tables} TO anon`);
    expect((await (await as("sched")).apply(LOG)).notices.join()).toMatch(/yore_undo.* is open to more roles/);
  });

  test("a memory that comes later is for the undo table's roles, and an undo needs it", async () => {
    const { own, as, rightsOf } = await warehouse();
    await own.exec(SOURCE);
    await own.apply({}, { at: day(1) });
    await own.exec(`GRANT ALL ON ALL TABLES IN SCHEMA dwh TO sched; ${CHANGE}`);
    const sched = await as("sched");
    expect((await refusal(sched.apply(LOG))).message).toMatch(/lacks CREATE ON SCHEMA dwh.*--grant sched/s);
    await own.apply(LOG);
    const { yore_undo, yore_seen } = await rightsOf("sched");
    expect(yore_seen).toBe(yore_undo);
    const [[memory]] = await own.rows(
      "SELECT oid::regclass FROM pg_class WHERE relname ~ '^yore_seen' AND relkind = 'r'",
    );
    await own.exec(`REVOKE DELETE ON ${memory} FROM sched`);
    expect((await refusal(sched.undo())).message).toContain(`lacks DELETE ON ${memory}`);
  });

  test("a target that starts afresh forgets, and may take another key", async () => {
    const { own } = await warehouse();
    await own.exec(SOURCE);
    await own.apply(LOG);
    await own.exec("TRUNCATE dwh.hist; DROP INDEX dwh.ix_hist_4_open_key; DROP INDEX IF EXISTS dwh.ix_hist_4_key");
    expect((await own.apply({ ...LOG, key_columns: ["v", "id"] })).counts.inserted).toBe(3);
  });

  test("a reader of the table alone gets the owner's times, and nothing else of the ledger", async () => {
    const { own, as } = await warehouse();
    await own.exec(SOURCE);
    await own.apply({ layout: "datasqill", time_zone: "Asia/Tokyo" }, { at: day(1), note: "a secret" });
    await own.apply({ target: "dwh.other" });
    await own.exec("GRANT SELECT ON dwh.hist TO anon");
    const anon = await as("anon");
    const starts = async ({ context }) =>
      (await timeline(context, { target: "dwh.hist" }, ["1"])).versions.map(({ from }) => from.slice(0, 13));
    expect(await starts(anon)).toEqual(["2023-12-31T15"]);
    const shown = (await anon.rows("TABLE dwh.yore_shapes")).join();
    expect([shown.includes("Tokyo"), /secret|other/.test(shown)]).toEqual([true, false]);
  });

  describe("under a publication of all tables", () => {
    const PUBLISH = "CREATE PUBLICATION everything FOR ALL TABLES";
    const PUBLISHABLE = `${SOURCE}; ALTER TABLE dwh.src REPLICA IDENTITY FULL`;

    test("what yore creates can be loaded, backfilled and undone", async () => {
      const { own, admin } = await warehouse();
      await admin.exec(PUBLISH);
      await own.exec(PUBLISHABLE);
      await own.apply(LOG);
      await own.exec(CHANGE);
      await own.apply(LOG);
      await own.undo();
      await own.undo();
      expect(await own.rows("TABLE dwh.hist")).toEqual([]);
    });

    test("the plan says what an adopted target needs, and that is enough", async () => {
      const { own, admin } = await warehouse();
      await admin.exec(PUBLISH);
      await own.exec(
        `${PUBLISHABLE}; ${ADOPTED} PARTITION BY LIST (id); CREATE TABLE dwh.part PARTITION OF dwh.hist DEFAULT`,
      );
      await own.apply();
      await own.exec(CHANGE);
      const [blocker] = (await planLoad(own.context, definition())).summary.blockers;
      expect(blocker.code).toBe("replica_identity");
      await own.exec(/ALTER TABLE.*/.exec(blocker.fix)[0]);
      expect((await own.apply()).counts.updated).toBe(1);
    });

    test("the owner's next run mends the tables of format 1, and a scheduler is told so", async () => {
      const { own, as, admin, withFormat1 } = await warehouse();
      await withFormat1();
      await own.exec("GRANT ALL ON ALL TABLES IN SCHEMA kept TO sched; UPDATE kept.src SET price = 7");
      await admin.exec(PUBLISH);
      expect((await refusal((await as("sched")).apply(KEPT))).codes).toEqual(["replica_identity", "replica_identity"]);
      expect((await own.apply(KEPT)).writes).toBe(true);
    });
  });

  describe("a ledger of format 1", () => {
    test("can be loaded and undone by a scheduler that cannot alter tables", async () => {
      const { own, as, withFormat1 } = await warehouse();
      await withFormat1();
      await own.exec(`GRANT SELECT ON kept.src TO sched; GRANT SELECT, INSERT, UPDATE, DELETE ON kept.hist TO sched;
        GRANT SELECT, INSERT ON kept.yore_runs TO sched; GRANT SELECT, INSERT, DELETE ON kept.yore_undo_hist_e3010b45 TO sched;
        UPDATE kept.src SET price = 7`);
      const [sched, state] = [await as("sched"), () => own.rows("SELECT t::text FROM kept.hist t ORDER BY 1")];
      const before = await state();
      expect(await sched.apply(KEPT)).toMatchObject({ writes: true, notices: [] });
      await sched.undo(KEPT);
      expect(await state()).toEqual(before);
      expect((await sched.apply(KEPT, { at: "2024-01-15" })).backfill).toBe(true);
      await sched.undo(KEPT);
      // Run 3 added a column, which only the owner can drop.
      expect((await refusal(sched.undo(KEPT))).message).toContain("Only the owner");
      await own.undo(KEPT);
      await sched.undo(KEPT);
    });

    test("is brought up to date by its owner's next run", async () => {
      const { own, dumps, rightsOf, withFormat1 } = await warehouse();
      await withFormat1("ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO anon");
      await own.exec("REVOKE ALL ON kept.hist FROM anon");
      expect(await dumps("backup")).toContain("row-level security");
      await own.apply(KEPT);
      expect([await dumps("backup"), await rightsOf("anon")]).toEqual([true, { yore_runs: "SI" }]);
    });
  });
});
