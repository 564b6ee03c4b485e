import { ddl as ddlOf } from "../commands/ddl.ts";
import { jsonLine } from "../format/json-lines.ts";
import { namedFile } from "./definitions.ts";
import { printSql } from "./print-sql.ts";
import type { Call } from "./subcommand.ts";

export async function ddl(call: Call): Promise<number> {
  const { json, state, grant } = call.flags;
  const { definitions } = namedFile(call);
  const context = await call.connect();
  for (const definition of definitions) {
    const sql = await ddlOf(context, definition, { state, grant });
    await (json ? call.output.write(jsonLine({ target: definition.target, sql })) : printSql(call.output, sql));
  }
  return 0;
}
