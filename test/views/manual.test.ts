import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { type Binding, bindings, type Scope, scopeTitles } from "../../views/keys/bindings.ts";
import { keyLabel } from "../../views/keys/commands.ts";

const page = "docs/keys.md";
const heading = "## Every key\n";

function table(scope: Scope) {
  const rows = Object.values<Binding>(bindings[scope]).map(
    ({ keys, does }) => `| ${keys.map((key) => `\`${keyLabel(key)}\``).join(" ")} | ${does} |`,
  );
  return `\n### ${scopeTitles[scope]}\n\n| Key | Does |\n|---|---|\n${rows.join("\n")}\n`;
}

// After a change to the bindings, running this test with --update rewrites the page.
test("the manual lists the keys as the table of bindings has them", async () => {
  const [tour] = readFileSync(page, "utf8").split(heading);
  const tables = (Object.keys(bindings) as Scope[]).map(table).join("");
  await expect(`${tour}${heading}${tables}`).toMatchFileSnapshot(`../../${page}`);
});
