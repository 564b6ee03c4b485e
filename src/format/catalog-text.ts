import type { TableDescription } from "../commands/describe.ts";
import type { TableEntry } from "../commands/tables.ts";
import { printable } from "../text/cell.ts";
import { counted, formatCount } from "../text/count.ts";
import type { Column } from "../warehouse/catalog/table.ts";
import { displayName } from "../warehouse/sql.ts";
import { gridLines } from "./grid.ts";
import { lines, type Page } from "./output.ts";

export function tablesText(tables: readonly TableEntry[], page: Page): string {
  const rows = tables.map((table) => [
    printable(displayName(table)),
    { text: table.kind, paint: page.style.dim },
    table.estimatedRows === null ? "" : formatCount(table.estimatedRows),
    { text: table.layout ?? "", paint: page.style.cyan },
  ]);
  const columns = [{ title: "name" }, { title: "kind" }, { title: "rows (about)", right: true }, { title: "history" }];
  // A name that is cut could not be typed into the next command.
  return lines(gridLines(columns, rows, { style: page.style, width: Number.POSITIVE_INFINITY }));
}

function remarks({ notNull, defaultSql, identity, generated }: Column): string {
  const filled = identity ? "identity" : defaultSql && `${generated ? "generated as" : "default"} ${defaultSql}`;
  return [notNull && "not null", filled].filter(Boolean).join(", ");
}

export function descriptionText(table: TableDescription, page: Page): string {
  const { bold, dim, cyan } = page.style;
  const facts = [table.kind, table.estimatedRows !== null && `about ${counted(table.estimatedRows, "row")}`];
  const hasComments = table.columns.some(({ comment }) => comment !== null);
  const rows = table.columns.map((column) => [
    printable(column.name),
    { text: printable(column.type), paint: cyan },
    printable(remarks(column)),
    { text: printable(column.comment ?? ""), paint: dim },
  ]);
  const columns = ["column", "type", "", ...(hasComments ? ["comment"] : [])].map((title) => ({ title }));
  const list = (names: readonly string[]): string => `(${names.join(", ")})`;
  const notes = [
    table.layout &&
      `History in the ${table.layout} layout${table.historyKey ? `, by key ${list(table.historyKey)}` : ""}`,
    ...table.uniqueKeys.filter(({ primary }) => primary).map((key) => `Primary key ${list(key.columns)}`),
    ...table.indexes.map(({ definition }) =>
      definition.replace(/^CREATE (UNIQUE )?INDEX (.*?) ON .*? USING (btree )?/, "$1INDEX $2 "),
    ),
    table.rowSecurity && "Row-level security applies to this role",
  ].filter((note) => typeof note === "string");
  return lines([
    `${bold(printable(displayName(table)))}   ${dim(facts.filter(Boolean).join(" · "))}`,
    ...(table.comment ? [printable(table.comment)] : []),
    ...gridLines(columns, rows, page),
    ...(notes.length > 0 ? ["", ...notes.map(printable)] : []),
  ]);
}
