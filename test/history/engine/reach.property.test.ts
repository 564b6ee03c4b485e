import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { check } from "../../../src/commands/check.ts";
import { useDatabase } from "../../support/database.ts";
import type { Row } from "./model.ts";
import { anySnapshots, everyShape, fillSource, lastKey, property, replay, type Shape, setUp } from "./shapes.ts";
import { day, type Workshop } from "./workshop.ts";

const db = useDatabase();
const DAYS = [1, 2, 3, 4, 5, 6, 7, 8, 9];
const KEYS = ["k1", "k2", "k3", "", lastKey];
const rules = { withDelete: true, ignore: true, inplace: false };

const anyRun = fc.record({
  days: fc.subarray(DAYS, { minLength: 1, maxLength: 3 }),
  snapshots: anySnapshots,
  scoped: fc.constantFrom(false, false, true),
  withDelete: fc.constantFrom(true, true, false),
});

/** What each key reads as on each day; undefined where it is not live. */
async function statesOf(shop: Workshop, { roles, step = "0" }: Shape) {
  const live = roles.is_deleted ? `${roles.is_deleted}::text NOT IN ('true', 'True', 'Y', '1')` : "true";
  const rows = await shop.rows(
    `SELECT d, id, json_build_array(a, b, tag) FROM generate_series(1, 9) d JOIN $s.hist ON ${live}
     AND ${roles.valid_from}::date <= date '2023-12-31' + d AND coalesce((${roles.valid_to} + interval '${step}')::date > date '2023-12-31' + d, true)`,
  );
  const states = new Map(rows.map(([at, id, values]) => [`${at} ${id}`, values.replaceAll(" ", "")]));
  return (at: number, id: string | null) => states.get(`${at} ${id}`);
}

const stateOf = (row?: Row) => row && JSON.stringify([row.a, row.b && Number(row.b), row.tag]);

/** Fills the table as another tool would: with no trace in the ledger. Gives what its runs saw. */
async function adopt(shop: Workshop, shape: Shape, snapshots: Row[][]) {
  for (const [index, rows] of snapshots.slice(0, 3).entries()) {
    await fillSource(shop, rows);
    await shop.apply({ at: day(3 + 2 * index) });
  }
  await shop.exec("DELETE FROM $s.yore_runs");
  const state = await statesOf(shop, shape);
  const startsLater = (id, at) => DAYS.find((each) => state(each, id)) > at;
  return DAYS.filter((at) => KEYS.some((id) => state(at, id) !== state(at - 1, id))).map((at) => ({
    at,
    saw: (id) => !startsLater(id, at),
  }));
}

describe.each(everyShape)("%s", (name, anyShape) => {
  test("a load in the past changes nothing that is known from a later time, and a replay is its loads one by one", () =>
    property(
      name.length + 200,
      fc.tuple(anyShape, fc.option(anySnapshots, { freq: 2 }), fc.array(anyRun, { minLength: 3, maxLength: 3 })),
      async ([shape, adopted, runs]) => {
        const [shop, oneByOne] = [await setUp(db, shape, rules), await setUp(db, shape, rules)];
        const known = adopted ? await adopt(shop, shape, adopted) : [];
        if (adopted) await adopt(oneByOne, shape, adopted);
        let before = adopted ? await statesOf(shop, shape) : () => undefined;

        for (const { days, snapshots, scoped, withDelete } of runs) {
          const loads = days
            .map((at, index): [number, Row[]] => [at, snapshots[index] ?? []])
            .filter(([, rows]) => rows.length > 0);
          if (loads.length === 0) continue;
          const options = { until: "next", where: scoped ? "id = 'k1'" : undefined };
          for (const [at, rows] of loads) {
            for (const each of loads.length === 1 ? [shop, oneByOne] : [oneByOne]) {
              await fillSource(each, rows);
              await each.apply({ ...options, at: day(at) }, { with_delete: withDelete });
            }
          }
          if (loads.length > 1) await replay(shop, loads, options, { with_delete: withDelete });

          const [after, twin] = [await statesOf(shop, shape), await statesOf(oneByOne, shape)];
          for (const [at, id] of DAYS.flatMap((each) => KEYS.map((key) => [each, key] as const))) {
            const what = `${id} on day ${at}`;
            const rows = loads.find(([time]) => time === at)?.[1];
            const row = rows?.find((each) => each.id === id);
            const inScope = !scoped || id === "k1";
            const seen = known.some((load) => load.at === at && load.saw(id, before));
            expect(after(at, id), what).toBe(twin(at, id));
            if (inScope && (row || (rows && withDelete))) expect(after(at, id), what).toBe(stateOf(row));
            else if (!inScope || at < loads[0][0] || seen) expect(after(at, id), what).toBe(before(at, id));
          }
          for (const [at] of scoped ? [] : loads) {
            known.push({
              at,
              saw: (id, now) => withDelete || (after(at, id) !== undefined && now(at, id) !== undefined),
            });
          }
          before = after;
        }
        if (known.length > 0) expect((await check(db.context(), shop.definition())).findings).toEqual([]);
      },
    ));
});
