import type { Definition } from "../../definition/definition.ts";
import { type Problem, type Refusal, refuseAt } from "../../refusal.ts";
import { suggestNearest } from "../../text/nearest.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import { requireTable } from "../../warehouse/catalog/describe-table.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { MAX_NAME_BYTES } from "../../warehouse/catalog/table-name.ts";
import { SqlError } from "../../warehouse/sql-error.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { SourceRequest } from "../source.ts";
import type { PlacedFile } from "./cells.ts";
import type { CsvFile } from "./csv-file.ts";

interface Named {
  readonly name: string;
}

export interface FileColumns {
  readonly columns: readonly Column[];
  readonly files: readonly (PlacedFile & { readonly missing: readonly string[] })[];
}

/** The columns that the files have between them. An excluded one is there as text, but has no place in any file. */
export async function fileColumns(
  db: Connection,
  files: readonly CsvFile[],
  definition: Definition,
  request: SourceRequest,
): Promise<FileColumns> {
  const found: Named[] = [];
  const headers = files.map((file) => file.header.names.map((name) => name && settle(name, found, request)));
  const excluded = new Set(definition.excludeColumns.map((name) => matchColumn(found, name)?.name));
  const placed = files.map((file, index) => {
    const names = (headers[index] ?? []).map((name) => (excluded.has(name) ? "" : name));
    checkHeader(file, names);
    const places = found.map(({ name }) => names.indexOf(name));
    return { ...file, places, missing: namesOf(found).filter((name) => !excluded.has(name) && !names.includes(name)) };
  });

  const types = await newTypes(db, found, definition, request);
  const inTarget = ({ name }: Named): Column | undefined =>
    excluded.has(name) ? undefined : request.targetColumns.find((column) => column.name === name);
  // A view of NULLs has the catalog describe each type.
  const view = request.scratch.sql("file_columns", "VIEW");
  const nulls = found.map((column, index) => {
    const { type = (!excluded.has(column.name) && types.get(column.name)) || "text", collation } =
      inTarget(column) ?? {};
    return `NULL::${type}\n${collation ? `COLLATE ${collation}` : ""} AS c${index}`;
  });
  await db.query(`CREATE VIEW ${view} AS SELECT ${nulls.join(", ")}`);
  const described = (await requireTable(db, view)).columns;
  return { columns: described.map((column, index) => ({ ...column, ...found[index] })), files: placed };
}

/** A header's column, spelled as in the target, else as in the first file that has it. */
function settle(header: string, found: Named[], { targetColumns }: SourceRequest): string {
  const name = (matchColumn(targetColumns, header) ?? matchColumn(found, header))?.name ?? header;
  if (!found.some((column) => column.name === name)) found.push({ name });
  return name;
}

function checkHeader({ path, header }: CsvFile, names: readonly string[]): void {
  const refuse = (cause: string, fix: string): Refusal =>
    refuseAt(`${path}:${header.line}`, { code: "bad_header", cause, fix });
  for (const [index, name] of names.entries()) {
    const first = names.indexOf(name);
    if (name && first < index) {
      const fix = "Give one of them another header, or put the column in exclude_columns.";
      throw refuse(`Columns ${first + 1} and ${index + 1} would both be ${name}.`, fix);
    }
    if (Buffer.byteLength(name) > MAX_NAME_BYTES) {
      throw refuse(`The header ${name} is over PostgreSQL's ${MAX_NAME_BYTES} bytes.`, "Shorten it under rename.");
    }
  }
}

/** What `types` says, by column. The column that dates a replay is a time unless it says otherwise. */
async function newTypes(
  db: Connection,
  found: readonly Named[],
  { csv, locate }: Definition,
  { atColumn, targetColumns }: SourceRequest,
): Promise<Map<string | undefined, string>> {
  const types = new Map([[atColumn && matchColumn(found, atColumn)?.name, "timestamptz"]]);
  for (const [name, type] of Object.entries(csv.types)) {
    const refuse = (problem: Problem): Refusal => refuseAt(locate?.("types", name) ?? "types", problem);
    const column = matchColumn(found, name);
    if (!column && !matchColumn(targetColumns, name)) {
      const cause = `types names ${name}, but no header does.`;
      throw refuse({
        code: "unknown_column",
        cause,
        fix: `${suggestNearest(name, namesOf(found))} Or map a header to it under rename.`,
      });
    }
    if (!column || targetColumns.some((existing) => existing.name === column.name)) continue;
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
