import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { check } from "../../../src/commands/check.ts";
import { useDatabase } from "../../support/database.ts";
import { dataOf, load, type Row, type Rules, type Version } from "./model.ts";
import {
  anyRules,
  anySnapshots,
  everyShape,
  fillSource,
  property,
  replay,
  type Shape,
  setUp,
  sideBySide,
} from "./shapes.ts";
import { day, type Workshop } from "./workshop.ts";

const db = useDatabase();
const DAYS = 9;

function dataColumns(rules: Rules) {
  return ["id", "a", "b", ...(rules.ignore ? [] : ["note"]), ...(rules.inplace ? [] : ["tag"])];
}

/** Rows with ids leave equal neighbours apart, so there the model's versions are cut wherever the table's are. */
async function expectHistory(shop: Workshop, shape: Shape, rules: Rules, history: Version[]) {
  const starts = shape.ids
    ? await shop.rows(`SELECT id, extract(day FROM ${shape.roles.valid_from}) FROM $s.hist`)
    : [];
  const cut = history.flatMap((version) => {
    const inside = starts.filter(
      ([id, at]) => id === version.id && Number(at) > version.from && Number(at) < (version.to ?? 99),
    );
    const bounds = [version.from, ...inside.map(([, at]) => Number(at)).sort((a, b) => a - b)];
    return bounds.map((from, index) => ({ ...version, from, to: bounds[index + 1] ?? version.to }));
  });
  const [stored, modelled] = await sideBySide(shop, shape, cut, dataColumns(rules));
  expect(stored).toEqual(modelled);
  expect((await check(db.context(), shop.definition())).findings).toEqual([]);
}

function inTimeOrder(snapshots: Row[][], rules: Rules) {
  const history: Version[] = [];
  for (const [index, rows] of snapshots.entries()) load(history, rows, index + 1, { ...rules, withDelete: true });
  return history;
}

const shuffled = anySnapshots.chain((snapshots) =>
  fc.tuple(fc.constant(snapshots), fc.shuffledSubarray([...snapshots.keys()], { minLength: snapshots.length })),
);

const anyRun = fc.record({
  at: fc.integer({ min: 1, max: DAYS - 2 }),
  until: fc.constantFrom("open", "open", 1, 2),
  where: fc.constantFrom(undefined, undefined, "k1"),
  leaveOut: fc.constantFrom(undefined, undefined, "k2"),
  withDelete: fc.boolean(),
});

describe.each(everyShape)("%s", (name, anyShape) => {
  const seed = name.length;

  test("full snapshots in any order give the history that time order gives", () =>
    property(
      seed,
      fc.tuple(anyShape, anyRules, shuffled, fc.nat(4)),
      async ([shape, anyDelete, [snapshots, order], together]) => {
        const rules = { ...anyDelete, withDelete: true };
        const shop = await setUp(db, shape, rules);
        // The last few go in as one replay, between the loads that are there by then.
        const replayed = order
          .slice(order.length - together)
          .filter((index) => together > 1 && snapshots[index].length > 0);
        for (const index of order.filter((each) => !replayed.includes(each))) {
          await fillSource(shop, snapshots[index]);
          await shop.apply({ at: day(index + 1) });
        }
        if (replayed.length > 0)
          await replay(
            shop,
            replayed.map((index) => [index + 1, snapshots[index]]),
          );
        await expectHistory(shop, shape, rules, inTimeOrder(snapshots, rules));
      },
    ));

  test("a load overwrites its interval and scope and nothing else, and undo restores each state exactly", () =>
    property(
      seed + 100,
      fc.tuple(anyShape, anyRules, anySnapshots, fc.array(anyRun, { minLength: 6, maxLength: 6 })),
      async ([shape, rules, snapshots, runs]) => {
        const shop = await setUp(db, shape, rules);
        const days: Row[][] = Array.from({ length: DAYS }, () => []);
        const states = [];
        let state = [];
        for (const [index, rows] of snapshots.entries()) {
          const { at, until, where, leaveOut, withDelete } = runs[index];
          const end = until === "open" ? DAYS + 1 : at + Number(until);
          const speaksFor = (row: Row) => (where === undefined || row.id === where) && row.id !== leaveOut;
          for (let each = at; each < end; each++) {
            const stays = (old: Row) => !speaksFor(old) || (!withDelete && !rows.some((row) => row.id === old.id));
            days[each - 1] = [...days[each - 1].filter(stays), ...rows.filter(speaksFor)];
          }
          await fillSource(shop, rows);
          const options = {
            at: day(at),
            until: until === "open" ? until : day(end),
            where: where && `id = '${where}'`,
            leaveOut: leaveOut && `id = '${leaveOut}'`,
          };
          const before = state;
          const summary = await shop.apply(options, { with_delete: withDelete });
          state = await shop.dump();
          expect(state.length - before.length).toBe(summary.rows.added - summary.rows.removed);
          if (summary.writes) states.push(before);
          else expect(state).toEqual(before);
        }
        const sameData = days.map((rows) =>
          rows.map((row) => ({ ...row, tag: rules.inplace ? dataOf(row, rules) : row.tag })),
        );
        await expectHistory(shop, shape, rules, inTimeOrder(sameData, rules));
        for (const earlier of states.reverse()) {
          await shop.undo();
          expect(await shop.dump()).toEqual(earlier);
        }
      },
    ));
});
