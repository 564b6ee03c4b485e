/** Several loads behind one question. Their plans are held from before it until they are written. */

import { applyPlan, refuseInTransaction } from "../../src/commands/apply.ts";
import type { Context } from "../../src/commands/context.ts";
import { inLoadOrder, lineagesOf } from "../../src/commands/lineage.ts";
import { planLoad } from "../../src/commands/plan.ts";
import { type Standing, standingOfError, standingOfPlan } from "../../src/commands/status.ts";
import { aligned } from "../../src/format/layout.ts";
import { bad, dim, fact, good, hanging, type Line, warning, wrapped } from "../../src/format/line.ts";
import { rowCountsText } from "../../src/format/receipt.ts";
import { remarkOf } from "../../src/format/status-text.ts";
import { countsFact, shortCounts } from "../../src/format/values.ts";
import { changeKinds, type Plan } from "../../src/history/index.ts";
import { asRefusal, describeProblem, type Problem, Refusal } from "../../src/refusal.ts";
import { counted } from "../../src/text/count.ts";
import { readDraft } from "../define/draft.ts";
import { databaseLine } from "../dialogs/confirm-write.ts";
import { confirm } from "../dialogs/question.tsx";
import { showText } from "../dialogs/reader.tsx";
import { noticeOf, problemBrief, problemsLines } from "../draw/problems.ts";
import { keepReceiptText } from "../preview/plan-actions.ts";
import { perform } from "../shell/perform.ts";
import type { Shell } from "../shell/shell.ts";
import type { Row } from "./survey.ts";

interface Load {
  readonly row: Row;
  readonly plan: Plan;
  /** Its counts are not those that the board had shown. */
  readonly moved: boolean;
}

interface Batch {
  readonly loads: Load[];
  readonly passedOver: { readonly name: string; readonly reason: string }[];
}

interface Outcome {
  readonly applied: Row[];
  readonly failed: Row[];
  readonly problems: Problem[];
}

/** Why a plan is not for a question that covers many. */
function obstacleOf({ item }: Row, standing: Standing): string | undefined {
  const { status, summary } = standing;
  const remark = remarkOf(item, standing);
  if (status !== "pending") return remark;
  if (summary?.guards.length) return `${remark}. Apply it from its preview.`;
  if (readDraft(item.draft).otherActions.length > 0) return "its file has other actions. Apply it from its preview.";
  return summary?.missingRights[0]?.cause;
}

async function planAll(context: Context, rows: readonly Row[], { loads, passedOver }: Batch): Promise<void> {
  const lineages = await lineagesOf(
    context,
    rows.map(({ item }) => (item.definition ? [item.definition] : [])),
  );
  for (const [at, { item: row }] of inLoadOrder(rows, lineages).entries()) {
    const { item, standing: shown } = row;
    context.progress(`Planning ${item.name}, ${at + 1} of ${rows.length}`);
    let plan: Plan | undefined;
    try {
      plan = await planLoad({ ...context, progress() {} }, readDraft(item.draft).definition);
      row.standing = standingOfPlan(plan.summary);
    } catch (error) {
      row.standing = standingOfError(context, error);
    }
    const reason = obstacleOf(row, row.standing);
    const [before, now] = [shown?.summary?.counts, plan?.summary.counts];
    if (plan && reason === undefined) {
      loads.push({ row, plan, moved: changeKinds.some((kind) => before && before[kind] !== now?.[kind]) });
    } else {
      passedOver.push({ name: item.name, reason: reason ?? "" });
      await plan?.dispose(context);
    }
  }
}

function summed<Key extends string>(all: readonly Readonly<Record<Key, number>>[]): Record<Key, number> {
  const keys = Object.keys(all[0] ?? {}) as Key[];
  return Object.fromEntries(keys.map((key) => [key, all.reduce((sum, one) => sum + one[key], 0)])) as Record<
    Key,
    number
  >;
}

function passedOverLines({ passedOver }: Batch, width: number): Line[] {
  return passedOver.flatMap(({ name, reason }) => problemBrief(noticeOf(`${name}: ${reason}`), width, 2));
}

function questionLines(shell: Shell, batch: Batch, width: number): Line[] {
  const { loads, passedOver } = batch;
  const summaries = loads.map(({ plan }) => plan.summary);
  const moved = loads.filter((load) => load.moved).length;
  const table = aligned(
    loads.map(({ row, plan, moved: hasMoved }) => [
      row.item.name,
      shortCounts(plan.summary.counts),
      hasMoved ? warning("not as on the board") : dim(remarkOf(row.item, standingOfPlan(plan.summary))),
    ]),
  );
  return [
    ...fact("Database", databaseLine(shell), width),
    ...countsFact(summed(summaries.map(({ counts }) => counts)), width),
    ...fact("Rows", rowCountsText(summed(summaries.map(({ rows }) => rows))), width),
    ...fact("Changed", moved > 0 && warning(`${counted(moved, "source")} moved since the board planned`), width),
    ...(passedOver.length > 0 ? [[], dim("Not applied"), ...passedOverLines(batch, width)] : []),
    [],
    ...table.flatMap((row, at) => [
      row,
      ...(summaries[at]?.notices ?? []).flatMap((notice) =>
        hanging("  ", problemBrief(noticeOf(notice), width - 2, 2)),
      ),
    ]),
  ];
}

/** Each is a transaction of its own. */
async function writeAll(
  shell: Shell,
  context: Context,
  loads: readonly Load[],
  { applied, failed, problems }: Outcome,
): Promise<void> {
  for (const [at, { row, plan }] of loads.entries()) {
    const { name, draft } = row.item;
    context.progress(`Applying ${name}, ${at + 1} of ${loads.length}`);
    // A plan that had to be made again is not the one that was agreed to.
    const agreed: Context = {
      ...context,
      progress() {},
      confirm: async (summary, replanned) => !replanned || context.confirm(summary, true),
    };
    try {
      if (failed.some(({ item }) => item.draft.name === draft.name)) {
        throw new Refusal({ code: "upstream_failed", cause: "An earlier load of its file failed.", fix: "" });
      }
      keepReceiptText(shell, await applyPlan(agreed, plan));
      applied.push(row);
    } catch (error) {
      failed.push(row);
      problems.push(
        ...asRefusal(error).problems.map((problem) => ({ ...problem, cause: `${name}: ${problem.cause}` })),
      );
      if (context.signal.aborted) break;
    }
  }
}

/** What failed and why, and then what became of the rest. */
function outcomeLines({ loads }: Batch, tried: Outcome, width: number): Line[] {
  const names = (rows: readonly Row[]): string => rows.map(({ item }) => item.name).join(", ");
  const untried = loads.map(({ row }) => row).filter((row) => ![...tried.applied, ...tried.failed].includes(row));
  const row = (mark: Line, text: string): Line[] => [[], ...hanging(mark, wrapped(text, width - 2))];
  return [
    ...problemsLines(tried.problems, width),
    ...(untried.length > 0 ? row(warning("! "), `Not begun: ${names(untried)}`) : []),
    ...(tried.applied.length > 0 ? row(good("✓ "), `Applied: ${names(tried.applied)}`) : []),
  ];
}

/** Resolves with the rows that were applied. */
export async function applyRows(shell: Shell, rows: readonly Row[]): Promise<Row[]> {
  const batch: Batch = { loads: [], passedOver: [] };
  const { loads } = batch;
  const outcome: Outcome = { applied: [], failed: [], problems: [] };
  const { applied, problems } = outcome;
  const isDone = await perform(shell, "Planning", async (context) => {
    refuseInTransaction(context);
    try {
      await planAll(context, rows, batch);
      if (loads.length === 0) return true;
      const title = loads.length === 1 ? "Apply this load?" : `Apply ${counted(loads.length, "load")}?`;
      const isAgreed = await confirm(shell, {
        title,
        verb: "apply",
        lines: (width) => questionLines(shell, batch, width),
      });
      if (!isAgreed) throw new Refusal({ code: "declined", cause: "Nothing was written.", fix: "" });
      shell.tasks.restartClocks();
      await writeAll(shell, context, loads, outcome);
      return true;
    } finally {
      for (const { plan } of loads) await plan.dispose({ ...context, signal: new AbortController().signal });
    }
  });
  if (!isDone) return applied;
  for (const row of applied) row.standing = undefined;
  if (loads.length === 0) {
    const text = batch.passedOver.map(({ name, reason }) => `${name}: ${reason}`).join("\n");
    await showText(shell, { title: "Nothing to apply", text, lines: (width) => passedOverLines(batch, width) });
    return applied;
  }
  shell.refresh();
  if (problems.length === 0) shell.notice.set({ kind: "done", text: `Applied ${counted(applied.length, "load")}.` });
  else {
    await showText(shell, {
      title: bad(`Applied ${applied.length} of ${counted(loads.length, "load")}`),
      text: problems.map(describeProblem).join("\n"),
      lines: (width) => outcomeLines(batch, outcome, width),
    });
  }
  return applied;
}
