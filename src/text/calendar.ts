/** Steps of the calendar. Days are written 2026-03-01, and belong to no zone. */
export const stepSizes = ["day", "week", "month", "quarter", "year"] as const;
export type StepSize = (typeof stepSizes)[number];

const DAY = 86_400_000;
const monthsIn = { month: 1, quarter: 3, year: 12 } as const;

/** The first day of the step that `day` lies in, or of the one `ahead` steps later. Weeks start on Monday. */
export function stepStart(day: string, size: StepSize, ahead: number = 0): string {
  const date = new Date(day);
  if (size === "day") date.setTime(date.getTime() + ahead * DAY);
  else if (size === "week") date.setTime(date.getTime() + (ahead * 7 - ((date.getUTCDay() + 6) % 7)) * DAY);
  else date.setUTCMonth((Math.floor(date.getUTCMonth() / monthsIn[size]) + ahead) * monthsIn[size], 1);
  return date.toISOString().slice(0, -"T00:00:00.000Z".length);
}

/** The starts of the steps from the one that holds `first` to the one that holds `last`, or of the first `most`. */
export function stepsOver(first: string, last: string, size: StepSize, most: number): string[] {
  const starts: string[] = [];
  let start = stepStart(first, size);
  for (; Date.parse(start) <= Date.parse(last) && starts.length < most; start = stepStart(start, size, 1)) {
    starts.push(start);
  }
  return starts;
}

/** `2026`, `2026-Q2`, `2026-04` or the day, each of which can be typed as a time. */
export function stepLabel(start: string, size: StepSize): string {
  const year = start.slice(0, 4);
  if (size === "quarter") return `${year}-Q${(Number(start.slice(5, 7)) + 2) / 3}`;
  return size === "year" ? year : size === "month" ? start.slice(0, 7) : start;
}
