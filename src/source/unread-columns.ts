import type { Definition } from "../definition/definition.ts";
import { sqlTokens } from "../text/sql-tokens.ts";
import { matchColumn } from "../warehouse/catalog/column-name.ts";
import type { SourceRequest } from "./source.ts";

interface Named {
  readonly name: string;
}

/** The columns that a condition may speak of. */
export function columnsIn<Column extends Named>(condition: string, columns: readonly Column[]): Column[] {
  const names = sqlTokens(condition).flatMap(({ kind, text }) =>
    kind === "word" ? text.toLowerCase() : kind === "quoted_name" ? text.slice(1, -1).replaceAll('""', '"') : [],
  );
  return columns.filter(({ name }) => names.includes(name));
}

/** The excluded columns, less those that date, order or mark rows, which are read although they are not stored. */
export function unreadColumns<Column extends Named>(
  columns: readonly Column[],
  { excludeColumns, updatedAt, eventTime, eventOrder, deletedWhen = "" }: Definition,
  { atColumn }: SourceRequest,
): Column[] {
  const find = (names: readonly (string | undefined)[]): Column[] =>
    names.flatMap((name) => (name && matchColumn(columns, name)) || []);
  const needed = [...find([atColumn, updatedAt, eventTime, ...eventOrder]), ...columnsIn(deletedWhen, columns)];
  return find(excludeColumns).filter((column) => !needed.includes(column));
}
