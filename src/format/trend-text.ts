import type { Series, Trend } from "../history/index.ts";
import { counted } from "../text/count.ts";
import { freeName } from "../text/free-name.ts";
import type { Field } from "../warehouse/warehouse.ts";
import { chartLines, formatDecimal, sparkline } from "./chart.ts";
import { aligned } from "./layout.ts";
import { bad, bold, clip, dim, good, type Line, line, type Part, spread, widest, widthOf } from "./line.ts";
import type { RowList } from "./row-stream.ts";
import { cellLine } from "./values.ts";

/** `live keys by tier, each month` */
export function trendTitle({ sum, by, every, where }: Trend): string {
  const what = `${sum === undefined ? "live keys" : `sum of ${sum}`}${by === undefined ? "" : ` by ${by}`}`;
  return `${what}, each ${every}${where ? `, where ${where}` : ""}`;
}

/** On the day of its first load, a history's trend would only seem broken. */
export function whyEmpty({ total, every }: Trend): string | undefined {
  if (total.some((point) => Number(point) !== 0)) return undefined;
  return `Every point is 0. Each is taken at the start of its ${every}, so what was loaded since shows from the next ${every} on.`;
}

/** A row for each time and value, zeros too. */
export function trendRows({ by, byIsNumeric, sum, times, series }: Trend): RowList {
  const own = (name: string): string => freeName(name, by === undefined ? [] : [by]);
  const at = { name: own("at"), numeric: false, type: "time" } as const;
  const fields: Field[] = [
    at,
    ...(by === undefined ? [] : [{ name: by, numeric: byIsNumeric }]),
    { name: own(sum === undefined ? "keys" : "sum"), numeric: true },
  ];
  const rows = times.flatMap((time, step) =>
    series.map(({ value, points }) => [time, ...(by === undefined ? [] : [value]), points[step] ?? "0"]),
  );
  return { fields, rows };
}

export function trendHeading(trend: Trend, width: number): Line {
  const left = line(bold(trend.target), "  ", trendTitle(trend));
  const period = dim(`${trend.labels[0]} → ${trend.labels.at(-1)} `);
  const right = [line(period, dim(trend.timeZone)), dim(trend.timeZone)].find(
    (part) => widthOf(left) + widthOf(part) < width,
  );
  return spread(left, right, width);
}

/** A row of the table under the chart. The one for all values together has none of its own. */
export type ShownSeries = Pick<Series, "points"> & Partial<Series>;

export function shownSeries({ by, series, total }: Trend): ShownSeries[] {
  return [{ points: total }, ...(by === undefined ? [] : series)];
}

export function seriesName({ value }: ShownSeries): Line {
  return value === undefined ? bold("all") : cellLine(value);
}

/** `+1,308`, worked out in decimal. */
export function moveLine(from: string = "0", to: string = "0"): Line {
  const places = Math.max(...[from, to].map((text) => text.split(".")[1]?.length ?? 0));
  const scaled = (text: string): bigint => {
    const [whole, fraction = ""] = text.split(".");
    return BigInt(whole + fraction.padEnd(places, "0"));
  };
  const move = scaled(to) - scaled(from);
  if (move === 0n) return dim("±0");
  const digits = String(move < 0n ? -move : move).padStart(places + 1, "0");
  const text = formatDecimal(places > 0 ? `${digits.slice(0, -places)}.${digits.slice(-places)}` : digits);
  return move < 0n ? bad(`-${text}`) : good(`+${text}`);
}

/** A header, then each series with its shape and its move: over the whole trend and, with a cursor, in that step. */
export function seriesLines(trend: Trend, shown: readonly ShownSeries[], width: number, cursor?: number): Line[] {
  const { labels } = trend;
  const amount = (point: string = "0"): string => formatDecimal(point);
  const titles = cursor === undefined ? [labels[0], labels.at(-1), "change"] : [labels[cursor], "in step", "overall"];
  const figures = ({ points }: ShownSeries): Part[] => [
    ...(cursor === undefined
      ? [dim(amount(points[0])), amount(points.at(-1))]
      : [amount(points[cursor]), cursor > 0 && moveLine(points[cursor - 1], points[cursor])]),
    moveLine(points[0], points.at(-1)),
  ];
  const numbers = aligned([titles.map((title) => dim(title)), ...shown.map(figures)], [0, 1, 2]);
  const names = [dim(trend.by), ...shown.map(seriesName)].map((name) => clip(name, Math.floor(width / 4)));
  // In whole tens, so that the shapes keep still while the figures beside them grow and shrink.
  const room = width - widest(names) - 2 - Math.ceil((widest(numbers) + 1) / 10) * 10;
  const shapes = [[], ...shown.map(({ points }) => sparkline(points.map(Number), room, cursor))];
  return aligned(names.map((name, row) => [name, shapes[row], numbers[row]]));
}

/** For the shell: a chart of the whole, and under it the first series. */
export function trendLines(trend: Trend, pageWidth: number, limit: number): Line[] {
  const width = Math.min(pageWidth, 110) - 3;
  const chart = { values: trend.total.map(Number), labels: trend.labels, zoom: true };
  const rest = trend.series.length - limit;
  const body = [
    ...chartLines(chart, { width, height: 9 }),
    [],
    ...seriesLines(trend, shownSeries(trend).slice(0, limit + 1), width),
    ...(rest > 0 ? [dim(`and ${counted(rest, "more value")}; --csv or --out FILE lists them all`)] : []),
  ];
  return [trendHeading(trend, width + 2), [], ...body.map((row) => line(row.length > 0 && "  ", row))];
}
