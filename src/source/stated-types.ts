import type { Definition } from "../definition/definition.ts";
import { type Problem, type Refusal, refuseAt } from "../refusal.ts";
import { suggestNearest } from "../text/nearest.ts";
import { matchColumn, namesOf } from "../warehouse/catalog/column-name.ts";
import { requireTable } from "../warehouse/catalog/describe-table.ts";
import type { Column } from "../warehouse/catalog/table.ts";
import { ident } from "../warehouse/sql.ts";
import { SqlError } from "../warehouse/sql-error.ts";
import type { Connection } from "../warehouse/warehouse.ts";
import type { Source, SourceRequest } from "./source.ts";

/** What `types` says of the columns that the target lacks, by their names in `columns`. */
export async function statedTypes(
  db: Connection,
  { columns, label }: { readonly columns: readonly { readonly name: string }[]; readonly label: string },
  { csv, locate }: Definition,
  { targetColumns }: SourceRequest,
): Promise<Map<string, string>> {
  const types = new Map<string, string>();
  for (const [name, type] of Object.entries(csv.types)) {
    const refuse = (problem: Problem): Refusal => refuseAt(locate?.("types", name) ?? "types", problem);
    const column = matchColumn(columns, name);
    if (matchColumn(targetColumns, column?.name ?? name)) continue;
    if (!column) {
      const cause = `types names ${name}, but ${label} has no such column.`;
      const fix = `${suggestNearest(name, namesOf(columns))} Or give a column that name under rename.`.trim();
      throw refuse({ code: "unknown_column", cause, fix });
    }
    try {
      // This also proves that the text is a type's name and nothing more.
      await db.query("SELECT $1::regtype", [type]);
    } catch (error) {
      if (!(error instanceof SqlError)) throw error;
      const cause = `${type} is not a type: ${error.serverMessage}.`;
      throw refuse({ code: "unknown_type", cause, fix: "Use one such as integer, numeric(12,2), date or text." });
    }
    types.set(column.name, type);
  }
  return types;
}

/** A table or query keeps its own types, so that the load checks each value as it converts it. */
export async function withStatedTypes(
  db: Connection,
  source: Source,
  definition: Definition,
  request: SourceRequest,
): Promise<Source> {
  const types = await statedTypes(db, source, definition, request);
  if (types.size === 0) return source;
  const view = request.scratch.sql("stated_types", "VIEW");
  const nulls = [...types].map(([name, type]) => `NULL::${type}\nAS ${ident(name)}`);
  await db.query(`CREATE VIEW ${view} AS SELECT ${nulls.join(", ")}`);
  const { columns } = await requireTable(db, view);
  const typed = (column: Column): Column => ({ ...column, storedAs: matchColumn(columns, column.name) });
  return { ...source, columns: source.columns.map((column) => (types.has(column.name) ? typed(column) : column)) };
}
