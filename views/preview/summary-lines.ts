import { accent, atMost, bold, dim, good, joined, type Line, line, paired, warning } from "../../src/format/line.ts";
import { factLines } from "../../src/format/plan-text.ts";
import { countsKeys, planFacts, planTime, planWords, shownCounts } from "../../src/format/receipt.ts";
import { countsLines } from "../../src/format/values.ts";
import type { PlanSummary, Receipt } from "../../src/history/index.ts";
import { formatDuration } from "../../src/text/time.ts";
import { problemBrief, problemLines, type Remark } from "../draw/problems.ts";
import { bindings } from "../keys/bindings.ts";
import { hintLine } from "../keys/commands.ts";

/** The facts that the rest of the screen does not show. */
function factsLine(summary: PlanSummary): Line | false {
  const isPlain = summary.kind === "load" && !summary.backfill;
  const elsewhere = ["creates", "columns", "leftOut", "note", isPlain && "rows"];
  const facts = planFacts(summary).filter(({ topic }) => !elsewhere.includes(topic));
  const texts = facts.map(({ text, warns }) => (warns ? warning(text) : text));
  return (
    facts.length > 0 &&
    line(summary.kind === "load" && summary.backfill && accent("backfill  "), joined(texts, dim(" · ")))
  );
}

/** What is loaded into what, when, and with which counts. */
export function summaryLines(summary: PlanSummary, width: number): Line[] {
  const { kind, source, target, createsTarget, layout } = summary;
  const route = kind === "load" ? line(bold(source), accent(" → ")) : warning(planWords(summary).doing, " ");
  const note = joined([createsTarget && good("new table"), layout !== "standard" && dim(layout)], dim(", "));
  const past = factsLine(summary);
  return [
    ...paired(line(route, bold(target), note.length > 0 && line("  ", note)), line(planTime(summary)), width),
    ...(countsKeys(summary) ? countsLines(shownCounts(summary), width) : []),
    ...(past ? atMost(2, past, width) : []),
    ...(summary.details.note ? atMost(1, line(accent("note  "), summary.details.note), width) : []),
  ];
}

/** What does not fit in `most` rows is one key away. */
export function problemDigest(remarks: readonly Remark[], width: number, most: number): Line[] {
  const whole = remarks.flatMap((remark) => problemLines(remark, width));
  if (whole.length <= most) return whole;
  const shown = remarks.slice(0, most - 1);
  const rows: Line[] = [];
  for (const [at, remark] of shown.entries())
    rows.push(...problemBrief(remark, width, Math.ceil((most - 1 - rows.length) / (shown.length - at))));
  const which = ["it", "both"][remarks.length - 1] ?? `all ${remarks.length}`;
  return [...rows, line("  ", hintLine(bindings.preview.problems, `read ${which} in full`))];
}

/** What a run did, for the screen that follows it. */
export function receiptLines({ summary, milliseconds }: Receipt, width: number): Line[] {
  const time = planTime(summary);
  const when = summary.kind === "undo" ? `is as it was before ${summary.source}` : time;
  const facts = summary.skipped ? [line("There was nothing to load.")] : factLines(planFacts(summary, true));
  return [
    line(bold(summary.target), dim("  ", when)),
    ...(summary.skipped || !countsKeys(summary) ? [] : countsLines(shownCounts(summary), width)),
    ...facts,
    dim(`It took ${formatDuration(milliseconds)}.`),
  ];
}
