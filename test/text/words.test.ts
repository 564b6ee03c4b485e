import fc from "fast-check";
import { expect, test } from "vitest";
import { joinWords, splitWords } from "../../src/text/words.ts";

test("quotes group words, and backslashes are ordinary", () => {
  expect(splitWords(`--where "tier = 'gold'" 'O''Hara' C:\\in\\a.csv id='a b' ''`)).toEqual([
    "--where",
    "tier = 'gold'",
    "O'Hara",
    "C:\\in\\a.csv",
    "id=a b",
    "",
  ]);
});

test("a table's name keeps its double quotes", () => {
  expect(splitWords(`"Order" dwh."Order Lines" "a b"`, 0)).toEqual(['"Order"', 'dwh."Order Lines"', "a b"]);
});

test("an unclosed quote is refused", () => {
  expect(() => splitWords("--find O'Hara")).toThrow("A ' is never closed.");
});

test("any words come back as they were joined", () => {
  const word = fc.string({ unit: fc.constantFrom(..."ab .;'\"\\\n=é") });
  fc.assert(
    fc.property(fc.array(word), (words) => void expect(splitWords(joinWords(words))).toEqual(words)),
    { seed: 1, numRuns: 500 },
  );
});
