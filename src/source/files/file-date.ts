import { basename } from "node:path";
import { refuseAt } from "../../refusal.ts";
import { months } from "../cells/times.ts";

const year = String.raw`(?<year>(?:19|20)\d\d)`;
const gap = "[-_. ]";
const monthName = `(?<![a-z])(?<month>${months.map((name) => `${name}|${name.slice(0, 3)}`).join("|")}|sept)(?![a-z])`;
/** After anything less than ISO's own form, a hyphen may lead to a second time or a part's number. */
const west = String.raw`(?<=t\d\d[-_.:]?\d\d[-_.:]?\d\d(?:\.\d+)?)-(?:0[1-9]|1[0-2]):?[03]0`;
/** Hours and minutes must both be there, since a lone number after a date is more often a part's. A second date is no time. */
const clock = String.raw`(?:(?<lead>t|[-_ ]|\sat\s|)(?!(?:19|20)\d\d[-_.]\d\d)(?<hours>[01]\d|2[0-3]|(?<=\s)\d(?=[.:]\d\d))(?<mark>[-_.:h]?)(?<minutes>[0-5]\d)(?:\k<mark>(?<seconds>[0-5]\d)(?:\.\d{3,6})?)?(?<zone>z(?![a-z])|\+\d\d:?\d\d|${west})?(?: ?(?<half>[ap])m(?![a-z]))?)?`;

/** From the most exact to the least. The first kind that a name holds counts. */
const forms = [
  [
    String.raw`${year}(?<gap>${gap})(?<month>\d\d?)\k<gap>(?<day>\d\d?)${clock}`,
    String.raw`${year}(?<month>\d\d)(?<day>\d\d)${clock}`,
    String.raw`(?<!\d${gap})(?<first>\d\d?)(?<gap>[-_.])(?<second>\d\d?)\k<gap>${year}${clock}`,
    String.raw`(?<![a-z]|\d${gap})(?<day>\d\d?)(?:st|nd|rd|th|\.)?${gap}?${monthName}${gap}?${year}${clock}`,
    String.raw`${monthName}${gap}?(?<day>\d\d?)(?:st|nd|rd|th)?,?${gap}${year}${clock}`,
    String.raw`${year}${gap}${monthName}${gap}(?<day>\d\d?)${clock}`,
  ],
  [
    String.raw`${year}[-_.](?<month>\d\d)`,
    `${monthName},?${gap}?${year}`,
    `${year}${gap}?${monthName}`,
    `${year}${gap}?q(?<quarter>[1-4])`,
    `(?<![a-z])q(?<quarter>[1-4])${gap}?${year}`,
  ],
  [String.raw`(?<![a-z]|\d${gap})(?<month>0[1-9]|1[0-2])[-_.]${year}`, `${year}(?<month>0[1-9]|1[0-2])`],
].map((kind) => kind.map((form) => new RegExp(String.raw`(?<!\d(?=\d))${form}(?!\d)`, "gi")));

type Parts = Readonly<Record<string, string | undefined>>;
type DateOrder = "dmy" | "mdy" | undefined;

export function hasDateInName(path: string): boolean {
  return "date" in readName(basename(path), "dmy") || "date" in readName(basename(path), "mdy");
}

/** The time in a file's name as `2024-01-31` or `2024-01-31 08:00:00`. A month or quarter stands for its first day. */
export function timeInName(path: string, order: DateOrder): string {
  const found = readName(basename(path), order);
  if ("date" in found) return found.date;
  const fix =
    found.fix ?? "For --at-filename, give each name one date such as 2024-01-31, 20240131_0800, Jan 2024 or 2024-Q1.";
  throw refuseAt(path, { code: "no_file_date", cause: `The file's name holds ${found.fault}.`, fix });
}

function readName(name: string, order: DateOrder): { date: string } | { fault: string; fix?: string } {
  const kinds = forms.map((kind) => kind.flatMap((form) => [...name.matchAll(form)]));
  const matches = kinds.find((found) => found.length > 0) ?? [];
  const open = matches.find(({ groups = {} }) => !order && isOpen(groups));
  if (open) {
    const fault = `${open[0]}, which may have its day or its month first`;
    return { fault, fix: "Set date_order: dmy or date_order: mdy." };
  }
  const [date, ...others] = new Set(matches.map(({ groups = {} }) => dayOf(groups, order) + clockOf(groups)));
  if (!date || others.length > 0) return { fault: date ? "several dates" : "no date" };
  const day = date.slice(0, 10);
  return new Date(day).toJSON()?.startsWith(day) ? { date } : { fault: `${day}, which is no date` };
}

function isOpen({ first, second }: Parts): boolean {
  return Number(first) <= 12 && Number(second) <= 12 && Number(first) !== Number(second);
}

function dayOf(parts: Parts, order: DateOrder): string {
  const { first, second, quarter } = parts;
  const dayFirst = isOpen(parts) ? order === "dmy" : Number(first) > 12;
  const { month = dayFirst ? second : first, day = (dayFirst ? first : second) ?? "1" } = parts;
  const named = months.findIndex((name) => name.startsWith(month?.toLowerCase() ?? "?")) + 1;
  const number = quarter ? Number(quarter) * 3 - 2 : named || month;
  return `${parts.year}-${String(number).padStart(2, "0")}-${day.padStart(2, "0")}`;
}

function clockOf({ lead, hours, minutes, seconds = "00", zone = "", half }: Parts): string {
  if (lead === undefined) return "";
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  return ` ${String(hour).padStart(2, "0")}:${minutes}:${seconds}${zone.toUpperCase()}`;
}
