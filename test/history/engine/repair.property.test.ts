import fc from "fast-check";
import { expect, test } from "vitest";
import { check } from "../../../src/commands/check.ts";
import { mendUnattended } from "../../../src/commands/mend.ts";
import { firstDisputes, repairing } from "../../../src/commands/repair.ts";
import { literal } from "../../../src/warehouse/sql.ts";
import { useDatabase } from "../../support/database.ts";
import { anySnapshots, everyShape, property, replay, type Shape, setUp } from "./shapes.ts";
import type { Workshop } from "./workshop.ts";

const db = useDatabase();

const harms = ["copy", "rival", "inner", "reopen", "extend", "empty", "negative", "startless", "mark"] as const;
const anyDamage = fc.array(
  fc.record({ harm: fc.constantFrom(...harms), row: fc.nat(), days: fc.integer({ min: 1, max: 4 }) }),
  {
    minLength: 1,
    maxLength: 7,
    size: "max",
  },
);

async function loaded(shape: Shape, snapshots, rules = { withDelete: true, ignore: false, inplace: false }) {
  const shop = await setUp(db, shape, rules);
  const anchor = { id: "k9", a: "x", b: "1", note: "n", tag: "t" };
  await replay(
    shop,
    snapshots.map((rows, index) => [3 * index + 1, [...rows, anchor]]),
  );
  return shop;
}

/** Gives the keys that it has touched. */
async function damage(shop: Workshop, { roles }: Shape, blows) {
  const { valid_from: from, valid_to: to, ...marks } = roles;
  const guards = await shop.rows(
    `SELECT coalesce('ALTER TABLE $s.hist DROP CONSTRAINT ' || conname, 'DROP INDEX ' || indexrelid::regclass)
     FROM pg_index LEFT JOIN pg_constraint ON conindid = indexrelid WHERE indrelid = '$s.hist'::regclass AND NOT indisprimary
     UNION SELECT 'ALTER TABLE $s.hist DROP CONSTRAINT IF EXISTS hist_check'`,
  );
  for (const sql of [...guards.flat(), `ALTER TABLE $s.hist ALTER ${from} DROP NOT NULL`]) await shop.exec(sql);
  const columns = await shop.lines(
    "SELECT attname FROM pg_attribute WHERE attrelid = '$s.hist'::regclass AND attnum > 0 AND attidentity = ''",
  );
  const touched = new Set();
  // Citus lets an UPDATE compute only what no setting bears on.
  const [[type]] = await shop.rows(
    `SELECT atttypid::regtype FROM pg_attribute WHERE attrelid = '$s.hist'::regclass AND attname = '${from}'`,
  );
  const zone = type.includes("with time") ? "AT TIME ZONE 'UTC'" : "";
  for (const { harm, row, days } of blows) {
    const all = await shop.rows("SELECT ctid, id FROM $s.hist t ORDER BY t::text");
    if (all.length === 0) break;
    const [ctid, id] = all[row % all.length];
    touched.add(id);
    const later = (count: number) => `(${from} ${zone} + interval '${count} days') ${zone}`;
    const copy = (changed = {}) =>
      `INSERT INTO $s.hist (${columns}) SELECT ${columns.map((name) => changed[name] ?? name)} FROM $s.hist`;
    const set = (what: string) => `UPDATE $s.hist SET ${what}`;
    const judged = Object.entries(marks).filter(([role]) => role !== "is_deleted");
    const mark = judged[days % judged.length]?.[1];
    const [[other]] = await shop.rows(`SELECT ${mark ?? "a"}::text FROM $s.hist t ORDER BY t::text DESC LIMIT 1`);
    const statement = {
      copy: copy(),
      rival: copy({ a: "'rival'" }),
      inner: copy({ a: `'inner ${days}'`, [from]: later(1), [to]: `coalesce(${later(1 + days)}, ${to})` }),
      reopen: set(`${to} = 'infinity'`),
      extend: set(`${to} = coalesce(${later(3 * days + 1)}, ${to})`),
      empty: copy({ [to]: `coalesce(${from}, '-infinity')` }),
      negative: set(`${to} = coalesce(${later(-days)}, ${to})`),
      startless: set(`${from} = NULL`),
      mark: set(mark ? `${mark} = ${literal(other)}` : "a = a"),
    }[harm];
    await shop.exec(`${statement} WHERE ctid = '${ctid}' AND id IS NOT DISTINCT FROM ${literal(id)}`);
  }
  return touched;
}

/** For each key and day: the values of the row with the latest start that covers it, if that is live. */
function answers(shop: Workshop, { options, roles: { valid_from, valid_to, is_deleted } }: Shape) {
  const end = options.period_end === "inclusive" ? `${valid_to} + interval '1 day'` : valid_to;
  const live = is_deleted ? `${is_deleted}::text NOT IN ('True', 'true', 'Y', '1')` : "true";
  return shop.lines(
    `SELECT * FROM (SELECT DISTINCT ON (id, d) id, d, ${live} AS live, a, b, note, tag
       FROM $s.hist, generate_series(timestamp '2023-12-30 12:00', '2024-02-15', '1 day') d
       WHERE coalesce(${valid_from}, '-infinity') <= d AND (${valid_to} IS NULL OR ${end} > d)
       ORDER BY id, d, ${valid_from} DESC NULLS LAST) a WHERE live ORDER BY id, d`,
  );
}

async function repair(shop: Workshop, options = {}) {
  const context = db.context();
  const mend = await repairing(context, shop.definition(), options);
  return mendUnattended(context, mend).catch((error) => {
    if (!error.has?.("nothing_to_repair")) throw error;
  });
}

const codes = async (shop: Workshop) => (await check(db.context(), shop.definition())).findings.map(({ code }) => code);

test.each(everyShape)("%s: a repair passes check, spares sound keys, and is undone exactly", (_, anyShape) =>
  property(14, fc.tuple(anyShape, anySnapshots, anyDamage, fc.nat()), async ([shape, snapshots, blows, side]) => {
    const shop = await loaded(shape, snapshots);
    const touched = await damage(shop, shape, blows);
    const sound = async () =>
      (await shop.rows("SELECT id, t::text FROM $s.hist t ORDER BY 2")).filter(([id]) => !touched.has(id));
    const [before, soundBefore, answered] = [await shop.dump(), await sound(), await answers(shop, shape)];
    const { first } = await firstDisputes(db.context(), shop.definition());
    const keep = first.map(({ sides }) => sides[side % sides.length].mark);
    const found = await codes(shop);

    const receipt = await repair(shop, { keep });
    expect(receipt !== undefined).toBe(found.length > 0);
    expect(await codes(shop)).toEqual([]);
    expect(await sound()).toEqual(soundBefore);
    if (keep.length === 0) expect(await answers(shop, shape)).toEqual(answered);
    if (!receipt) return;
    const { added, removed } = receipt.summary.rows;
    expect((await shop.dump()).length).toBe(before.length + added - removed);
    await shop.undo();
    expect(await shop.dump()).toEqual(before);
  }),
);

test("a merge gives the history that ignoring the column all along would", () =>
  property(
    15,
    fc.tuple(fc.oneof(...everyShape.map(([, anyShape]) => anyShape)), anySnapshots, fc.boolean()),
    async ([shape, snapshots, inplace]) => {
      const noisy = await loaded(shape, snapshots, { withDelete: true, ignore: false, inplace });
      const quiet = await loaded(shape, snapshots, { withDelete: true, ignore: true, inplace });
      const before = await noisy.dump();
      const receipt = await repair(noisy, { merge: true, definition: { ignoreColumns: ["note"] } });
      const { is_deleted } = shape.roles;
      // A tombstone's values mean nothing.
      const values = `CASE WHEN ${is_deleted ? `${is_deleted}::text NOT IN ('True', 'true', 'Y', '1')` : "true"} THEN ROW(a, b, note, tag) END`;
      const rows = `SELECT ROW(id, ${values}, ${Object.values(shape.roles)})::text FROM $s.hist ORDER BY 1`;
      expect(await noisy.lines(rows)).toEqual(await quiet.lines(rows));
      if (receipt) await noisy.undo();
      expect(await noisy.dump()).toEqual(before);
    },
  ));
