import { expect, test } from "vitest";
import { planLoad } from "../../src/commands/plan.ts";
import { parseDefinitions } from "../../src/definition/parse.ts";
import { pairChange } from "../../src/format/json-paths.ts";
import { planJson, planNotices, receiptJson } from "../../src/format/plan-json.ts";
import { planText } from "../../src/format/plan-text.ts";
import { planWords, receiptText } from "../../src/format/receipt.ts";
import { plain } from "../../src/format/style.ts";
import { useDatabase } from "../support/database.ts";

const db = useDatabase();
const page = { width: 80, style: plain };

async function planned(yaml: string, options = {}) {
  const [definition] = parseDefinitions(yaml, "t.yaml").definitions;
  return planLoad(db.context(), definition, options);
}

test("a plan of 20,000 loads prints a few, and sums up the rest", async () => {
  const query = "SELECT date '1970-01-01' + n AS day, 1 AS id, n FROM generate_series(0, 19999) n";
  const { summary, changes } = await planned(`target: many\nkey_columns: [id]\nquery: ${query}`, { atColumn: "day" });
  const text = planText(summary, { changes, sample: [] }, page);
  expect([text.split("\n").length < 40, text]).toEqual([true, expect.stringContaining("… 19,984 more loads  ~19,984")]);
  const guards = summary.loads.map(({ at }) => ({ code: "too_many_deletes", cause: at, fix: "" }) as const);
  expect(planNotices({ ...summary, notices: [], guards }).slice(9)).toEqual([
    expect.any(String),
    "19,990 more guards tripped too.",
  ]);
});

test("each kind of plan has its own question and receipt, with its note and who planned it", async () => {
  const plan = await planned("target: h\nkey_columns: [id]\nquery: SELECT 1 AS id", {
    at: "2024-01-01",
    note: "late feed",
  });
  const receipt = (more: object) => ({ run: 9, milliseconds: 5, summary: { ...plan.summary, ...more } });
  const said = (more: object) => `${planWords(receipt(more).summary).question} ${receiptText(receipt(more))}`;
  expect(said({})).toMatch(
    /^Apply this load\? ✓ Run 9 applied to public.h, at .*changed for 1 key. Note: late feed.$/s,
  );
  expect(receiptJson(receipt({}))).toMatchObject({ present_changed: 1, note: "late feed", dated_by_load: null });
  expect(said({ details: { plannedBy: "mari" } })).toContain("Planned by mari.");
  expect(said({ kind: "retract", details: { retracts: 4 } })).toContain(
    "Retract run 4? ✓ Run 9 retracted run 4 of public.h",
  );
  expect(said({ kind: "erase", details: { barrier: true } })).toMatch(/erased from public.h .*This cannot be undone/s);
  expect(said({ kind: "rename", details: { renamed: { a: "b" } } })).toMatch(
    /renamed in public.h \(5 ms\)\n {2}Renamed a → b.$/,
  );
});

test("changes with times of their own show them, and those dated by the load are counted", async () => {
  const query = "SELECT * FROM (VALUES (1, timestamptz '2023-05-06Z'), (2, NULL)) v (id, seen)";
  const plan = await planned(`target: dated\nkey_columns: [id]\nupdated_at: seen\nquery: ${query}`, {
    at: "2024-01-01",
  });
  const text = planText(
    plan.summary,
    { changes: plan.changes, sample: await plan.changes.sample(db.context(), 5) },
    page,
  );
  expect(text).toMatch(/\+ +1 +2023-05-06 .*\+ +2 +2024-01-01 .*1 change dated by the load/s);
  expect(planJson(plan.summary)).toMatchObject({ dated_by_load: 1 });
});

test.each(["jsonb", "json"])(
  "the pairs of a %s column are counted by path, and each filters the changes",
  async (type) => {
    const yaml = `target: ${type}_history\nsource: ${type}_source\nkey_columns: [id]`;
    const document = (city: string, tags: string) =>
      `json_build_object('zip', id, 'at', json_build_object('city', ${city}), 'tags', ${tags})`;
    await db.exec(
      `CREATE TABLE ${type}_source AS SELECT id, CASE WHEN id < 9 THEN ${document("'Bonn'", "ARRAY[1]")}::${type} END AS address FROM generate_series(1, 9) id`,
    );
    await (await planned(yaml)).write(db.context(), 5);
    await db.exec(
      `UPDATE ${type}_source SET address = ${document("CASE WHEN id < 6 THEN 'Kiel' ELSE 'Ulm' END", "CASE WHEN id = 1 THEN ARRAY[1, 2] ELSE ARRAY[1] END")}`,
    );
    const { changes } = await planned(yaml);
    const pairs = await changes.pairs(db.context(), "address", 10);
    expect(pairs.map((pair) => [...Object.values(pairChange("address", pair)), pair.count])).toEqual([
      ["address.at.city", "Bonn", undefined, 8],
      ["address.at.city", "Bonn", "Kiel", 5],
      ["address.at.city", "Bonn", "Ulm", 3],
      ["", null, expect.stringContaining('"zip": 9'), 1],
      ["address.tags[1]", "‹none›", "2", 1],
    ]);
    for (const { count, ...pair } of pairs) {
      expect(await changes.rows({ column: "address", ...pair }).count(db.context())).toBe(count);
    }
  },
);
