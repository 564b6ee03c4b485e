import { type ReactElement, use, useEffect, useEffectEvent, useState } from "react";
import type { Change } from "../../src/history/changes/change.ts";
import type { LoadOptions } from "../../src/history/plan/plan.ts";
import { isFiltered } from "../changes/filters.ts";
import { useChanges } from "../changes/use-changes.ts";
import { type Draft, draftTitle, isUnsaved } from "../define/draft.ts";
import { askSave, keepDraft } from "../define/save-draft.ts";
import { showSql } from "../dialogs/show.ts";
import { centred, pane } from "../draw/layout.ts";
import { bold, dim, good, type Line, line, type Size } from "../draw/line.ts";
import { bindings } from "../keys/bindings.ts";
import { bind, type Command, hintLine } from "../keys/commands.ts";
import { failureLines } from "../parts/failure.ts";
import { nextDay } from "../parts/practice.ts";
import { Screen } from "../parts/screen.tsx";
import { LayerContext, useShell } from "../shell/hooks.ts";
import type { LoadChoices, PlanRequest, Screens } from "../shell/routes.ts";
import { askChoices } from "./load-choices.ts";
import { apply, applyObstacle, chooseNewColumns, leaveOutAll, planNotices } from "./plan-actions.ts";
import { problemDigest, summaryLines } from "./summary-lines.ts";
import { type Planned, planLostNotice, usePlan } from "./use-plan.ts";

/** A plan of a load or an undo: read it, narrow it, apply it. */
export function Preview(props: Screens["preview"]): ReactElement {
  const shell = useShell();
  const [request, setRequest] = useState<PlanRequest>(props.request);
  const state = usePlan(request);
  const { planned, summary, generation } = state;
  const load = request.kind === "load" ? request : undefined;

  async function openTimelines({ key }: Change): Promise<void> {
    const both = await state.use("Reading the timeline", (plan, context) => plan.timelines(context, key));
    if (both && planned)
      shell.layers.open({ screen: "timeline", history: planned.history, timeline: both.after, before: both.before });
  }
  const datedIn = summary?.replay ? summary.timeZone : undefined;
  const subject = planned &&
    summary && { ...summary, set: planned.plan.changes, datedIn, generation, version: summary };
  const browser = useChanges(subject, openTimelines);
  const isLost = use(LayerContext).top && browser.error?.has("plan_lost") === true;
  const recover = useEffectEvent(() => void state.replan(planLostNotice));
  useEffect(() => (isLost ? recover() : undefined), [isLost]);

  function planAfresh(changes: { readonly draft: Draft } | { readonly choices: LoadChoices }): void {
    if (load) setRequest({ ...load, ...changes });
    if (summary?.leftOut)
      shell.notice.set({ kind: "warning", text: "This is a new plan: keys left out by hand are back in." });
  }
  function setDraft(draft: Draft | undefined): void {
    if (!load || !draft) return;
    keepDraft(shell, draft);
    load.onDraft?.(draft);
    if (draft.yaml === load.draft.yaml) setRequest({ ...load, draft });
    else planAfresh({ draft });
  }
  async function askOptions(): Promise<void> {
    const choices = load && (await askChoices(shell, load.draft, load.choices));
    if (choices) planAfresh({ choices });
  }
  async function applyNow(ready: Planned): Promise<void> {
    const receipt = await apply(shell, ready);
    if (!receipt) return ready.plan.summary === summary ? undefined : state.resync();
    const route = {
      screen: "receipt",
      receipt,
      history: ready.history,
      draft: load?.draft,
      lastKey: browser.change?.key,
    } as const;
    shell.layers.open(route, ["preview", "define", "receipt"]);
  }
  async function toggle({ key, leftOut }: Change): Promise<void> {
    if (await state.use("Leaving a key out", (plan, context) => plan.leaveOut(context, { key }, !leftOut)))
      browser.down();
  }
  function planCommands(ready: Planned): Command[] {
    const { blockers, guards, missingRights, newColumns } = ready.plan.summary;
    const [warnings, notices] = [[...missingRights, ...guards], planNotices(ready)];
    const suggest = (options: LoadOptions): void => planAfresh({ choices: { ...load?.choices, ...options } });
    const problems = (): void => shell.layers.open({ screen: "blockers", blockers, warnings, notices, suggest });
    const { change, scope } = browser;
    const whole = "An undo is always whole.";
    return bind("preview", {
      apply: applyObstacle(ready.plan.summary) ?? { run: () => applyNow(ready), hint: load ? "apply" : "apply undo" },
      newColumn:
        load &&
        newColumns.length > 0 &&
        (async () => setDraft(await chooseNewColumns(shell, load.draft, ready.plan.summary))),
      problems:
        blockers.length > 0
          ? problems
          : warnings.length + notices.length > 0
            ? { run: problems, hint: "" }
            : "This plan has no blockers or notices.",
      leaveOutAll: load
        ? { run: () => leaveOutAll(shell, state, scope, true), hint: isFiltered(scope) ? "leave these out" : "" }
        : whole,
      leaveOut: load
        ? change && { run: () => toggle(change), hint: change.leftOut ? "take back" : "leave out" }
        : whole,
      takeBack: load && (() => leaveOutAll(shell, state, scope, false)),
      replan: () => state.replan("Planned again from the source as it is now."),
    });
  }
  async function moveOn(): Promise<void> {
    const news = await nextDay(shell);
    if (news) await state.replan(news);
  }
  const commands = [
    ...(planned ? planCommands(planned) : []),
    ...bind("preview", { options: load && askOptions }),
    ...browser.commands,
    ...bind("preview", {
      sql: planned && (() => showSql(shell, "The SQL of this plan", planned.plan.sql())),
      define: load && (() => shell.layers.open({ screen: "define", draft: load.draft }, ["preview", "define"])),
      save:
        load && (isUnsaved(load.draft) || !load.draft.path) && (async () => setDraft(await askSave(shell, load.draft))),
    }),
    ...bind("practice", { nextDay: load && planned && shell.warehouse.get()?.info.embedded && moveOn }),
  ];

  function draw({ width, height }: Size): Line[] {
    if (!planned || !summary) {
      const title = request.kind === "load" ? draftTitle(request.draft) : request.history.target;
      const ways = load
        ? [
            hintLine(bindings.preview.define, "edit the definition"),
            hintLine(bindings.preview.options, "time and scope"),
          ]
        : [];
      return pane({ title }, { width, height }, (inner) =>
        state.error
          ? failureLines(state.error, inner.width, ...ways)
          : centred([dim("Working out the changes. Nothing is written.")], inner),
      );
    }
    const most = Math.max(3, Math.floor(height / (summary.blockers.length > 0 ? 3 : 6)));
    const above = [
      ...summaryLines(summary, width - 2),
      ...problemDigest(summary, planNotices(planned), width - 2, most),
    ];
    const calm = summary.blockers.length === 0 && !summary.writes && load;
    const empty = calm
      ? [bold(good("✓ Nothing has changed.")), dim("An apply only notes in the ledger that it looked.")]
      : [dim("No changes to show.")];
    return [...above.map((row) => line(" ", row)), ...browser.draw({ width, height: height - above.length }, empty)];
  }
  return <Screen commands={commands} waiting={state.loading || browser.waiting} draw={draw} />;
}
