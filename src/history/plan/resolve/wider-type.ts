import type { Column } from "../../../warehouse/catalog/table.ts";
import { displayIdent, literal } from "../../../warehouse/sql.ts";
import { FLOATS, WIDENING } from "./conversion.ts";

const [LOCAL, INSTANT] = ["timestamp without time zone", "timestamp with time zone"];

/** In each of these, a type holds all values of those before it. */
const LADDERS = [WIDENING, ["date", LOCAL], ["jsonb", "json"]];

/**
 * What follows TYPE in an ALTER TABLE after which `column` holds the source's values and all of its own. The source's
 * type will not do, since the server would round the history to it. Nor will text, in which a stored `true` would differ
 * from the source's `yes`. Undefined where no type holds both.
 */
export function widerType(column: Column, source: Column, timeZone: string): string | undefined {
  const name = displayIdent(column.name);
  const many = [column, source].every(({ baseType }) => baseType.endsWith("[]")) ? "[]" : "";
  const bases = [column, source].map(({ baseType }) => (many ? baseType.slice(0, -many.length) : baseType));
  const within = (types: readonly string[]): boolean => bases.every((base) => types.includes(base));
  if (within(["json"])) return `text${many}`;
  if (column.category === "S" && !column.domain) return "text";
  if (within(['"bit"', "bit varying"])) return `bit varying${many}`;
  if (column.baseType === source.baseType) return column.baseType;
  const ladder = LADDERS.find(within);
  if (ladder) return `${ladder.findLast((type) => bases.includes(type))}${many}`;
  if (within([...WIDENING, ...FLOATS])) return `numeric${many} USING ${name}::text::numeric${many}`;
  if (many || !within(["date", LOCAL, INSTANT]))
    return column.domain || column.modifier >= 0 ? column.baseType : undefined;
  return column.baseType === INSTANT
    ? INSTANT
    : `${INSTANT} USING ${name}::timestamp AT TIME ZONE ${literal(timeZone)}`;
}
