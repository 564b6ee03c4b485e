import { describe, expect, test } from "vitest";
import { useDatabase } from "../../support/database.ts";
import { day, refusal, type Workshop, workshop } from "./workshop.ts";

const db = useDatabase();

const history = (shop: Workshop, columns = "id, v") =>
  shop.lines(
    `SELECT ${columns}, extract(day FROM valid_from), extract(day FROM valid_to) FROM $s.hist ORDER BY id, valid_from`,
  );

/** `@3` stands for the third day. */
async function load(shop: Workshop, rows: string, options = {}, more = {}, force = true) {
  await shop.exec(
    `DELETE FROM $s.src; INSERT INTO $s.src VALUES ${rows.replaceAll(/@(\d+)/g, (_, n) => `'${day(n)}'`)}`,
  );
  return shop.apply(typeof options === "number" ? { at: day(options) } : options, more, force);
}

const stored = (shop: Workshop) =>
  shop.lines(
    "SELECT attname FROM pg_attribute WHERE attrelid = '$s.hist'::regclass AND attnum > 0 AND attname !~ '^(valid|reason|run)_'",
  );

describe("updated_at", () => {
  const SOURCE = "CREATE TABLE $s.src (id int, v text, changed timestamptz)";
  const dated = { updated_at: "changed" };

  test("dates a change by its row, even before the previous load, and by the load where that time cannot be right", async () => {
    const shop = await workshop(db, SOURCE, dated);
    const first = "(1, 'a', @1), (2, 'a', @2), (3, 'a', @2), (4, 'a', @2), (5, 'a', @2), (6, 'a', @2), (7, 'a', NULL)";
    expect(await load(shop, first, 10)).toMatchObject({ datedByLoad: 1, ownTimes: true });
    const second = await load(
      shop,
      "(1, 'b', @5), (2, 'b', @2), (3, 'b', @1), (4, 'b', @25), (5, 'a', @15), (7, 'b', NULL), (8, 'a', @3)",
      20,
    );
    expect(second).toMatchObject({ datedByLoad: 4, counts: { inserted: 1, updated: 5, deleted: 1, unchanged: 1 } });
    expect(await history(shop)).toEqual([
      ...["1 a 1 5", "1 b 5 -", "2 a 2 20", "2 b 20 -", "3 a 2 20", "3 b 20 -", "4 a 2 20", "4 b 20 -"],
      ...["5 a 2 -", "6 a 2 20", "7 a 10 20", "7 b 20 -", "8 a 3 -"],
    ]);
    expect((await load(shop, "(4, 'c', @25), (6, 'a', @2)", 30)).datedByLoad).toBe(2);
    expect((await history(shop)).filter((line) => /^[46] [ac]/.test(line))).toEqual([
      "4 a 2 20",
      "4 c 30 -",
      "6 a 2 20",
      "6 a 30 -",
    ]);
    await shop.undo();
    await shop.undo();
    expect(await history(shop)).toHaveLength(7);
  });

  test("the preview filters the changes that the load dated", async () => {
    const shop = await workshop(
      db,
      `${SOURCE}; INSERT INTO $s.src VALUES (1, 'a', '${day(1)}'), (2, 'a', NULL)`,
      dated,
    );
    const { changes } = await shop.plan({ at: day(5) });
    const list = await changes.list(db.context(), { datedByLoad: true });
    expect(await list.page(db.context(), 0, 9)).toMatchObject([{ key: ["2"], at: `${day(5)}T00:00:00.000000Z` }]);
  });

  test("in a backfill, holds from the row's time up to the next load", async () => {
    const shop = await workshop(db, SOURCE, dated);
    await load(shop, "(1, 'a', @1)", 4);
    await load(shop, "(1, 'a', @1)", 20);
    await load(shop, "(1, 'b', @3)", 10);
    expect(await history(shop)).toEqual(["1 a 1 3", "1 b 3 20", "1 a 20 -"]);
  });

  test.each([true, false])(
    "ends a key that deleted_when marks at its row's time (with_delete: %s)",
    async (withDelete) => {
      const shop = await workshop(db, `${SOURCE}; ALTER TABLE $s.src ADD gone boolean`, {
        ...dated,
        deleted_when: "gone",
        with_delete: withDelete,
      });
      await load(shop, "(1, 'a', @1, NULL), (2, 'a', @1, false), (3, 'a', @1, true), (4, 'a', @1, false)", 5);
      await load(shop, "(1, NULL, @7, true), (2, 'a', @1, true), (3, 'a', @1, true)", 9);
      expect(await history(shop)).toEqual(["1 a 1 7", "2 a 1 9", withDelete ? "4 a 1 9" : "4 a 1 -"]);
      expect(await stored(shop)).toEqual(["id", "v", "changed"]);
    },
  );

  test("is refused where it is no time, or another option gives the time too", async () => {
    const shop = await workshop(
      db,
      `${SOURCE}; INSERT INTO $s.src VALUES (1, 'soon', NULL); ALTER TABLE $s.src ADD ok boolean`,
    );
    expect((await refusal(shop.apply({}, { updated_at: "ok" }))).message).toContain("boolean and not a time");
    expect((await refusal(shop.apply({}, { updated_at: "v" }))).codes).toEqual(["bad_time"]);
    expect((await refusal(shop.apply({ atColumn: "changed" }, dated))).codes).toEqual(["conflicting_options"]);
  });
});

describe("deleted_when", () => {
  test.each([true, false])("deletes in a replay (with_delete: %s)", async (withDelete) => {
    const shop = await workshop(db, "CREATE TABLE $s.src (day date, id int, v text, op text)", {
      at_column: "day",
      deleted_when: "op = 'D'",
      with_delete: withDelete,
    });
    await load(shop, "(@1, 1, 'a', 'I'), (@2, 1, NULL, 'D'), (@3, 1, 'a', 'I')");
    expect(await history(shop)).toEqual(["1 a 1 2", "1 a 3 -"]);
  });

  test("a source of nothing but deletes is not empty, and a wrong condition is named", async () => {
    const shop = await workshop(db, "CREATE TABLE $s.src (id int, v text, op text)", {
      deleted_when: "op = 'D'",
      with_delete: false,
      skip_if_empty: true,
    });
    await load(shop, "(1, 'a', 'I'), (2, 'a', 'I')", 1);
    expect(await load(shop, "(1, NULL, 'D')", 2)).toMatchObject({ skipped: false, counts: { deleted: 1 } });
    expect((await refusal(shop.apply({}, { deleted_when: "kind = 'D'" }))).message).toContain(
      "deleted_when cannot be used",
    );
  });
});

describe("event_time", () => {
  const LOG = "CREATE TABLE $s.src (id int, v text, at timestamptz, op text DEFAULT 'U', seq int)";
  const log = { event_time: "at", deleted_when: "op = 'D'", exclude_columns: ["seq"] };
  const ordered = { event_order: ["seq"], exclude_columns: [] };

  test("a late event ends at the next one, which left no boundary, and a delete may come before its insert", async () => {
    const shop = await workshop(db, LOG, log);
    await load(shop, "(1, 'a', @1, 'U'), (1, 'a', @9, 'U'), (2, NULL, @7, 'D')");
    expect(await load(shop, "(1, 'b', @5), (2, 'a', @2)")).toMatchObject({
      presentChanges: 0,
      counts: { inserted: 1, updated: 1 },
    });
    expect(await history(shop)).toEqual(["1 a 1 5", "1 b 5 9", "1 a 9 -", "2 a 2 7"]);
    expect(await stored(shop)).toEqual(["id", "v"]);
    expect(await shop.lines("SELECT max(jsonb_array_length(loads)) FROM $s.yore_runs")).toEqual(["0"]);
  });

  test("a tie is a blocker in one source, and restates from a later batch", async () => {
    const shop = await workshop(db, LOG, log);
    expect((await refusal(load(shop, "(1, 'a', @1), (1, 'b', @1)"))).message).toContain("event_order");
    await load(shop, "(1, 'a', @1), (1, 'a', @1)");
    expect((await load(shop, "(1, 'b', @1)")).notices.join()).toContain("1 event restates");
    expect(await history(shop)).toEqual(["1 b 1 -"]);
  });

  test("the highest event_order wins across batches, and with dates the last event of the day", async () => {
    const shop = await workshop(db, `${LOG}; CREATE TABLE $s.hist (id int, v text, valid_from date, valid_to date)`, {
      ...log,
      ...ordered,
    });
    await load(shop, `(1, 'b', @1, 'U', 2), (2, 'noon', '${day(1)} 12:00', 'U', 1)`);
    expect((await load(shop, `(1, 'a', @1, 'U', 1), (2, 'dawn', '${day(1)} 06:00', 'U', 2)`)).writes).toBe(false);
    await load(shop, "(1, 'c', @1, 'U', 3)");
    expect(await history(shop)).toEqual(["1 c 1 -", "2 noon 1 -"]);
  });

  test("a NULL or future time blocks its key, which can be left out", async () => {
    const shop = await workshop(db, LOG, log);
    const { codes, message } = await refusal(
      load(shop, "(1, 'a', @1), (2, 'a', NULL), (3, 'a', @1), (3, 'b', '2999-01-01')"),
    );
    expect([codes, message]).toEqual([["bad_time", "time_in_future"], expect.stringMatching(/id = 2.*id = 3/s)]);
    expect((await shop.apply({ leaveOut: "id > 1" })).leftOut).toBe(2);
    expect(await history(shop)).toEqual(["1 a 1 -"]);
  });

  test("fills the time before the first snapshot, and snapshots carry on after it", async () => {
    const shop = await workshop(db, LOG);
    const snapshots = { exclude_columns: ["at", "op", "seq"] };
    await load(shop, "(1, 'b')", 10, snapshots);
    await load(shop, "(1, 'a', @1), (1, 'b', @5), (2, 'a', @2), (1, 'c', @12), (1, 'c', @16)", {}, log);
    await load(shop, "(1, 'x')", 14, snapshots);
    await load(shop, "(1, 'd')", 20, snapshots);
    expect(await history(shop)).toEqual([
      "1 a 1 5",
      "1 b 5 12",
      "1 c 12 14",
      "1 x 14 16",
      "1 c 16 20",
      "1 d 20 -",
      "2 a 2 10",
    ]);
  });

  test("guards count deletes by their effect on the present", async () => {
    const shop = await workshop(db, LOG, log);
    await load(shop, "(1, 'a', @1), (1, 'a', @9)");
    expect((await load(shop, "(1, NULL, @5, 'D')", {}, {}, false)).counts.deleted).toBe(1);
    expect((await refusal(load(shop, "(1, NULL, @12, 'D')", {}, {}, false))).codes).toEqual(["too_many_deletes"]);
  });

  test("an event's own id is not taken for the key", async () => {
    const shop = await workshop(db, `${LOG}; ALTER TABLE $s.src ADD event serial PRIMARY KEY`, {
      ...log,
      key_columns: undefined,
    });
    expect((await refusal(shop.apply())).codes).toEqual(["no_key"]);
  });
});
