import type { ReactElement } from "react";
import { runs as listRuns } from "../../src/commands/runs.ts";
import { beside, centred, clamp, pane, textPane } from "../../src/format/layout.ts";
import { dim, type Line, line, plainText, type Size } from "../../src/format/line.ts";
import { runLines } from "../../src/format/runs-text.ts";
import { type Run, zoneOf } from "../../src/history/index.ts";
import { counted } from "../../src/text/count.ts";
import { showText } from "../dialogs/reader.tsx";
import { historyCommands, openRunChanges } from "../history/history-commands.ts";
import { bind } from "../keys/commands.ts";
import { failureLines } from "../parts/failure.ts";
import { Screen } from "../parts/screen.tsx";
import { filterCommands, useFilter } from "../parts/use-filter.ts";
import { useList } from "../parts/use-list.ts";
import { useCached, useDerived, useShell } from "../shell/hooks.ts";
import type { Screens } from "../shell/routes.ts";
import { useLoad } from "../shell/use-load.ts";
import { restateHandler, retractHandler, undoHandler } from "./run-actions.ts";
import { chartLines, runDetails } from "./run-details.ts";

/** The ledger of one target. */
export function Runs({ history, draft }: Screens["runs"]): ReactElement {
  const shell = useShell();
  const { last: all, error, loading } = useLoad("Reading the ledger", (context) => listRuns(context, history), []);
  const zone = zoneOf(all ?? []);
  const filter = useFilter();
  const textOf = (run: Run): string => plainText(runLines([run], zone, Number.POSITIVE_INFINITY).flat());
  const runs = useDerived(
    () => (filter.text ? all?.filter((run) => filter.matches(textOf(run))) : all) ?? [],
    [all, filter.text],
  );
  const list = useList(runs, { subject: runs });
  const run = list.item;
  const rowsFor = useCached((width) => runLines(runs, zone, width), [runs]);
  const notALoad = "An undo has no changes of its own. Open the run that it undid.";
  const own = [
    ...bind("runs", { changes: run && (run.kind === "undo" ? notALoad : () => openRunChanges(shell, history, run)) }),
    ...bind("runs", {
      undo: run && undoHandler(shell, history, run, all ?? []),
      retract: run && retractHandler(shell, history, run),
    }),
    ...bind("runs", {
      details:
        run &&
        (() =>
          showText(shell, {
            title: `Run ${run.run}`,
            lines: (width) => runDetails(run, zone, width),
            text: run.definition,
          })),
      restate: run && restateHandler(shell, draft, run),
      filter: filter.start,
      copy: run && (() => shell.copy(textOf(run), "the run")),
    }),
    ...historyCommands(shell, history, draft, ["check", "timeline", "trend", "diff", "asOf", "mend"]),
  ];

  function draw({ width, height }: Size): Line[] {
    if (error || !all?.length) {
      const note = centred([dim(loading ? "" : "No run has been applied to this target yet.")], {
        width,
        height: height - 2,
      });
      return pane({ title: history.target }, { width, height }, (inner) =>
        error ? failureLines(error, inner.width) : note,
      );
    }
    const chartHeight = clamp(Math.floor(height / 5) + 2, 6, 10);
    const chartFrame = {
      title: line(history.target, dim("  keys changed by each run")),
      aside: dim(counted(all.length, "run")),
    };
    const chart = textPane(chartFrame, { width, height: chartHeight }, (inner) =>
      run ? chartLines(runs, list.index, inner) : [],
    );
    const side = width >= 170 ? Math.floor(width * 0.36) : 0;
    const frame = { title: filter.label ?? "Runs", aside: dim(zone), position: list.text, focused: true };
    const rows = pane(frame, { width: width - side, height: height - chartHeight }, (inner) =>
      list.draw(inner, (_, room, index) => line(" ", rowsFor(room)[index])),
    );
    if (side === 0) return [...chart, ...rows];
    const details = textPane(
      { title: run && `Run ${run.run}` },
      { width: side, height: height - chartHeight },
      (inner) => (run ? runDetails(run, zone, inner.width) : []),
    );
    return [...chart, ...beside(rows, details)];
  }
  const commands = [...filterCommands(filter, own), ...list.commands];
  return <Screen commands={commands} onKey={filter.onKey} typing={filter.typing} waiting={loading} draw={draw} />;
}
