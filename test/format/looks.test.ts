import { expect, test } from "vitest";
import { changeColumns } from "../../src/format/change-table.ts";
import { changesLines } from "../../src/format/changes-text.ts";
import { dim, highlighted, line, plainText, warning } from "../../src/format/line.ts";
import { runLines, usualMost } from "../../src/format/runs-text.ts";
import { type StatusLine, statusText, tallyParts } from "../../src/format/status-text.ts";
import { plain } from "../../src/format/style.ts";
import { timelineChart } from "../../src/format/time-bar.ts";
import { shortType } from "../../src/format/values.ts";
import type { Change, Run, Timeline } from "../../src/history/index.ts";

const page = { width: 80, style: plain };
const none = { inserted: 0, updated: 0, deleted: 0, inplace: 0, unchanged: 0 };
const day = (n: number) => new Date(Date.UTC(2024, 0, 1 + n)).toISOString();

function lanes(column: string, ...versions: [number, string | null][]) {
  const shown = {
    columns: [column],
    timeZone: "UTC",
    now: day(365),
    versions: versions.map(([from, value], at) => ({
      from: day(from),
      to: at + 1 < versions.length ? day(versions[at + 1][0]) : null,
      values: [value],
      changed: at > 0 ? [column] : [],
    })),
  } as unknown as Timeline;
  const rows = timelineChart({ shown, current: -1 }, 76, 4).slice(2);
  return rows.map((row) => plainText(row).replace(/[ ╌]+/g, " ").trim());
}

test("the short versions of a log have room for their values", () => {
  expect(lanes("status", [0, "new"], [1, "held"], [2, "paid"], [3, "shipped"])).toEqual([
    "status │new │held │paid │shipped",
  ]);
});

test("JSON has a lane for each path that changed, unless the paths do not tell all", () => {
  const [bonn, kiel] = ['{"zip": 1, "city": "Bonn"}', '{"zip": 1, "city": "Kiel"}'];
  expect(lanes("a", [0, bonn], [100, kiel], [200, '{"zip": 2, "city": "Kiel"}'], [300, bonn])).toEqual([
    "a.city │Bonn │Kiel │Bonn",
    "a.zip │1 │2 │1",
  ]);
  expect(lanes("a", [0, bonn], [150, kiel], [300, null])).toEqual([`a │${bonn} │${kiel} │NULL`]);
});

const names = ["name", "email", "tier", "city"];
const fields = {
  keyFields: [{ name: "id", numeric: true }],
  valueFields: names.map((name) => ({ name, numeric: false })),
};
const values = ["Olu Ade", "a.rather.long.address.for.one.cell@example.com", "gold", "Mönchengladbach"];
const deleted = { kind: "deleted", key: ["4"], at: day(0), old: values, changed: [] } as unknown as Change;

test("at 80 columns a sample still says what changed", () => {
  const updated = { ...deleted, kind: "updated", new: values.with(2, "bronze"), changed: ["tier"] } as Change;
  const changedColumns = names.map((column) => ({ column, count: 1 }));
  const overview = { counts: none, changedColumns, changes: fields, sample: [deleted, updated], timeZone: "UTC" };
  expect(changesLines(overview, "", page).join("\n")).toContain("tier gold → bronze");
});

test("colour is kept off what would fade on white: dimmed text, and the values of a whole row", () => {
  expect(dim(warning("1 draft"))[0].tones).toEqual(["dim"]);
  const [key, name] = changeColumns(fields, [], false).map(({ draw }) => draw(deleted)[0].tones);
  expect([key, name]).toEqual([["red"], []]);
});

test("a sparkline leaves no hole in the cursor's bar", () => {
  const row = highlighted(line(dim("▁▂▇"), warning("▃")));
  expect(row.map(({ tones }) => tones)).toEqual([
    ["dim", "selected"],
    ["yellow", "selected"],
  ]);
});

test("a first load sets no chart's scale, even after an undo", () => {
  const runs = [
    { run: 4, kind: "load", status: "applied", counts: { ...none, updated: 30, unchanged: 1970 } },
    { run: 3, kind: "load", status: "applied", counts: { ...none, inserted: 2000 } },
    { run: 2, kind: "undo", status: "applied", counts: { ...none, deleted: 2000 } },
    { run: 1, kind: "load", status: "undone", counts: { ...none, inserted: 2000 } },
  ];
  expect(usualMost(runs as Run[])).toBe(30);
});

test("status gives a cause whole where its table cut it, and calls no empty project up to date", () => {
  const cause = "There is no table or view stage.a_table_that_was_dropped.";
  const problems = [{ code: "unknown_table", cause: `histories/gone.yaml:2: ${cause}`, fix: "" }];
  const all = [{ name: "gone", status: "blocked", problems }] as unknown as StatusLine[];
  expect(statusText(all, page)).toContain(`\n✗ gone: ${cause}\n`);
  expect(statusText(all, { ...page, width: 200 }).split(cause)).toHaveLength(2);
  expect(tallyParts(0, [])).toEqual(["0 histories"]);
});

test("types are named as people write them", () => {
  expect(["timestamp(3) with time zone", "character varying(20)", "character(2)"].map(shortType)).toEqual([
    "timestamptz(3)",
    "varchar(20)",
    "char(2)",
  ]);
});

test("a run's bar is stacked by kind, and one out of scale is no longer than the others", () => {
  const run = {
    kind: "load",
    status: "applied",
    at: day(0),
    times: [],
    undoes: [],
    details: {},
    where: null,
    runId: null,
  };
  const runs = [
    { ...run, run: 2, counts: { ...none, inserted: 10, updated: 30, unchanged: 1960 } },
    { ...run, run: 1, counts: { ...none, inserted: 2000 } },
  ] as unknown as Run[];
  const bars = runLines(runs, "UTC", 100).map((row) => row.filter(({ text }) => text.startsWith("━")));
  expect(bars.map((spans) => spans.map(({ tones, width }) => `${tones} ${width}`))).toEqual([
    ["green 4", "yellow 12"],
    ["green 16"],
  ]);
});
