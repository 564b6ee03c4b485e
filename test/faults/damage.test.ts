import { describe, expect, test, vi } from "vitest";
import { applyPlan, applyUnattended } from "../../src/commands/apply.ts";
import { runs } from "../../src/commands/runs.ts";
import { timeline } from "../../src/commands/timeline.ts";
import { planUndo, undoUnattended } from "../../src/commands/undo.ts";
import { day, refusal, workshop } from "../history/engine/workshop.ts";
import { realServer, useDatabase } from "../support/database.ts";
import { connected, holding, outcomeOf, SOURCE, scene, sessionsWhere } from "./scene.ts";

const db = useDatabase();
const HIST = "CREATE TABLE $s.hist (id int, tier text, valid_from timestamptz, valid_to timestamptz);";
const FILLED = `${SOURCE} ${HIST} INSERT INTO $s.hist SELECT *, '${day(1)}' FROM $s.src;`;

describe("a plan finds", () => {
  test("a gone key whose open row has no start, and can leave it out", async () => {
    const shop = await workshop(db, `${FILLED} INSERT INTO $s.hist VALUES (9, 'gone', NULL, NULL)`);
    expect(await refusal(shop.apply())).toEqual({
      codes: ["broken_history"],
      message: expect.stringMatching(/\(id = 9\).*yore repair/s),
    });
    const { counts, leftOut, notices } = await shop.apply({ leaveOut: "id = 9" });
    expect([counts.unchanged, leftOut, notices]).toEqual([6, 1, [expect.stringContaining("no start (id = 9)")]]);
  });

  test.each([{}, { with_delete: false }, { source: undefined, query: "TABLE $s.src" }])(
    "a key that is open twice, and counts it once (%j)",
    async (options) => {
      const shop = await workshop(
        db,
        `${FILLED} INSERT INTO $s.hist SELECT * FROM $s.hist WHERE id <= 2;
        UPDATE $s.src SET tier = 'b' WHERE id = 2`,
        options,
      );
      const { counts, notices, blockers } = (await shop.plan()).summary;
      expect(counts).toMatchObject({ updated: 1, unchanged: 5 });
      expect(notices.join()).toContain("two versions at once (id = 1; id = 2)");
      expect(blockers).toMatchObject([{ code: "broken_history", cause: expect.stringContaining("(id = 2)") }]);
    },
  );

  test.each([
    ["a load", {}, {}],
    ["a load at a stated time", { at: day(9) }, {}],
    [
      "a log",
      {},
      {
        source: undefined,
        query: `SELECT *, '${day(9)}'::date AS at FROM $s.src`,
        event_time: "at",
        exclude_columns: ["at"],
      },
    ],
  ])("a future row, which blocks only its own key in %s", async (_, when, options) => {
    const shop = await workshop(
      db,
      `${FILLED} UPDATE $s.hist SET valid_to = now() + interval '1 year' WHERE id = 1;
      INSERT INTO $s.hist VALUES (1, 'z', now() + interval '1 year', NULL); UPDATE $s.src SET tier = 'b' WHERE id <= 2`,
    );
    expect(await refusal(shop.apply(when, options))).toEqual({
      codes: ["target_in_future"],
      message: expect.stringContaining("(id = 1)"),
    });
    await shop.apply({ ...when, leaveOut: "id = 1" }, options);
    expect(await shop.lines("SELECT id, tier FROM $s.hist WHERE id <= 2 AND valid_to IS NULL ORDER BY 1")).toEqual([
      "1 z",
      "2 b",
    ]);
  });

  test("that a new table's far end is no end at all", async () => {
    const shop = await workshop(
      db,
      `${FILLED} UPDATE $s.hist SET valid_to = '2199-01-01'; INSERT INTO $s.src VALUES (7, 'a')`,
    );
    expect((await refusal(shop.apply())).message).toContain("end_of_time");
  });
});

describe("a table that was put back from an older copy", () => {
  const [COPY, PUT_BACK] = [
    "CREATE TABLE $s.copy AS TABLE $s.hist;",
    "TRUNCATE $s.hist; INSERT INTO $s.hist TABLE $s.copy;",
  ];

  test.each([
    ["an update", "UPDATE $s.src SET tier = 'c' WHERE id = 4", day(9), {}],
    ["a delete", "DELETE FROM $s.src WHERE id = 4", day(9), {}],
    ["an insert", "INSERT INTO $s.src VALUES (44, 'a')", day(9), {}],
    ["a change in place", "UPDATE $s.src SET tier = 'c' WHERE id = 4", day(9), { inplace_columns: ["tier"] }],
    ["a backfill", "UPDATE $s.src SET tier = 'c' WHERE id = 4", day(3), {}],
    ["a restatement", "UPDATE $s.src SET tier = 'c' WHERE id = 4", day(1), {}],
  ])("is seen after %s, until an undo sets the ledger right", async (_, change, at, options) => {
    const shop = await scene(db, "", options);
    await shop.apply({ at: day(5) });
    await shop.exec(COPY + change);
    await shop.apply({ at });
    await shop.exec(PUT_BACK);
    const before = await shop.dump();
    expect(await refusal(shop.apply())).toEqual({
      codes: ["table_put_back"],
      message: expect.stringMatching(/run 3 wrote \(id = /),
    });
    expect((await shop.undo()).undoes).toEqual([3]);
    expect(await shop.dump()).toEqual(before);
    expect((await shop.apply()).writes).toBe(true);
  });

  test("loses all of its later runs in one undo, also those whose undo data is gone", async () => {
    const shop = await workshop(db, SOURCE);
    for (let run = 1; run <= 23; run++) {
      await shop.exec(`UPDATE $s.src SET tier = '${run}' WHERE id = 1; ${run === 2 ? COPY : ""}`);
      await shop.apply({ at: day(run) });
    }
    await shop.exec(`${PUT_BACK} UPDATE $s.src SET tier = 'b' WHERE id = 1`);
    const plan = await planUndo(db.context(), shop.definition());
    expect((await applyPlan(db.context(), plan)).summary.undoes).toHaveLength(22);
    await shop.apply({ at: day(2) });
    expect(await shop.lines("SELECT tier FROM $s.hist WHERE id = 1 ORDER BY valid_from")).toEqual(["1", "b"]);
  });

  test.each([
    ["an update", "UPDATE $s.src SET tier = 'c' WHERE id = 4"],
    ["a delete", "DELETE FROM $s.src WHERE id = 4"],
  ])("is not confused with a purge of closed rows after %s", async (_, change) => {
    const shop = await workshop(db, SOURCE);
    await shop.apply({ at: day(1) });
    await shop.exec(change);
    await shop.apply({ at: day(2) });
    await shop.exec("DELETE FROM $s.hist WHERE valid_to IS NOT NULL");
    expect(await outcomeOf(shop.apply({ where: "id = 1" }))).toBe("applied");
  });
});

test("a table that was renamed by hand is still read in its own zone", async () => {
  const shop = await scene(db, "", { layout: "datasqill", time_zone: "Asia/Tokyo" });
  await shop.exec("ALTER TABLE $s.hist RENAME TO archive");
  const { versions } = await timeline(db.context(), { target: `${shop.schema}.archive` }, ["1"]);
  expect(versions[0].from).toMatch(/^2023-12-31T15/);
});

describe("an undo", () => {
  test("of a named run is refused unless that one is next in line", async () => {
    const shop = await scene(db);
    await shop.apply();
    await shop.apply();
    const undo = (run: number) => outcomeOf(undoUnattended(db.context(), shop.definition(), { run }));
    expect(await outcomeOf(planUndo(db.context(), shop.definition(), { run: 1 }))).toBe("not_next_run");
    expect([await undo(1), await undo(9), await undo(2), await undo(2)]).toEqual([
      "not_next_run",
      "not_next_run",
      "applied",
      "not_next_run",
    ]);
  });

  test.skipIf(!realServer)("does not take the run that it waited for", async () => {
    const shop = await scene(db);
    const job = await holding(db.url, shop, "LOCK $s.src");
    const loading = applyUnattended(db.context({ warehouse: await connected(db.url) }), shop.definition());
    const waiting = (count: number) =>
      vi.waitUntil(async () => (await sessionsWhere(db, "wait_event_type = 'Lock'")) === count, 20_000);
    await waiting(1);
    const undoing = outcomeOf(shop.undo());
    await waiting(2);
    await job.run("COMMIT");
    await loading;
    expect([await undoing, (await runs(db.context(), shop.definition())).length]).toEqual(["not_next_run", 2]);
  });

  test("refuses to drop what was put in a later column, but not that column's default", async () => {
    const shop = await scene(db);
    await shop.apply();
    await shop.exec(`ALTER TABLE $s.hist ADD note text DEFAULT 'none', ADD sk serial;
      UPDATE $s.hist SET note = 'checked' WHERE id IN (5, 7)`);
    expect((await refusal(shop.undo())).message).toMatch(/added note .*\(id = 7\)/);
    await shop.exec("UPDATE $s.hist SET note = NULL WHERE id = 7");
    await shop.undo();
    expect((await refusal(shop.undo())).message).toMatch(/added note .*\(id = 5\)/);
  });

  test.each([
    ["numeric(9,4)", "1.2345", "2", "numeric(9,2)", "numeric(12,6)"],
    ["text", "long", "b", "varchar(2)", "varchar(9)"],
    ["timestamp", "2024-01-01 10:00:00.5", "2024-01-02", "timestamp(0)", "timestamp(3)"],
    ["int", "70000", "1", "smallint", "bigint"],
  ])("refuses to restore a %s into a narrower column", async (type, old, fresh, narrow, wide) => {
    const shop = await workshop(db, `CREATE TABLE $s.src AS SELECT 1 AS id, '${old}'::${type} AS p`, {
      inplace_columns: ["p"],
    });
    await shop.apply();
    await shop.exec(`UPDATE $s.src SET p = '${fresh}'`);
    await shop.apply();
    await shop.exec(`ALTER TABLE $s.hist ALTER p TYPE ${narrow}`);
    expect((await refusal(shop.undo())).message).toContain("would round, cut or reject");
    await shop.exec(`ALTER TABLE $s.hist ALTER p TYPE ${wide}`);
    await shop.undo();
    expect(await shop.lines(`SELECT p = '${old}' FROM $s.hist`)).toEqual(["t"]);
  });
});
