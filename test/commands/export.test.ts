import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { exportRows } from "../../src/commands/export.ts";
import { queryRows } from "../../src/warehouse/query-rows.ts";
import { useDatabase } from "../support/database.ts";

const db = useDatabase();
let folder: string;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "yore-export-"));
});
afterEach(() => rmSync(folder, { recursive: true }));

const fields = [
  { name: "=n", numeric: true },
  { name: "1", numeric: false },
];
const texts = ["=1+1", "+49 30", "-2+3", "@x", " =1", "\t1", "-5", "", null, 'a,"b"\nc', "a;=1"];
const table = { fields, rows: texts.map((text) => ["-1.5", text]) };

async function exported(name: string, options?: { raw: boolean }) {
  expect(await exportRows(db.context(), table, join(folder, name), options)).toBe(texts.length);
  return readFileSync(join(folder, name), "utf8");
}

const csv = (header: string, cells: string[]) => `${[header, ...cells.map((cell) => `-1.5,${cell}`)].join("\n")}\n`;
const harmless = ["-5", '""', "", '"a,""b""\nc"', '"a;=1"'];

test("CSV keeps text from becoming a formula, and keeps numbers, NULL and '' as they are", async () => {
  expect(await exported("a.csv")).toBe(
    csv("'=n,1", ["'=1+1", "'+49 30", "'-2+3", "'@x", "' =1", `"'\t1"`, ...harmless]),
  );
});

test("raw CSV and JSON Lines are exact", async () => {
  const exact = ["=1+1", "+49 30", "-2+3", "@x", '" =1"', '"\t1"', ...harmless];
  expect(await exported("a.csv", { raw: true })).toBe(csv("=n,1", exact));
  expect(await exported("a.jsonl")).toBe(texts.map((text) => `{"=n":"-1.5","1":${JSON.stringify(text)}}\n`).join(""));
});

test.each([0, 1, 6000])("a .json file is one array, also of %i rows", async (count) => {
  const sql = `SELECT i, E'a\\nb' FROM generate_series(1, ${count}) i`;
  await exportRows(db.context(), queryRows({ lane: "read", fields, sql }), join(folder, "a.json"));
  const rows = Array.from({ length: count }, (_, at) => ({ "=n": `${at + 1}`, 1: "a\nb" }));
  expect(JSON.parse(readFileSync(join(folder, "a.json"), "utf8"))).toEqual(rows);
});

test("an export that fails half way leaves the old file, and nothing else", async () => {
  const path = join(folder, "a.csv");
  writeFileSync(path, "old");
  const rows = queryRows({ lane: "read", fields, sql: "SELECT 1 / (5000 - i), 'x' FROM generate_series(1, 6000) i" });
  await expect(exportRows(db.context(), rows, path)).rejects.toThrow("division by zero");
  expect([readdirSync(folder), readFileSync(path, "utf8")]).toEqual([["a.csv"], "old"]);
});

test("a file that is replaced keeps its mode and its links", async () => {
  writeFileSync(join(folder, "real.csv"), "old", { mode: 0o600 });
  symlinkSync("real.csv", join(folder, "link.csv"));
  expect(await exported("link.csv")).toBe(readFileSync(join(folder, "real.csv"), "utf8"));
  expect(statSync(join(folder, "real.csv")).mode & 0o777).toBe(0o600);
});

test("a missing folder and an unknown ending are refused by name", async () => {
  await expect(exported("no/a.csv")).rejects.toThrow(/Cannot write .*no\/a.csv: no such file or directory/);
  await expect(exported("a.pdf")).rejects.toThrow("End it in .csv");
});
