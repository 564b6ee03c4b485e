/** Source values as the target's types. An explicit cast cuts and rounds silently, so each one comes with a test. */

import { printedIdent } from "../../warehouse/catalog/printed-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { anyOf, asZone, literal } from "../../warehouse/sql.ts";
import { comparable, differs } from "../table/comparing.ts";
import { lacksYear } from "../table/moments.ts";
import { isTime } from "../table/usual-names.ts";

export interface Conversion {
  readonly cast: string;
  /** True where the cast changes the value. Undefined where it never can, and never fails. */
  readonly loses: string | undefined;
}

const WIDENING = ["smallint", "integer", "bigint", "numeric"];
const FLOATS = ["real", "double precision"];

/** An escape, or an exponent of four digits. */
const JSON_HAZARD = String.raw`\\u|\d[eE][-+]?\d{4,}\s*([]},]|$)`;
/** A shorter text cannot hold a number beyond numeric's range without such an exponent. */
const JSON_SAFE_BYTES = 15000;

/** json, or an array of it. */
export function isJson({ equality }: Column): boolean {
  return equality.kind === "cast" && equality.type !== "text";
}

export function conversion(from: Column, to: Column, value: string): Conversion {
  const { cast, loses } = betweenTypes(from, to, value);
  if (!isJson(to)) return { cast, loses };
  // json is compared as jsonb, which rejects half a surrogate pair and a huge number. Once stored, either would stop
  // every later load. Inside an array, quotes hide where a value ends.
  const text = `(${value})::text`;
  const suspect =
    to.category === "A"
      ? "true"
      : `octet_length(${text}) > ${JSON_SAFE_BYTES} OR ${text} COLLATE "C" ~ ${literal(JSON_HAZARD)}`;
  return {
    cast,
    loses: anyOf([loses, `CASE WHEN ${suspect} THEN num_nulls(${comparable(to, cast)}) > num_nulls(${value}) END`]),
  };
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
    loses: anyOf([
      to.modifier >= 0 && differs(to, cast, unbounded),
      baseTypeLoses(from, to, exact, unbounded),
      readingLoses(from, to, value, unbounded),
    ]),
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

/** What is lost as text is read, and which no wider type would show. */
function readingLoses(from: Column, to: Column, value: string, converted: string): string | false {
  if (from.category !== "S" && !from.baseType.startsWith("json") && from.baseType !== "text[]") return false;
  const [given, read] = [value, converted].map((sql) => `(${sql})::text COLLATE "C"`);
  if (/^(time|interval|date(\[\])?$)/.test(to.baseType))
    return anyOf([`${given} ~ ${literal(String.raw`\.\d{6}\d*[1-9]`)}`, isTime(to) && lacksYear(`${given}`)]);
  if (!"CR".includes(to.category) && !(to.category === "A" && to.plainType)) return false;
  // The parts of these are rounded unseen, so their fractions and times of day must come back.
  const fractions = (text?: string): string =>
    `regexp_replace(${text}, ${literal(String.raw`(\.\d*[1-9])|.`)}, ${literal(String.raw`\1`)}, 'g')`;
  const timeOfDay = literal(String.raw`[1-9]0?:\d\d|:0?[1-9]`);
  return `${fractions(given)} <> ${fractions(read)} OR (${given} ~ ${timeOfDay} AND ${read} !~ ':')`;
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
  const name = printedIdent(column.name);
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
    : `${INSTANT} USING ${name}::timestamp AT TIME ZONE ${literal(asZone(timeZone))}`;
}
