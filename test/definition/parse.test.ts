import { resolve } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type Overrides, parseDefinitions } from "../../src/definition/parse.ts";
import { Refusal } from "../../src/refusal.ts";
import { refusalOf } from "./refusal-of.ts";

const base = "target: dwh.h\nsource: stage.s\n";
const parse = (yaml: string, overrides?: Overrides) => parseDefinitions(yaml, { path: "d.yaml", overrides });
const one = (yaml: string, overrides?: Overrides) => parse(yaml, overrides).definitions[0];
const refused = (yaml: string, overrides?: Overrides) => refusalOf(() => parse(yaml, overrides));

describe("a definition", () => {
  test("has safe defaults", () => {
    expect(one(base)).toMatchObject({
      target: "dwh.h",
      source: { kind: "table", name: "stage.s" },
      keyColumns: undefined,
      dataColumns: undefined,
      withDelete: undefined,
      endOfTime: undefined,
      skipIfEmpty: false,
      maxDeletePercent: 50,
      maxUpdatePercent: 100,
    });
  });

  test("runs in BIS's form, with the target from the command line", () => {
    const yaml = "- do: timeline\n  imp: dwh.person_state\n  key_columns: [id]\n  data_columns: [status, city]\n";
    expect(one(yaml, { target: "dwh.person" })).toMatchObject({
      target: "dwh.person",
      source: { name: "dwh.person_state" },
      dataColumns: ["status", "city"],
    });
  });

  test.each([
    ["key_columns: a, b c ,d", { keyColumns: ["a", "b c", "d"] }],
    ["key_columns: RL:a,b\nignore_columns: OL:c", { keyColumns: ["a", "b"], ignoreColumns: ["c"] }],
    [`key_columns: RL:\${tgt_pk_list}`, { keyColumns: undefined }],
    ['key_columns: ["a, b"]', { keyColumns: ["a, b"] }],
    ['data_columns: "OL:"\nignore_columns:', { dataColumns: undefined, ignoreColumns: [] }],
    ["data_columns: []", { dataColumns: [] }],
    ["data_columns: [2024, no, null, 007, 1.0, ~]", { dataColumns: ["2024", "no", "null", "007", "1.0", "~"] }],
    ["flags: {is_current: [1, 0]}", { flags: { is_current: ["1", "0"] } }],
    ["flags:\n  is_deleted: [True, False]\n  is_latest: [Y, N]", { flags: { is_deleted: ["True", "False"] } }],
    ["end_of_time: 9999-12-31", { endOfTime: "9999-12-31" }],
    ["end_of_time: null", { endOfTime: null }],
    ["end_of_time:", { endOfTime: undefined }],
    ["with_delete: No\nskip_if_empty: TRUE", { withDelete: false, skipIfEmpty: true }],
    ["max_delete_percent: 12.5%\nlayout: BIS", { maxDeletePercent: 12.5, layout: "bis" }],
    ["rename: {2024: y2024, null: no}", { csv: { rename: { 2024: "y2024", null: "no" } } }],
  ])("reads %j, and its own YAML the same", (options, expected) => {
    const definition = one(base + options);
    expect(definition).toMatchObject(expected);
    expect(one(definition?.yaml ?? "")).toMatchObject(expected);
  });

  test("is the same with a BOM, CRLF or CR", () => {
    const yaml = "target: t\nquery: |\n  select 1 as a\n  from b\nkey_columns: a\n";
    expect(one(`\uFEFF${yaml.replaceAll("\n", "\r\n")}`)?.yaml).toBe(one(yaml)?.yaml);
    expect(one(yaml.replaceAll("\n", "\r"))?.yaml).toBe(one(yaml)?.yaml);
  });

  test("locates an option and one of its values", () => {
    const definition = one("target: t\nimp: s\nignore_columns:\n  - a\n  - b\ncolumns:\n  valid_to: bis\n");
    expect(definition?.locate?.("source")).toBe("d.yaml:2");
    expect(definition?.locate?.("ignore_columns", "b")).toBe("d.yaml:5");
    expect(definition?.locate?.("columns", "bis")).toBe("d.yaml:7");
  });
});

describe("a list", () => {
  const yaml = `
shared: &shared {layout: bis, with_delete: false}
actions:
  - do: sql
    file: refresh.sql
  - {<<: *shared, do: history, target: a, curr: s}
  - {<<: *shared, source: s, with_delete: true}
`;

  test("keeps other actions apart, merges anchors, and takes --target where none is stated", () => {
    expect(parse(yaml, { target: "b" })).toMatchObject({
      otherActions: ["sql (d.yaml:4)"],
      definitions: [
        { target: "a", layout: "bis", withDelete: false },
        { target: "b", layout: "bis", withDelete: true },
      ],
    });
  });

  test("does not let --source replace every source", () => {
    expect(refused(yaml, { target: "b", source: "x" }).has("bad_override")).toBe(true);
  });
});

test("the command line overrides a lone definition, and its YAML says so", () => {
  expect(one("target: a\nquery: select 1", { target: "b", files: ["x.csv"] })?.yaml).toBe(
    `target: b\nfile:\n  - ${resolve("x.csv")}\n`,
  );
});

describe("refusals", () => {
  test("blame the flag, not the file, for what the command line gave", () => {
    const { locate } = one(base, { source: "other" }) ?? {};
    expect([locate?.("source"), locate?.("target")]).toEqual(["--source", "d.yaml:1"]);
  });

  test("come all at once, with line and nearest name", () => {
    const { problems } = refused("target: t\nkey_colums: [id]\nlayout: dtb\ncolumns:\n  valid_form: a\n");
    expect(problems.map(({ cause, fix }) => `${cause} ${fix}`)).toEqual([
      "d.yaml:2: There is no option key_colums. Did you mean key_columns?",
      'd.yaml:3: layout cannot be dtb. Use one of: "standard", "bis", "datasqill", "dbt", "dlt", "fivetran".',
      "d.yaml:5: columns has no role valid_form. Did you mean valid_from?",
      "d.yaml:1: This definition has no source. Add source, query or file to it, or give --source or --file.",
    ]);
  });

  test.each([
    ["", /no definition here/],
    ["do: timelin\ntarget: t", /Did you mean timeline/],
    ["with_delete: false\nactions: [{target: t, source: s}]", /:1: with_delete has no effect beside actions/],
    ["target: t\nsource: {{target_table}}_state", /:2: This is not valid YAML.*single quotes/],
    ["target: t\nsource: {{target_table}}", /:2: source needs text.*single quotes/],
    [`${base}---\n${base}`, /:3: A second YAML document/],
    ["source: s\ntarget: a.b.c", /:2: "a.b.c" is not a table's name/],
    ["target: t\nimp: my table", /:2: "my table" is not a table's name/],
    [`${base}ledger_schema: dwh.yore_runs`, /:3: dwh.yore_runs is not a schema's name/],
    [`${base}end_of_time: 2020-01-01`, /:3: end_of_time must lie far in the future/],
    [`${base}end_of_time: never`, /:3: end_of_time must lie far in the future/],
    [`${base}KEY_COLUMN: id`, /:3: .*Did you mean key_columns/],
    ["target:\u00a0t\nsource: s", /:1: This is not valid YAML.*no-break spaces/],
    [`${base}target: x`, /:3: target is given twice/],
    [`${base}imp: x`, /:3: source and imp are the same option/],
    [`${base}query: select 1`, /:3: .*both source and query/],
    [`${base}key_columns: [a]\nignore_columns: [a]`, /:4: a is in both key_columns and ignore_columns/],
    [`${base}data_columns: [a]\nexclude_columns: a`, /a is in both data_columns and exclude_columns/],
    [`${base}key_columns: [a, a]`, /names a twice/],
    [`${base}data_columns: RL:\${tgt_pk_list}`, /only stand alone, in key_columns/],
    [`${base}with_delete: maybe`, /neither true nor false/],
    [`${base}max_delete_percent: 101`, /from 0 to 100/],
    [`${base}flags: {is_current: [Y, Y]}`, /two different values/],
    [`${base}columns: {valid_from: a, valid_to: a}`, /a is given two roles/],
    [`${base}types: {price: numeric(9,2)}`, /quote a value that holds a comma/],
    [`${base}encoding: klingon`, /:3: There is no encoding klingon/],
    [`${base}key_columns: *missing`, /:3: No anchor &missing/],
  ])("%j", (yaml, message) => {
    expect(refused(yaml).message).toMatch(message);
  });

  test("stop at the limits on size and aliases", () => {
    expect(refused(`${base}#${"x".repeat(1_000_000)}`).message).toMatch(/over 1,000,000 bytes/);
    expect(refused(`a: &a x\nb: [${"*a,".repeat(1001)}]`).message).toMatch(/over 1,000 aliases/);
  });

  test("never expand aliases that double at each step", () => {
    const steps = Array.from({ length: 100 }, (_, n) => `m${n + 1}: &m${n + 1} {<<: [*m${n}, *m${n}]}`);
    const yaml = `m0: &m0 {target: t, source: s}\n${steps.join("\n")}\nactions: [*m100]`;
    expect(one(yaml)?.target).toBe("t");
  });

  test("are the only way that any text fails", () => {
    const pieces = ["target", "source", "flags", "actions", "key_columns", "<<", "&a ", "*a", "!!int ", "? "];
    const piece = fc.constantFrom(...pieces, ": ", "\n", "  ", "- ", "[", "]", "{", "}", ",", '"', "x");
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 30 }), (parts) => {
        try {
          expect(parse(parts.join("")).definitions).not.toHaveLength(0);
        } catch (error) {
          expect(error).toBeInstanceOf(Refusal);
        }
      }),
      { seed: 1, numRuns: 2000 },
    );
  });
});
