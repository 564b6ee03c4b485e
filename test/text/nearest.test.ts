import { expect, test } from "vitest";
import { suggestNearest } from "../../src/text/nearest.ts";

test.each([
  ["teir", ["id", "Tier"], "Did you mean Tier?"],
  ["mail", ["id", "email_address"], "Did you mean email_address?"],
  ["tier", ["id", "level"], "There are id, level."],
  ["stage.empty", [..."abcdefghijkl", "stage.employee"], ""],
])("%s among %j", (name, valid, advice) => {
  expect(suggestNearest(name, valid)).toBe(advice);
});
