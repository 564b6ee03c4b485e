import { describeTable } from "../commands/describe.ts";
import { listTables } from "../commands/tables.ts";
import { jsonLine } from "../format/json-lines.ts";
import { lines } from "../format/output.ts";
import type { Column } from "../warehouse/catalog/table.ts";
import { printObjects } from "./print-objects.ts";
import { dataFormat } from "./row-printer.ts";
import type { Call } from "./subcommand.ts";

export async function tables(call: Call): Promise<number> {
  const found = await listTables(await call.connect(), { pattern: call.args[0] });
  if (dataFormat(call.flags)) {
    const objects = found.map(({ schema, name, kind, estimatedRows, layout = null }) => ({
      schema,
      name,
      kind,
      estimated_rows: estimatedRows,
      layout,
    }));
    await printObjects(call, ["schema", "name", "kind", "estimated_rows", "layout"], objects);
  } else if (found.length === 0) await call.output.write(lines(["No tables or views found."]));
  else await call.output.write((await import("../format/catalog-text.ts")).tablesText(found, call.output));
  return 0;
}

function columnJson({ name, type, notNull, defaultSql, comment }: Column): Record<string, unknown> {
  return { name, type, not_null: notNull, default: defaultSql, comment };
}

export async function describe(call: Call): Promise<number> {
  const { output, flags } = call;
  const table = await describeTable(await call.connect(), call.args[0] ?? "");
  const columns = table.columns.map(columnJson);
  if (flags.json) {
    const { schema, name, kind, comment, indexes } = table;
    const keys = table.uniqueKeys.map(({ name, columns, primary, partial }) => ({ name, columns, primary, partial }));
    const history = { layout: table.layout ?? null, history_key: table.historyKey ?? null };
    await output.write(
      jsonLine({
        schema,
        name,
        kind,
        estimated_rows: table.estimatedRows,
        comment,
        ...history,
        columns,
        keys,
        indexes,
      }),
    );
  } else if (dataFormat(flags)) await printObjects(call, ["name", "type", "not_null", "default", "comment"], columns);
  else await output.write((await import("../format/catalog-text.ts")).descriptionText(table, output));
  return 0;
}
