import { ddl as ddlOf, viewsDdl } from "../commands/ddl.ts";
import { jsonLine } from "../format/json-lines.ts";
import { namedFile, namedHistories } from "./definitions.ts";
import { usageRefusal } from "./parse.ts";
import { printSql } from "./print-sql.ts";
import type { Call } from "./subcommand.ts";

export async function ddl(call: Call): Promise<number> {
  const { json, state, grant, views } = call.flags;
  if (views && (state || grant !== undefined)) {
    throw usageRefusal("--views does not go with --state or --grant.", "Print one after the other.");
  }
  const [histories, definitions] = views ? [namedHistories(call), []] : [[], namedFile(call).definitions];
  const context = await call.connect();
  const print = (target: string, sql: string): void | Promise<void> =>
    json ? call.output.write(jsonLine({ target, sql })) : printSql(call.output, sql);
  for (const history of histories) await print(history.target, await viewsDdl(context, history));
  for (const definition of definitions)
    await print(definition.target, await ddlOf(context, definition, { state, grant }));
  return 0;
}
