import { expect, test } from "vitest";
import { recallCommand } from "../../src/commands/sessions.ts";

test.each([
  ["yore apply customer --db 'host=db dbname=dwh' --yes --force --at 2024-01-31", "\\apply customer --at 2024-01-31"],
  ["\\undo customer -y;", "\\undo customer"],
  [`\\apply customer --where "note = ' --yes '" --yes`, `\\apply customer --where "note = ' --yes '"`],
  ["select 1;\n\\apply a --yes\n\\apply b --yes", "select 1;\n\\apply a\n\\apply b"],
  ["select 'a'  --yes", "select 'a'  --yes"],
])("%s goes back to the prompt as %s", (stored, recalled) => {
  expect(recallCommand(stored)).toBe(recalled);
});
