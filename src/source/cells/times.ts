import { BadCell, wouldCut } from "./bad-cell.ts";

export interface TimeStyle {
  /** The definition's `date_order`. */
  readonly dateOrder?: "dmy" | "mdy";
  /** The zone of times that name none. If it is UTC, a column without a zone loses nothing of a time marked UTC. */
  readonly zone: string;
}

export const timeTypes = [
  "date",
  "timestamp without time zone",
  "timestamp with time zone",
  "time without time zone",
  "time with time zone",
];

export const months = "january february march april may june july august september october november december".split(
  " ",
);
const yearFirst = /^(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d))(?!\d)/;
const yearLast = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)/;
const dayThenMonthName = /^(?:[a-z]+,? )?(\d\d?)(?:st|nd|rd|th|\.)?[- ]?([a-z]{3,})\.?,?[- ]?(\d{4}|\d\d)(?!\d)/i;
const monthNameThenDay = /^(?:[a-z]+,? )?([a-z]{3,})\.?[- ](\d\d?)(?:st|nd|rd|th)?,?[- ](\d{4}|\d\d)(?!\d)/i;
/** Abbreviations such as CST and IST name several zones each, so only offsets and full names count. */
const clock =
  /^(\d\d?:\d\d(?::\d\d)?)(?:(?<=:\d\d:\d\d)[.,](\d+))?\s?([ap]m)?\s?(z|utc|gmt|[-+]\d\d?(?::?\d\d){0,2}|[a-z]+\/[a-z_/-]+)?$/i;
const isoDate = String.raw`\d{4}-\d\d-\d\d`;
const isoClock = String.raw`\d\d:\d\d:[0-5]\d(?:\.\d{1,6})?`;

export function isUtc(zone: string): boolean {
  return /^(etc\/)?(utc|gmt)$/i.test(zone);
}

/** The pattern of times that the server reads just as they are meant, and that no change of the clocks puts in doubt. */
export function plainTime(type: string, { zone }: TimeStyle): string {
  if (type === "date") return isoDate;
  const offset = type.includes("without") ? "" : String.raw`(?:Z|[-+]\d\d(?::\d\d)?)${isUtc(zone) ? "?" : ""}`;
  return type.startsWith("time ") ? isoClock + offset : `${isoDate}(?:[ T]${isoClock}${offset})?`;
}

/** Reads a date or time as people write it into ISO form. The server would guess an order and drop what does not fit. */
export function timeReader(type: string, style: TimeStyle): (text: string) => string {
  if (type.startsWith("time ")) return (text) => readClock(text, type, style);
  const plain = new RegExp(`^${plainTime(type, style)}$`);
  return (text) => {
    if (plain.test(text) || /^-?infinity$/i.test(text)) return text;
    const { date, rest } = readDate(text, style);
    const era = rest.endsWith(" BC") ? " BC" : "";
    const time = rest.slice(0, rest.length - era.length).replace(/^(T|,? +)/i, "");
    if (!time) return date + era;
    const read = readClock(time, type, style);
    if (type !== "date") return `${date} ${read}${era}`;
    if (/^(0?0(:00)+( AM)?|12(:00)+ AM)(?![\d:.]| PM)/.test(read)) return date + era;
    throw new BadCell("has a time of day, which date would cut", "Make the column a timestamp, or export dates alone.");
  };
}

/** Types whose values hold times that the server reads itself. */
export function holdsTimes(type: string): boolean {
  return /^(date|time.*)\[\]$|^(date|ts|tstz)(multi)?range|^interval/.test(type);
}

/** There only the year-first form may stand, and nothing that the server would round. */
export function checkNestedTimes(text: string): string {
  if (/:\d\d\.\d{6}0*[1-9]/.test(text)) throw wouldCut("a type that counts microseconds");
  if (!/(?<![\d:./-])\d\d?([-/.])\d\d?\1\d/.test(text)) return text;
  throw new BadCell("holds a date whose order cannot be known", "Write the dates of arrays and ranges as 2024-01-31.");
}

function readDate(text: string, { dateOrder }: TimeStyle): { date: string; rest: string } {
  const found = (
    match: RegExpExecArray,
    year = "",
    month: string | number = "",
    day = "",
  ): { date: string; rest: string } => {
    if (year.length < 4) throw new BadCell("has a two-digit year", "Export it with four digits, as in 2024-01-31.");
    const date = `${year}-${String(month).padStart(2, "0")}-${day.padStart(2, "0")}`;
    return { date, rest: text.slice(match[0].length) };
  };
  const ymd = yearFirst.exec(text);
  if (ymd) return found(ymd, ymd[1], ymd[2] ?? ymd[4], ymd[3] ?? ymd[5]);
  const numeric = yearLast.exec(text);
  if (numeric) {
    const [, first, , second, year = ""] = numeric;
    const dayFirst = year.length < 4 || isDayFirst(Number(first), Number(second), dateOrder);
    return dayFirst ? found(numeric, year, second, first) : found(numeric, year, first, second);
  }
  const dmy = dayThenMonthName.exec(text);
  if (dmy) return found(dmy, dmy[3], monthNumber(dmy[2]), dmy[1]);
  const mdy = monthNameThenDay.exec(text);
  if (mdy) return found(mdy, mdy[3], monthNumber(mdy[1]), mdy[2]);
  throw notADate();
}

function isDayFirst(first: number, second: number, order: TimeStyle["dateOrder"]): boolean {
  if (order) {
    if ((order === "dmy" ? second : first) <= 12) return order === "dmy";
    throw new BadCell(`does not fit date_order: ${order}`, "Change date_order, or mend the cell.");
  }
  if (first > 12 || second > 12 || first === second) return first > 12;
  throw new BadCell("may have its day or its month first", "Set date_order: dmy or date_order: mdy.", "ambiguous_date");
}

function monthNumber(name: string = ""): number {
  const number = months.findIndex((month) => month.startsWith(name.toLowerCase())) + 1;
  if (number === 0) throw notADate();
  return number;
}

function notADate(): Error {
  return new BadCell(
    "is not a date",
    "Format the column as a date such as 2024-01-31. If the cell stands for NULL, list it under null_values.",
  );
}

function readClock(text: string, type: string, style: TimeStyle): string {
  const [, time, digits = "", half, zone] = clock.exec(text) ?? [];
  if (!time) throw new BadCell("has no time of day that can be read", "Write it as 13:45:00, and a zone as +01:00.");
  const fraction = digits.replace(/0+$/, "");
  // The server would carry a seventh digit or a leap second into the next second, which may be in the next day.
  if (fraction.length > 6 || /:\d\d:60$/.test(time)) throw wouldCut(type);
  if (zone && type.includes("without") && !(isUtc(style.zone) && /^(z|utc|gmt|[-+][0:]+)$/i.test(zone))) {
    throw new BadCell(
      `has a zone, which ${type} would drop`,
      "Give the column a type with time zone, or export local times.",
    );
  }
  return [fraction ? `${time}.${fraction}` : time, half?.toUpperCase(), zone].filter(Boolean).join(" ");
}
