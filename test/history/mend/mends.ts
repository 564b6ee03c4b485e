import fc from "fast-check";
import { expect } from "vitest";
import { check } from "../../../src/commands/check.ts";
import { correctionOf } from "../../../src/commands/correct.ts";
import { mendUnattended } from "../../../src/commands/mend.ts";
import { retractionOf } from "../../../src/commands/retract.ts";
import type { TestDatabase } from "../../support/database.ts";
import type { Rules, Version } from "../engine/model.ts";
import { type Shape, sideBySide } from "../engine/shapes.ts";
import type { Workshop } from "../engine/workshop.ts";

export function mends(db: TestDatabase, shop: Workshop) {
  const write = async (mend, force = false) => (await mendUnattended(db.context(), mend, { force })).summary;
  return {
    correct: (correction) => write(correctionOf(shop.definition(), correction)),
    retract: (run: number, more = {}, force = false) => write(retractionOf(shop.definition(), { run, ...more }), force),

    /** Rows with ids leave equal neighbours apart, so there the model's versions are cut wherever the table's are. */
    async expectHistory(shape: Shape, rules: Rules, history: Version[]) {
      const starts = shape.ids
        ? await shop.rows(`SELECT id, extract(day FROM ${shape.roles.valid_from}) FROM $s.hist`)
        : [];
      const cut = history.flatMap((version) => {
        const inside = starts
          .filter(([id, at]) => id === version.id && Number(at) > version.from && Number(at) < (version.to ?? 99))
          .map(([, at]) => Number(at))
          .sort((a, b) => a - b);
        return [version.from, ...inside].map((from, index) => ({ ...version, from, to: inside[index] ?? version.to }));
      });
      const columns = ["id", "a", "b", ...(rules.ignore ? [] : ["note"]), ...(rules.inplace ? [] : ["tag"])];
      const [stored, modelled] = await sideBySide(shop, shape, cut, columns);
      expect(stored).toEqual(modelled);
      expect((await check(db.context(), shop.definition())).findings).toEqual([]);
    },
  };
}

/** Each case makes many runs, so there are few unless YORE_TEST_RUNS asks for more. */
export function property<T>(seed: number, arbitrary: fc.Arbitrary<T>, check: (value: T) => Promise<void>) {
  const numRuns = Number(process.env.YORE_TEST_RUNS ?? 6);
  return fc.assert(fc.asyncProperty(arbitrary, check), { seed, numRuns, endOnFailure: true });
}
