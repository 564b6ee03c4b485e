import { type ReactElement, useState } from "react";
import { centred, textPane } from "../../src/format/layout.ts";
import { good, type Line, line, padded, type Size, wrapped } from "../../src/format/line.ts";
import { outcomeText, receiptText } from "../../src/format/receipt.ts";
import { goHome, homeOf } from "../board/home.ts";
import { isUnsaved } from "../define/draft.ts";
import { askSave } from "../define/save-draft.ts";
import { historyCommands, openRunNumber } from "../history/history-commands.ts";
import { openKey } from "../history/open-timeline.ts";
import { bind, type Command, hintLine, reachable } from "../keys/commands.ts";
import { Screen } from "../parts/screen.tsx";
import { useShell } from "../shell/hooks.ts";
import type { Screens } from "../shell/routes.ts";
import { receiptLines } from "./summary-lines.ts";

/** What an apply leaves on screen, and what to do next. */
export function ReceiptScreen({ receipt, history, lastKey, ...props }: Screens["receipt"]): ReactElement {
  const shell = useShell();
  const [draft, setDraft] = useState(props.draft);
  const { run, summary } = receipt;
  const hasChanges = !["undo", "erase", "rename"].includes(summary.kind);
  const home = homeOf(shell) === "board" ? "the board" : "Browse";
  const next: Command[] = reachable([
    ...bind("receipt", {
      save: draft && isUnsaved(draft) && (async () => setDraft((await askSave(shell, draft)) ?? draft)),
      timeline: hasChanges && lastKey && (() => openKey(shell, history, lastKey)),
      changes: hasChanges && (() => openRunNumber(shell, history, run)),
    }),
    ...historyCommands(shell, history, draft, summary.details.barrier ? ["runs"] : ["timeline", "undo", "runs"]),
    ...bind("receipt", { done: () => goHome(shell) }).map((command) => ({ ...command, does: `Go back to ${home}` })),
  ]);
  function draw(size: Size): Line[] {
    const width = Math.min(size.width - 2, 88);
    const facts = receiptLines(receipt, width - 4).flatMap((row) => wrapped(row, width - 4));
    const steps = next.map((command) => line(padded(hintLine(command, ""), 7), command.does));
    const rows = [[], ...facts, [], ...steps, []];
    const frame = { title: good(`✓ Run ${run} ${outcomeText(summary)}`), focused: true };
    return centred(
      textPane(frame, { width, height: Math.min(size.height, rows.length + 2) }, () => rows),
      size,
    );
  }
  const commands = [...next, ...bind("receipt", { copy: () => shell.copy(receiptText(receipt), "the receipt") })];
  return <Screen commands={commands} draw={draw} />;
}
