import { historyAfter } from "../../src/commands/rename.ts";
import type { HistoryOptions } from "../../src/definition/definition.ts";
import { plainText } from "../../src/format/line.ts";
import { loadLines } from "../../src/format/plan-text.ts";
import { type Change, whyUnsavable } from "../../src/history/index.ts";
import { isFiltered } from "../changes/filters.ts";
import type { ChangeBrowser } from "../changes/use-changes.ts";
import { following, optionWays, type Way } from "../define/advice.ts";
import { type Draft, isUnsaved, readDraft } from "../define/draft.ts";
import { askSave, keepDraft } from "../define/save-draft.ts";
import { showText } from "../dialogs/reader.tsx";
import { showSql } from "../dialogs/show.ts";
import type { Remark } from "../draw/problems.ts";
import { openRename, openRepair } from "../findings/repair-commands.ts";
import { bind, type Command, type Handler, unhinted } from "../keys/commands.ts";
import { nextDay } from "../parts/practice.ts";
import type { LoadRequest } from "../shell/routes.ts";
import type { Shell } from "../shell/shell.ts";
import { askChoices, askNote, draftToSave, namesChoice } from "./load-choices.ts";
import { apply, applyObstacle, chooseNewColumns, leaveOutAll, planRemarks, withIgnored } from "./plan-actions.ts";
import { askSavePlan } from "./saved-plans.ts";
import type { Planned, PlanState } from "./use-plan.ts";

const notALoad = "Only a load has a definition and options to change.";

function setDraft(shell: Shell, state: PlanState, load: LoadRequest, draft: Draft | undefined): void {
  if (!draft) return;
  keepDraft(shell, draft);
  shell.refresh();
  load.onDraft?.(draft);
  state.change({ ...load, draft });
}

async function chooseTime(shell: Shell, state: PlanState, load: LoadRequest): Promise<void> {
  const choices = await askChoices(shell, load.draft, load.choices);
  if (choices) state.change({ ...load, choices });
}

async function writeNote(shell: Shell, { request, change }: PlanState): Promise<void> {
  const typed = await askNote(shell, request.kind === "load" ? request.choices.note : request.note);
  const note = typed || undefined;
  if (typed === undefined) return;
  change(request.kind === "load" ? { ...request, choices: { ...request.choices, note } } : { ...request, note });
}

/** What the problems' advice comes to on this screen. An exact suggestion stands alone. */
function waysOf(shell: Shell, state: PlanState, problems: readonly Remark[]): Way[] {
  const { request } = state;
  const advice = problems.map(({ fix }) => fix).join(" ");
  const history = (): HistoryOptions =>
    request.kind === "load" ? readDraft(request.draft, request.choices).definition : request.history;
  const dropFuture = advice.includes("--drop-future");
  const repair = advice.includes("yore repair")
    ? [{ label: "repair the history", run: () => openRepair(shell, history(), { dropFuture }) }]
    : [];
  if (request.kind !== "load") return repair;
  const { rename, until } = problems.find((problem) => problem.suggestion)?.suggestion ?? {};
  if (rename)
    return [{ label: `rename ${rename.from} to ${rename.to}`, run: () => openRename(shell, history(), rename) }];
  if (until) {
    const run = (): void => state.change({ ...request, choices: { ...request.choices, until } });
    return [{ label: `plan with until ${until}`, run }];
  }
  const edit = (yaml: string): void => {
    setDraft(shell, state, request, { ...request.draft, yaml });
    shell.notice.set({ kind: "done", text: "This preview has the change. w saves it in the definition." });
  };
  return [
    ...repair,
    ...optionWays(shell, request.draft, problems, edit),
    ...(namesChoice(advice) ? [{ label: "set the time and scope", run: () => chooseTime(shell, state, request) }] : []),
  ];
}

/** What stopped the planning has advice too. */
function adviceCommands(shell: Shell, state: PlanState): Command[] {
  const problems = state.planned?.plan.summary.blockers ?? state.error?.problems ?? [];
  return bind("preview", {
    advice: following(shell, waysOf(shell, state, problems)) || "No blocker names anything to do here.",
  });
}

function problemsHandler(shell: Shell, state: PlanState, planned: Planned): Handler {
  const { blockers, guards } = planned.plan.summary;
  const remarks = planRemarks(planned, guards);
  const open = (): void =>
    shell.layers.open({ screen: "blockers", remarks, waysOf: (remark) => waysOf(shell, state, [remark]) });
  if (blockers.length > 0) return open;
  return remarks.length > 0 ? unhinted(open) : "This plan has no blockers or notices.";
}

function leavingCommands(shell: Shell, state: PlanState, { change, scope, down }: ChangeBrowser): Command[] {
  const whole = state.planned?.plan.summary.whole;
  if (whole) return bind("preview", { leaveOut: whole, leaveOutAll: whole, takeBack: whole });
  async function toggle({ key, leftOut }: Change): Promise<void> {
    if (await state.leaveOut({ filter: { key }, leave: !leftOut })) down();
  }
  return bind("preview", {
    leaveOutAll: {
      run: () => leaveOutAll(shell, state, scope, true),
      hint: isFiltered(scope) ? "leave these out" : "",
    },
    leaveOut: change
      ? { run: () => toggle(change), hint: change.leftOut ? "take back" : "leave out" }
      : "The cursor is on no change. x leaves out all that are in view.",
    takeBack: () => leaveOutAll(shell, state, scope, false),
  });
}

function planCommands(shell: Shell, state: PlanState, planned: Planned, browser: ChangeBrowser): Command[] {
  const { summary } = planned.plan;
  const load = state.request.kind === "load" ? state.request : undefined;
  async function applyNow(): Promise<void> {
    const receipt = await apply(shell, planned);
    const next = {
      history: historyAfter(planned.history, planned.plan.summary),
      draft: load && draftToSave(load),
      lastKey: browser.change?.key,
    };
    if (receipt) shell.layers.open({ screen: "receipt", receipt, ...next }, ["preview", "define", "receipt"]);
    else if (planned.plan.summary !== summary) state.resync();
  }
  async function newColumn(request: LoadRequest): Promise<void> {
    setDraft(shell, state, request, await chooseNewColumns(shell, request.draft, summary));
  }
  const { column } = browser;
  const verb = summary.kind === "undo" ? "apply the undo" : "apply";
  function ignore(request: LoadRequest, name: string): void {
    browser.show({});
    setDraft(shell, state, request, withIgnored(request.draft, planned.plan, name));
    shell.notice.set({ kind: "done", text: `Changes of ${name} are ignored. w saves the definition.` });
  }
  function showLoads(): Promise<void> {
    const rows = loadLines(summary);
    return showText(shell, { title: "Loads", width: 110, lines: () => rows, text: rows.map(plainText).join("\n") });
  }
  return [
    ...bind("preview", {
      apply: applyObstacle(summary) ?? { run: applyNow, hint: browser.inGrid ? verb : "" },
      savePlan:
        whyUnsavable(summary) ??
        (summary.blockers.length > 0
          ? applyObstacle(summary)
          : {
              run: () => askSavePlan(shell, planned.plan),
              hint: summary.missingRights.length > 0 ? "save the plan for someone else" : "",
            }),
      newColumn: load && summary.newColumns.length > 0 ? () => newColumn(load) : "The source has no new column.",
      ignore: !load
        ? notALoad
        : column === undefined
          ? "Put the cursor on a column that changed. c lists them."
          : { run: () => ignore(load, column), hint: browser.inGrid ? "" : "ignore" },
      problems: problemsHandler(shell, state, planned),
      loads: summary.replay ? showLoads : "This plan is no replay.",
      replan: summary.details.planId
        ? "A saved plan stays as it was reviewed."
        : () => state.replan({ kind: "done", text: "Planned again from the source as it is now." }),
    }),
    ...leavingCommands(shell, state, browser),
  ];
}

function definitionCommands(shell: Shell, state: PlanState, load: LoadRequest): Command[] {
  const { draft, choices } = load;
  const toSave = draftToSave(load);
  async function moveOn(): Promise<void> {
    const text = await nextDay(shell);
    if (text) await state.replan({ kind: "done", text });
  }
  return [
    ...bind("preview", {
      define: {
        run: () => shell.layers.open({ screen: "define", draft, choices }, ["preview", "define"]),
        hint: state.error || state.planned?.plan.summary.blockers.length ? "edit" : "",
      },
      save:
        isUnsaved(toSave) || !draft.path
          ? async () => setDraft(shell, state, load, await askSave(shell, toSave))
          : "The definition is saved as it is.",
    }),
    ...bind("practice", { nextDay: state.planned && shell.warehouse.get()?.info.embedded && moveOn }),
  ];
}

/** In the order of the footer. */
export function previewCommands(shell: Shell, state: PlanState, browser: ChangeBrowser): Command[] {
  const { planned, request } = state;
  const load = request.kind === "load" ? request : undefined;
  const options = bind("preview", {
    options: load ? () => chooseTime(shell, state, load) : notALoad,
    note: { run: () => writeNote(shell, state), hint: planned && !load ? "note" : "" },
  });
  const noPlan = "There is no plan yet.";
  return [
    ...adviceCommands(shell, state),
    ...(planned
      ? planCommands(shell, state, planned, browser)
      : bind("preview", { apply: noPlan, savePlan: noPlan, leaveOut: noPlan, problems: noPlan })),
    ...(browser.inGrid ? [...options, ...browser.commands] : [...browser.commands, ...options]),
    ...bind("preview", { sql: planned ? () => showSql(shell, "The SQL of this plan", planned.plan.sql()) : noPlan }),
    ...(load ? definitionCommands(shell, state, load) : bind("preview", { define: notALoad, save: notALoad })),
  ];
}
