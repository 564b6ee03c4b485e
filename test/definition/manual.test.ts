/** The option table and the JSON Schema come from the table of options. Vitest's --update writes them again. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { optionNames, options } from "../../src/definition/options.ts";
import { parseDefinitions } from "../../src/definition/parse.ts";
import { jsonSchema } from "./json-schema.ts";

const page = (name: string) => fileURLToPath(new URL(`../../docs/${name}`, import.meta.url));

/** As the formatter would leave it, so that it and this test agree. */
async function expectPage(name: string, text: string) {
  const biome = createRequire(import.meta.url).resolve("@biomejs/biome/bin/biome");
  const format = [biome, "format", `--stdin-file-path=${name}`];
  await expect(execFileSync(process.execPath, format, { input: text, encoding: "utf8" })).toMatchFileSnapshot(
    page(name),
  );
}

test("the manual lists every option", async () => {
  const rows = optionNames.map((name) => {
    const { aliases = [], choices, meaning, default: usual } = options[name];
    const code = (words: readonly string[]) => words.map((word) => `\`${word}\``).join(", ");
    return `| ${code([name, ...aliases])} | ${meaning}${choices ? `: ${code(choices)}` : ""} | ${usual} |\n`;
  });
  const manual = readFileSync(page("definitions.md"), "utf8");
  const current = manual.replace(/(\| Option +\|.*\n.*\n)(\|.*\n)*/, (_, head) => head + rows.join(""));
  expect(current).toContain(rows[0]);
  await expectPage("definitions.md", current);
});

test("the JSON Schema is current", async () => {
  await expectPage("definition.schema.json", JSON.stringify(jsonSchema));
});

test.each(["definitions.md", "csv.md"])("the definitions in %s are valid", (name) => {
  const examples = [...readFileSync(page(name), "utf8").matchAll(/```yaml\n(.*?)```/gs)];
  expect(examples).not.toHaveLength(0);
  for (const [, yaml = ""] of examples) expect(parseDefinitions(yaml).definitions).not.toHaveLength(0);
});
