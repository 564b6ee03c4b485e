/** The option table and the JSON Schema come from the table of options. Vitest's --update writes them again. */
import { expect, test } from "vitest";
import { optionNames, options } from "../../src/definition/options.ts";
import { parseDefinitions } from "../../src/definition/parse.ts";
import { expectPage, readPage, withTable } from "../support/manual.ts";
import { jsonSchema } from "./json-schema.ts";

test("the manual lists every option", async () => {
  const code = (words: readonly string[]) => words.map((word) => `\`${word}\``).join(", ");
  const rows = optionNames.map((name) => {
    const { aliases = [], choices, meaning, default: usual } = options[name];
    return [code([name, ...aliases]), `${meaning}${choices ? `: ${code(choices)}` : ""}`, usual];
  });
  await expectPage("definitions.md", withTable("definitions.md", ["Option", "Meaning", "Default"], rows));
});

test("the JSON Schema is current", async () => {
  await expectPage("definition.schema.json", JSON.stringify(jsonSchema));
});

test.each(["definitions.md", "files.md"])("the definitions in %s are valid", (name) => {
  const examples = [...readPage(name).matchAll(/```yaml\n(.*?)```/gs)];
  expect(examples).not.toHaveLength(0);
  for (const [, yaml = ""] of examples) expect(parseDefinitions(yaml).definitions).not.toHaveLength(0);
});
