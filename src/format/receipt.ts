import type { PlanSummary, Receipt, RowCounts } from "../history/index.ts";
import { printable } from "../text/cell.ts";
import { counted, formatCount } from "../text/count.ts";
import { formatDuration, formatTime } from "../text/time.ts";
import { countsText } from "./counts.ts";
import { plain, type Style } from "./style.ts";

/** `at 2026-03-01 08:00 UTC`, or the interval of a backfill or replay. */
export function intervalText({ at, until, untilNext, backfill, loads, replay, timeZone }: PlanSummary): string {
  const time = (iso: string): string => formatTime(iso, timeZone);
  const start = replay ? `${counted(loads.length, "load")} from ${time(at)}` : `at ${time(at)}`;
  const dated = `${start}${until === null ? "" : ` until ${time(until)}`} ${printable(timeZone)}`;
  if (untilNext) return `${dated}${until === null ? " until" : " or"} each key's next change`;
  return backfill && until === null ? `${dated} onwards` : dated;
}

export function rowCountsText({ added, altered, removed }: RowCounts): string {
  return `${counted(added, "row")} added, ${formatCount(altered)} altered, ${formatCount(removed)} removed`;
}

/** `stage.customer → dwh.customer_history`, `Undo run 7 of dwh.customer_history` */
export function planTitle({ kind, source, target }: PlanSummary): string {
  return kind === "undo" ? `Undo ${source} of ${target}` : `${source} → ${target}`;
}

export interface PlanFact {
  readonly topic: "creates" | "columns" | "where" | "leftOut" | "present" | "rows";
  /** A clause, with no capital and no full stop. */
  readonly text: string;
  readonly warns: boolean;
}

/** What there is to say of a plan besides its counts, before it is written or, with `done`, after. */
export function planFacts(summary: PlanSummary, done: boolean = false): PlanFact[] {
  const { createsTarget, layout, where, leftOut, presentChanges, backfill, rows, writes, blockers } = summary;
  const added = summary.newColumns.filter(({ action }) => action === "add").map(({ name }) => name);
  const [creates, adds, changes] = done ? ["created", "added", "changed"] : ["creates", "adds", "changes"];
  const present = presentChanges
    ? `the present ${changes} for ${counted(presentChanges, "key")}`
    : "the present stays as it is";
  const texts: Record<PlanFact["topic"], string | false> = {
    creates: createsTarget && `${creates} the target, in the ${layout} layout`,
    columns: added.length > 0 && `${adds} the ${added.length > 1 ? "columns" : "column"} ${added.join(", ")}`,
    where: where !== null && `only keys where ${where}`,
    leftOut: leftOut > 0 && `${counted(leftOut, "key")} left out`,
    // That a load of the present changes the present goes without saying, until it is done.
    present: presentChanges !== null && (backfill || done) && present,
    rows: blockers.length === 0 && (writes ? rowCountsText(rows) : "nothing to write"),
  };
  return (Object.entries(texts) as [PlanFact["topic"], string | false][]).flatMap(([topic, text]) => {
    const warns = topic === "leftOut" || (topic === "present" && backfill && presentChanges !== 0);
    return text === false ? [] : [{ topic, text, warns }];
  });
}

export function sentence({ text }: PlanFact): string {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.!?]$/.test(text) ? "" : "."}`;
}

export function receiptText({ run, summary, milliseconds }: Receipt, style: Style = plain): string {
  const target = style.bold(printable(summary.target));
  const took = style.dim(`(${formatDuration(milliseconds)})`);
  const done = `${style.green("✓")} Run ${run}`;
  if (summary.skipped) return `${done} skipped ${target}: there was nothing to load ${took}`;
  if (summary.kind === "undo") {
    return `${done} undid ${printable(summary.source)} of ${target} ${took}\n  ${rowCountsText(summary.rows)}`;
  }
  const facts = planFacts(summary, true).filter(({ topic }) => topic !== "rows" && topic !== "creates");
  return [
    `${done} applied to ${target}, ${intervalText(summary)} ${took}`,
    countsText(summary.counts, style),
    ...(facts.length > 0 ? [printable(facts.map(sentence).join(" "))] : []),
  ].join("\n  ");
}
