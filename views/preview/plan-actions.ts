/** What the preview's keys do. */

import { applyPlan } from "../../src/commands/apply.ts";
import { setOption } from "../../src/definition/edit.ts";
import { receiptText } from "../../src/format/receipt.ts";
import { terminalStyle, wantsColour } from "../../src/format/style.ts";
import type { ChangeFilter, Plan, PlanSummary, Receipt } from "../../src/history/index.ts";
import { counted } from "../../src/text/count.ts";
import type { Draft } from "../define/draft.ts";
import { withRole } from "../define/roles.ts";
import { choose } from "../dialogs/menu.tsx";
import { noticeOf, type Remark } from "../draw/problems.ts";
import { perform } from "../shell/perform.ts";
import type { Shell } from "../shell/shell.ts";
import type { Planned, PlanState } from "./use-plan.ts";

/** Why it cannot be applied, if so. */
export function applyObstacle({ blockers, missingRights }: PlanSummary): string | undefined {
  if (blockers.length > 0) return `${counted(blockers.length, "blocker")} must be mended first. Press b to see why.`;
  return missingRights.length > 0
    ? "This role lacks rights that an apply needs. Press b to see which, or W to save the plan for someone who has them."
    : undefined;
}

/** The weightiest first. */
export function planRemarks({ plan: { summary }, otherActions }: Planned, guards: readonly Remark[]): Remark[] {
  const others =
    otherActions.length > 0 ? [`yore does not run the file's other actions: ${otherActions.join(", ")}.`] : [];
  const warnings = [...summary.missingRights, ...guards].map((one): Remark => ({ ...one, weight: "warning" }));
  return [...summary.blockers, ...warnings, ...[...others, ...summary.notices].map(noticeOf)];
}

/** For the scrollback, once the screens are gone. */
export function keepReceiptText(shell: Shell, receipt: Receipt): void {
  shell.keep(receiptText(receipt, terminalStyle(wantsColour(process.stdout))));
}

export function keepReceipt(shell: Shell, receipt: Receipt): void {
  keepReceiptText(shell, receipt);
  shell.refresh();
}

export async function apply(shell: Shell, { plan }: Planned): Promise<Receipt | undefined> {
  // Force only lets a guard through to the question, where the table's name has to be typed.
  const receipt = await perform(shell, "Applying", (context) => applyPlan(context, plan, { force: true }));
  if (!receipt) return undefined;
  keepReceipt(shell, receipt);
  return receipt;
}

export async function leaveOutAll(shell: Shell, state: PlanState, filter: ChangeFilter, leave: boolean): Promise<void> {
  const before = state.planned?.plan.summary.leftOut ?? 0;
  const after = await state.leaveOut({ filter, leave });
  if (!after) return;
  const keys = counted(Math.abs(after.leftOut - before), "key");
  shell.notice.set({ kind: "done", text: leave ? `Left out ${keys}. X takes them back in.` : `Took ${keys} back in.` });
}

/** The draft with the choice made, which saving then keeps. */
export async function chooseNewColumns(
  shell: Shell,
  draft: Draft,
  { newColumns }: PlanSummary,
): Promise<Draft | undefined> {
  const names = newColumns.map(({ name, type }) => `${name} (${type})`).join(", ");
  const action = await choose(shell, {
    title: `New in the source: ${names}`,
    choices: [
      { value: "add", label: "Add to the target", note: "Keys where it is not NULL get a new version." },
      { value: "ignore", label: "Ignore", note: "The target stays as it is, and these values are not kept." },
    ],
    initial: newColumns.every((column) => column.action === "add") ? 1 : 0,
  });
  return action === undefined
    ? undefined
    : { ...draft, yaml: setOption(draft.yaml, "on_new_column", action, draft.entry) };
}

/** The draft with one column ignored: it is still stored, but no change of it makes a version. */
export function withIgnored(draft: Draft, { changes }: Plan, column: string): Draft {
  return { ...draft, yaml: withRole(draft, changes.valueFields, column, "ignore") };
}
