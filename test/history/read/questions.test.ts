/** Trends, changes in a period and the views for joins, each against what `asof` says of the same history. */
import { beforeAll, describe, expect, test } from "vitest";
import { applyUnattended } from "../../../src/commands/apply.ts";
import { asOf, stepTime } from "../../../src/commands/asof.ts";
import { joinExample, viewsDdl } from "../../../src/commands/ddl.ts";
import { changes, changesToExport, diff, runChanges } from "../../../src/commands/diff.ts";
import { runs } from "../../../src/commands/runs.ts";
import { timeline } from "../../../src/commands/timeline.ts";
import { trend } from "../../../src/commands/trend.ts";
import { undoUnattended } from "../../../src/commands/undo.ts";
import { parseDefinitions } from "../../../src/definition/parse.ts";
import { trendRows } from "../../../src/format/trend-text.ts";
import { execAt, useDatabase } from "../../support/database.ts";

const db = useDatabase();
const all = (rows) => rows.page(db.context(), 0, 10_000);
const rowsAt = async (history, time: string, options = {}) => all(await asOf(db.context(), history, time, options));

async function newHistory(yaml = "time_zone: UTC", columns = "id int, tier text, fee numeric, visits int") {
  const schema = await db.schema();
  await db.exec(`CREATE TABLE ${schema}.s (${columns})`);
  const history = { target: `${schema}.h` };
  const common = `target: ${history.target}\nkey_columns: [id]\n`;
  const apply = (text: string, options: object) =>
    applyUnattended(db.context(), parseDefinitions(common + text).definitions[0], options, { force: true });
  async function load(rows: string, at: string) {
    await db.exec(`TRUNCATE ${schema}.s; INSERT INTO ${schema}.s ${rows}`);
    await apply(`source: ${schema}.s\nwith_delete: true\nignore_columns: [visits]\n${yaml}`, { at });
  }
  return { schema, history, load, apply };
}

// On a month's first instant, just after it, twice in a day, and on the day that the clocks change.
const times = ["01-01", "01-20 08:00", "02-01", "02-01 00:00:01", "03-31 01:30", "03-31 23:30", "05-02"].map(
  (time) => `2024-${time}`,
);
const drawn = (round: number, salt: number) => `abs(hashint4(n * 1000 + ${round * 10 + salt}))`;
const snapshot = (round: number) => `
  SELECT nullif(n, 1), (ARRAY['gold', 'silver', NULL])[1 + ${drawn(round, 1)} % 3], nullif(${drawn(round, 2)} % 3, 0) * 1.25, ${round}
  FROM generate_series(1, 25) n WHERE ${drawn(round, 3)} % 5 > 0`;

describe.each([
  ["standard", "Europe/Berlin"],
  ["bis", "UTC"],
  ["datasqill", "Asia/Tokyo"],
  ["dbt", "America/New_York"],
])("%s in %s", (layout, zone) => {
  let made: Awaited<ReturnType<typeof newHistory>>;
  beforeAll(async () => {
    made = await newHistory(`layout: ${layout}\ntime_zone: ${zone}`);
    for (const [round, at] of times.entries()) await made.load(snapshot(round), at);
  });

  test("each point of a trend is what the table held then", async () => {
    const { history } = made;
    const period = { by: "tier", from: "2023-12", to: "2024-06" };
    const [keys, fees] = [
      await trend(db.context(), history, period),
      await trend(db.context(), history, { ...period, sum: "fee" }),
    ];
    expect(keys.labels).toEqual(["2023-12", "2024-01", "2024-02", "2024-03", "2024-04", "2024-05", "2024-06"]);
    expect(keys.series).toHaveLength(3);
    for (const [step, label] of keys.labels.entries()) {
      const rows = await rowsAt(history, label);
      const of = (tier) => rows.filter((row) => row[1] === tier);
      expect(keys.times[step]).toBe((await asOf(db.context(), history, label)).at);
      expect(Number(keys.total[step])).toBe(rows.length);
      for (const { value, points } of keys.series) expect(Number(points[step])).toBe(of(value).length);
      for (const { value, points } of fees.series) {
        expect(Number(points[step])).toBe(of(value).reduce((sum, row) => sum + Number(row[2]), 0));
      }
    }
  });

  test("the changes of a period are the diffs of its loads, oldest first", async () => {
    const { history } = made;
    const expected = [];
    for (const [round, at] of times.entries()) {
      if (round > 1)
        expected.push(...(await all((await diff(db.context(), history, times[round - 1], at)).changes.rows())));
    }
    const period = { from: "#2", to: "run7" };
    const found = await changes(db.context(), history, period);
    expect(await all(found.changes.rows())).toEqual(expected);
    expect(found.counts.updated).toBe(expected.filter(([kind]) => kind === "updated").length);
    expect(found.steps.reduce((sum, { counts }) => sum + counts.deleted, 0)).toBe(found.counts.deleted);
    expect((await found.oldest(db.context(), 30)).map(({ at, key }) => [at, ...key])).toEqual(
      expected.slice(0, 30).map((row) => [row[1], row[3]]),
    );
    const [busiest] = (await found.activity(db.context())).busiest;
    expect(expected.filter((row) => row[3] === busiest.key[0])).toHaveLength(busiest.count);

    // Paging stages them, and they then take another way out.
    expect((await found.changes.list(db.context())).count).toBe(expected.length);
    expect(await all(found.changes.rows())).toEqual(expected);
    await found.dispose(db.context());

    const narrowed = async (query) =>
      all((await changesToExport(db.context(), history, { ...period, ...query })).changes.rows());
    const isGold = (row) => row[4] === "gold" || row[5] === "gold";
    expect(await narrowed({ column: "TIER" })).toEqual(expected.filter((row) => row[2]?.includes("tier")));
    expect(await narrowed({ where: "tier = 'gold' -- either side" })).toEqual(expected.filter(isGold));
    expect(await narrowed({ equal: [{ column: "tier", value: "gold" }], moving: [] })).toEqual(
      expected.filter((row) => isGold(row) && row[4] !== row[5]),
    );
  });

  test("the function and the view agree with asof in any session's zone", async () => {
    const { history } = made;
    await db.exec(`${await viewsDdl(db.context(), history)} SET TimeZone = 'Pacific/Auckland'`);
    await db.exec(await viewsDdl(db.context(), history));
    for (const time of times) {
      const { at } = await asOf(db.context(), history, time);
      const select = `SELECT id, tier, fee, visits FROM ${history.target}_asof($1) ORDER BY id`;
      expect(await db.rows(select, [at])).toEqual(await rowsAt(history, time));
    }
    expect(await db.rows(`SELECT * FROM ${history.target}_current ORDER BY id`)).toEqual(await rowsAt(history, "now"));
  });
});

describe("views", () => {
  test("a join is inlined and uses the index, and the REPL is offered one that runs", async () => {
    const { schema, history, load } = await newHistory();
    await load("SELECT n, 'gold' FROM generate_series(1, 5000) n", "2024-01-01");
    expect(await db.rows(await joinExample(db.context(), history))).toHaveLength(5);
    await db.exec(
      `CREATE TABLE ${schema}."order" (h_id, "when") AS VALUES (7, date '2024-02-01'), (8, '2023-01-01'); ANALYZE`,
    );
    const answer = [
      ["7", "2024-02-01", "gold", null, null],
      ["8", "2023-01-01", null, null, null],
    ];
    expect(await db.rows(await joinExample(db.context(), history))).toEqual(answer);
    await db.exec(await viewsDdl(db.context(), history));
    const join = await joinExample(db.context(), history);
    expect(join).toContain("h_asof(");
    expect(await db.rows(join)).toEqual(answer);
    const plan = (await db.rows(`EXPLAIN ${join}`)).join("\n");
    expect(plan).toMatch(/Index Cond: .*id = o.h_id/);
    expect(plan).not.toContain("Function Scan");
  });

  test("they lend no rights, and keep to row-level security", async () => {
    const reader = await db.role();
    const { schema, history, load } = await newHistory();
    await load("VALUES (1, 'gold'), (2, 'silver')", "2024-01-01");
    await db.exec(`${await viewsDdl(db.context(), history)} GRANT USAGE ON SCHEMA ${schema} TO ${reader.name}`);
    const session = await db.connect(reader.url);
    const read = (from: string) =>
      session.use("read", db.context().signal, (one) => one.count(`SELECT count(*) FROM ${schema}.${from}`));
    for (const from of ["h_current", "h_asof(now())"]) await expect(read(from)).rejects.toThrow(/permission denied/);
    await db.exec(`GRANT SELECT ON ${schema}.h TO ${reader.name}; ALTER TABLE ${schema}.h ENABLE ROW LEVEL SECURITY;
      CREATE POLICY gold ON ${schema}.h USING (tier = 'gold')`);
    for (const from of ["h_current", "h_asof(now())"]) expect(await read(from)).toBe(1);
  });

  test("they outlast a new column and its undo, and never round a widened one", async () => {
    const { schema, history, load } = await newHistory("time_zone: UTC\non_new_column: add");
    await load("VALUES (1, 'gold')", "2024-01-01");
    await db.exec(`${await viewsDdl(db.context(), history)} ALTER TABLE ${schema}.s ADD "a$$b" int`);
    await load("VALUES (1, 'gold', 1, 1, 5)", "2024-02-01");
    expect(await db.rows(`SELECT "a$$b" FROM ${schema}.h_asof(now())`)).toEqual([["5"]]);
    await db.exec(await viewsDdl(db.context(), history));
    expect(await db.rows(`SELECT id, "a$$b" FROM ${schema}.h_current`)).toEqual([["1", "5"]]);
    await db.exec(`ALTER TABLE ${schema}.h RENAME "a$$b" TO b`);
    await expect(db.rows(`TABLE ${schema}.h_current`)).rejects.toThrow(/--views again/);
    await db.exec(`ALTER TABLE ${schema}.h RENAME b TO "a$$b"`);
    await undoUnattended(db.context(), history, {});
    expect(await db.rows(`SELECT id, "a$$b" FROM ${schema}.h_current`)).toEqual([["1", null]]);
    await db.exec(`ALTER TABLE ${schema}.h ALTER visits TYPE numeric USING 0.4`);
    await expect(db.rows(`TABLE ${schema}.h_current`)).rejects.toThrow(/operator does not exist/);
    await db.exec(await viewsDdl(db.context(), history));
    expect(await db.rows(`SELECT visits FROM ${schema}.h_current`)).toEqual([["0.4"]]);
  });

  test("someone else's view is not replaced", async () => {
    const { schema, history, load } = await newHistory();
    await load("VALUES (1, 'gold')", "2024-01-01");
    await db.exec(`CREATE VIEW ${schema}.h_current AS SELECT 1`);
    await expect(viewsDdl(db.context(), history)).rejects.toThrow(/exists already/);
  });
});

describe("a trend of another tool's table", () => {
  const history = { target: "adopted", timeZone: "UTC" };
  beforeAll(() =>
    db.exec(`CREATE TABLE adopted (id, at, x, valid_from, valid_to) AS VALUES
      (1, 'a', 1e20::float8, date '1900-01-01', date '2024-02-01'), (2, 'a', 0.1, '2024-01-15', '9999-12-31'),
      (3, 'b', 'NaN', '2024-03-01', NULL), (4, 'b', 1, '2024-03-01', '2024-01-01'), (5, 'b', 1, NULL, NULL)`),
  );

  test("it needs no key, starts at the first real time, and sums floats exactly", async () => {
    const found = await trend(db.context(), history, { sum: "x", to: "2024-04", where: "abs(x) < 'Infinity'" });
    expect([found.labels, found.total]).toEqual([
      ["2024-02", "2024-03", "2024-04"],
      ["0.1", "0.1", "0.1"],
    ]);
    const { fields, rows } = trendRows(
      await trend(db.context(), history, { by: "at", every: "quarter", from: "2024", to: "2024-Q2" }),
    );
    expect(fields.map(({ name }) => name)).toEqual(["_at", "at", "keys"]);
    expect(rows.map(([at, ...rest]) => [at.slice(0, 10), ...rest].join())).toEqual([
      "2024-01-01,a,1",
      "2024-01-01,b,0",
      "2024-04-01,a,1",
      "2024-04-01,b,1",
    ]);
    const weeks = await trend(db.context(), history, { every: "week", from: "2024-01-10", to: "2024-01-15" });
    expect([weeks.labels, weeks.total]).toEqual([
      ["2024-01-08", "2024-01-15"],
      ["1", "2"],
    ]);
  });

  test("a column with too many values is refused, and views can be made over a domain", async () => {
    await db.exec(`CREATE DOMAIN positive AS int CHECK (VALUE > 0);
      CREATE TABLE wide AS SELECT n::positive, date '2000-01-01' AS valid_from, NULL::date AS valid_to FROM generate_series(1, 300) n`);
    const query = { by: "n", every: "day", to: "2024" } as const;
    await expect(trend(db.context(), { target: "wide" }, query)).rejects.toThrow(/n has over 228 values/);
    expect((await trend(db.context(), { target: "wide" }, { ...query, where: "n < 3" })).series).toHaveLength(2);
    await db.exec(await viewsDdl(db.context(), { target: "wide" }));
    expect(await db.rows("SELECT max(n) FROM wide_current")).toEqual([["300"]]);
  });

  test.each([
    [{ sum: "x" }, /NaN/],
    [{ sum: "at" }, /cannot be summed/],
    [{ by: "idd" }, /Did you mean id/],
    [{ from: "2024", to: "2023" }, /before it starts/],
    [{ from: "1900", every: "day" }, /over 20,000 days/],
    [{ from: "2500 years ago" }, /out of range/],
    [{ from: "#1" }, /no such run/],
    [{ from: "2024-13" }, /"2024-13" is not a time/],
  ])("%j is refused", (query, cause) => expect(trend(db.context(), history, query)).rejects.toThrow(cause));
});

test("times may be ago, or a run that stands", async () => {
  const { history, load } = await newHistory();
  await load("VALUES (1, 'gold')", "2024-01-01");
  await load("VALUES (1, 'iron')", "2024-02-01");
  await undoUnattended(db.context(), history, {});
  const daysAgo = async (time: string) =>
    (Date.now() - Date.parse((await asOf(db.context(), history, time)).at)) / 86_400_000;
  expect(await daysAgo("3 weeks ago")).toBeCloseTo(21, 1);
  expect(await daysAgo("A day ago")).toBeCloseTo(1, 1);
  expect((await asOf(db.context(), history, "#1")).at).toBe("2024-01-01T00:00:00.000000Z");
  await expect(asOf(db.context(), history, "#2")).rejects.toThrow(/was undone/);
  await expect(asOf(db.context(), history, "#3")).rejects.toThrow(/is an undo/);
});

test("rows step to where they were different, and count their values", async () => {
  const { history, load } = await newHistory();
  await load("VALUES (1, 'gold'), (2, 'gold'), (3, NULL)", "2024-01-01");
  await load("VALUES (1, 'iron'), (2, 'gold'), (3, NULL)", "2024-02-01");
  await load("VALUES (1, 'iron'), (3, NULL)", "2024-03-01");
  const step = async (time: string, back: boolean, rows = {}) =>
    (await stepTime(db.context(), history, time, { by: "change", back }, rows))?.slice(0, 7);
  expect([await step("now", true), await step("2024-02", true), await step("2024-01", true)]).toEqual([
    "2024-02",
    "2024-01",
    undefined,
  ]);
  expect([await step("2024-01", false), await step("2024-03", false)]).toEqual(["2024-02", undefined]);
  expect(await step("2024-01", false, { where: "id = 2" })).toBe("2024-03");
  expect(await (await asOf(db.context(), history, "2024-01")).countValues(db.context(), "tier")).toEqual({
    values: [
      { value: "gold", count: 2 },
      { value: null, count: 1 },
    ],
    distinct: 2,
    rows: 3,
  });
  expect(await rowsAt(history, "now", { equal: [{ column: "tier", value: null }] })).toEqual([["3", null, null, null]]);
});

test("a small load through another definition, or a new name, does not change what counts as a change", async () => {
  const { schema, history, load, apply } = await newHistory();
  await load("VALUES (1, 'gold', 1, 1), (2, 'gold', 1, 1), (3, 'gold', 1, 1)", "2024-01-01");
  await load("VALUES (1, 'iron', 1, 1), (2, 'iron', 1, 1), (3, 'gold', 1, 1)", "2024-02-01");
  await load("VALUES (1, 'iron', 1, 1), (2, 'gold', 1, 2), (3, 'gold', 1, 1)", "2024-03-01");
  await apply("query: SELECT 3 AS id, 'tin' AS tier, 1.0 AS fee, 1 AS visits", {
    at: "2024-01-10",
    until: "2024-01-20",
    where: "id = 3",
  });
  const changed = async () => (await diff(db.context(), history, "2024-01", "now")).changedColumns;
  expect(await changed()).toEqual([{ column: "tier", count: 1 }]);
  await db.exec(`ALTER TABLE ${schema}.h RENAME tier TO level`);
  expect(await changed()).toEqual([{ column: "level", count: 1 }]);
});

test("a reader with no rights on the ledger is refused rather than given another zone's answer", async () => {
  const reader = await db.role();
  const { schema, history, load } = await newHistory("layout: datasqill\ntime_zone: Asia/Tokyo");
  await load("VALUES (1, 'old')", "2024-01-01 12:00");
  await load("VALUES (1, 'new')", "2024-03-01 12:00");
  await db.exec(`GRANT USAGE ON SCHEMA ${schema} TO ${reader.name}; GRANT SELECT ON ${schema}.h TO ${reader.name};
    DROP VIEW IF EXISTS ${schema}.yore_shapes`);
  const context = db.context({ warehouse: await db.connect(reader.url) });
  const tier = async (options) => (await (await asOf(context, options, "2024-03-01 05:00Z")).page(context, 0, 1))[0][1];
  const { message } = await tier(history).catch((error) => error);
  expect(message).toMatch(/may not read the ledger/);
  expect(await tier({ ...history, timeZone: "Asia/Tokyo" })).toBe("new");
  await execAt(db.url, message.slice(message.indexOf("GRANT")));
  expect(await tier(history)).toBe("new");
});

test.each(["standard", "bis", "dbt"])("a log's versions name their run and its note (%s)", async (layout) => {
  const { history, apply } = await newHistory();
  const log = (rows: string, note: string) =>
    apply(
      `query: SELECT id, tier, at::timestamptz FROM (VALUES ${rows}) v (id, tier, at)\nevent_time: at\nlayout: ${layout}\ntime_zone: UTC`,
      { note },
    );
  await log("(1, 'a', '2024-01-01'), (1, 'b', '2024-01-15'), (2, 'a', '2024-02-01')", "January");
  await log("(1, 'c', '2024-03-01'), (2, 'b', '2024-03-09')", "March");
  const credits = async () =>
    (await timeline(db.context(), history, ["1"])).versions.map(({ run, note }) => `${run} ${note}`);
  expect(await credits()).toEqual(["1 January", "1 January", "2 March"]);
  expect((await asOf(db.context(), history, "#2")).at).toBe("2024-03-09T00:00:00.000000Z");

  await log("(1, 'x', '2024-01-10'), (2, 'x', '2024-02-20')", "late");
  const [late] = await runs(db.context(), history);
  const keys = (await all((await runChanges(db.context(), history, late)).changes.rows())).map((row) => row[5]);
  // Without run columns, versions inside both runs' times cannot be told apart.
  if (layout === "dbt") expect(await credits()).toEqual(["1 January", "null null", "null null", "2 March"]);
  else expect(await credits()).toEqual(["1 January", "3 late", "1 January", "2 March"]);
  expect(keys.filter((tier) => tier === "x")).toHaveLength(2);
  expect(keys.includes("a")).toBe(layout === "dbt");
});
