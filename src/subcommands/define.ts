import { define as suggestDefinition } from "../commands/define.ts";
import { saveDefinition } from "../commands/definitions.ts";
import { parseDefinitions } from "../definition/parse.ts";
import { printable, printableLines } from "../format/cell.ts";
import { jsonLine } from "../format/json-lines.ts";
import { joinWords } from "../text/words.ts";
import { parseTableName } from "../warehouse/catalog/table-name.ts";
import type { Call } from "./subcommand.ts";

export async function define({ args: [source = ""], flags, output, connect }: Call): Promise<number> {
  const { target, key, save, force } = flags;
  const yaml = await suggestDefinition(await connect(), { source, target, key });
  const name = save === true ? parseTableName(source).name.replace(/[^\p{L}\p{N}_-]+/gu, "_") : save;
  const path = name === undefined ? null : saveDefinition(name, yaml, { overwrite: force });
  if (flags.json) {
    const [made] = parseDefinitions(yaml).definitions;
    await output.write(jsonLine({ target: made?.target, source, key_columns: made?.keyColumns, yaml, path }));
  } else if (path === null) await output.write(output.terminal ? printableLines(yaml) : yaml);
  else
    await output.write(`${printable(`Saved ${path}. To see what it would load: plan ${joinWords([name ?? path])}`)}\n`);
  return 0;
}
