import { expect, test } from "vitest";
import { type Binding, bindings, type Scope, scopeTitles } from "../../views/keys/bindings.ts";
import { keyLabel } from "../../views/keys/commands.ts";

import { expectPage, readPage, table } from "../support/manual.ts";

const page = "keys.md";
const heading = "## Every key\n";

function section(scope: Scope) {
  const rows = Object.values<Binding>(bindings[scope]).map(({ keys, does }) => [
    keys.map((key) => `\`${keyLabel(key)}\``).join(" "),
    does,
  ]);
  return `\n### ${scopeTitles[scope]}\n\n${table(["Key", "Does"], rows)}\n`;
}

// After a change to the bindings, running this test with --update rewrites the page.
test("the manual lists the keys as the table of bindings has them", async () => {
  const [tour] = readPage(page).split(heading);
  const tables = (Object.keys(scopeTitles) as Scope[]).map(section).join("");
  await expectPage(page, `${tour}${heading}${tables}`);
});

test("every key's text fits the help at 80 columns", () => {
  const texts = Object.values(bindings).flatMap((scope) => Object.values<Binding>(scope).map(({ does }) => does));
  expect(texts.filter(({ length }) => length > 57)).toEqual([]);
});
