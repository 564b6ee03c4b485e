import type { PlanSummary, Receipt, RowCounts, RunDetails } from "../history/index.ts";
import { printable } from "../text/cell.ts";
import { counted, formatCount } from "../text/count.ts";
import { redactPasswords } from "../text/redact.ts";
import { formatDuration, formatTime } from "../text/time.ts";
import { countsText, type ShownCounts } from "./counts.ts";
import { capitalised, plain, type Style } from "./style.ts";

/** `at 2026-03-01 08:00 UTC`, or the interval of a backfill, a replay, a log or a mend. */
export function intervalText(summary: PlanSummary): string {
  const { kind, at, until, untilNext, backfill, loads, replay, timeZone, details } = summary;
  const time = (iso: string): string => formatTime(iso, timeZone);
  if (kind === "load" && loads.length === 0 && details.dated) return `events ${datedText(details.dated, timeZone)}`;
  const start = replay ? `${counted(loads.length, "load")} from` : kind === "load" ? "at" : "from";
  const dated = `${start} ${time(at)}${until === null ? "" : ` until ${time(until)}`} ${printable(timeZone)}`;
  if (until !== null) return dated;
  return untilNext ? `${dated} until each key's next change` : backfill ? `${dated} onwards` : dated;
}

export function datedText({ from, to }: { readonly from: string; readonly to: string }, zone: string): string {
  return `from ${formatTime(from, zone)} to ${formatTime(to, zone)} ${printable(zone)}`;
}

/** The interval, for the kinds of plan that have one. */
export function planTime(summary: PlanSummary): string | undefined {
  return ["load", "correct", "retract"].includes(summary.kind) ? intervalText(summary) : undefined;
}

/** A repair and an erasure work on rows and a rename on names, so counts of new and deleted keys would mislead. */
export function countsKeys({ kind, details }: PlanSummary): boolean {
  return kind !== "repair" && kind !== "erase" && !renamedText(details);
}

/** Only a load looks at the keys that it leaves as they are. */
export function shownCounts({ kind, counts }: Pick<PlanSummary, "kind" | "counts">): ShownCounts {
  return kind === "load" ? counts : { ...counts, unchanged: undefined };
}

export function rowCountsText({ added, altered, removed }: RowCounts): string {
  return `${counted(added, "row")} added, ${formatCount(altered)} altered, ${formatCount(removed)} removed`;
}

/** How a kind of plan is spoken of. The table's name follows `doing` and `did`. */
export interface PlanWords {
  readonly verb: string;
  readonly question: string;
  readonly doing: string;
  readonly did: string;
}

export function planWords({ kind, source, details }: PlanSummary): PlanWords {
  const run = details.retracts === undefined ? source : `run ${details.retracts}`;
  const [verb, question, doing, did] = (
    {
      load: ["apply", "Apply this load?", "Apply this to", "applied to"],
      undo: ["undo", `Undo ${source}?`, `Undo ${source} of`, `undid ${source} of`],
      retract: ["retract", `Retract ${run}?`, `Retract ${run} of`, `retracted ${run} of`],
      correct: ["correct", "Apply this correction?", "Correct", "corrected"],
      repair: ["repair", "Apply this repair?", "Repair", "repaired"],
      erase: ["erase", "Erase for good?", "Erase from", "erased from"],
      rename: [
        "rename",
        "Apply this rename?",
        ...(details.renamed ? (["Rename in", "renamed in"] as const) : (["Rename", "renamed"] as const)),
      ],
    } as const
  )[kind];
  return { verb, question, doing, did };
}

/** `stage.customer → dwh.customer_history`, `Undo run 7 of dwh.customer_history` */
export function planTitle(summary: PlanSummary): string {
  return `${summary.kind === "load" ? `${summary.source} →` : planWords(summary).doing} ${summary.target}`;
}

/** `applied`, `undid run 7`, `corrected` */
export function outcomeText(summary: PlanSummary): string {
  return summary.skipped ? "skipped" : planWords(summary).did.replace(/ (to|of|from|in)$/, "");
}

/** `tier → level`, of a column or the table; undefined where a run changes no name. */
export function renamedText({ renamed, moved }: RunDetails): string | undefined {
  const pairs = moved ? [[moved.from, moved.to]] : Object.entries(renamed ?? {});
  return pairs.map((names) => names.join(" → ")).join(", ") || undefined;
}

export interface PlanFact {
  readonly topic:
    | "creates"
    | "columns"
    | "renamed"
    | "where"
    | "leftOut"
    | "dated"
    | "present"
    | "rows"
    | "final"
    | "planned"
    | "note";
  /** A clause, with no capital and no full stop. */
  readonly text: string;
  readonly warns: boolean;
}

/** What there is to say of a plan besides its counts, before it is written or, with `done`, after. */
export function planFacts(summary: PlanSummary, done: boolean = false): PlanFact[] {
  const { kind, createsTarget, layout, where, leftOut, presentChanges, datedByLoad, rows, writes, blockers } = summary;
  const { barrier, plannedBy, note } = summary.details;
  const renamed = renamedText(summary.details);
  const added = summary.newColumns.filter(({ action }) => action === "add").map(({ name }) => name);
  const tense = (now: string, past: string = `${now.slice(0, -1)}d`): string => (done ? past : now);
  const present = presentChanges
    ? `the present ${tense("changes")} for ${counted(presentChanges, "key")}`
    : "the present stays as it is";
  const isPast = summary.backfill || kind !== "load";
  const onlyRemembers =
    kind === "load" && !createsTarget && added.length + rows.added + rows.altered + rows.removed === 0;
  const written = onlyRemembers ? "no row changes, but the events are remembered for late ones" : rowCountsText(rows);
  const texts: Record<PlanFact["topic"], string | false | undefined> = {
    creates: createsTarget && `${tense("creates")} the target, in the ${layout} layout`,
    columns:
      added.length > 0 &&
      `${tense("adds", "added")} the ${added.length > 1 ? "columns" : "column"} ${added.join(", ")}`,
    renamed: renamed && `${tense("renames")} ${renamed}`,
    where: where !== null && `only keys where ${where}`,
    leftOut: leftOut > 0 && `${counted(leftOut, "key")} left out`,
    dated: Boolean(datedByLoad) && `${counted(datedByLoad ?? 0, "change")} dated by the load`,
    // That a load of the present changes the present goes without saying, until it is done.
    present: presentChanges !== null && !renamed && (isPast || (summary.ownTimes && !createsTarget) || done) && present,
    rows: blockers.length === 0 && (writes ? !renamed && written : "nothing to write"),
    final: barrier && "this cannot be undone",
    planned: plannedBy && `planned by ${plannedBy}`,
    note: note && `note: ${redactPasswords(note)}`,
  };
  const warnings = ["leftOut", "final", isPast && presentChanges !== 0 && "present"];
  return (Object.keys(texts) as PlanFact["topic"][]).flatMap((topic) => {
    const text = texts[topic];
    return text ? [{ topic, text, warns: warnings.includes(topic) }] : [];
  });
}

export function sentence({ text }: PlanFact): string {
  return `${capitalised(text)}${/[.!?]$/.test(text) ? "" : "."}`;
}

export function receiptText({ run, summary, milliseconds }: Receipt, style: Style = plain): string {
  const target = style.bold(printable(summary.target));
  const took = style.dim(`(${formatDuration(milliseconds)})`);
  const done = `${style.green("✓")} Run ${run}`;
  if (summary.skipped) return `${done} skipped ${target}: there was nothing to load ${took}`;
  const isLoad = summary.kind === "load";
  const time = planTime(summary);
  const facts = planFacts(summary, true).filter(({ topic }) => topic !== "creates" && !(isLoad && topic === "rows"));
  return [
    `${done} ${printable(planWords(summary).did)} ${target}${time ? `, ${time}` : ""} ${took}`,
    ...(time ? [countsText(shownCounts(summary), style)] : []),
    ...(facts.length > 0 ? [printable(facts.map(sentence).join(" "))] : []),
  ].join("\n  ");
}

/** The zone to show each change's time in, where they have times of their own. */
export function datedIn({ kind, replay, ownTimes, timeZone }: PlanSummary): string | undefined {
  return replay || ownTimes || kind === "erase" ? timeZone : undefined;
}
