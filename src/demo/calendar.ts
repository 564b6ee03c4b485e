import type { ShopDefinition } from "./definitions.ts";

/** A day of the shop's past on which something is kept. */
export interface ShopDay {
  /** `2026-01-15` */
  readonly date: string;
  readonly daysSinceLast: number;
  /** On the first of a month: how many months of history lie before it. */
  readonly month?: number;
  /** The day of the January copy, on which no load ran. */
  readonly copied: boolean;
  readonly loads: readonly ShopDefinition[];
}

const dayLength = 86_400_000;
const daysSinceLastLoad = 3;

/** A year of monthly loads, a last one a few days ago, and the 15th of the last January that is over. */
export function shopDays(now: Date): ShopDay[] {
  const [year, month] = [now.getUTCFullYear(), now.getUTCMonth()];
  const last = Date.UTC(year, month, now.getUTCDate() - daysSinceLastLoad);
  const january = Date.UTC(month === 0 ? year - 1 : year, 0, 15);
  const firsts = Array.from({ length: 13 }, (_, index) => Date.UTC(year - 1, month + index, 1));
  const days = [...firsts.filter((first) => first < last), january, last].sort((a, b) => a - b);
  return days.map((day, index) => {
    const months = firsts.indexOf(day);
    const everything = day === last || months % 4 === 0;
    return {
      date: new Date(day).toISOString().slice(0, 10),
      daysSinceLast: (day - (days[index - 1] ?? day)) / dayLength,
      month: months < 0 ? undefined : months,
      copied: day === january,
      loads: day === january ? [] : everything ? ["customer", "product", "supplier"] : ["customer"],
    };
  });
}
