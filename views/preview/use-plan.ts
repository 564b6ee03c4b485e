import { useRef, useState } from "react";
import type { Context } from "../../src/commands/context.ts";
import { planLoad } from "../../src/commands/plan.ts";
import type { HistoryOptions } from "../../src/definition/definition.ts";
import type { Choice, Plan, PlanSummary } from "../../src/history/index.ts";
import { asRefusal, type Refusal } from "../../src/refusal.ts";
import { readDraft } from "../define/draft.ts";
import { useShell } from "../shell/hooks.ts";
import { performRead } from "../shell/perform.ts";
import type { PlanRequest } from "../shell/routes.ts";
import type { Notice } from "../shell/shell.ts";
import { useLoad } from "../shell/use-load.ts";

export interface Planned {
  readonly plan: Plan;
  readonly history: HistoryOptions;
  /** Entries of the definition's file that yore does not run. */
  readonly otherActions: readonly string[];
}

export interface PlanState {
  readonly request: PlanRequest;
  readonly planned?: Planned;
  readonly error?: Refusal;
  readonly loading: boolean;
  /** Goes up each time that the same plan is staged anew. */
  readonly generation: number;
  /** Works on the plan, and makes it again first if it was lost with its connection. */
  withPlan<T>(step: string, work: (plan: Plan, context: Context) => Promise<T>): Promise<T | undefined>;
  /** Leaves keys out, or takes them back in, for this plan and those that `change` makes. */
  leaveOut(choice: Choice): Promise<PlanSummary | undefined>;
  replan(notice: Notice): Promise<void>;
  /** Plans afresh, unless the load itself is as it was. */
  change(request: PlanRequest): void;
  /** After an apply that stopped, which may have planned again. */
  resync(): void;
}

export const planLostNotice: Notice = {
  kind: "warning",
  text: "The connection was lost, so yore planned again. Your choices are kept.",
};

async function planOf(context: Context, request: PlanRequest): Promise<Planned> {
  if (request.kind === "mend") {
    return { plan: await request.plan(context, request.note), history: request.history, otherActions: [] };
  }
  const { source, files, ...options } = request.choices;
  const { definition, otherActions } = readDraft(request.draft, { source, files });
  return { plan: await planLoad(context, definition, options), history: definition, otherActions };
}

async function makePlan(context: Context, request: PlanRequest, byHand: readonly Choice[]): Promise<Planned> {
  const planned = await planOf(context, request);
  try {
    for (const { filter, leave } of byHand) await planned.plan.leaveOut(context, filter, leave);
  } catch (error) {
    await planned.plan.dispose(context);
    throw error;
  }
  return planned;
}

function inputsOf(request: PlanRequest): unknown[] {
  return request.kind === "load" ? [request.draft.yaml, request.choices] : [request.note];
}

export function usePlan(first: PlanRequest): PlanState {
  const shell = useShell();
  const [request, setRequest] = useState(first);
  const byHand = useRef<Choice[]>([]).current;
  const loaded = useLoad("Planning", (context) => makePlan(context, request, byHand), inputsOf(request), {
    pinned: true,
    dispose: ({ plan }, context) => plan.dispose(context),
  });
  const planned = loaded.value;
  // A plan changes in place, so each piece of work on it ends by setting this.
  const [{ generation }, setStaging] = useState({ generation: 0 });
  const redraw = (staged: boolean): void => setStaging((last) => ({ generation: last.generation + Number(staged) }));
  async function replan(plan: Plan, context: Context, notice: Notice): Promise<void> {
    await plan.replan(context);
    redraw(true);
    shell.notice.set(notice);
  }
  async function withPlan<T>(step: string, work: (plan: Plan, context: Context) => Promise<T>): Promise<T | undefined> {
    if (!planned) return undefined;
    const result = await performRead(shell, step, (context) =>
      work(planned.plan, context).catch(async (error: unknown) => {
        if (!asRefusal(error).has("plan_lost")) throw error;
        await replan(planned.plan, context, planLostNotice);
        return work(planned.plan, context);
      }),
    );
    redraw(false);
    return result;
  }
  return {
    planned,
    request,
    error: loaded.error,
    loading: loaded.loading,
    generation,
    withPlan,
    async leaveOut(choice) {
      const { filter, leave } = choice;
      const summary = await withPlan("Leaving keys out", (plan, context) => plan.leaveOut(context, filter, leave));
      if (summary) byHand.push(choice);
      return summary;
    },
    async replan(notice) {
      if (planned) await performRead(shell, "Planning again", (context) => replan(planned.plan, context, notice));
    },
    resync: () => redraw(true),
    change: setRequest,
  };
}
