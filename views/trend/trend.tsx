import { type ReactElement, useState } from "react";
import { trend as readTrend } from "../../src/commands/trend.ts";
import { chartLines, formatDecimal } from "../../src/format/chart.ts";
import { clamp, listRow, pane, textPane } from "../../src/format/layout.ts";
import { bold, dim, type Line, line, paragraph, type Size } from "../../src/format/line.ts";
import { moveLine, seriesLines, seriesName, shownSeries, trendHeading, whyEmpty } from "../../src/format/trend-text.ts";
import type { Trend, TrendQuery } from "../../src/history/index.ts";
import { askExport } from "../dialogs/export.ts";
import { askPeriod } from "../history/ask-period.ts";
import { asOfSource, historyCommands, openChanges } from "../history/history-commands.ts";
import { bind, type Handler } from "../keys/commands.ts";
import { failureLines } from "../parts/failure.ts";
import { Screen } from "../parts/screen.tsx";
import { cursorOver, usePosition } from "../parts/use-cursor.ts";
import { useDerived, useShell, useStateOf } from "../shell/hooks.ts";
import type { Screens } from "../shell/routes.ts";
import { useLoad } from "../shell/use-load.ts";
import { chooseColumn, chooseStep } from "./trend-choices.ts";

/** Live keys or a sum over time. From a point, one key leads to its rows and another to the changes that moved it. */
export function TrendScreen({ history }: Screens["trend"]): ReactElement {
  const shell = useShell();
  const [query, setQuery] = useState<TrendQuery>({});
  const {
    last: trend,
    error,
    loading,
  } = useLoad("Counting the versions", (context) => readTrend(context, history, query), [query]);
  const all = useDerived(() => (trend ? shownSeries(trend) : []), [trend]);
  const cursor = cursorOver(usePosition(trend?.by), all.length);
  const series = all[cursor.index];
  const lastStep = (trend?.times.length ?? 1) - 1;
  const [wanted, setStep] = useStateOf(`${trend?.times[0]} ${lastStep}`, lastStep);
  const step = clamp(wanted, 0, lastStep);
  const equal =
    trend?.by === undefined || series?.value === undefined ? [] : [{ column: trend.by, value: series.value }];

  const asking = (ask: () => Promise<TrendQuery | undefined>) => async (): Promise<void> => {
    const answer = await ask();
    if (answer) setQuery({ ...query, ...answer });
  };
  const withTrend = (run: (shown: Trend) => unknown): Handler =>
    trend ? () => run(trend) : "There is no trend to work on.";

  function openRows({ times, labels, where }: Trend): void {
    const source = asOfSource(history, times[step] ?? "now", labels[step]);
    shell.layers.open({ screen: "rows", source: { ...source, initial: { equal, where } } });
  }

  function openStep({ times, where, by, sum }: Trend): Promise<void> {
    const moving = [by, sum].filter((name) => name !== undefined);
    return openChanges(shell, history, { from: times[step - 1], to: times[step], where, equal, moving });
  }

  const commands = [
    ...bind("trend", {
      earlier: () => setStep(Math.max(0, step - 1)),
      later: () => setStep(Math.min(lastStep, step + 1)),
      rows: withTrend(openRows),
      changes: !trend || step > 0 ? withTrend(openStep) : "This is the first point, so no step leads to it.",
      by: asking(() => chooseColumn(shell, history, query, "by")),
      sum: asking(() => chooseColumn(shell, history, query, "sum")),
      every: asking(() => chooseStep(shell, query, trend?.every)),
      export: withTrend((shown) => askExport(shell, `${shown.target} trend`, { trend: shown })),
      period: asking(() => askPeriod(shell, history, "Period and rows of the trend", query)),
      firstStep: () => setStep(0),
      lastStep: () => setStep(lastStep),
      copy: withTrend(() => shell.copy(series?.points[step] ?? "", "the number")),
    }),
    ...historyCommands(shell, history, undefined, ["timeline", "runs"]),
    ...cursor.commands,
  ];

  function draw({ width, height }: Size): Line[] {
    if (error || !trend || !series) {
      return pane({ title: history.target }, { width, height }, (inner) =>
        error ? failureLines(error, inner.width) : [],
      );
    }
    const { points } = series;
    const lower = clamp(all.length + 3, Math.max(4, height - 34), Math.max(Math.floor(height / 2), height - 24));
    const move = step > 0 && line("  ", moveLine(points[step - 1], points[step]));
    const frame = {
      title: trend.by === undefined ? dim("b splits this by a column") : seriesName(series),
      aside: line(dim(`${trend.labels[step]}  `), bold(formatDecimal(points[step] ?? "0")), move),
    };
    const why = whyEmpty(trend);
    const chart = { values: points.map(Number), labels: trend.labels, cursor: step, zoom: true };
    return [
      line(" ", trendHeading(trend, width - 2)),
      ...textPane(frame, { width, height: height - 1 - lower }, (inner) =>
        why ? paragraph(why, inner.width) : chartLines(chart, inner),
      ),
      ...pane({ focused: true, position: all.length > lower - 3 && cursor.text }, { width, height: lower }, (inner) => {
        const indexes = cursor.window(inner.height - 1);
        const [header, ...rows] = seriesLines(
          trend,
          indexes.flatMap((index) => all[index] ?? []),
          inner.width - 1,
          step,
        );
        return [line(" ", header), ...rows.map((row, at) => listRow(row, inner.width, indexes[at] === cursor.index))];
      }),
    ];
  }

  return <Screen commands={commands} waiting={loading} draw={draw} />;
}
