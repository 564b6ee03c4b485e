import { basename } from "node:path";
import { refuseAt } from "../../refusal.ts";

const days = /(?<!\d)((?:19|20)\d\d)(?:[-_.](\d\d?)[-_.](\d\d?)|(\d\d)(\d\d)(?:\d{4}|\d{6})?)(?!\d)/g;
/** Not the end of 31-01-2024-05, whose order cannot be known. */
const months = /(?<!\d|(?<!\d)\d\d?[-_.]\d\d?[-_.])((?:19|20)\d\d)[-_.](\d\d)(?!\d)/g;
/** Where the separators differ, as in 2024-01_2, the last number is no day. */
const mixedSeparators = /^\d+([-_.])\d+(?!\1)[-_.]/;

/** The date in a file's name as `2024-01-31`. A month alone stands for its first day. */
export function dateInName(path: string): string {
  const name = basename(path);
  const full = [...name.matchAll(days)].filter(([text]) => !mixedSeparators.test(text));
  const found = (full.length > 0 ? full : [...name.matchAll(months)]).map((match) => {
    const [year, month = "", day = "1"] = match.slice(1).filter(Boolean);
    return `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`;
  });
  const [date, ...others] = new Set(found);
  if (date && others.length === 0 && new Date(date).toJSON()?.startsWith(date)) return date;
  const cause = !date ? "no date" : others.length > 0 ? "several dates" : `${date}, which is no date`;
  throw refuseAt(path, {
    code: "no_file_date",
    cause: `The file's name holds ${cause}.`,
    fix: "For --at-filename, give each name one date such as 2024-01-31, 20240131 or 2024-01.",
  });
}
