/** Histories that yore wrote, so that the ledger tells who and when. */
import { describe, expect, onTestFinished, test } from "vitest";
import { applyUnattended } from "../../../src/commands/apply.ts";
import { asOf } from "../../../src/commands/asof.ts";
import { check } from "../../../src/commands/check.ts";
import { diff, runChanges } from "../../../src/commands/diff.ts";
import { runs } from "../../../src/commands/runs.ts";
import { findKeys, timeline } from "../../../src/commands/timeline.ts";
import { undoUnattended } from "../../../src/commands/undo.ts";
import { parseDefinitions } from "../../../src/definition/parse.ts";
import { layoutNames } from "../../../src/history/table/layouts.ts";
import { connectTo, execAt, postgresBin, startServer, useDatabase } from "../../support/database.ts";

const db = useDatabase();

async function newHistory(yaml = "") {
  const schema = await db.schema();
  await db.exec(`CREATE TABLE ${schema}.s (id int PRIMARY KEY, tier text, visits int, day date)`);
  const history = { target: `${schema}.h` };
  const common = `target: ${history.target}\nsource: ${schema}.s\nwith_delete: true\ntime_zone: UTC\n`;
  const [definition] = parseDefinitions(`${common}ignore_columns: [visits]\n${yaml}`).definitions;
  return {
    schema,
    history,
    async load(rows: string, options: object) {
      await db.exec(`TRUNCATE ${schema}.s; INSERT INTO ${schema}.s VALUES ${rows}`);
      await applyUnattended(db.context(), definition, options, { force: true });
    },
    versions: async (id = "1") => (await timeline(db.context(), history, [id])).versions,
  };
}

describe.each(layoutNames)("%s", (layout) => {
  test("each version names its run, and each run its changes", async () => {
    const { history, load, versions } = await newHistory(`layout: ${layout}`);
    await load("(1, 'a', 1), (2, 'a', 1)", { at: "2024-01-01" });
    await load("(1, 'c', 2), (3, 'a', 1)", { at: "2024-03-01", runId: "3" });
    await load("(1, 'b', 3), (2, 'a', 1)", { at: "2024-02-01", runId: "3" });
    const [[user]] = await db.rows("SELECT current_user");
    expect((await versions()).map((v) => [v.values[0], v.changed, v.run, v.backfilled, v.recordedBy])).toEqual([
      ["a", [], 1, false, user],
      ["b", ["tier"], 3, true, user],
      ["c", ["tier"], 2, false, user],
    ]);
    const all = await runs(db.context(), history);
    expect(all.map(({ run }) => run)).toEqual([3, 2, 1]);
    const second = await runChanges(db.context(), history, all[1]);
    expect((await second.changes.sample(db.context(), 9)).map(({ kind, key }) => [kind, ...key])).toEqual([
      ["inserted", "3"],
      ["updated", "1"],
      ["deleted", "2"],
    ]);
    expect(await check(db.context(), history)).toMatchObject({ findings: [], notices: [] });

    await undoUnattended(db.context(), history, {});
    expect((await versions()).map(({ run }) => run)).toEqual([1, 2]);
    const [, undone] = await runs(db.context(), history);
    await expect(runChanges(db.context(), history, undone)).rejects.toThrow("Run 3 was undone");
  });
});

test("another tool's worker id is not taken for a run's number", async () => {
  const { schema, load, versions } = await newHistory("key_columns: [id]");
  await db.exec(`CREATE TABLE ${schema}.h AS SELECT 1 AS id, 'a' AS tier, 0 AS visits, NULL::date AS day,
    '2023-01-01'::timestamptz AS dwh_effective_from, NULL::timestamptz AS dwh_effective_to, 1 AS dwh_worker_start`);
  await load("(1, 'b')", { at: "2024-01-01" });
  expect((await versions()).map(({ run, runId }) => [run, runId])).toEqual([
    [null, "1"],
    [1, "1"],
  ]);
});

test("a replay's changes each have their own time", async () => {
  const { schema, history, load } = await newHistory("key_columns: [id]");
  await db.exec(`ALTER TABLE ${schema}.s DROP CONSTRAINT s_pkey`);
  await load("(1, 'a', 0, '2024-01-01'), (1, 'b', 0, '2024-02-01'), (2, 'b', 0, '2024-03-01')", { atColumn: "day" });
  const [run] = await runs(db.context(), history);
  const { changes, counts, notices } = await runChanges(db.context(), history, run);
  expect([counts, notices]).toEqual([run.counts, []]);
  expect(
    (await changes.rows().page(db.context(), 0, 9)).map(([kind, at, , id]) => [kind, at?.slice(5, 7), id]),
  ).toEqual([
    ["inserted", "01", "1"],
    ["updated", "02", "1"],
    ["deleted", "03", "1"],
    ["inserted", "03", "2"],
  ]);
});

test("a role with no ledger, no TEMP and a read-only session can read all but the runs", async () => {
  const { schema, history, load } = await newHistory();
  await load("(1, 'a')", { at: "2024-01-01" });
  await load("(1, 'b'), (2, 'b')", { at: "2024-02-01" });
  const role = await db.role();
  await db.exec(`GRANT USAGE ON SCHEMA ${schema} TO ${role.name}; GRANT SELECT ON ${history.target} TO ${role.name};
    REVOKE TEMP ON DATABASE ${db.name} FROM PUBLIC; ALTER ROLE ${role.name} SET default_transaction_read_only = on`);
  const context = db.context({ warehouse: await db.connect(role.url) });
  expect((await timeline(context, history, ["1"])).versions[1]).toMatchObject({
    run: null,
    runId: "2",
    changed: ["tier"],
  });
  expect(await (await asOf(context, history, "now")).count(context)).toBe(2);
  expect((await check(context, history)).findings).toEqual([]);
  const list = await (await diff(context, history, "2024-01-01", "now")).changes.list(context);
  expect([list.count, await list.page(context, 1, 5)]).toMatchObject([2, [{ kind: "inserted", key: ["2"] }]]);
  await expect(runs(context, history)).rejects.toThrow(`GRANT SELECT ON ${schema}.yore_runs TO ${role.name}`);
});

test.skipIf(!postgresBin)("a standby serves every reading command", async () => {
  const primary = await startServer();
  onTestFinished(() => primary.stop());
  await execAt(
    primary.url,
    `CREATE TABLE h (id int, tier text, valid_from date, valid_to date, UNIQUE (id, valid_from));
     INSERT INTO h VALUES (1, 'a', '2024-01-01', '2024-02-01'), (1, 'b', '2024-02-01', NULL)`,
  );
  const standby = await startServer({ standbyOf: primary });
  onTestFinished(() => standby.stop());
  const context = db.context({ warehouse: await connectTo(standby.url) });
  onTestFinished(() => context.warehouse.close());
  const history = { target: "h" };
  expect((await timeline(context, history, ["1"])).versions).toHaveLength(2);
  expect((await findKeys(context, history, "a")).matches).toHaveLength(1);
  expect(await (await asOf(context, history, "now")).page(context, 0, 9)).toEqual([["1", "b"]]);
  expect((await check(context, history)).findings).toEqual([]);
  const list = await (await diff(context, history, "2024-01-01", "now")).changes.list(context);
  expect(await list.page(context, 0, 9)).toMatchObject([{ old: ["a"], new: ["b"] }]);
});
