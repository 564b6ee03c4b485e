import fc from "fast-check";
import { expect, test } from "vitest";
import { check } from "../../../src/commands/check.ts";
import { useDatabase } from "../../support/database.ts";
import { everyShape, setUp } from "../engine/shapes.ts";
import { day } from "../engine/workshop.ts";
import { mends, property } from "./mends.ts";

const db = useDatabase();

const DAYS = Array.from({ length: 12 }, (_, index) => index + 1);
const GONE = "-";
const anyValue = fc.constantFrom("x", "x", "y", "z", GONE);
const anyEvent = fc.record({ at: fc.constantFrom(2, 4, 6, 8, 10), value: anyValue });
const anyRun = fc.oneof(
  fc.record({ events: fc.uniqueArray(anyEvent, { selector: ({ at }) => at, minLength: 1, maxLength: 3 }) }),
  fc.record({ again: fc.constant(true) }),
  fc.record({ snapshot: fc.constantFrom(3, 5, 7, 9), value: anyValue }),
  {
    weight: 2,
    arbitrary: fc.record({ from: fc.constantFrom(...DAYS), days: fc.integer({ min: 1, max: 6 }), value: anyValue }),
  },
);

/** One key's value on each day, the days of which something is known, and what corrections have overruled there. */
function model() {
  const state = [GONE, ...DAYS.map(() => GONE)];
  const [known, seen, overruled] = [new Set<number>(), new Set<number>(), new Set<string>()];
  const claim = (at: number, value: string) => {
    for (let each = at; each <= 12 && (each === at || !(known.has(each) || seen.has(each))); each++)
      state[each] = value;
  };
  return {
    state: () => state.slice(1),
    event(at: number, value: string) {
      if (!overruled.has(`${at} ${value}`)) claim(at, value);
      known.add(at);
    },
    snapshot(at: number, value: string) {
      claim(at, value);
      seen.add(at);
    },
    correct(from: number, to: number, value: string) {
      for (const at of DAYS.filter((at) => at >= from && at < to && ![GONE, value].includes(state[at]))) {
        if (known.has(at)) overruled.add(`${at} ${state[at]}`);
        state[at] = value;
      }
      for (const at of DAYS) if (state[at] !== state[at - 1]) known.add(at);
    },
  };
}

test("events, their repeats, snapshots and corrections, in any order, give the model's value on each day", () =>
  property(
    77,
    fc.tuple(
      fc.oneof(...everyShape.map(([, shape]) => shape)),
      fc.array(anyRun, { minLength: 5, maxLength: 9, size: "max" }),
    ),
    async ([shape, runs]) => {
      const shop = await setUp(db, shape, { withDelete: true, ignore: false, inplace: false });
      await shop.exec("ALTER TABLE $s.src ADD at date, ADD gone boolean");
      const [expected, sent] = [model(), new Map<number, string>()];
      const load = async (rows: [number, string][], options = {}, more = {}) => {
        const values = rows.map(([at, value]) => `('k', '${value}', '${day(at)}', ${value === GONE})`);
        await shop.exec(`DELETE FROM $s.src; INSERT INTO $s.src (id, a, at, gone) VALUES ${values}`);
        await shop.apply(options, { deleted_when: "gone", ...more });
      };
      const { valid_from, valid_to, is_deleted } = shape.roles;
      for (const run of [{ events: [{ at: 1, value: "x" }] }, ...runs]) {
        if ("snapshot" in run) {
          await load([[1, run.value]], { at: day(run.snapshot), until: "next" }, { exclude_columns: ["at"] });
          expected.snapshot(run.snapshot, run.value);
        } else if ("from" in run) {
          const to = run.from + run.days;
          const what = run.value === GONE ? { delete: true } : { set: [{ column: "a", value: run.value }] };
          await mends(db, shop).correct({
            where: "true",
            from: day(run.from),
            to: to > 12 ? undefined : day(to),
            ...what,
          });
          expected.correct(run.from, to, run.value);
        } else {
          const events = "events" in run ? run.events.map(({ at, value }): [number, string] => [at, value]) : [...sent];
          await load(events, {}, { event_time: "at" });
          for (const [at, value] of events) sent.set(at, value) && expected.event(at, value);
        }
        const stored = await shop.lines(`SELECT a FROM generate_series(1, 12) n LEFT JOIN $s.hist
          ON date '2023-12-31' + n >= ${valid_from} AND (date '2023-12-31' + n < ${valid_to} + interval '${shape.step ?? 0}') IS NOT FALSE
          AND ${is_deleted ?? false}::text NOT IN ('true', 'True', 'Y', '1') ORDER BY n`);
        expect(stored).toEqual(expected.state());
      }
      expect((await check(db.context(), shop.definition())).findings).toEqual([]);
    },
  ));
