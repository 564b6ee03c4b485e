import { type ReactElement, use, useEffect, useEffectEvent } from "react";
import { centred, clamp, pane } from "../../src/format/layout.ts";
import { bold, dim, good, type Line, line, type Size } from "../../src/format/line.ts";
import { datedIn, renamedText } from "../../src/format/receipt.ts";
import { totalChanges } from "../../src/format/values.ts";
import type { Change, PlanSummary } from "../../src/history/index.ts";
import { useChanges } from "../changes/use-changes.ts";
import { draftTitle } from "../define/draft.ts";
import { guardsOf } from "../draw/problems.ts";
import { bindings } from "../keys/bindings.ts";
import { hintLine } from "../keys/commands.ts";
import { failureLines } from "../parts/failure.ts";
import { Screen } from "../parts/screen.tsx";
import { LayerContext, useShell } from "../shell/hooks.ts";
import type { Screens } from "../shell/routes.ts";
import { planRemarks } from "./plan-actions.ts";
import { previewCommands } from "./preview-commands.ts";
import { problemDigest, summaryLines } from "./summary-lines.ts";
import { type PlanState, planLostNotice, usePlan } from "./use-plan.ts";

function emptyLines({ kind, blockers, writes, details }: PlanSummary): Line[] {
  const renamed = renamedText(details);
  if (renamed) return [bold(renamed), dim("Only the name changes.")];
  if (blockers.some(({ rows }) => rows)) return [hintLine(bindings.preview.problems, "shows the rows concerned")];
  if (kind !== "load" || blockers.length > 0 || writes) return [dim("No changes to show.")];
  return [bold(good("✓ Nothing has changed.")), dim("An apply only notes in the ledger that it looked.")];
}

const waysOn = [
  hintLine(bindings.preview.define, "edit the definition"),
  hintLine(bindings.preview.options, "time and scope"),
];

/** While there is no plan: it is being made, or could not be. */
function unplannedLines({ request, error }: PlanState, size: Size): Line[] {
  const title = request.kind === "load" ? draftTitle(request.draft) : request.history.target;
  return pane({ title }, size, (inner) => {
    if (error) return failureLines(error, inner.width, ...(request.kind === "load" ? waysOn : []));
    return centred([dim("Working out the changes. Nothing is written.")], inner);
  });
}

/** A plan of a load or an undo: read it, narrow it, apply it. */
export function Preview({ request }: Screens["preview"]): ReactElement {
  const shell = useShell();
  const state = usePlan(request);
  const { planned, generation } = state;
  const summary = planned?.plan.summary;

  async function openTimelines({ key }: Change): Promise<void> {
    const both = await state.withPlan("Reading the timeline", (plan, context) => plan.timelines(context, key));
    if (!both || !planned) return;
    shell.layers.open({ screen: "timeline", history: planned.history, timeline: both.after, before: both.before });
  }
  const set = planned?.plan.changes;
  const browser = useChanges(
    set &&
      planned &&
      summary && {
        ...summary,
        set,
        exported: { plan: planned.plan },
        datedIn: datedIn(summary),
        generation,
        version: summary,
      },
    openTimelines,
  );
  const isLost = use(LayerContext).top && browser.error?.has("plan_lost") === true;
  const recover = useEffectEvent(() => void state.replan(planLostNotice));
  useEffect(() => (isLost ? recover() : undefined), [isLost]);

  function draw({ width, height }: Size): Line[] {
    if (!planned || !summary) return unplannedLines(state, { width, height });
    const head = summaryLines(summary, width - 2);
    // A few changes leave their room to what should be read.
    const spare = height - head.length - clamp(totalChanges(summary.counts) + summary.leftOut, 3, height) - 5;
    const most = Math.max(3, spare, Math.floor(height / (summary.blockers.length > 0 ? 3 : 4)));
    const above = [...head, ...problemDigest(planRemarks(planned, guardsOf(summary)), width - 2, most)];
    const empty = emptyLines(summary);
    return [...above.map((row) => line(" ", row)), ...browser.draw({ width, height: height - above.length }, empty)];
  }
  return (
    <Screen commands={previewCommands(shell, state, browser)} waiting={state.loading || browser.waiting} draw={draw} />
  );
}
