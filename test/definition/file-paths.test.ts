import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, relative } from "node:path";
import { afterAll, expect, test } from "vitest";
import { parseDefinitions } from "../../src/definition/parse.ts";

const folder = mkdtempSync(join(tmpdir(), "yore-[paths]-"));
afterAll(() => rmSync(folder, { recursive: true }));
mkdirSync(join(folder, "dir.csv"));
for (const name of ["b-02.csv", "b-01.csv", "b (1).csv", "b[0].csv", "b0.csv", ".hidden.csv", "notes.txt"]) {
  writeFileSync(join(folder, name), "");
}

const definitionOf = (...file: string[]) =>
  parseDefinitions(JSON.stringify({ target: "t", file }), { path: join(folder, "d.yaml") }).definitions[0];

function pathsOf(...file: string[]) {
  const source = definitionOf(...file)?.source;
  return source?.kind === "files" ? source.paths.map((path) => relative(folder, path)) : [];
}

test.each([
  [["*.csv"], ["b (1).csv", "b-01.csv", "b-02.csv", "b0.csv", "b[0].csv"]],
  [
    ["b-0?.csv", "b-01.csv"],
    ["b-01.csv", "b-02.csv"],
  ],
  [["b-0[2-9].csv"], ["b-02.csv"]],
  [["*.{txt,tsv}"], ["notes.txt"]],
  [["b (1)*"], ["b (1).csv"]],
  [["b[0].csv"], ["b[0].csv"]],
  [["c*.csv"], ["c*.csv"]],
  [["gone/*.csv"], ["gone/*.csv"]],
  [["~/none.csv"], [relative(folder, join(homedir(), "none.csv"))]],
])("%j names %j", (typed, files) => {
  expect(pathsOf(...typed)).toEqual(files);
});

test("a pattern with no match beside the definition is tried in the working folder", () => {
  expect(pathsOf("tsconf*.json")).toEqual([relative(folder, "tsconfig.json")]);
});

test("the ledger keeps the pattern, not the files of one day", () => {
  expect(definitionOf("b-*.csv")?.yaml).toContain(join(folder, "b-*.csv"));
});
