import { snakeCase } from "../../history/index.ts";
import type { Column } from "../../warehouse/catalog/table.ts";

/** How many of the likeliest columns are tried alone, in pairs, in threes and in fours. */
const COLUMNS_BY_SIZE = [30, 12, 8, 6];

const ID_WORDS = /(^|_)(id|key|pk|code|no|nr|num|number|sku|symbol|ticker|uuid|guid|isin|isbn|ean|ref)$/;

/** Sets of columns that could be a table's key, the likeliest first. Each is in the table's order. */
export function keyCandidates(columns: readonly Column[], tableName: string): Column[][] {
  const doubts = new Map(columns.map((column) => [column, doubtAbout(column, tableName)]));
  const doubt = (key: readonly Column[]): number => key.reduce((sum, column) => sum + Number(doubts.get(column)), 0);
  const ranked = columns.filter((column) => doubt([column]) < Infinity).sort((a, b) => doubt([a]) - doubt([b]));
  return COLUMNS_BY_SIZE.flatMap((count, index) => combinations(ranked.slice(0, count), index + 1))
    .sort((a, b) => doubt(a) - doubt(b))
    .map((key) => columns.filter((column) => key.includes(column)));
}

/** Two columns named like ids are likelier than one other column that happens to be unique. */
function doubtAbout(column: Column, tableName: string): number {
  if (column.equality.kind === "cast" || column.category === "A") return Infinity;
  const name = snakeCase(column.name);
  const subject = name.replace(ID_WORDS, "");
  if (name === "id") return 1;
  if (subject !== name) return snakeCase(tableName).includes(subject) ? 2 : 3;
  if (column.baseType === "uuid") return 3;
  if (column.baseType === "date" || column.category === "S" || column.category === "E") return 7;
  if (/^(smallint|integer|bigint)$/.test(column.baseType)) return 8;
  // An amount or a measure may be unique today, but identifies nothing.
  return column.category === "N" ? Infinity : 12;
}

function combinations<T>(items: readonly T[], size: number): T[][] {
  if (size === 0) return [[]];
  return items.flatMap((item, index) => combinations(items.slice(index + 1), size - 1).map((rest) => [item, ...rest]));
}
