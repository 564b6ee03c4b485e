import fc from "fast-check";
import { expect, test } from "vitest";
import { Refusal } from "../../src/refusal.ts";
import { isComplete, parseScript } from "../../src/repl/script.ts";
import { parseArguments } from "../../src/subcommands/parse.ts";
import { subcommands } from "../../src/subcommands/table.ts";
import { splitWords } from "../../src/text/words.ts";

const statements = [
  "select ';', E'\\';', \"a;\\b\"",
  "do $x$ begin perform 1; end $x$",
  "select /* ; /* \\q */ ; */ 1 -- ;\n+ 2",
  "create rule r as on insert to t do (select 1; select 2)",
  "create function f() returns int begin atomic select case when true then 1 end; select 2; end",
  "begin",
  "end",
];
const commands = ["timeline customer O'Hara", "plan x --where \"a = ';'\"", "dt"];

test.each(["select 1", "select ';", "select (1;", "/* a;", "select 1; select", "\\x\nselect $$;"])(
  "%j goes on",
  (text) => {
    expect(isComplete(text)).toBe(false);
  },
);

test.each(["", "-- a", "select 1; -- a", ";;", "select 1 \\g", "quit", "\\timeline a O'Hara"])(
  "%j is whole",
  (text) => {
    expect(isComplete(text)).toBe(true);
  },
);

test("any sequence of statements and commands is divided back into them", () => {
  const piece = fc.oneof(
    fc.constantFrom(...statements).map((text) => ({ text, typed: `${text};` })),
    fc.constantFrom(...commands).map((text) => ({ text, typed: `\\${text}\n` })),
  );
  const between = fc.constantFrom("", " ", "\r\n", ";", "-- it's\n", "/* ' */");
  fc.assert(
    fc.property(fc.array(fc.tuple(piece, between)), (pieces) => {
      const { steps, unfinished } = parseScript(pieces.map(([{ typed }, gap]) => typed + gap).join(""));
      const texts = steps.map((step) => (step.kind === "sql" ? step.text : `${step.name} ${step.rest}`.trim()));
      expect([texts, unfinished]).toEqual([pieces.map(([{ text }]) => text), ""]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("any line is parsed, or refused as a usage error", () => {
  const atoms = [
    ..."'\";\\()$-\n \0é",
    "\\plan ",
    "\\timeline ",
    "--at",
    "--restate ",
    "--",
    "-h",
    "/*",
    "*/",
    "$$",
    "E'",
    "1",
  ];
  let parsed = 0;
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...atoms), maxLength: 30, size: "max" }), (text) => {
      for (const step of parseScript(text).steps) {
        if (step.kind === "sql") expect(text).toContain(step.text);
        const command = subcommands.find(({ name }) => step.kind === "command" && name === step.name);
        if (!command || step.kind === "sql") continue;
        try {
          parseArguments(command, splitWords(step.rest), { prefix: "\\", shared: [], width: 80 });
          parsed++;
        } catch (error) {
          expect(error instanceof Refusal && error.has("usage")).toBe(true);
        }
      }
    }),
    { seed: 1, numRuns: 2000 },
  );
  expect(parsed).toBeGreaterThan(20);
});

test("a command may be typed as advice names it", () => {
  expect(parseScript("yore undo customer 15")).toEqual(parseScript("\\undo customer 15"));
  expect(parseScript("select 1\nyore from t").steps).toEqual([]);
});
