/** What the page of a plan, a diff, changes, a trend or a timeline says. */

import { basename, extname } from "node:path";
import type { ChangesReport, Report } from "../../commands/export.ts";
import { type ChangeKind, type Counts, isLiveNow, type Plan, type Timeline, type Trend } from "../../history/index.ts";
import { describeProblem } from "../../refusal.ts";
import { displayCell, displayKey, printable } from "../../text/cell.ts";
import { counted, formatCount } from "../../text/count.ts";
import { redactPasswords } from "../../text/redact.ts";
import { formatTime } from "../../text/time.ts";
import type { Access, Field } from "../../warehouse/warehouse.ts";
import { type ChangeRow, isWholeRow, readChanges } from "../change-rows.ts";
import { formatDecimal } from "../chart.ts";
import { kindsIn } from "../counts.ts";
import { pairChange } from "../json-paths.ts";
import { plainText } from "../line.ts";
import { type Content, type Markup, markup } from "../markup.ts";
import { planNotices } from "../plan-json.ts";
import { planFacts, planTime, planTitle, sentence } from "../receipt.ts";
import type { Writer } from "../row-stream.ts";
import { kindMarks } from "../style.ts";
import { moveLine, trendTitle } from "../trend-text.ts";
import { totalChanges } from "../values.ts";
import { duration, provenance, runLabel } from "../version-lines.ts";
import { bars, lanes, lineChart, stackedChart } from "./charts.ts";
import { arrow, change, type Figure, named, type PageContent, pageHtml, panel, type Table, value } from "./page.ts";

type Heading = Pick<PageContent, "kind" | "subtitle" | "notes" | "panels">;

/** The most that a panel lists: columns, columns whose values are counted, values of each, and a trend's lines. */
const [mostColumns, mostPaired, mostPairs, mostLines] = [12, 3, 6, 8];

function kindMark(kind: ChangeKind): Markup {
  return markup`<span class="mark ${kind}">${kindMarks[kind].sign} ${kindMarks[kind].word}</span>`;
}

function fieldColumns(fields: readonly Field[]): Table["columns"] {
  return fields.map(({ name, numeric }) => ({ name, style: numeric && "number" }));
}

function countFigures(counts: Counts, withUnchanged: boolean): Figure[] {
  const figures = kindsIn([counts]).map((kind) => ({
    name: kindMarks[kind].word,
    text: formatCount(counts[kind]),
    hue: counts[kind] > 0 ? kind : undefined,
  }));
  return withUnchanged ? [...figures, { name: "unchanged", text: formatCount(counts.unchanged) }] : figures;
}

function planHeading({ summary }: Plan): Heading {
  const { loads, timeZone, blockers } = summary;
  const steps = loads.map((counts) => ({ label: formatTime(counts.at, timeZone), counts }));
  return {
    kind: "Plan, not applied",
    subtitle: [planTitle(summary), planTime(summary)].filter(Boolean).join(", "),
    notes: [
      ...blockers.map((problem) => ({ text: redactPasswords(describeProblem(problem)), hue: "deleted" })),
      ...planNotices(summary).map((text) => ({ text: redactPasswords(text), hue: "updated" })),
      ...planFacts(summary).map((fact) => ({ text: sentence(fact) })),
    ],
    panels: [steps.length > 1 && steps.length <= 1000 && panel("Changes in each load", stackedChart(steps), true)],
  };
}

async function diffHeading(
  access: Access,
  { diff, title }: Extract<ChangesReport, { diff: unknown }>,
): Promise<Heading> {
  const times = [...new Set([diff.from, diff.to].map((time) => formatTime(time, diff.timeZone)))];
  const said = { subtitle: `${times.join(" → ")} ${diff.timeZone}`, notes: diff.notices.map((text) => ({ text })) };
  if (!("activity" in diff)) return { ...said, kind: title ?? "Net difference" };
  const { every, steps } = diff;
  const { busiest } = await diff.activity(access);
  const names = diff.changes.keyFields.map(({ name }) => name);
  const keys = busiest.slice(0, mostPairs).map(({ key, count }) => ({ label: displayKey(names, key), count }));
  const panels = [
    panel(`Changes each ${every}`, stackedChart(steps), true),
    panel("Keys that changed most", bars(keys)),
  ];
  return { ...said, kind: title ?? "Every change", panels: keys.length > 0 ? panels : [] };
}

/** The first value, which tends to name the row, has a column of its own. */
function changeCells({ kind, key, values, changed }: ChangeRow): Content[] {
  const side = kind === "deleted" ? "old" : "new";
  const story = isWholeRow(kind)
    ? changed.filter((one) => one !== values[0]).map((one) => named(one.name, value(one[side])))
    : changed.map((one) => change(one.name, one.old, one.new));
  return [...key.map(value), ...values.slice(0, 1).map((one) => value(one[side])), story];
}

async function changesPage(access: Access, report: ChangesReport, limit: number): Promise<PageContent> {
  const subject = "plan" in report ? { ...report.plan.summary, changes: report.plan.changes } : report.diff;
  const { target, timeZone, counts, changedColumns, changes } = subject;
  const heading = "plan" in report ? planHeading(report.plan) : await diffHeading(access, report);
  const source = changes.rows(report.filter);
  const rows = readChanges(changes, await source.page(access, 0, limit));
  const columns = changedColumns
    .slice(0, mostColumns)
    .map(({ column, count }) => ({ label: printable(column), count }));
  const panels = [...(heading.panels ?? []), columns.length > 0 && panel("Changed columns", bars(columns))];
  // Pairs are counted over every change, so they would tell of keys that are left out.
  const paired = "leftOut" in subject && subject.leftOut > 0 ? [] : changedColumns.slice(0, mostPaired);
  for (const { column } of paired) {
    const pairs = (await changes.pairs(access, column, mostPairs)).filter(({ count }) => count > 1);
    const entries = pairs.map((pair) => ({ label: arrow(pairChange(column, pair)), count: pair.count }));
    if (pairs.length > 0) panels.push(panel(`${column}: the commonest changes`, bars(entries)));
  }
  const isDated =
    "activity" in subject || ("ownTimes" in subject && subject.ownTimes) || rows.some(({ at }) => at !== rows[0]?.at);
  const isWhole = "diff" in report && Object.keys(report.filter ?? {}).length === 0;
  const table: Table = {
    title: report.filterText ? `Changes: ${report.filterText}` : "Changes",
    count: rows.length < limit ? rows.length : isWhole ? totalChanges(counts) : await source.count(access),
    lists: ["Every kind", "Every column"],
    columns: [
      { name: "change", style: "tight" },
      ...(isDated ? [{ name: "at", style: "tight" as const }] : []),
      ...fieldColumns([...changes.keyFields, ...changes.valueFields.slice(0, 1)]),
      { name: "what changed", style: "rest" },
    ],
    rows: rows.map((row) => ({
      cells: [kindMark(row.kind), ...(isDated ? [formatTime(row.at, timeZone)] : []), ...changeCells(row)],
      choices: [[kindMarks[row.kind].word], isWholeRow(row.kind) ? [] : row.changed.map(({ name }) => name)],
    })),
  };
  const narrowed = report.filterText
    ? [{ text: `The counts and charts are of all changes. The rows are only these: ${report.filterText}.` }]
    : [];
  const notes = [...(heading.notes ?? []), ...narrowed];
  return { ...heading, notes, title: target, figures: countFigures(counts, !("activity" in subject)), panels, table };
}

function trendPage(trend: Trend, limit: number): PageContent {
  const { target, timeZone, by, sum, labels, series, total } = trend;
  const lines = series.slice(0, mostLines).map((one) => ({ name: value(one.value), points: one.points }));
  const rows = labels.slice(0, Math.ceil(limit / Math.max(1, series.length))).flatMap((label, step) =>
    series.map((one) => ({
      cells: [label, ...(by === undefined ? [] : [value(one.value)]), formatDecimal(one.points[step] ?? "")],
      choices: [[label], [one.value ?? "NULL"]],
    })),
  );
  const drawn =
    series.length > mostLines ? `The ${mostLines} largest of ${counted(series.length, "value")}` : "Over time";
  return {
    kind: "Trend",
    title: target,
    subtitle: `${trendTitle(trend)} · ${labels[0]} → ${labels.at(-1)} ${timeZone}`,
    figures: [{ value: undefined, points: total }, ...(by === undefined ? [] : series.slice(0, 4))].map(
      (one, index) => ({
        text: formatDecimal(one.points.at(-1) ?? "0"),
        name: `${one.value === undefined ? "all" : displayCell(one.value)}, ${plainText(moveLine(one.points[0], one.points.at(-1)))} since ${labels[0]}`,
        hue: index > 0 ? `s${index - 1}` : undefined,
      }),
    ),
    panels: [lines.length > 0 && panel(drawn, lineChart(labels, lines), true)],
    table: {
      title: "Points",
      count: labels.length * series.length,
      lists: [`Every ${trend.every}`, `Every ${by}`],
      columns: [
        { name: "at", style: "tight" },
        ...(by === undefined ? [] : [{ name: by }]),
        { name: sum ?? "keys", style: "number" },
      ],
      rows: rows.slice(0, limit),
    },
  };
}

function timelinePage(timeline: Timeline, limit: number): PageContent {
  const { target, timeZone, keyColumns, key, columns, versions, now } = timeline;
  const isLive = isLiveNow(timeline);
  const rows = versions.slice(0, limit).map((version, index) => {
    const { from, to, values, changed } = version;
    const earlier = versions[index - 1];
    const story = columns.map((name, at) => {
      if (!earlier) return named(name, value(values[at] ?? null));
      return changed.includes(name) && change(name, earlier.values[at] ?? null, values[at] ?? null);
    });
    const period = [
      formatTime(from, timeZone),
      to === null ? "open" : formatTime(to, timeZone),
      duration(from, to ?? now),
    ];
    const origin = markup`<div class="origin">${runLabel(version)} <small>${printable(provenance(version, timeZone))}</small>${version.note && value(version.note)}</div>`;
    return {
      cells: [index + 1, kindMark(earlier?.to === from ? "updated" : "inserted"), ...period, story, origin],
      choices: [changed],
    };
  });
  const tight = ["from", "to", "lasted"].map((name) => ({ name, style: "tight" as const }));
  const last = versions.at(-1);
  const latest = columns.map((name, at) => named(name, value(last?.values[at] ?? null)));
  return {
    kind: "Timeline",
    title: displayKey(keyColumns, key),
    subtitle: `in ${target} · ${timeZone}`,
    figures: [
      { name: versions.length === 1 ? "version" : "versions", text: formatCount(versions.length) },
      { name: "first seen", text: formatTime(versions[0]?.from ?? now, timeZone).slice(0, 10) },
      { name: "now", text: isLive ? "live" : "deleted", hue: isLive ? "inserted" : "deleted" },
    ],
    panels: [
      versions.length <= limit && panel("Over time", lanes(timeline), true),
      last && panel(isLive ? "As it is now" : "As it last was", latest, true),
    ],
    table: {
      title: "Versions",
      count: versions.length,
      lists: ["Every column"],
      columns: [
        { name: "", style: "number" },
        { name: "" },
        ...tight,
        { name: "what changed" },
        { name: "written by" },
      ],
      rows,
    },
  };
}

/** The page holds at most `limit` of the `count` rows. */
export async function reportPage(
  access: Access,
  report: Report,
  limit: number,
): Promise<{ html: string; count: number }> {
  const content =
    "trend" in report
      ? trendPage(report.trend, limit)
      : "timeline" in report
        ? timelinePage(report.timeline, limit)
        : await changesPage(access, report, limit);
  return { html: pageHtml(content), count: content.table.count };
}

/** Rows that nothing more is known about, under their file's name. */
export function rowsPage(path: string, limit: number): Writer {
  let table: Table = { title: "Rows", count: 0, columns: [], rows: [] };
  return {
    add({ fields, rows }) {
      const more = rows.slice(0, limit - table.rows.length).map((row) => ({ cells: row.map(value) }));
      table = {
        ...table,
        count: table.count + rows.length,
        columns: fieldColumns(fields),
        rows: [...table.rows, ...more],
      };
      return "";
    },
    end: () => pageHtml({ kind: "Rows", title: basename(path, extname(path)), table }),
  };
}
