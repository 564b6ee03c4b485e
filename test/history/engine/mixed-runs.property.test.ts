import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { applyPlan } from "../../../src/commands/apply.ts";
import { check } from "../../../src/commands/check.ts";
import { correctionOf } from "../../../src/commands/correct.ts";
import { mendUnattended, planMend } from "../../../src/commands/mend.ts";
import { retractionOf } from "../../../src/commands/retract.ts";
import { mendOfSaved, savePlan } from "../../../src/commands/saved-plan.ts";
import { readSavedPlan } from "../../../src/history/saved/restore.ts";
import { Refusal } from "../../../src/refusal.ts";
import { neverAborted, useDatabase } from "../../support/database.ts";
import { property } from "../mend/mends.ts";
import { everyShape, setUp, sideBySide } from "./shapes.ts";
import { day, type Workshop } from "./workshop.ts";

const db = useDatabase();

const anyDay = fc.integer({ min: 1, max: 12 });
const anyKey = fc.constantFrom("k1", "k2", "k3");
const anyRow = fc.record({ id: anyKey, a: fc.constantFrom("x", "y"), at: anyDay, gone: fc.nat(3).map((n) => n === 0) });
const anyRun = fc.record({
  kind: fc.constantFrom("snapshot", "snapshot", "updated_at", "log", "log", "replay", "correct", "delete", "retract"),
  rows: fc.uniqueArray(anyRow, { selector: ({ id, at }) => `${id} ${at}`, minLength: 1, maxLength: 5, size: "max" }),
  at: anyDay,
  days: fc.integer({ min: 1, max: 5 }),
});
type Run = typeof anyRun extends fc.Arbitrary<infer Value> ? Value : never;

/** `loads` are the numbers of the loads so far. */
async function plan(shop: Workshop, { kind, rows, at, days }: Run, loads: number[]) {
  const mend = (made) => planMend(db.context(), made);
  if (kind === "retract") return mend(retractionOf(shop.definition(), { run: loads[at % loads.length] }));
  if (kind === "correct" || kind === "delete") {
    const what = kind === "delete" ? { delete: true } : { set: [{ column: "a", word: rows[0].a }] };
    const to = days < 5 ? day(at + days) : undefined;
    return mend(correctionOf(shop.definition(), { keys: [[rows[0].id]], from: day(at), to, ...what }));
  }
  const many = kind === "log" || kind === "replay";
  const values = rows
    .filter((row, index) => many || rows.findIndex(({ id }) => id === row.id) === index)
    .map((row) => `('${row.id}', '${row.a}', '1', 'n', 't', '${day(row.at)}', ${row.gone})`);
  await shop.exec(`DELETE FROM $s.src; INSERT INTO $s.src VALUES ${values}`);
  const marked = { deleted_when: "gone" };
  if (kind === "log") return shop.plan({}, { ...marked, event_time: "at" });
  if (kind === "replay") return shop.plan({ atColumn: "at", until: "next" }, marked);
  const dating = kind === "snapshot" ? { exclude_columns: ["at"] } : { updated_at: "at", on_new_column: "ignore" };
  return shop.plan({ at: day(at), until: "next" }, { ...marked, ...dating });
}

async function write(shop: Workshop, run: Run, loads: number[], throughFile: boolean, toUndo = false) {
  const planned = await plan(shop, run, loads).catch((error) => {
    if (!(error instanceof Refusal) || error.has("sql_error")) throw error;
  });
  if (!planned) return undefined;
  const path = join(process.env.YORE_HOME as string, `${shop.schema}.plan`);
  try {
    // A run that writes nothing has no undo of its own.
    if (planned.summary.blockers.length > 0 || (toUndo && !planned.summary.writes)) return undefined;
    if (!throughFile) return await applyPlan(db.context(), planned, { force: true });
    await savePlan(db.context(), planned, path);
  } finally {
    await planned.dispose(db.context());
  }
  return mendUnattended(db.context(), mendOfSaved(await readSavedPlan(path, neverAborted)), { force: true });
}

test("any mix of runs leaves a sound history, the same through saved plans and with undone runs between", () =>
  property(
    41,
    fc.tuple(
      fc.oneof(...everyShape.map(([, shape]) => shape)),
      fc.boolean(),
      fc.array(fc.tuple(anyRun, anyRun), { minLength: 3, maxLength: 6 }),
    ),
    async ([shape, withDelete, runs]) => {
      const histories: unknown[] = [];
      for (const roundabout of [false, true]) {
        const shop = await setUp(db, shape, { withDelete, ignore: false, inplace: false });
        await shop.exec("ALTER TABLE $s.src ADD at date, ADD gone boolean");
        const loads: number[] = [];
        for (const [index, [run, detour]] of runs.entries()) {
          const done = await write(shop, index === 0 ? { ...run, kind: "snapshot" } : run, loads, roundabout);
          if (done?.summary.kind === "load") loads.push(done.run);
          if (!roundabout) continue;
          const before = await shop.dump();
          if (await write(shop, detour, loads, true, true)) await shop.undo();
          expect(await shop.dump()).toEqual(before);
        }
        expect((await check(db.context(), shop.definition())).findings).toEqual([]);
        histories.push((await sideBySide(shop, shape, [], ["id", "a"]))[0]);
      }
      expect(histories[1]).toEqual(histories[0]);
    },
  ));
