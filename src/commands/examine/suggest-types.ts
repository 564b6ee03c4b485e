import { named, snakeCase } from "../../history/index.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { literal } from "../../warehouse/sql.ts";
import type { SourceRows } from "./examine-source.ts";
import type { Suggestion } from "./suggestion.ts";

const YEAR = "[1-9][0-9]{3}";
const LEAP_YEAR = "([1-9][0-9](0[48]|[2468][048]|[13579][26])|([2468][048]|[13579][26])00)";
const DAY = `(${YEAR}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)|${LEAP_YEAR}-02-29)`;
const TIME = `${DAY}[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]{1,6})?)?`;
const WHOLE = "-?(0|[1-9][0-9]{0,17})";

/** Each holds only spellings that its type gives back as the same value: no leading zero, no digit to round off. */
const spellings = {
  bigint: "0|-?[1-9][0-9]{0,17}",
  point: `${WHOLE}([.][0-9]+)?`,
  comma: `${WHOLE}(,[0-9]+)?`,
  boolean: "true|false|TRUE|FALSE|True|False",
  date: DAY,
  timestamp: TIME,
  timestamptz: `${TIME}(Z|[-+](0[0-9]|1[0-4])(:?[0-5][0-9])?)`,
} as const;

type Spelling = keyof typeof spellings;

/** Digits that name something: the next file may bring 01234, and version 1.10 is not 1.1. */
const LABELS =
  /zip|postal|plz|phone|mobile|fax|version|release|(^|_)(code|no|nr|number|account|sku|ean|upc|isbn|cik)$|code$/;
/** Whole today, and with a fraction tomorrow. */
const MEASURES = /price|amount|cost|total|rate|weight|value|salary|balance|revenue|percent/;
/** Could as well be a thousand and more. */
const AMBIGUOUS = "-?[1-9][0-9]{0,2}[.,][0-9]{3}";

/** Types for a file's text columns, where every value of every file has the type's own spelling. */
export async function suggestTypes(rows: SourceRows, columns: readonly Column[]): Promise<Suggestion | undefined> {
  const found = new Map<string, Spelling>();
  let needsMark = false;
  for (const column of columns.filter(({ baseType }) => baseType === "text")) {
    const value = named("s")(column, 0);
    const is = (pattern: string): string => `${value} ~ ${literal(`^(${pattern})$`)}`;
    const exists = async (condition: string): Promise<boolean> =>
      (await rows.db.query(`SELECT FROM ${rows.relation} s WHERE ${condition} LIMIT 1`)).rowCount > 0;
    const [[first] = []] = (await rows.db.query(`SELECT ${value} FROM ${rows.relation} s WHERE ${value} <> '' LIMIT 1`))
      .rows;
    for (const [spelling, pattern] of Object.entries(spellings) as [Spelling, string][]) {
      const isDecimal = spelling === "point" || spelling === "comma";
      if ((isDecimal || spelling === "bigint") && LABELS.test(snakeCase(column.name))) continue;
      if (!first || !new RegExp(`^(${pattern})$`).test(first) || (await exists(`NOT ${is(pattern)}`))) continue;
      if (isDecimal) {
        const showsMark = await exists(`${value} ~ '[.,]' AND NOT ${is(AMBIGUOUS)}`);
        if (!showsMark || /(^|_)(id|key)$/.test(snakeCase(column.name))) break;
        needsMark ||= spelling === "comma" || (await exists(is(AMBIGUOUS)));
      }
      found.set(column.name, spelling);
      break;
    }
  }
  // A definition has one decimal mark.
  const mark = [...found.values()].includes("point") ? "." : ",";
  const typed = [...found].filter(([, spelling]) => spelling !== "comma" || mark === ",");
  if (typed.length === 0) return undefined;
  const typeOf = (name: string, spelling: Spelling): string =>
    spelling === "point" || spelling === "comma" || (spelling === "bigint" && MEASURES.test(snakeCase(name)))
      ? "numeric"
      : spelling;
  const types = Object.fromEntries(typed.map(([name, spelling]) => [name, typeOf(name, spelling)]));
  const why =
    "Every value fits these types unchanged, and the other columns stay text. Review them before the first load.";
  return { options: { types, ...(needsMark && { decimal: mark }) }, why, sure: true };
}
