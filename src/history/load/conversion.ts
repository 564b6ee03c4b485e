/** Source values as the target's types. An explicit cast cuts and rounds silently, so each one comes with a test. */
import type { Column } from "../../warehouse/catalog/table.ts";
import { anyOf, displayIdent, literal } from "../../warehouse/sql.ts";
import { comparable, differs } from "../table/comparing.ts";

export interface Conversion {
  readonly cast: string;
  /** True where the cast changes the value. Undefined where it never can, and never fails. */
  readonly loses: string | undefined;
}

export const WIDENING = ["smallint", "integer", "bigint", "numeric"];
export const FLOATS = ["real", "double precision"];

export function conversion(from: Column, to: Column, value: string): Conversion {
  const { cast, loses } = betweenTypes(from, to, value);
  if (to.equality.kind !== "cast" || to.equality.type === "text") return { cast, loses };
  // json is compared as jsonb, which rejects half a surrogate pair. Once stored, that would stop every later load.
  const uncomparable = `CASE WHEN strpos((${value})::text, ${literal("\\u")}) > 0 THEN num_nulls(${comparable(to, cast)}) > 0 END`;
  return { cast, loses: anyOf([loses, uncomparable]) };
}

function betweenTypes(from: Column, to: Column, value: string): Conversion {
  if (from.type === to.type) return { cast: value, loses: undefined };
  if (isHarmless(from, to)) return { cast: `(${value})::${to.type}`, loses: undefined };
  // A float's shortest exact text keeps digits that its cast to numeric drops.
  const exact = FLOATS.includes(from.baseType) && to.category === "N" ? `(${value})::text::numeric` : value;
  const input = castsDirectly(from, to) ? exact : `(${value})::text`;
  const unbounded = `(${input})::${to.baseType}`;
  const cast = `${unbounded}::${to.type}`;
  return {
    cast,
    loses: anyOf([to.modifier >= 0 && differs(to, cast, unbounded), baseTypeLoses(from, to, exact, unbounded)]),
  };
}

function isHarmless(from: Column, to: Column): boolean {
  if (to.domain) return false;
  if (to.modifier >= 0) {
    return (
      to.baseType === "character varying" &&
      from.baseType === to.baseType &&
      from.modifier >= 0 &&
      from.modifier <= to.modifier
    );
  }
  if (from.baseType === to.baseType || ["text", "character varying"].includes(to.baseType)) return true;
  const [narrow, wide] = [WIDENING.indexOf(from.baseType), WIDENING.indexOf(to.baseType)];
  return narrow >= 0 && narrow < wide;
}

/** Other pairs go through text, which every type can write and read. */
function castsDirectly(from: Column, to: Column): boolean {
  if (from.baseType === to.baseType) return true;
  const names = [from.baseType, to.baseType];
  if (from.category === "N" && to.category === "N")
    return names.every((name) => [...WIDENING, ...FLOATS].includes(name));
  return from.category === "D" && to.category === "D" && names.every((name) => /^(date|timestamp)/.test(name));
}

function baseTypeLoses(from: Column, to: Column, value: string, converted: string): string | false {
  if (from.baseType === to.baseType) return false;
  const text = `(${value})::text`;
  const type = to.baseType.replace("[]", "");
  const many = type === to.baseType ? "" : "[]";
  const differAs = (wider: string): string => `${converted}::${wider}${many} <> ${text}::${wider}${many}`;
  if (FLOATS.includes(type)) return `${converted}::text::numeric${many} <> ${text}::numeric${many}`;
  if (castsDirectly(from, to)) {
    return to.category === "N" ? `${converted}::numeric <> ${value}` : `${converted}::${from.baseType} <> ${value}`;
  }
  // These types read text without a word about the part that they drop.
  if (type === "date") return differAs("timestamp");
  if (type === "timestamp without time zone") return differAs("timestamptz");
  if (type === "money") return differAs("numeric");
  if (type === "name" || type === '"char"') return differAs("text");
  if (type === "time without time zone") return `${text} !~* '^([{},"\\d:. ]|[ap]m|null)*$'`;
  // A range, a composite or an array's domain rounds its parts as it reads them, which shows on the way back.
  const hasParts = "CR".includes(to.category) || /^(numeric|time.*)\[\]$/.test(from.baseType);
  return from.category === to.category && hasParts && differs(from, `${converted}::text::${from.baseType}`, value);
}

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
