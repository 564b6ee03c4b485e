import { type ReactElement, useState } from "react";
import { centred, textPane } from "../../src/format/layout.ts";
import { bold, dim, good, type Line, line, padded, type Size, warning, wrapped } from "../../src/format/line.ts";
import { intervalText, receiptText, rowCountsText } from "../../src/format/receipt.ts";
import { countsLines } from "../../src/format/values.ts";
import type { Receipt } from "../../src/history/index.ts";
import { counted } from "../../src/text/count.ts";
import { formatDuration } from "../../src/text/time.ts";
import { goHome } from "../board/home.ts";
import { isUnsaved } from "../define/draft.ts";
import { askSave } from "../define/save-draft.ts";
import { historyCommands, openRunNumber } from "../history/history-commands.ts";
import { openKey } from "../history/open-timeline.ts";
import { bind, type Command, hintLine, reachable } from "../keys/commands.ts";
import { Screen } from "../parts/screen.tsx";
import { useShell } from "../shell/hooks.ts";
import type { Screens } from "../shell/routes.ts";

function receiptLines({ summary, milliseconds }: Receipt, width: number): Line[] {
  const isUndo = summary.kind === "undo";
  return [
    line(bold(summary.target), dim(isUndo ? `  is as it was before ${summary.source}` : `  ${intervalText(summary)}`)),
    ...(summary.skipped ? [line("There was nothing to load.")] : countsLines(summary.counts, width)),
    ...(summary.leftOut > 0 ? [warning(`${counted(summary.leftOut, "key")} left out`)] : []),
    dim(`${rowCountsText(summary.rows)}, in ${formatDuration(milliseconds)}`),
  ];
}

/** What an apply leaves on screen, and what to do next. */
export function ReceiptScreen({ receipt, history, lastKey, ...props }: Screens["receipt"]): ReactElement {
  const shell = useShell();
  const [draft, setDraft] = useState(props.draft);
  const { run, summary } = receipt;
  const isLoad = summary.kind === "load";
  const next: Command[] = reachable([
    ...bind("receipt", {
      save: draft && isUnsaved(draft) && (async () => setDraft((await askSave(shell, draft)) ?? draft)),
      timeline: isLoad && lastKey && (() => openKey(shell, history, lastKey)),
      changes: isLoad && (() => openRunNumber(shell, history, run)),
    }),
    ...historyCommands(shell, history, draft, ["timeline", "undo", "runs"]),
    ...bind("receipt", { done: () => goHome(shell) }),
  ]);
  function draw(size: Size): Line[] {
    const width = Math.min(size.width - 2, 88);
    const facts = receiptLines(receipt, width - 4).flatMap((row) => wrapped(row, width - 4));
    const steps = next.map((command) => line(padded(hintLine(command, ""), 7), command.does));
    const rows = [[], ...facts, [], ...steps, []];
    const outcome = !isLoad ? `undid ${summary.source}` : summary.skipped ? "skipped" : "applied";
    const frame = { title: good(`✓ Run ${run} ${outcome}`), focused: true };
    return centred(
      textPane(frame, { width, height: Math.min(size.height, rows.length + 2) }, () => rows),
      size,
    );
  }
  const commands = [...next, ...bind("receipt", { copy: () => shell.copy(receiptText(receipt), "the receipt") })];
  return <Screen commands={commands} draw={draw} />;
}
