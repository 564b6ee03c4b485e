import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { check } from "../../../src/commands/check.ts";
import { useDatabase } from "../../support/database.ts";
import { load, type Row, type Version } from "./model.ts";
import { everyShape, lastKey, property, setUp, sideBySide } from "./shapes.ts";
import { day } from "./workshop.ts";

const db = useDatabase();
const rules = { withDelete: true, ignore: true, inplace: false };

const anyEvent = fc.record({
  id: fc.constantFrom("k1", "k1", "k2", lastKey),
  at: fc.integer({ min: 1, max: 7 }),
  seq: fc.integer({ min: 8, max: 11 }),
  a: fc.constantFrom("x", "x", "y", null),
  gone: fc.constantFrom(false, false, false, true),
});

/** The events, and batches that hold each of them at least once. */
const anyLog = fc.boolean().chain((ordered) =>
  fc
    .uniqueArray(anyEvent, {
      selector: ({ id, at, seq }) => `${id} ${at} ${ordered && seq}`,
      minLength: 3,
      maxLength: 12,
      size: "max",
    })
    .chain((events) =>
      fc.record({
        ordered: fc.constant(ordered),
        events: fc.constant(events),
        batches: fc.array(fc.subarray([0, 1, 2, 3], { minLength: 1, maxLength: 2 }), {
          minLength: events.length,
          maxLength: events.length,
        }),
      }),
    ),
);

function allAtOnce(events) {
  const history: Version[] = [];
  const state = new Map<string | null, Row>();
  for (let at = 1; at <= 7; at++) {
    for (const { id, a, gone } of events.filter((event) => event.at === at).sort((x, y) => x.seq - y.seq)) {
      if (gone) state.delete(id);
      else state.set(id, { id, a, b: null, note: "n", tag: "t" });
    }
    load(history, [...state.values()], at, rules);
  }
  return history;
}

// A surrogate key keeps equal neighbours apart, since facts may refer to either.
describe.each(everyShape.filter(([name]) => !/surrogate/.test(name)))("%s", (name, anyShape) => {
  test("the same events in any batches, in any order and with repeats, give the history of all at once", () =>
    property(
      name.length + 300,
      fc.tuple(anyShape, anyLog, fc.nat(3)),
      async ([shape, { ordered, events, batches }, undone]) => {
        const shop = await setUp(db, shape, rules);
        await shop.exec("ALTER TABLE $s.src ADD at date, ADD seq text, ADD op text");
        const log = {
          event_time: "at",
          event_order: ordered ? ["seq"] : [],
          exclude_columns: ordered ? [] : ["seq"],
          deleted_when: "op = 'D'",
        };
        const send = async (batch) => {
          const values = batch.map(
            ({ id, a, at, seq, gone }) =>
              `INSERT INTO $s.src VALUES (${id ? `'${id}'` : null}, ${a && !gone ? `'${a}'` : null}, NULL, 'n', 't', '${day(at)}', ${seq}, '${gone ? "D" : "U"}');`,
          );
          await shop.exec(`DELETE FROM $s.src; ${values.join("")}`);
          return shop.apply({}, log);
        };

        for (const batch of [0, 1, 2, 3]) {
          await send(events.filter((_, index) => batches[index].includes(batch)));
          // What is undone leaves no memory either.
          if (batch === undone && (await send([1, 3, 4, 6].map((at) => ({ id: "k1", a: "z", at, seq: 99 })))).writes)
            await shop.undo();
        }
        const [stored, modelled] = await sideBySide(shop, shape, allAtOnce(events), ["id", "a"]);
        expect(stored).toEqual(modelled);
        expect((await check(db.context(), shop.definition())).findings).toEqual([]);
        // An event whose boundary was merged away is remembered anew, once.
        expect((await send(events)).rows).toEqual({ added: 0, altered: 0, removed: 0 });
        expect((await send(events)).writes).toBe(false);
      },
    ));
});
