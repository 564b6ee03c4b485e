import { expect, test } from "vitest";
import { applyPlan, applyUnattended } from "../../src/commands/apply.ts";
import { asOf } from "../../src/commands/asof.ts";
import { check } from "../../src/commands/check.ts";
import { diff } from "../../src/commands/diff.ts";
import { runs } from "../../src/commands/runs.ts";
import { day, refusal, workshop } from "../history/engine/workshop.ts";
import { execAt, useDatabase, workersOf } from "../support/database.ts";

const db = useDatabase();
const SOURCE = "CREATE TABLE $s.src AS SELECT n AS id, n % 7 AS region, 'v' || n AS v FROM generate_series(1, 2000) n";

const placing = (shop) =>
  shop.lines(`SELECT column_to_column_name(h.logicalrelid, h.partkey), h.colocationid = s.colocationid
    FROM pg_dist_partition h LEFT JOIN pg_dist_partition s ON s.logicalrelid = to_regclass('$s.src')
    WHERE h.logicalrelid = '$s.hist'::regclass AND h.partmethod = 'h'`);

test("a new target lies beside its source, unless distribute_by says otherwise", async () => {
  const placed = async (options) => {
    const shop = await workshop(db, SOURCE, options);
    await shop.apply({ at: day(1) });
    await shop.exec("UPDATE $s.src SET v = 'x' WHERE id <= 3");
    expect((await shop.apply({ at: day(2) })).counts).toMatchObject({ updated: 3, unchanged: 1997 });
    await shop.undo();
    return placing(shop);
  };
  expect(await placed({})).toEqual(["id t"]);
  expect(await placed({ distribute_by: "none" })).toEqual([]);
  expect((await placed({ key_columns: ["region", "id"], distribute_by: "region" }))[0]).toMatch(/^region/);
  const shop = await workshop(db, SOURCE, { distribute_by: "region" });
  expect((await refusal(shop.apply())).message).toContain("no key column");
});

test("a source on the coordinator loads a distributed target", async () => {
  const shop = await workshop(db, SOURCE.replace("src", "local"), { source: "$s.local", distribute_by: "id" });
  await shop.apply({ at: day(1) });
  await shop.exec("DELETE FROM $s.local WHERE id <= 5");
  expect((await shop.apply({ at: day(2) })).counts.deleted).toBe(5);
  expect(await placing(shop)).toEqual(["id -"]);
});

test("the comparison runs on the workers, and only changes reach the coordinator", async () => {
  const shop = await workshop(db, SOURCE);
  await shop.apply({ at: day(1) });
  await shop.exec("UPDATE $s.src SET v = 'x' WHERE id <= 3");
  const plan = await shop.plan({ at: day(2) });
  const compare = /CREATE TABLE \S+_changes" AS\n(.*?);\n/s.exec(plan.sql())?.[1];
  const explained = (await db.rows(`EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF) ${compare}`)).join("\n");
  expect(explained).toMatch(/Task.*Node: host.*Full Join/s);
  const received = [...explained.matchAll(/Custom Scan \(Citus \w+\) \(actual rows=(\d+)/g)].map(([, rows]) =>
    Number(rows),
  );
  expect(Math.max(...received)).toBe(3);

  await applyPlan(db.context(), plan);
  expect((await diff(db.context(), shop.definition(), day(1), day(3))).counts.updated).toBe(3);
  expect(await (await asOf(db.context(), shop.definition(), day(3))).count(db.context())).toBe(2000);
  expect((await check(db.context(), shop.definition())).findings).toEqual([]);
});

test("a value that does not fit, and a key that the source has twice, are named", async () => {
  const shop = await workshop(
    db,
    `${SOURCE}; CREATE TABLE $s.hist (id int, region int, v varchar(4), valid_from date, valid_to date)`,
  );
  expect((await refusal(shop.apply())).codes).toEqual(["value_does_not_fit"]);
  await shop.exec("DELETE FROM $s.src WHERE id > 99");
  await shop.apply({ at: day(1) });
  await shop.exec("INSERT INTO $s.src SELECT * FROM $s.src WHERE id = 5");
  expect((await refusal(shop.apply())).codes).toEqual(["duplicate_key"]);
});

test("a source is read on the workers in the history's zone", async () => {
  const shop = await workshop(db, `CREATE TABLE $s.src AS SELECT 1 AS id, timestamptz '2024-01-01 20:00Z' AS at`, {
    query: "SELECT id, at::date AS day FROM $s.src",
    time_zone: "Asia/Tokyo",
  });
  await shop.apply();
  expect(await shop.lines("SELECT day FROM $s.hist")).toEqual(["2024-01-02"]);
});

test.each(["Closing versions", "Opening versions", "Recording the run", "Committing"])(
  "a worker that is lost at %s leaves the run whole or absent",
  async (step) => {
    const shop = await workshop(db, SOURCE);
    await shop.apply({ at: day(1) });
    await shop.exec("UPDATE $s.src SET v = 'x' WHERE id <= 500");
    const [worker] = await workersOf(db.url);
    let ending: Promise<void> | undefined;
    const progress = (name: string) => {
      if (name !== step) return;
      ending = execAt(
        Object.assign(new URL(worker), { pathname: "postgres" }).href,
        `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE state <> 'idle' AND application_name LIKE 'citus_internal%' AND datname = '${db.name}' AND pid <> pg_backend_pid()`,
      );
    };
    await applyUnattended(db.context({ progress }), shop.definition(), { at: day(2) }).catch(() => {});
    await ending;
    await db.exec("SELECT recover_prepared_transactions()");
    const landed = (await runs(db.context(), shop.definition())).length === 2;
    expect(await shop.lines("SELECT count(*), count(valid_to) FROM $s.hist")).toEqual([landed ? "2500 500" : "2000 0"]);
  },
);
