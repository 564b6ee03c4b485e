import { type ReactElement, useRef, useState } from "react";
import { beside, centred, clamp, pane, textPane } from "../../src/format/layout.ts";
import { accent, bold, dim, type Line, line, type Size, wrapped } from "../../src/format/line.ts";
import { runLines } from "../../src/format/runs-text.ts";
import { type Run, zoneOf } from "../../src/history/index.ts";
import { problemLines } from "../draw/problems.ts";
import { yamlLines } from "../draw/yaml.ts";
import { bind } from "../keys/commands.ts";
import { failureLines } from "../parts/failure.ts";
import { nextDay, resetPractice } from "../parts/practice.ts";
import { Screen } from "../parts/screen.tsx";
import { paneCommands } from "../parts/use-cursor.ts";
import { filterCommands, useFilter } from "../parts/use-filter.ts";
import { useList } from "../parts/use-list.ts";
import { askOpenPlan } from "../preview/saved-plans.ts";
import { useDerived, useShell } from "../shell/hooks.ts";
import type { Screens } from "../shell/routes.ts";
import { itemLine } from "./browse-lines.ts";
import { defineMarked } from "./define-marked.ts";
import { createDefinition, defineFromOtherDatabase, itemCommands } from "./item-commands.ts";
import type { Item } from "./items.ts";
import { useItems, useRecentRuns } from "./use-catalog.ts";
import { type BrowsePane, useTable } from "./use-table.ts";

const groupOf = ({ group }: Item): string => group;

function definitionPanes(
  item: Exclude<Item, { kind: "table" }>,
  recent: readonly Run[] | undefined,
  size: Size,
): Line[] {
  const { width, height } = size;
  const problem = item.kind === "definition" && item.problem ? [...problemLines(item.problem, width - 4), []] : [];
  const text = [...problem, ...yamlLines(item.draft.yaml, width - 4)];
  const frame = { title: item.name, aside: item.kind === "draft" && dim("not saved") };
  if (!recent) return textPane(frame, size, () => text);
  const upper = Math.min(text.length + 2, height - 6);
  const zone = zoneOf(recent);
  return [
    ...textPane(frame, { width, height: upper }, () => text),
    ...textPane({ title: "Latest runs", aside: dim(zone) }, { width, height: height - upper }, (inner) =>
      recent.length > 0 ? runLines(recent, zone, inner.width) : [dim("None yet. Enter previews the first.")],
    ),
  ];
}

/** What there is in the warehouse, and beside it the selection. */
export function Browse({ fromBoard }: Screens["browse"]): ReactElement {
  const shell = useShell();
  const { items, loading, error } = useItems();
  const recentRuns = useRecentRuns(items);
  const filter = useFilter();
  const shown = useDerived(() => items.filter(({ name }) => filter.matches(name)), [items, filter.text]);
  // The cursor stays on its item when the list changes around it.
  const selected = useRef<string>(undefined);
  const isWanted = ({ id, kind }: Item): boolean =>
    selected.current ? id === selected.current : !fromBoard || kind !== "definition";
  const initial = useDerived(() => (filter.typing ? 0 : Math.max(0, shown.findIndex(isWanted))), [shown]);
  const list = useList(shown, { subject: shown, initial, groupOf });
  const { item } = list;
  if (!loading) selected.current = item?.id;
  const [wantedFocus, setFocus] = useState<BrowsePane>("list");
  const isTable = item?.kind === "table";
  const focus = isTable ? wantedFocus : "list";
  const table = useTable(isTable ? item.name : undefined, focus);
  const isPractice = shell.warehouse.get()?.info.embedded;

  const inList = focus === "list";
  const [markedIds, setMarked] = useState<ReadonlySet<string>>(new Set());
  const marked = items.flatMap((one) => (one.kind === "table" && markedIds.has(one.id) ? one.table : []));
  function toggle(some: readonly Item[]): void {
    const ids = new Set(some.map(({ id }) => id));
    const areMarked = some.every(({ id }) => markedIds.has(id));
    setMarked(new Set(areMarked ? [...markedIds].filter((id) => !ids.has(id)) : [...markedIds, ...ids]));
  }
  function markOne(one: Item): void {
    toggle([one]);
    list.set(list.index + 1);
  }
  async function defineAll(): Promise<void> {
    if (await defineMarked(shell, marked)) setMarked(new Set());
  }
  const notATable = "Only tables can be marked, to define them all at once.";
  const hasDefinitions = items.some(({ kind }) => kind === "definition");
  const own = [
    ...bind("browse", {
      define: inList && marked.length > 0 && { run: defineAll, hint: `define ${marked.length} marked` },
    }),
    ...bind("everywhere", {
      back: inList && marked.length > 0 && !filter.text && { run: () => setMarked(new Set()), hint: "unmark all" },
    }),
    ...(inList
      ? []
      : [...table.commands, ...bind("everywhere", { back: { run: () => setFocus("list"), hint: "list" } })]),
    ...(item ? itemCommands(shell, item, items, inList ? () => setFocus("rows") : undefined) : []),
    ...bind("browse", {
      mark: inList && (isTable ? () => markOne(item) : notATable),
      markSchema:
        inList &&
        (isTable ? () => toggle(shown.filter((one) => one.kind === "table" && one.group === item.group)) : notATable),
      filter: inList && filter.start,
      board: hasDefinitions
        ? () => shell.layers.start({ screen: "board" })
        : "The board lists definitions, and there are none yet.",
      create: { run: () => createDefinition(shell), hint: items.length === 0 ? "new history" : "" },
      openPlan: () => askOpenPlan(shell),
      otherDatabase: () => defineFromOtherDatabase(shell, items),
    }),
    ...bind("practice", isPractice ? { nextDay: () => nextDay(shell), reset: () => resetPractice(shell) } : {}),
    ...bind("move", { right: inList && isTable && (() => setFocus("rows")) }),
    ...paneCommands<BrowsePane>(isTable ? ["list", "rows", "columns"] : [], focus, setFocus),
  ];
  const commands = [...filterCommands(filter, own), ...(inList ? list.commands : [])];

  function details(size: Size): Line[] {
    if (error) return pane({}, size, (inner) => failureLines(error, inner.width));
    if (item)
      return item.kind === "table" ? table.draw(size, false) : definitionPanes(item, recentRuns.get(item.id), size);
    const note = loading
      ? ""
      : filter.text
        ? "No name matches."
        : "There are no tables here. Press n to load a query or files.";
    return pane({}, size, (inner) => centred(wrapped(dim(note), inner.width - 2), inner));
  }
  function draw({ width, height }: Size): Line[] {
    if (!inList && width < 120) return table.draw({ width, height }, true);
    const left = clamp(Math.floor(width * 0.3), Math.min(32, Math.floor(width / 2)), 48);
    const frame = {
      title: filter.label ?? "Warehouse",
      aside: !filter.label && dim("/ filter"),
      focused: inList,
      position: list.text,
    };
    const row = (one: Item, room: number): Line =>
      markedIds.has(one.id)
        ? line(bold(accent("■ ")), itemLine(one, undefined, room - 2))
        : itemLine(one, recentRuns.get(one.id), room);
    return beside(
      pane(frame, { width: left, height }, (inner) => list.draw(inner, row, inList)),
      details({ width: width - left, height }),
    );
  }
  const waiting = inList ? loading : table.waiting;
  return <Screen commands={commands} onKey={filter.onKey} typing={filter.typing} waiting={waiting} draw={draw} />;
}
