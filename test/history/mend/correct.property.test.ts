import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { useDatabase } from "../../support/database.ts";
import { load, type Row, type Version } from "../engine/model.ts";
import { anyRules, anySnapshots, everyShape, fillSource, setUp } from "../engine/shapes.ts";
import { day } from "../engine/workshop.ts";
import { mends, property } from "./mends.ts";

const db = useDatabase();
const DAYS = Array.from({ length: 14 }, (_, index) => index + 1);

const anyCorrection = fc.record({
  way: fc.constantFrom("set", "set", "sql", "where", "delete", "like", "move"),
  pick: fc.nat(99),
  from: fc.integer({ min: 1, max: 12 }),
  days: fc.constantFrom(1, 2, 3, 6, 99),
  a: fc.constantFrom("x", "y", "z", null),
});

const holding = (history: Version[], id: Row["id"], at: number) =>
  history.find((version) => version.id === id && version.from <= at && at < (version.to ?? 99));

/** The correction, and what a key's row is afterwards on a day. */
function modelOf(history: Version[], { way, pick, from, days, a }) {
  const chosen = history[pick % history.length];
  const to = from + days > 13 ? 99 : from + days;
  const set = [{ column: "a", value: a }];
  const keys = [[chosen.id]];
  const [correction, inside] = {
    set: [{ keys, set }, (row, id) => (row && id === chosen.id ? { ...row, a } : row)],
    sql: [{ set: [{ column: "b", sql: "b * 2" }] }, (row) => row && { ...row, b: row.b && String(row.b * 2) }],
    where: [{ where: "a = 'x'", set }, (row) => (row?.a === "x" ? { ...row, a } : row)],
    delete: [{ keys, delete: true }, (row, id) => (id === chosen.id ? undefined : row)],
    like: [{ keys, like: day(chosen.from) }, (row, id) => (id === chosen.id ? chosen : row)],
    move: [{ keys, set, move: day(chosen.from) }, (row, id) => (id === chosen.id ? { ...chosen, a } : row)],
  }[way];
  function after(id: Row["id"], at: number) {
    const row = holding(history, id, at);
    if (at >= from && at < to) return inside(row, id);
    if (way !== "move" || row !== chosen) return row;
    return holding(history, id, at < from ? chosen.from - 1 : (chosen.to ?? 99));
  }
  const misses = way === "set" && !DAYS.some((at) => at >= from && at < to && holding(history, chosen.id, at));
  return { correction: { ...correction, from: day(from), to: to === 99 ? undefined : day(to) }, after, misses };
}

describe.each(everyShape)("%s", (_, anyShape) => {
  test("a correction gives the history of the corrected days, and undo takes it back", () =>
    property(
      144,
      fc.tuple(anyShape, anyRules, anySnapshots, fc.array(anyCorrection, { minLength: 2, maxLength: 3 })),
      async ([shape, rules, snapshots, corrections]) => {
        const shop = await setUp(db, shape, rules);
        const { correct, expectHistory } = mends(db, shop);
        let history: Version[] = [];
        for (const [index, rows] of snapshots.entries()) {
          await fillSource(shop, rows);
          await shop.apply({ at: day(index * 2 + 2) });
          load(history, rows, index * 2 + 2, rules);
        }
        for (const drawn of corrections) {
          // Where rows have ids, a version of the model may be several rows, of which a move takes one.
          if (history.length === 0 || (shape.ids && drawn.way === "move" && drawn !== corrections[0])) return;
          const { correction, after, misses } = modelOf(history, drawn);
          if (misses) {
            await expect(correct(correction)).rejects.toThrow("no version in that time");
            continue;
          }
          const before = await shop.dump();
          if ((await correct(correction)).writes) {
            await shop.undo();
            expect(await shop.dump()).toEqual(before);
            await correct(correction);
          }
          const ids = [...new Set(history.map(({ id }) => id))];
          const days = DAYS.map((at) => ids.flatMap((id) => after(id, at) ?? []));
          history = [];
          for (const [index, rows] of days.entries()) load(history, rows, index + 1, { ...rules, withDelete: true });
          await expectHistory(shape, rules, history);
        }
      },
    ));
});
