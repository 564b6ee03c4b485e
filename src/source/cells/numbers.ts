import type { Column } from "../../warehouse/catalog/table.ts";
import { BadCell, wouldCut } from "./bad-cell.ts";
import type { Value } from "./value.ts";

type Mark = "," | ".";

export interface NumberStyle {
  /** The definition's `decimal`. */
  readonly decimal?: Mark;
  /** In a file that commas separate, 1.234 has a decimal point. */
  readonly commaSeparated: boolean;
}

interface Decimal {
  readonly sign: string;
  readonly whole: string;
  readonly fraction: string;
  readonly exponent: string | undefined;
}

const integerTypes = ["smallint", "integer", "bigint"];
const floatTypes = ["real", "double precision"];
export const numberTypes = [...integerTypes, ...floatTypes, "numeric", "money"];

/** Thousands, or India's lakhs, are grouped by the other mark, a space or an apostrophe. */
function spelling(mark: Mark): RegExp {
  const group = `[${mark === "." ? "," : "."} \u00a0\u202f\u2009'’]`;
  const grouped = String.raw`[1-9]\d{0,2}(?<group>${group})(?:(?:\d{3}\k<group>)*|(?:\d\d\k<group>)+)\d{3}`;
  return new RegExp(
    String.raw`^(?<sign>[-+−]?)(?=[.,]?\d)(?<whole>${grouped}|\d*)(?:[${mark}](?<fraction>\d*))?(?:[eE](?<exponent>[-+]?\d+))?$`,
  );
}

const spellings: Readonly<Record<Mark, RegExp>> = { ".": spelling("."), ",": spelling(",") };

/** The pattern of numbers that the server reads just as they are meant. */
export function plainNumber(type: string, { decimal, commaSeparated }: NumberStyle): string {
  const held = floatTypes.includes(type) ? String.raw`(?![\d.]{${type === "real" ? 7 : 16}})` : "";
  if (integerTypes.includes(type) || decimal === ",") return String.raw`-?${held}\d+`;
  const fraction = decimal || commaSeparated ? String.raw`\d+` : String.raw`(?:\d{4,}|\d\d?)`;
  return String.raw`-?${held}\d+(?:\.${fraction})?`;
}

/** Reads a number that its file has typed as one. Its spelling leaves no doubt, but it must still fit. */
export function exactNumberReader({ baseType, modifier }: Column): (value: Value) => string {
  const read = numberReader(baseType, { decimal: ".", commaSeparated: false });
  const hasScale = integerTypes.includes(baseType) || baseType === "money" || modifier >= 0;
  return ({ type, text, more }) => {
    if (type === baseType && floatTypes.includes(type)) return text;
    // A sheet's 0.1 + 0.2 is off in the 17th digit, where the sheet itself shows and compares 15.
    const meant = more.binary && hasScale && text.includes(".") ? String(Number(Number(text).toPrecision(15))) : text;
    return floatTypes.includes(baseType) ? read(meant) : read(withoutExponent(meant));
  };
}

/** 1.5e3 as 1500. One too long to spell out stays as it is. */
export function withoutExponent(text: string): string {
  const [, sign, whole = "", fraction = "", exponent] = /^(-?)(\d+)(?:\.(\d+))?e([-+]?\d{1,3})$/i.exec(text) ?? [];
  if (exponent === undefined) return text;
  const point = whole.length + Number(exponent);
  const digits = point > 0 ? (whole + fraction).padEnd(point, "0") : "0".repeat(1 - point) + whole + fraction;
  const at = Math.max(point, 1);
  return `${sign}${digits.slice(0, at)}${digits.length > at ? "." : ""}${digits.slice(at)}`;
}

/** Reads a number as people write it into PostgreSQL's form. One that can be read in two ways is refused. */
export function numberReader(type: string, style: NumberStyle): (text: string) => string {
  const integer = integerTypes.includes(type);
  const float = floatTypes.includes(type);
  const plain = new RegExp(`^${plainNumber(type, style)}$`);
  return (text) => {
    if (plain.test(text) || /^([-+]?inf(inity)?|nan)$/i.test(text)) return text;
    const { sign, whole, fraction, exponent } = parse(undress(text, type), style);
    if (!float && exponent !== undefined && Number(exponent) > fraction.length) {
      const fix = "Format the column as a number with all its digits, and export it again.";
      throw new BadCell("is in scientific notation, which may have lost digits", fix);
    }
    const number = `${sign}${whole || "0"}${fraction && `.${fraction}`}${exponent === undefined ? "" : `e${exponent}`}`;
    if (integer) return asInteger(sign, whole, fraction, Number(exponent ?? 0)) ?? number;
    if (float && !floatHolds(type, number)) throw wouldCut(type);
    return number;
  };
}

/** Accounts write a negative as (12) and SAP as 12-; PostgreSQL exports money with a dollar sign. */
function undress(text: string, type: string): string {
  const signed = text.replace(/^\((.+)\)$|^(.+)-$/, "-$1$2");
  return type === "money" ? signed.replace(/^(-?)\$/, "$1") : signed;
}

/** 12.0 and 1.20E+1 as 12, which is all that an integer type takes. */
function asInteger(sign: string, whole: string, fraction: string, exponent: number): string | undefined {
  if (exponent < 0 || /[1-9]/.test(fraction.slice(exponent))) return undefined;
  return `${sign}${whole || "0"}${fraction.slice(0, exponent)}`;
}

function parse(text: string, { decimal, commaSeparated }: NumberStyle): Decimal {
  const point = decimal === "," ? undefined : read(text, ".");
  const comma = decimal === "." ? undefined : read(text, ",");
  // Where 1.234 is taken to have a decimal point, a decimal comma in the same file would put that in doubt.
  const doubtful =
    commaSeparated && !decimal ? text.includes(",") && comma : point && comma && point.whole !== comma.whole;
  if (doubtful) {
    const fix = 'Set decimal: "," or decimal: "." to say which is the decimal mark.';
    throw new BadCell("may hold a decimal mark or a thousands separator", fix, "ambiguous_number");
  }
  const found = point ?? comma;
  if (found) return found;
  if (decimal && read(text, decimal === "." ? "," : ".")) {
    throw new BadCell(`does not fit decimal: "${decimal}"`, "Change decimal, or mend the cell.");
  }
  throw new BadCell("is not a number", "Export it without units. If it stands for NULL, list it under null_values.");
}

function read(text: string, mark: Mark): Decimal | undefined {
  const parts = spellings[mark].exec(text)?.groups;
  if (!parts) return undefined;
  const { sign, whole = "", fraction = "", exponent } = parts;
  return { sign: sign && sign !== "+" ? "-" : "", whole: whole.replace(/\D/g, ""), fraction, exponent };
}

/** Whether the nearest float, written with as many digits, is the same number again. */
function floatHolds(type: string, number: string): boolean {
  const digits = significantDigits(number);
  if (digits.length <= (type === "real" ? 6 : 15)) return true;
  const stored = type === "real" ? Math.fround(Number(number)) : Number(number);
  const forms = [String(stored), stored.toPrecision(Math.min(digits.length, 100))];
  return forms.some((written) => significantDigits(written) === digits);
}

function significantDigits(number: string): string {
  return number.replace(/e.*|\D/g, "").replace(/^0+|0+$/g, "");
}
