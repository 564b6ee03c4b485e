import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { beforeEach, expect, test } from "vitest";
import {
  historiesOf,
  loadDefinitions,
  refuseOtherActions,
  saveDefinition,
  savedDefinitions,
} from "../../src/commands/definitions.ts";
import { refusalOf } from "../definition/refusal-of.ts";

const yaml = "target: dwh.h\nsource: s\nkey_columns: [id]\n";

beforeEach(() => {
  const [before, folder] = [process.cwd(), fs.mkdtempSync(join(tmpdir(), "yore-definitions-"))];
  process.chdir(folder);
  return () => {
    process.chdir(before);
    fs.rmSync(folder, { recursive: true });
  };
});

test("a saved definition is found by name and by path, and a wrong name gets the nearest", () => {
  const path = saveDefinition("customer", yaml);
  expect(path).toBe(join("histories", "customer.yaml"));
  for (const ref of ["customer", "customer.yaml", path]) {
    expect(loadDefinitions(ref).definitions[0]?.locate?.("source")).toBe(`${path}:2`);
  }
  expect(refusalOf(() => loadDefinitions("custmer")).message).toMatch(/Did you mean customer\?/);
});

test("saving overwrites only when told, through a link, and leaves nothing else behind", () => {
  fs.writeFileSync("real.yaml", "old", { mode: 0o600 });
  fs.symlinkSync("real.yaml", "link.yaml");
  expect(refusalOf(() => saveDefinition("link.yaml", yaml)).has("file_exists")).toBe(true);
  saveDefinition("link.yaml", yaml, { overwrite: true });
  expect(fs.readFileSync("real.yaml", "utf8")).toBe(yaml);
  expect(fs.statSync("real.yaml").mode & 0o777).toBe(0o600);
  expect(refusalOf(() => saveDefinition("real.yaml/x.yaml", yaml)).has("unwritable_file")).toBe(true);
  expect(fs.readdirSync(".").sort()).toEqual(["link.yaml", "real.yaml"]);
});

test("the list has broken files too, and a file wins over a ready definition", () => {
  saveDefinition("a", yaml);
  saveDefinition("b", "target: [");
  const ready = ["a", "c"].map((name) => ({ name, yaml: "target: ready\nsource: s" }));
  expect(savedDefinitions(ready)).toMatchObject([
    { name: "a", definitions: [{ target: "dwh.h" }] },
    { name: "b", definitions: [], problem: { code: "bad_yaml" } },
    { name: "c", path: undefined, definitions: [{ target: "ready" }] },
  ]);
});

test("a history is read through a definition that has no source, or by its table's name", () => {
  saveDefinition("exports", "target: dwh.h\nkey_columns: [id]");
  expect(historiesOf("exports")).toMatchObject([{ target: "dwh.h", keyColumns: ["id"] }]);
  expect(historiesOf("dwh.other", { key: ["k"] })).toEqual([{ target: "dwh.other", keyColumns: ["k"] }]);
  expect(refusalOf(() => historiesOf("lost.yaml")).has("unknown_definition")).toBe(true);
});

test("a relative CSV path is looked for beside the definition, then in the working folder", () => {
  saveDefinition("files", "target: t\nfile: [beside.csv, here.csv]");
  for (const path of ["histories/beside.csv", "beside.csv", "here.csv"]) fs.writeFileSync(path, "");
  expect(loadDefinitions("files").definitions[0]?.source).toEqual({
    kind: "files",
    paths: [resolve("histories/beside.csv"), resolve("here.csv")],
  });
});

test("another tool's action stops an apply", () => {
  saveDefinition("job", "- do: sql\n- {target: t, source: s}");
  expect(refusalOf(() => refuseOtherActions(loadDefinitions("job"))).message).toMatch(/sql.*--skip-other-actions/);
});
