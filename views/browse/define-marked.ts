import { defineMany, type Outcome } from "../../src/commands/define-many.ts";
import type { TableEntry } from "../../src/commands/tables.ts";
import { bold, dim, good, hanging, type Line, line, paragraph, plainText, wrapped } from "../../src/format/line.ts";
import { counted } from "../../src/text/count.ts";
import { displayName } from "../../src/warehouse/sql.ts";
import { confirm } from "../dialogs/question.tsx";
import { showText } from "../dialogs/reader.tsx";
import { problemLines } from "../draw/problems.ts";
import { perform } from "../shell/perform.ts";
import type { Shell } from "../shell/shell.ts";

function outcomeLines(outcome: Outcome, width: number): Line[] {
  if (outcome.status === "failed") {
    const { code, cause, fix } = outcome.problem;
    const alone = code === "no_key" ? "Press d on it alone, and mark its key with K." : fix;
    return problemLines({ cause: `${outcome.subject}: ${cause}`, fix: alone }, width);
  }
  const [mark, text] = outcome.status === "skipped" ? [dim("· "), dim(outcome.reason)] : [good("✓ "), outcome.path];
  const notes = outcome.status === "defined" ? outcome.notes : [];
  const rows = [line(bold(outcome.subject), "  ", text), ...notes.map((note) => dim(note))];
  return hanging(
    mark,
    rows.flatMap((row) => wrapped(row, width - 2)),
  );
}

/** Saves a definition for each table, and says what became of each. Resolves with whether it went ahead. */
export async function defineMarked(shell: Shell, tables: readonly TableEntry[]): Promise<boolean> {
  const text =
    "Each gets a definition under histories/, with a key that is checked against its rows. No file is replaced, and nothing is loaded yet.";
  const lines = (width: number): Line[] => [
    ...paragraph(text, width),
    [],
    ...wrapped(dim(tables.map(displayName).join(", ")), width),
  ];
  if (!(await confirm(shell, { title: `Define ${counted(tables.length, "table")}?`, verb: "define", lines })))
    return false;
  const outcomes = await perform(shell, "Defining", (context) => defineMany(context, tables, { save: true }));
  shell.refresh();
  if (!outcomes) return false;
  const failedFirst = outcomes.toSorted((a, b) => Number(b.status === "failed") - Number(a.status === "failed"));
  const report = (width: number): Line[] => failedFirst.flatMap((outcome) => outcomeLines(outcome, width));
  const defined = outcomes.filter(({ status }) => status === "defined").length;
  await showText(shell, {
    title: `Defined ${defined} of ${counted(tables.length, "table")}`,
    lines: report,
    text: report(Number.POSITIVE_INFINITY).map(plainText).join("\n"),
  });
  if (defined > 0) shell.layers.start({ screen: "board" });
  return true;
}
