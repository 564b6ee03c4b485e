import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { useDatabase } from "../../support/database.ts";
import { dataOf, load, type Row, type Rules, type Version } from "../engine/model.ts";
import { anyRules, anySnapshots, everyShape, fillSource, replay, setUp, shapes } from "../engine/shapes.ts";
import { day } from "../engine/workshop.ts";
import { mends, property } from "./mends.ts";

const db = useDatabase();
const anyPicks = fc.array(fc.nat(59), { minLength: 6, maxLength: 6 });

function modelled(snapshots: Row[][], without: number[], rules: Rules) {
  const history: Version[] = [];
  for (const [index, rows] of snapshots.entries()) if (!without.includes(index)) load(history, rows, index + 1, rules);
  return history;
}

describe.each(everyShape)("%s", (_, anyShape) => {
  test("retracting full loads, made in any order, equals never making them; undo brings them back", () =>
    property(
      141,
      fc.tuple(anyShape, anyRules, anySnapshots, anyPicks, fc.boolean()),
      async ([shape, given, snapshots, picks, shuffled]) => {
        const rules = { ...given, withDelete: true };
        const shop = await setUp(db, shape, rules);
        const { retract, expectHistory } = mends(db, shop);
        const order = [...snapshots.keys()].sort((a, b) => (shuffled ? picks[a] - picks[b] : 0));
        for (const index of order) {
          await fillSource(shop, snapshots[index]);
          await shop.apply({ at: day(index + 1) });
        }
        const gone: number[] = [];
        for (const index of new Set(picks.slice(0, 2).map((pick) => pick % snapshots.length))) {
          const before = await shop.dump();
          const take = () => retract(order.indexOf(index) + 1, {}, true);
          if ((await take()).writes) {
            await shop.undo();
            expect(await shop.dump()).toEqual(before);
            await take();
          }
          gone.push(index);
          await expectHistory(shape, rules, modelled(snapshots, gone, rules));
        }
      },
    ));
});

const rules = { withDelete: true, ignore: false, inplace: false };

test.each(shapes)("$name: a later backfill goes past the time of a retracted load", async (shape) => {
  const shop = await setUp(db, shape, rules);
  const { retract, expectHistory } = mends(db, shop);
  const snapshots = ["x", "y", "bad"].map((a) => [{ id: "k1", a, b: "1", note: "n", tag: "t" }]);
  const apply = async (index: number) => {
    await fillSource(shop, snapshots[index]);
    await shop.apply({ at: day(index + 1) });
  };
  for (const index of [0, 2]) await apply(index);
  await retract(2);
  await apply(1);
  await expectHistory(shape, rules, modelled(snapshots, [2], rules));
});

test("retracting a replay equals never making it, whichever loads lie between its snapshots", () =>
  property(
    142,
    fc.tuple(fc.constantFrom(...shapes), anySnapshots, anyPicks, fc.boolean()),
    async ([shape, snapshots, picks, first]) => {
      const shop = await setUp(db, shape, rules);
      const { retract, expectHistory } = mends(db, shop);
      const replayed = [...snapshots.keys()].filter((index) => picks[index] % 3 > 0 && snapshots[index].length > 0);
      if (replayed.length === 0) return;
      const others = [...snapshots.keys()].filter((index) => !replayed.includes(index));
      const replayThem = () =>
        replay(
          shop,
          replayed.map((index) => [index + 1, snapshots[index]]),
        );
      if (first) await replayThem();
      for (const index of others) {
        await fillSource(shop, snapshots[index]);
        await shop.apply({ at: day(index + 1) });
      }
      if (!first) await replayThem();
      await retract(first ? 1 : others.length + 1);
      await expectHistory(shape, rules, modelled(snapshots, replayed, rules));
    },
  ));

test.each(["load", "change"])("without deletes, --until %s equals never making the load", (until) =>
  property(143, fc.tuple(anySnapshots, fc.nat(59)), async ([snapshots, pick]) => {
    const kept = { ...rules, withDelete: false };
    const shop = await setUp(db, shapes[0], kept);
    const { retract, expectHistory } = mends(db, shop);
    const state = new Map<string | null, Row>();
    // A source that lists every key that it ever had, or one that brings only what has changed.
    const feeds = snapshots.map((rows) => {
      const changed = rows.filter((row) => !state.has(row.id) || dataOf(state.get(row.id), kept) !== dataOf(row, kept));
      for (const row of rows) state.set(row.id, row);
      return until === "load" ? [...state.values()] : changed;
    });
    for (const [index, rows] of feeds.entries()) {
      await fillSource(shop, rows);
      await shop.apply({ at: day(index + 1) });
    }
    const index = pick % feeds.length;
    await retract(index + 1, { until });
    await expectHistory(shapes[0], kept, modelled(feeds, [index], kept));
  }),
);
