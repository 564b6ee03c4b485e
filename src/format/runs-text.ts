import { changeKinds, type Run, zoneOf } from "../history/index.ts";
import { printable } from "../text/cell.ts";
import { counted } from "../text/count.ts";
import { formatTime } from "../text/time.ts";
import { bar } from "./bar.ts";
import { countColumns } from "./count-columns.ts";
import { gridLines, untitled } from "./grid.ts";
import { lines, type Page } from "./output.ts";

const changesOf = ({ counts }: Run): number => changeKinds.reduce((sum, kind) => sum + counts[kind], 0);

function remarks(run: Run): string {
  return [
    run.kind === "undo" && `undoes ${run.undoes.join(", ")}`,
    run.status !== "applied" && run.status,
    run.backfill && "backfill",
    run.times.length > 1 && counted(run.times.length, "load"),
    run.leftOut > 0 && `${counted(run.leftOut, "key")} left out`,
    run.where !== null && `where ${run.where}`,
    run.runId !== null && `id ${run.runId}`,
  ]
    .filter(Boolean)
    .join(", ");
}

export function runsText(target: string, runs: readonly Run[], page: Page): string {
  const { style } = page;
  if (runs.length === 0) return lines([`${printable(target)} has no runs.`]);
  const largest = runs.reduce((most, run) => Math.max(most, changesOf(run)), 0);
  const zone = zoneOf(runs);
  const time = (iso: string): string => formatTime(iso, zone).slice(0, 16);
  const tally = countColumns(
    runs.map(({ counts }) => counts),
    style,
  );
  const roomy = page.width >= 110;
  const rows = runs.map((run) => [
    String(run.run),
    time(run.at),
    ...tally.cells(run.counts),
    { text: bar(changesOf(run), largest, 6), paint: style.blue },
    ...(roomy ? [{ text: `${time(run.recordedAt)} by ${printable(run.recordedBy)}`, paint: style.dim }] : []),
    printable(remarks(run)),
  ]);
  const recorded = roomy ? [{ title: "recorded" }] : [];
  const columns = [
    { title: "run", right: true },
    { title: `at (${printable(zone)})` },
    ...tally.columns,
    untitled,
    ...recorded,
    untitled,
  ];
  return lines([style.bold(printable(target)), ...gridLines(columns, rows, page)]);
}
