import { execFileSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { check } from "../../../src/commands/check.ts";
import { erasing } from "../../../src/commands/erase.ts";
import { mendUnattended, planMend } from "../../../src/commands/mend.ts";
import { undoUnattended } from "../../../src/commands/undo.ts";
import { realServer, useDatabase } from "../../support/database.ts";
import { postgresBin } from "../../support/server.ts";
import { anyRules, anySnapshots, everyShape, fillSource, property, setUp } from "./shapes.ts";
import { day, refusal, type Workshop, workshop } from "./workshop.ts";

const db = useDatabase();

async function erase(shop: Workshop, key, more = {}, context = db.context(), force = true) {
  return mendUnattended(context, await erasing(context, shop.definition(), { key, ...more }), { force });
}

const pgDump = (shop: Workshop) =>
  execFileSync(join(postgresBin ?? "", "pg_dump"), [
    "-d",
    db.url,
    "-n",
    shop.schema,
    "-T",
    `${shop.schema}.src`,
  ]).toString();

const undo = (shop: Workshop, run: number) => undoUnattended(db.context(), shop.definition(), { run });

test.skipIf(!realServer)(
  "in any layout, a dump holds no trace of an erased key, and other keys' runs can be undone",
  () => {
    const anyShape = fc.oneof(...everyShape.map(([, shape]) => shape));
    return property(
      16,
      fc.tuple(anyShape, anyRules, anySnapshots, fc.boolean()),
      async ([shape, rules, snapshots, whole]) => {
        const shop = await setUp(db, shape, rules);
        const others = () => shop.lines("SELECT t::text FROM $s.hist t WHERE id IS DISTINCT FROM 'o''hara' ORDER BY 1");
        const states = [];
        for (const [index, rows] of snapshots.entries()) {
          const person = {
            id: "o'hara",
            a: `secret-${index % 3}`,
            b: "1",
            note: `secret note ${index}`,
            tag: `secret tag ${index >> 1}`,
          };
          await fillSource(shop, index === 2 ? rows : [...rows, person]);
          states.push(index === 0 ? [] : await others());
          await shop.apply({ at: day(index + 1), note: index < 2 ? `O'Hara asked about secret-${index}` : undefined });
        }
        expect(pgDump(shop)).toContain("secret");
        const spared = await others();
        await erase(shop, ["o'hara"], { columns: whole ? undefined : ["a", "note", "tag"] });
        const traces = whole ? /secret|\bhara/i : /secret/;
        expect(pgDump(shop)).not.toMatch(traces);
        expect([await others(), (await check(db.context(), shop.definition())).findings]).toEqual([spared, []]);

        const writers = await shop.lines(
          "SELECT run FROM $s.yore_runs WHERE NOT (undo ->> 'wasEmpty')::boolean ORDER BY run DESC",
        );
        for (const run of writers.map(Number)) {
          const first = Number((await shop.lines("SELECT max(run) FROM $s.yore_runs WHERE starts_afresh"))[0]);
          const emptied = (await shop.lines("SELECT count(*) FROM $s.hist"))[0] === "0";
          if (run < first || emptied) break;
          await undo(shop, run);
          expect(await others()).toEqual(states[run - 1]);
        }
        expect(pgDump(shop)).not.toMatch(traces);
      },
    );
  },
);

async function people(base = {}) {
  const shop = await workshop(
    db,
    "CREATE TABLE $s.src AS SELECT * FROM (VALUES (17, 'ann@example.org', 'gold'), (18, 'bo@example.org', 'gold')) v (id, email, tier)",
    base,
  );
  await shop.apply({ at: day(1) });
  return shop;
}

test("the ledger loses what names the person, and keeps what does not", async () => {
  const shop = await people({ max_delete_percent: 17 });
  await shop.exec("UPDATE $s.src SET tier = 'silver'");
  await shop.apply({ at: day(2), where: "id IN (17, 170)", note: "gold until 2024-01-17, says Ann@Example.org" });
  await shop.apply({ at: day(3) }, { query: "SELECT * FROM $s.src WHERE email <> 'ann@example.org' OR true" });
  const { summary } = await erase(shop, ["17"], { note: "request by ann@example.org, id 17" });
  expect(await shop.lines("SELECT kind, scope, shape #>> '{details,note}' FROM $s.yore_runs ORDER BY run")).toEqual([
    "load - -",
    "load id IN (ERASED, 170) gold until 2024-01-17, says ERASED",
    "load - -",
    "erase - request by ERASED, id ERASED",
  ]);
  expect((await shop.lines("SELECT definition FROM $s.yore_runs WHERE run = 3"))[0]).toMatch(
    /_percent: 17.*email <> 'ERASED'/s,
  );
  expect([summary.source, summary.rows.removed]).toEqual(["a key", 2]);
});

test("parts of the person's values go too, but for those that others share, and SQL's own words", async () => {
  const shop = await workshop(
    db,
    `CREATE TABLE $s.src AS SELECT * FROM (VALUES (17, 'Zelda Quux', '{"phone": "+4912345678", "says": "select me"}'::jsonb),
      (18, 'Zelda Moor', '{"phone": "1"}')) v (id, name, more)`,
  );
  await shop.apply(
    { note: "Mrs QUUX, or Zelda, by phone: 4912345678" },
    { query: "select * from $s.src where name ~ 'quux|.'" },
  );
  await erase(shop, ["17"]);
  expect(
    (await shop.lines("SELECT shape #>> '{details,note}', definition FROM $s.yore_runs WHERE run = 1"))[0],
  ).toMatch(/^Mrs ERASED, or Zelda, by phone: ERASED .*select \* from .* ~ 'ERASED\|\.'/s);
});

test("so does a value that only undo data holds, under a column's earlier name", async () => {
  const shop = await people({ inplace_columns: ["email"] });
  await shop.exec("UPDATE $s.src SET email = id || '@example.org'");
  await shop.apply({ note: "was ann@example.org" });
  await shop.exec("ALTER TABLE $s.hist RENAME email TO mail");
  await mendUnattended(db.context(), await erasing(db.context(), { target: `${shop.schema}.hist` }, { key: ["17"] }), {
    force: true,
  });
  expect(await shop.lines("SELECT shape #>> '{details,note}' FROM $s.yore_runs WHERE run = 2")).toEqual(["was ERASED"]);
});

test("a key that only the ledger's text still names can be erased", async () => {
  const shop = await people();
  await shop.apply({ where: "id NOT IN (70001, 7)" });
  expect((await refusal(erase(shop, ["7"]))).codes).toEqual(["unknown_key"]);
  await erase(shop, ["70001"]);
  expect(await shop.lines("SELECT scope FROM $s.yore_runs WHERE run = 2")).toEqual(["id NOT IN (ERASED, 7)"]);
});

test("it needs force, a key that is known, and columns that can be NULL", async () => {
  const shop = await people();
  await shop.exec("ALTER TABLE $s.hist ALTER tier SET NOT NULL");
  const before = await shop.dump();
  expect((await refusal(erase(shop, ["17"], {}, db.context(), false))).codes).toEqual(["irreversible"]);
  expect((await refusal(erase(shop, ["19"]))).codes).toEqual(["unknown_key"]);
  expect((await refusal(erase(shop, ["x"]))).codes).toEqual(["bad_key"]);
  expect((await refusal(erase(shop, ["17"], { columns: ["id"] }))).codes).toEqual(["bad_erase"]);
  expect((await refusal(erase(shop, ["17"], { columns: ["tier"] }))).codes).toEqual(["not_null"]);
  expect(await shop.dump()).toEqual(before);
});

test("a key that only undo data still holds is erased too, and a plain undo stops at the erase", async () => {
  const shop = await people();
  await shop.exec("UPDATE $s.src SET tier = 'silver'");
  await shop.apply({ at: day(1) });
  await shop.exec("DELETE FROM $s.hist WHERE id = 17");
  const held = () =>
    shop.lines(`SELECT count(*) FROM ${shop.schema}.${undoName} WHERE 'ann@example.org' = ANY (entries)`);
  const [undoName] = await shop.lines(
    "SELECT relname FROM pg_class WHERE relnamespace = '$s'::regnamespace AND relkind = 'r' AND relname ~ 'undo'",
  );
  expect(await held()).toEqual(["1"]);
  await erase(shop, ["17"]);
  expect(await held()).toEqual(["0"]);
  expect((await refusal(shop.undo())).message).toContain("cannot be undone");
  await undo(shop, 2);
  expect(await shop.lines("SELECT id, tier FROM $s.hist")).toEqual(["18 gold"]);
});

test("a column that an undone run added is not missed after an erase", async () => {
  const shop = await people();
  await shop.exec("ALTER TABLE $s.src ADD extra int DEFAULT 1");
  await shop.apply({ at: day(2) }, { on_new_column: "add" });
  await erase(shop, ["17"]);
  await undo(shop, 2);
  await shop.exec("ALTER TABLE $s.src DROP extra");
  expect((await shop.apply({ at: day(3) })).counts.inserted).toBe(1);
});

test("remembered events go, and the hash of BIS is that of the values that are left", async () => {
  const log = await workshop(
    db,
    `CREATE TABLE $s.src AS SELECT id, 'same' AS a, t::timestamptz FROM unnest('{ann,bo}'::text[]) id, unnest('{${day(1)},${day(2)}}'::text[]) t`,
    { event_time: "t" },
  );
  await log.apply();
  expect(pgDump(log).match(/\tann\t/g)).not.toBeNull();
  await erase(log, ["ann"]);
  expect([/\bann\b/.test(pgDump(log)), /\tbo\t/.test(pgDump(log))]).toEqual([false, true]);

  const bis = await people({ layout: "bis" });
  await erase(bis, ["17"], { columns: ["email"] });
  expect(
    await bis.lines(
      "SELECT id, email, dwh_hash_data = encode(digest(ROW(email, tier)::text, 'sha1'), 'hex') FROM $s.hist ORDER BY 1",
    ),
  ).toEqual(["17 - t", "18 bo@example.org t"]);
});

test("a role that cannot update the ledger is told who must erase, and only where that is needed", async () => {
  const shop = await people();
  await shop.apply({ at: day(2), where: "id = 17" });
  const runner = await db.role();
  await shop.exec(`GRANT USAGE ON SCHEMA $s TO ${runner.name}; GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA $s TO ${runner.name};
    REVOKE UPDATE ON $s.yore_runs FROM ${runner.name}`);
  const context = db.context({ warehouse: await db.connect(runner.url) });
  expect((await refusal(erase(shop, ["17"], {}, context))).message).toMatch(
    /may not update .*yore_runs. Have its owner, \w+, run/,
  );
  await erase(shop, ["18"], {}, context);
  expect(await shop.lines("SELECT id FROM $s.hist")).toEqual(["17"]);
});

test("the preview shows the rows that go, and a fact that refers to one blocks it", async () => {
  const shop = await people();
  await shop.exec(
    "ALTER TABLE $s.hist ADD sk serial UNIQUE; CREATE TABLE $s.fact (sk int REFERENCES $s.hist (sk) ON DELETE CASCADE); INSERT INTO $s.fact VALUES (1), (2)",
  );
  const context = db.context();
  const plan = await planMend(context, await erasing(context, shop.definition(), { key: ["17"] }));
  expect(await plan.changes.sample(context, 5)).toMatchObject([{ kind: "deleted", old: ["ann@example.org", "gold"] }]);
  expect((await plan.timelines(context, ["17"])).after.versions).toEqual([]);
  expect(plan.summary.blockers).toMatchObject([{ code: "referenced_row" }]);
});
