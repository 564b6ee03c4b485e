import { historyAfter } from "../../src/commands/rename.ts";
import { plainText } from "../../src/format/line.ts";
import { loadLines } from "../../src/format/plan-text.ts";
import { type Blocker, type Change, whyUnsavable } from "../../src/history/index.ts";
import { isFiltered } from "../changes/filters.ts";
import type { ChangeBrowser } from "../changes/use-changes.ts";
import { type Draft, isUnsaved, readDraft } from "../define/draft.ts";
import { askSave, keepDraft } from "../define/save-draft.ts";
import { showText } from "../dialogs/reader.tsx";
import { showSql } from "../dialogs/show.ts";
import { openRename } from "../findings/repair-commands.ts";
import { type Suggestion, suggestionHint } from "../findings/use-findings.ts";
import { bind, type Command, type Handler, unhinted } from "../keys/commands.ts";
import { nextDay } from "../parts/practice.ts";
import type { LoadChoices, LoadRequest } from "../shell/routes.ts";
import type { Shell } from "../shell/shell.ts";
import { askChoices, askNote, draftToSave } from "./load-choices.ts";
import { apply, applyObstacle, chooseNewColumns, leaveOutAll, planNotices, withIgnored } from "./plan-actions.ts";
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

/** Plans again with the suggested end, or previews the rename that has to come first. */
function takeSuggestion(shell: Shell, { request, change }: PlanState, { rename, until }: Suggestion): void {
  if (request.kind !== "load") return;
  if (rename) openRename(shell, readDraft(request.draft, request.choices).definition, rename);
  else change({ ...request, choices: { ...request.choices, until } });
}

/** What stopped the planning may suggest something too. */
function acceptCommands(shell: Shell, state: PlanState): Command[] {
  const problems: readonly Blocker[] = state.planned?.plan.summary.blockers ?? state.error?.problems ?? [];
  const suggestion = problems.find((problem) => problem.suggestion)?.suggestion;
  const accept = suggestion && {
    run: () => takeSuggestion(shell, state, suggestion),
    hint: suggestionHint(suggestion),
  };
  return bind("preview", { accept: accept ?? "No blocker suggests anything." });
}

function problemsHandler(shell: Shell, state: PlanState, planned: Planned): Handler {
  const { blockers, guards, missingRights } = planned.plan.summary;
  const [warnings, notices] = [[...missingRights, ...guards], planNotices(planned)];
  const suggest = (suggestion: Suggestion): void => takeSuggestion(shell, state, suggestion);
  const open = (): void => shell.layers.open({ screen: "blockers", blockers, warnings, notices, suggest });
  if (blockers.length > 0) return open;
  return warnings.length + notices.length > 0 ? unhinted(open) : "This plan has no blockers or notices.";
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
      apply: applyObstacle(summary) ?? { run: applyNow, hint: summary.kind === "undo" ? "apply the undo" : "apply" },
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
          : { run: () => ignore(load, column), hint: browser.inGrid ? "" : "ignore column" },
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
      define: () => shell.layers.open({ screen: "define", draft, choices }, ["preview", "define"]),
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
  function choose(ask: (load: LoadRequest) => Promise<LoadChoices | undefined>): Handler {
    if (!load) return notALoad;
    return async () => {
      const choices = await ask(load);
      if (choices) state.change({ ...load, choices });
    };
  }
  const options = bind("preview", {
    options: choose(({ draft, choices }) => askChoices(shell, draft, choices)),
    note: choose(({ choices }) => askNote(shell, choices)),
  });
  const noPlan = "There is no plan yet.";
  return [
    ...acceptCommands(shell, state),
    ...(planned
      ? planCommands(shell, state, planned, browser)
      : bind("preview", { apply: noPlan, savePlan: noPlan, leaveOut: noPlan, problems: noPlan })),
    ...(browser.inGrid ? [...options, ...browser.commands] : [...browser.commands, ...options]),
    ...bind("preview", { sql: planned ? () => showSql(shell, "The SQL of this plan", planned.plan.sql()) : noPlan }),
    ...(load ? definitionCommands(shell, state, load) : bind("preview", { define: notALoad, save: notALoad })),
  ];
}
