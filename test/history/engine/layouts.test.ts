import { describe, expect, test } from "vitest";
import { applyUnattended } from "../../../src/commands/apply.ts";
import { ddl } from "../../../src/commands/ddl.ts";
import { parseDefinitions } from "../../../src/definition/parse.ts";
import { realServer, useDatabase } from "../../support/database.ts";
import { day, refusal, workshop } from "./workshop.ts";

const db = useDatabase();
const columnsOf = `SELECT attname, format_type(atttypid, atttypmod), attnotnull, col_description(attrelid, attnum) IS NOT NULL
  FROM pg_attribute WHERE attrelid = '$s.hist'::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`;

describe("bis", () => {
  const PEOPLE = `CREATE TABLE $s.person_state (id int, city text, status text, moved_on timestamptz, unlisted text);
    INSERT INTO $s.person_state VALUES (1, 'Köln, "Süd"', NULL, '2024-03-04 05:06Z', 'x'), (2, '', 'a b', NULL, 'y')`;
  const BIS_UPDATE = `UPDATE $s.person_state SET dwh_hash_pk = encode(digest(row(id)::text, 'sha1'), 'hex'),
    dwh_hash_data = encode(digest(row(status, city, moved_on)::text, 'sha1'), 'hex')`;
  const hashes = (table: string) => `SELECT id, dwh_hash_pk, dwh_hash_data FROM $s.${table} ORDER BY id`;

  async function bis() {
    const shop = await workshop(db, PEOPLE);
    const yaml = `- do: timeline\n  imp: "{{target_schema}}.person_state"\n  key_columns: [id]\n  data_columns: [status, city, moved_on]\n  layout: bis`;
    const [definition] = parseDefinitions(yaml, { overrides: { target: `${shop.schema}.hist` } }).definitions;
    return {
      shop,
      definition,
      apply: (options = {}) => applyUnattended(db.context(), definition, options, { force: true }),
    };
  }

  test("a created target has the nine columns, their comments and the index", async () => {
    const { shop, apply } = await bis();
    await apply({ at: day(1), runId: "41" });
    await shop.exec("UPDATE $s.person_state SET city = 'Bonn' WHERE id = 1; DELETE FROM $s.person_state WHERE id = 2");
    await apply({ at: day(2), runId: "42" });
    expect((await shop.lines(columnsOf)).slice(4)).toEqual([
      "dwh_effective_from timestamp with time zone t t",
      "dwh_effective_to timestamp with time zone f t",
      "dwh_effective_current boolean t t",
      "dwh_reason_start character(1) f t",
      "dwh_reason_end character(1) f t",
      "dwh_worker_start integer f t",
      "dwh_worker_end integer f t",
      "dwh_hash_pk character varying(130) f t",
      "dwh_hash_data character varying(130) f t",
    ]);
    expect((await shop.lines("SELECT pg_get_indexdef('$s.ix_hist_4_current_key'::regclass)"))[0]).toContain(
      "(dwh_hash_pk) WHERE dwh_effective_current",
    );
    expect(
      await shop.lines(
        "SELECT id, dwh_effective_current, dwh_reason_start, dwh_reason_end, dwh_worker_start, dwh_worker_end FROM $s.hist ORDER BY id, 5",
      ),
    ).toEqual(["1 f I U 41 42", "1 t U - 42 -", "2 f I D 41 42"]);
    expect((await refusal(apply({ runId: "abc" }))).codes).toEqual(["bad_run_id"]);
  });

  test.skipIf(!realServer)(
    "computed hashes equal BIS's own UPDATE, under the database's zone and date style",
    async () => {
      await db.exec(
        `ALTER DATABASE ${db.name} SET TimeZone = 'Europe/Berlin'; ALTER DATABASE ${db.name} SET DateStyle = 'German'`,
      );
      const { shop, apply } = await bis();
      await apply();
      await db.exec(`ALTER DATABASE ${db.name} RESET ALL`);
      await shop.exec(`BEGIN; SET LOCAL TimeZone = 'Europe/Berlin'; SET LOCAL DateStyle = 'German';
      ALTER TABLE $s.person_state ADD dwh_hash_pk varchar(130), ADD dwh_hash_data varchar(130); ${BIS_UPDATE}; COMMIT`);
      expect(await shop.rows(hashes("hist"))).toEqual(await shop.rows(hashes("person_state")));
    },
  );

  test("filled hashes are copied, and a stale one hides no change", async () => {
    const { shop, definition, apply } = await bis();
    await shop.exec(
      `BEGIN; ${(await ddl(db.context(), definition, { state: true })).replaceAll(/^SET /gm, "SET LOCAL ")} COMMIT`,
    );
    const filled = await shop.rows(hashes("person_state"));
    await shop.exec(BIS_UPDATE);
    expect(await shop.rows(hashes("person_state"))).toEqual(filled);
    expect(await shop.lines("SELECT to_regclass('$s.ix_person_state_4_dwh_hash_pk') IS NOT NULL")).toEqual(["t"]);
    await apply();
    await shop.exec("UPDATE $s.person_state SET status = 'moved' WHERE id = 1");
    expect((await apply()).summary.counts).toMatchObject({ updated: 1, unchanged: 1 });
    expect(await shop.rows(hashes("hist WHERE dwh_effective_current"))).toEqual(filled);
  });

  test("the printed DDL makes a target and ledger that a load takes as they are", async () => {
    const { shop, definition, apply } = await bis();
    await shop.exec(await ddl(db.context(), definition));
    expect((await apply()).summary).toMatchObject({ createsTarget: false, layout: "bis", counts: { inserted: 2 } });
    expect(await ddl(db.context(), definition)).not.toContain("CREATE TABLE");
  });
});

describe("datasqill", () => {
  const TABLE = `CREATE TABLE $s.src (nation_key int, name text, remark text); INSERT INTO $s.src VALUES (1, 'a', 'r'), (2, 'b', 'r');
    CREATE TABLE $s.hist (nation_key int, name text, remark text, valid_from_dt timestamp(0), invalid_from_dt timestamp(0),
      is_current_and_active char(1), is_latest_period char(1), is_deleted char(1), ins_by bigint, upd_by bigint,
      last_changed_dt timestamp(0), PRIMARY KEY (nation_key, valid_from_dt))`;
  const OPTIONS = { key_columns: `RL:\${tgt_pk_list}`, inplace_columns: "OL:remark", query: "SELECT * FROM $s.src" };
  const MARKS = "is_current_and_active || is_latest_period || is_deleted";

  test("its table is adopted: key, flags, tombstones, request ids and whole seconds", async () => {
    const shop = await workshop(db, TABLE, OPTIONS);
    await shop.apply({ runId: "11" });
    await shop.exec("UPDATE $s.src SET remark = 's'; DELETE FROM $s.src WHERE nation_key = 2");
    const { at } = await shop.apply({ runId: "12" });
    expect(at).toMatch(/\.000000Z$/);
    expect(
      await shop.lines(`SELECT nation_key, name, remark, ${MARKS}, ins_by, upd_by, invalid_from_dt = '9999-12-31',
        last_changed_dt = '${at}'::timestamp, valid_from_dt < invalid_from_dt FROM $s.hist ORDER BY 1, valid_from_dt`),
    ).toEqual(["1 a s YYN 11 12 t t t", "2 b r NNN 11 12 f t t", "2 b r NYY 12 12 t t t"]);
  });

  test.each([
    ["'N', 'Y', 'Y'", "reversed_flags"],
    ["'Y', 'Y', 'Y'", "reversed_flags"],
    ["'J', 'J', 'N'", "unknown_flag"],
  ])("flags %s that cannot mean what is assumed are refused", async (flags, code) => {
    const shop = await workshop(
      db,
      `${TABLE}; INSERT INTO $s.hist VALUES (1, 'a', 'r', '2024-01-01', '9999-12-31', ${flags})`,
      OPTIONS,
    );
    const { codes, message } = await refusal(shop.apply());
    expect([codes, message.includes("flags:")]).toEqual([[code], true]);
  });

  test("a table that reads the other way round loads once flags says so", async () => {
    const shop = await workshop(
      db,
      `${TABLE}; INSERT INTO $s.hist VALUES (1, 'a', 'r', '2024-01-01', '9999-12-31', 'Y', 'Y', 'Y')`,
      OPTIONS,
    );
    expect((await shop.apply({}, { flags: { is_deleted: ["N", "Y"] } })).counts).toMatchObject({
      inserted: 1,
      unchanged: 1,
    });
    expect(await shop.lines(`SELECT DISTINCT ${MARKS} FROM $s.hist`)).toEqual(["YYY"]);
  });
});

describe("dbt", () => {
  test.each([null, "9999-12-31"])("a snapshot with the open end %s is left fit for dbt to carry on", async (end) => {
    const open = end ? `'${end}'` : "NULL";
    const shop = await workshop(
      db,
      `CREATE TABLE $s.src (id int, v text); INSERT INTO $s.src VALUES (1, 'b'), (3, 'a');
       CREATE TABLE $s.hist (id int, v text, dbt_scd_id text, dbt_updated_at timestamp, dbt_valid_from timestamp, dbt_valid_to timestamp, dbt_is_deleted text);
       INSERT INTO $s.hist SELECT n, 'a', md5(n::text), '2024-01-01', '2024-01-01', ${open}, 'False' FROM generate_series(1, 2) n`,
    );
    expect((await refusal(shop.apply())).codes).toEqual(["with_delete_needed"]);
    await shop.apply({}, { with_delete: true });
    const stillOpen = `dbt_valid_to IS NOT DISTINCT FROM ${open}`;
    expect(
      await shop.lines(
        `SELECT id, v, dbt_is_deleted, dbt_updated_at = dbt_valid_from FROM $s.hist WHERE ${stillOpen} ORDER BY id`,
      ),
    ).toEqual(["1 b False t", "2 a True t", "3 a False t"]);
    expect(await shop.lines("SELECT count(DISTINCT dbt_scd_id), count(*) FROM $s.hist")).toEqual(["5 5"]);
  });
});

describe("columns", () => {
  const SOURCE =
    "CREATE TABLE $s.src (id int PRIMARY KEY, a text, b text, secret text); INSERT INTO $s.src VALUES (1, 'a', 'b', 's')";

  test("the key defaults to the source's primary key, and an excluded column is never stored", async () => {
    const shop = await workshop(db, SOURCE, {
      key_columns: undefined,
      exclude_columns: "secret",
      target: "fresh.hist",
    });
    await shop.apply();
    expect(
      await shop.lines("SELECT key_columns, (SELECT to_jsonb(h) ? 'secret' FROM fresh.hist h) FROM fresh.yore_runs"),
    ).toEqual(["{id} f"]);
  });

  test("with data_columns listed, others are ignored, defaulted or carried, and never added", async () => {
    const shop = await workshop(
      db,
      `${SOURCE}; CREATE TABLE $s.hist (id int, a text, b text, own text DEFAULT 'fresh', kept text, valid_from date, valid_to date);
       INSERT INTO $s.hist VALUES (1, 'a', 'old', 'mine', 'kept', '2024-01-01', NULL)`,
      { data_columns: ["a"] },
    );
    expect((await shop.apply({ at: day(2) })).writes).toBe(false);
    await shop.exec("DELETE FROM $s.src");
    await shop.apply({ at: day(3) });
    await shop.exec("INSERT INTO $s.src VALUES (1, 'z', 'b', 's')");
    await shop.apply({ at: day(4) });
    expect(await shop.lines("SELECT * FROM $s.hist ORDER BY valid_from")).toEqual([
      "1 a old mine kept 2024-01-01 2024-01-03",
      "1 z b fresh kept 2024-01-04 -",
    ]);
  });

  test("a new column fails, is ignored or is added", async () => {
    const shop = await workshop(db, SOURCE);
    await shop.apply();
    await shop.exec("ALTER TABLE $s.src ADD c int DEFAULT 1");
    expect((await refusal(shop.apply())).codes).toEqual(["new_column"]);
    expect((await shop.apply({}, { on_new_column: "ignore" })).writes).toBe(false);
    expect(await shop.apply({}, { ignore_columns: ["c"] })).toMatchObject({
      writes: true,
      counts: { unchanged: 1 },
      newColumns: [{ name: "c", action: "add" }],
    });
  });

  test("with dates, a second load on one day restates the day", async () => {
    const shop = await workshop(db, `${SOURCE}; CREATE TABLE $s.hist (LIKE $s.src, valid_from date, valid_to date)`);
    await shop.apply({ at: day(1) });
    for (const value of ["noon", "evening"]) {
      await shop.exec(`UPDATE $s.src SET a = '${value}'`);
      expect((await shop.apply()).notices.join().includes("restates today")).toBe(value === "evening");
    }
    expect(await shop.lines("SELECT a FROM $s.hist ORDER BY valid_from")).toEqual(["a", "evening"]);
  });
});
