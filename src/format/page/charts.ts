/** Charts as plain HTML and SVG, which scale and print. */
import { type Counts, changeKinds, type Timeline } from "../../history/index.ts";
import { displayCell, printable } from "../../text/cell.ts";
import { formatCount } from "../../text/count.ts";
import { type Content, type Markup, markup } from "../markup.ts";
import { kindMarks } from "../style.ts";
import { axisLabels, byPaths, changedColumns, heldValues, scaleOf } from "../time-bar.ts";
import { totalChanges } from "../values.ts";
import { value } from "./page.ts";

const [width, height, left, right, bottom] = [1100, 260, 64, 30, 24];
const rounded = (number: number): number => Math.round(number * 10) / 10;

export function bars(entries: readonly { readonly label: Content; readonly count: number }[]): Markup {
  const largest = Math.max(1, ...entries.map(({ count }) => count));
  const rows = entries.map(
    ({ label, count }) => markup`<span>${label}</span><span class="number">${formatCount(count)}</span>
      <i style="width: ${rounded((count / largest) * 100)}%"></i>`,
  );
  return markup`<div class="bars">${rows}</div>`;
}

interface Plot {
  /** The middle of a step. */
  x(step: number): number;
  y(amount: number): number;
  readonly stepWidth: number;
}

/** Axes that include zero and end on round numbers, with whatever `draw` puts between them. */
function chart(labels: readonly string[], amounts: readonly number[], draw: (plot: Plot) => Content): Markup {
  const low = amounts.reduce((least, amount) => Math.min(least, amount), 0);
  const high = amounts.reduce((most, amount) => Math.max(most, amount), 0) || (low < 0 ? 0 : 1);
  const rough = Math.max((high - low) / 5, amounts.every(Number.isInteger) ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const unit = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const [first, last] = [Math.floor(low / unit), Math.ceil(high / unit)];
  const stepWidth = (width - left - right) / labels.length;
  const x = (step: number): number => rounded(left + (step + 0.5) * stepWidth);
  const y = (amount: number): number => rounded(8 + ((last - amount / unit) / (last - first)) * (height - bottom - 8));
  const short = new Intl.NumberFormat("en", {
    notation: high - low >= 1e5 ? "compact" : "standard",
    maximumSignificantDigits: 4,
  });
  const rules = Array.from({ length: last - first + 1 }, (_, index) => (first + index) * unit).map(
    (amount) => markup`<line x1="${left}" x2="${width}" y1="${y(amount)}" y2="${y(amount)}"/>
      <text x="${left - 10}" y="${y(amount) + 4}" text-anchor="end">${short.format(amount)}</text>`,
  );
  const every = Math.ceil(((labels[0]?.length ?? 0) * 7 + 28) / stepWidth);
  const steps = labels.map(
    (label, step) =>
      step % every === 0 && markup`<text x="${x(step)}" y="${height - 4}" text-anchor="middle">${label}</text>`,
  );
  return markup`<div class="scroll"><svg viewBox="0 0 ${width} ${height}" role="img">${rules}${steps}${draw({ x, y, stepWidth })}</svg></div>`;
}

function legend(entries: readonly (readonly [hue: string, name: Content])[]): Markup {
  return markup`<div class="legend">${entries.map(([hue, name]) => markup`<span class="${hue}">${name}</span>`)}</div>`;
}

/** A column for each step, with its kinds of change stacked. */
export function stackedChart(steps: readonly { readonly label: string; readonly counts: Counts }[]): Content {
  const kinds = changeKinds.filter((kind) => steps.some(({ counts }) => counts[kind] > 0));
  const columns = ({ x, y, stepWidth }: Plot): Content =>
    steps.map(({ label, counts }, step) => {
      const thickness = Math.min(stepWidth * 0.76, 64);
      let below = 0;
      return kinds.map((kind) => {
        const foot = y(below);
        below += counts[kind];
        const shape = markup`x="${x(step) - thickness / 2}" y="${y(below)}" width="${thickness}" height="${rounded(foot - y(below))}"`;
        const title = `${label}: ${formatCount(counts[kind])} ${kindMarks[kind].word}`;
        return counts[kind] > 0 && markup`<rect class="${kind}" ${shape}><title>${title}</title></rect>`;
      });
    });
  const [labels, totals] = [steps.map(({ label }) => label), steps.map(({ counts }) => totalChanges(counts))];
  return [chart(labels, totals, columns), legend(kinds.map((kind) => [kind, kindMarks[kind].word]))];
}

/** Dashes tell the lines apart on paper without colour. */
const dashes = ["", "7 3", "2 3", "11 3 2 3"];

export function lineChart(
  labels: readonly string[],
  lines: readonly { name: Content; points: readonly string[] }[],
): Content {
  const amountOf = (point: string): number => (Number.isFinite(Number(point)) ? Number(point) : 0);
  const draw = ({ x, y }: Plot): Content =>
    lines.map(({ points }, index) => {
      const path = points.map((point, step) => `${x(step)},${y(amountOf(point))}`).join(" ");
      const dots = (points.length > 60 ? [] : points).map(
        (point, step) =>
          markup`<circle cx="${x(step)}" cy="${y(amountOf(point))}" r="3.2"><title>${labels[step]}: ${point}</title></circle>`,
      );
      return markup`<g class="s${index}"><polyline points="${path}" stroke-dasharray="${dashes[index % 4]}"/>${dots}</g>`;
    });
  const amounts = lines.flatMap(({ points }) => points.map(amountOf));
  return [
    chart(labels, amounts, draw),
    lines.length > 1 && legend(lines.map(({ name }, index) => [`s${index}`, name])),
  ];
}

/** The timeline screen's chart: versions to scale, and the values of each column that changed. */
export function lanes(whole: Timeline): Markup {
  const timeline = byPaths(whole);
  const { versions, columns, timeZone } = timeline;
  const cells = 130;
  const scale = scaleOf([timeline], cells + 1);
  const piece = (start: number, end: number, hue: string, content: Content, title: string = ""): Markup => {
    const [from, length] = [start, end - start].map((cell) => rounded((cell / cells) * 100));
    return markup`<span class="${hue}" style="left: ${from}%; width: ${length}%" title="${title}">${content}</span>`;
  };
  const lane = (name: string, pieces: Content): Markup =>
    markup`<small>${printable(name)}</small><div class="lane">${pieces}</div>`;
  const dates = axisLabels(scale, timeZone).map(({ at, label }, index, all) =>
    piece(at, all[index + 1]?.at ?? cells, "soft", label),
  );
  const periods = versions.map(({ from, to }, index) => {
    const next = versions[index + 1]?.from ?? null;
    const gap = to !== next && piece(scale.cell(to), scale.cell(next), "deleted", "deleted", "deleted");
    return [piece(scale.cell(from), scale.cell(to), "inserted", index + 1, `version ${index + 1}`), gap];
  });
  const values = changedColumns(timeline).map((column) => {
    const pieces = heldValues(timeline, column).map(({ from, to, cell }, index) =>
      piece(
        scale.cell(from),
        scale.cell(to),
        `s${index % 2 === 0 ? 0 : 4}`,
        value(cell),
        displayCell(cell).slice(0, 200),
      ),
    );
    return lane(columns[column] ?? "", pieces);
  });
  return markup`<div class="lanes">${lane("", dates)}${lane("version", periods)}${values}</div>`;
}
