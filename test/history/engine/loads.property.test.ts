import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { useDatabase } from "../../support/database.ts";
import { load, type Row, type Version } from "./model.ts";
import { anyRules, anySnapshots, everyShape, fillSource, property, replay, setUp, sideBySide } from "./shapes.ts";
import { day } from "./workshop.ts";

const db = useDatabase();
const ALL = ["id", "a", "b", "note", "tag"];

describe.each(everyShape)("%s", (name, anyShape) => {
  const seed = name.length;

  test("loads in time order agree with the model, and loading again changes nothing", () =>
    property(seed, fc.tuple(anyShape, anyRules, anySnapshots), async ([shape, rules, snapshots]) => {
      const shop = await setUp(db, shape, rules);
      const history: Version[] = [];
      for (const [index, rows] of snapshots.entries()) {
        await fillSource(shop, rows);
        const { counts } = await shop.apply({ at: day(index + 1) });
        expect(counts).toEqual(load(history, rows, index + 1, rules));
      }
      const [stored, modelled] = await sideBySide(shop, shape, history, ALL);
      expect(stored).toEqual(modelled);
      for (const at of [day(snapshots.length), day(20)]) expect((await shop.apply({ at })).writes).toBe(false);
    }));

  test("a replay gives the rows and the counts of its loads one by one, and can be undone", () =>
    property(
      seed + 100,
      fc.tuple(anyShape, anyRules, anySnapshots, fc.nat(3)),
      async ([shape, rules, all, loadedBefore]) => {
        // In a table of dated rows, an empty snapshot leaves no trace.
        const snapshots = [...all.entries()]
          .filter(([, rows]) => rows.length > 0)
          .map(([index, rows]): [number, Row[]] => [index + 1, rows]);
        fc.pre(snapshots.length > loadedBefore);
        const shop = await setUp(db, shape, rules);
        const history: Version[] = [];
        const counts = snapshots.map(([at, rows]) => load(history, rows, at, rules));
        for (const [at, rows] of snapshots.slice(0, loadedBefore)) {
          await fillSource(shop, rows);
          await shop.apply({ at: day(at) });
        }
        const before = loadedBefore > 0 ? await shop.dump() : [];
        const { loads, rows, writes } = await replay(shop, snapshots.slice(loadedBefore));
        expect(loads).toMatchObject(counts.slice(loadedBefore));
        const [stored, modelled] = await sideBySide(shop, shape, history, ALL);
        expect(stored).toEqual(modelled);
        expect(rows.added).toBe(stored.length - before.length);
        if (writes) await shop.undo();
        expect(await shop.dump()).toEqual(before);
      },
    ));
});
