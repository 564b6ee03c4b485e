import { define as suggestDefinition } from "../commands/define.ts";
import { saveDefinition } from "../commands/definitions.ts";
import type { Definition } from "../definition/definition.ts";
import { parseDefinitions } from "../definition/parse.ts";
import { jsonLine } from "../format/json-lines.ts";
import { printable, printableLines } from "../text/cell.ts";
import { expandHome } from "../text/expand-home.ts";
import { joinWords } from "../text/words.ts";
import type { Call } from "./subcommand.ts";

export async function define({ args: [source = ""], flags, output, connect, display }: Call): Promise<number> {
  const { target, key, save, force } = flags;
  const { yaml, name: suggested } = await suggestDefinition(await connect(), {
    source: expandHome(source),
    target,
    key,
  });
  const [made] = parseDefinitions(yaml).definitions as [Definition];
  const name = save === true ? suggested : save;
  const path = name === undefined ? null : saveDefinition(expandHome(name), yaml, { overwrite: force });
  const plan = display ? "\\plan" : "yore plan";
  if (flags.json)
    await output.write(jsonLine({ target: made.target, source, key_columns: made.keyColumns, yaml, path }));
  else if (name === undefined) await output.write(output.terminal ? printableLines(yaml) : yaml);
  else await output.write(`${printable(`Saved ${path}. To see what it would load: ${plan} ${joinWords([name])}`)}\n`);
  return 0;
}
