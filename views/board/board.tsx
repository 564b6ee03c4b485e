import { type ReactElement, useState } from "react";
import { rivalsAmong } from "../../src/commands/lineage.ts";
import { beside, centred, clamp, listRow, pane, textPane } from "../../src/format/layout.ts";
import { accent, dim, joined, type Line, line, type Size } from "../../src/format/line.ts";
import { runLines } from "../../src/format/runs-text.ts";
import { zoneOf } from "../../src/history/index.ts";
import { counted, formatCount } from "../../src/text/count.ts";
import { createDefinition, itemCommands, noHistory, whyUnloadable } from "../browse/item-commands.ts";
import { bindings } from "../keys/bindings.ts";
import { bind, type Command } from "../keys/commands.ts";
import { failureLines } from "../parts/failure.ts";
import { nextDay, resetPractice } from "../parts/practice.ts";
import { Screen } from "../parts/screen.tsx";
import { cursorOver, usePosition } from "../parts/use-cursor.ts";
import { filterCommands, useFilter } from "../parts/use-filter.ts";
import { askOpenPlan } from "../preview/saved-plans.ts";
import { useShell, useStateOf } from "../shell/hooks.ts";
import { applyRows } from "./apply-rows.ts";
import { boardTable, detailLines, routeLine, tallyLine } from "./board-lines.ts";
import type { Row } from "./survey.ts";
import { useSurvey } from "./use-survey.ts";

const isPending = ({ standing }: Row): boolean => standing?.status === "pending" && !standing.summary?.guards.length;

/** Every history, with what a load would change now. It is the first screen of a project that has definitions. */
export function Board(): ReactElement {
  const shell = useShell();
  const { survey, items, loading, sweeping, error, ask } = useSurvey();
  const filter = useFilter();
  const all = survey.rows();
  const rows = all.filter(({ item }) => filter.matches(item.name));
  // Rows move as their plans finish. The cursor keeps to the top until a key is used, and from then on to its row.
  const [chosen, choose] = useStateOf<string | undefined>(filter.typing && filter.text, undefined);
  const index = Math.max(
    0,
    rows.findIndex(({ item }) => item.id === chosen),
  );
  const cursor = cursorOver({ index, set: (at) => choose(rows[at]?.item.id), view: usePosition().view }, rows.length);
  const row = rows[cursor.index];
  survey.wanted = row;
  const [markedIds, setMarked] = useState<readonly string[]>([]);
  const isMarked = ({ item }: Row): boolean => markedIds.includes(item.id);
  const marked = all.filter(isMarked);
  const mark = (next: readonly Row[]): void => setMarked(next.map(({ item }) => item.id));

  async function apply(some: readonly Row[]): Promise<void> {
    const applied = await applyRows(shell, some);
    mark(marked.filter((one) => !applied.includes(one)));
  }
  function markPending(): void {
    const rivals = rivalsAmong(all, ({ item }) => (item.definition ? [item.definition] : []));
    const pending = rows.filter((one) => isPending(one) && !rivals.has(one));
    const names = [...rivals.keys()].filter(isPending).map(({ item }) => item.name);
    if (names.length > 0)
      shell.notice.set({
        kind: "warning",
        text: `Not marked, as another definition has the same target: ${names.join(", ")}.`,
      });
    mark(pending.every(isMarked) ? [] : [...marked, ...pending]);
    if (sweeping) shell.notice.set({ kind: "warning", text: "Some are still being planned, and are not marked." });
  }
  const toTables = bind("board", { tables: () => shell.layers.open({ screen: "browse", fromBoard: true }) });
  function rowCommands(one: Row): Command[] {
    const { item } = one;
    const unloadable = whyUnloadable(item);
    function toggle(): void {
      mark(isMarked(one) ? marked.filter((other) => other !== one) : [...marked, one]);
      cursor.set(cursor.index + 1);
    }
    const [open, ...others] = itemCommands(shell, item, items);
    const isEditing = (command: Command): boolean => command.does === bindings.browse.define.does;
    const isBlocked = one.standing?.status === "blocked";
    const commands = [
      ...(open ? [open] : []),
      ...(isBlocked ? others.filter(isEditing) : []),
      ...bind("board", {
        apply:
          marked.length > 0
            ? { run: () => apply(marked), hint: `apply ${formatCount(marked.length)} marked` }
            : unloadable || { run: () => apply([one]), hint: isPending(one) ? "apply" : "" },
        mark: unloadable || { run: toggle, hint: isMarked(one) ? "unmark" : isBlocked ? "" : "mark" },
        markPending: rows.some(isPending)
          ? { run: markPending, hint: marked.length > 0 ? "mark all" : "" }
          : "Nothing is pending.",
        plan: unloadable || (() => ask(one)),
      }),
      ...toTables,
      ...(one.standing?.summary?.createsTarget
        ? noHistory("Nothing is loaded yet. Enter previews the first load.")
        : []),
      ...others.map((command) => (command.scope === "browse" ? { ...command, hint: "" } : command)),
    ];
    return commands.map(({ run, ...command }) => ({
      ...command,
      run:
        run &&
        (() => {
          choose(item.id);
          return run();
        }),
    }));
  }
  const isPractice = shell.warehouse.get()?.info.embedded;
  const own = [
    ...(row ? rowCommands(row) : toTables),
    ...bind("browse", {
      filter: filter.start,
      create: () => createDefinition(shell),
      openPlan: () => askOpenPlan(shell),
    }),
    ...bind("practice", isPractice ? { nextDay: () => nextDay(shell), reset: () => resetPractice(shell) } : {}),
    ...bind("everywhere", { back: marked.length > 0 && !filter.text && { run: () => mark([]), hint: "unmark all" } }),
  ];

  function list({ width, height }: Size): Line[] {
    const drafts = items.filter(({ kind }) => kind === "draft").length;
    const notes = [
      drafts > 0 && `tab leads to ${counted(drafts, "unsaved draft")}`,
      marked.length > 0 && accent(`${formatCount(marked.length)} marked`),
      rows.length > height - 3 && cursor.text,
    ];
    const position = notes.some(Boolean) && joined(notes, " · ");
    const frame = { title: filter.label ?? "Histories", aside: tallyLine(all), position, focused: true };
    return pane(frame, { width, height }, (inner) => {
      if (error) return failureLines(error, inner.width);
      if (rows.length === 0)
        return centred([dim(filter.text ? "No name matches." : "There are no definitions.")], inner);
      const table = boardTable(all, inner.width - 2);
      const drawn = cursor.window(inner.height - 1).map((at) => {
        const one = rows[at] as Row;
        return listRow(table.row(one, isMarked(one)), inner.width, at === cursor.index);
      });
      return [line(" ", table.header), ...drawn];
    });
  }
  function details(size: Size, roomy: boolean): Line[] {
    const runs = row?.runs ?? [];
    const text = row ? detailLines(row, size.width - 4, roomy) : [];
    const upper = runs.length > 0 && size.height - text.length >= 5 ? text.length + 2 : size.height;
    const zone = zoneOf(runs);
    return [
      ...textPane({ title: row && routeLine(row) }, { ...size, height: upper }, () => text),
      ...textPane({ title: "Latest runs", aside: dim(zone) }, { ...size, height: size.height - upper }, (inner) =>
        runLines(runs, zone, inner.width),
      ),
    ];
  }
  function draw({ width, height }: Size): Line[] {
    if (width >= 160) {
      const side = clamp(Math.floor(width * 0.36), 60, 100);
      return beside(list({ width: width - side, height }), details({ width: side, height }, true));
    }
    const upper = height < 14 ? height : clamp(all.length + 3, 8, height - 6);
    return [...list({ width, height: upper }), ...details({ width, height: height - upper }, false)];
  }
  const commands = [...filterCommands(filter, own), ...cursor.commands];
  return <Screen commands={commands} onKey={filter.onKey} typing={filter.typing} waiting={loading} draw={draw} />;
}
