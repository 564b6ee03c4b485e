import { type ReactElement, useState } from "react";
import { options } from "../../src/definition/options.ts";
import { beside, clamp, filled, pane, textPane } from "../../src/format/layout.ts";
import { dim, type Line, line, type Size, warning, widest, wrapped } from "../../src/format/line.ts";
import { yamlLines } from "../draw/yaml.ts";
import { bind } from "../keys/commands.ts";
import { Screen } from "../parts/screen.tsx";
import { paneCommands } from "../parts/use-cursor.ts";
import { filterCommands, useFilter } from "../parts/use-filter.ts";
import { useList } from "../parts/use-list.ts";
import { useScroll } from "../parts/use-scroll.ts";
import { useDerived, useShell } from "../shell/hooks.ts";
import type { Screens } from "../shell/routes.ts";
import { draftCommands, elsewhereCommands, optionCommands, roleCommands } from "./define-commands.ts";
import { columnLine, headLines, optionLine, partOf, roleLegend } from "./define-lines.ts";
import { isUnsaved } from "./draft.ts";
import { groupOf, listedOptions } from "./listed-options.ts";
import { rolesOf } from "./roles.ts";
import { useDraft } from "./use-draft.ts";

const panes = ["columns", "options", "yaml"] as const;

/** A definition as a form, with its YAML beside it. */
export function Define({ draft: opened, choices }: Screens["define"]): ReactElement {
  const shell = useShell();
  const state = useDraft(opened);
  const { draft, facts } = state;
  const { values, source } = facts;
  const [focus, setFocus] = useState<(typeof panes)[number]>("columns");
  const columns = useDerived(() => source.value?.columns ?? [], [source.value]);
  const roles = useDerived(() => rolesOf(values, columns), [values, columns]);
  const filters = { columns: useFilter(), options: useFilter() };
  const filter = focus === "yaml" ? undefined : filters[focus];
  const shownColumns = useDerived(
    () => columns.filter(({ name }) => filters.columns.matches(name)),
    [columns, filters.columns.text],
  );
  const shownOptions = useDerived(
    () => listedOptions(values).filter(filters.options.matches),
    [values, filters.options.text],
  );
  const columnList = useList(shownColumns, { subject: filters.columns.text });
  const optionList = useList(shownOptions, { subject: filters.options.text, groupOf });
  const yamlScroll = useScroll();
  const [column, option] = [columnList.item, optionList.item];
  const role = column && roles.get(column.name);
  const { first, rest } = draftCommands(shell, state, choices);
  const inPane = {
    columns: column ? roleCommands(shell, state, column, role) : [],
    options: option ? optionCommands(shell, state, option) : [],
    yaml: [],
  };
  const moving = { columns: columnList, options: optionList, yaml: yamlScroll }[focus].commands;
  function back(): void {
    state.abandon();
    shell.layers.close();
  }
  const next = { columns: "options", options: "YAML", yaml: "columns" }[focus];
  const switching = paneCommands(panes, focus, setFocus).map((command) => ({ ...command, hint: command.hint && next }));
  const own = [...first, ...inPane[focus], ...switching, ...rest, ...bind("define", { filter: filter?.start })];
  const elsewhere = elsewhereCommands().filter(({ does }) => !own.some((command) => command.does === does));
  const commands = [
    ...(filter ? filterCommands(filter, [...own, ...elsewhere]) : [...own, ...elsewhere]),
    ...moving,
    ...bind("everywhere", { back: { run: back, hint: "back" } }),
  ];

  function columnPane(size: Size): Line[] {
    const nameWidth = clamp(widest(columns.map(({ name }) => name)), 4, size.width - 22);
    const focused = focus === "columns";
    return pane({ title: filters.columns.label ?? "Columns", focused, position: columnList.text }, size, (inner) =>
      columnList.draw(inner, (one) => columnLine(one, roles.get(one.name), nameWidth, partOf(one, facts)), focused),
    );
  }
  function optionPane(size: Size): Line[] {
    const focused = focus === "options";
    return pane({ title: filters.options.label ?? "Options", focused, position: optionList.text }, size, (inner) =>
      optionList.draw(inner, (name) => optionLine(name, values), focused),
    );
  }
  function yamlPane(size: Size): Line[] {
    const { lines, position } = yamlScroll.show(yamlLines(draft.yaml, size.width - 4), size.height - 2);
    const aside = isUnsaved(draft) && warning("not saved");
    return textPane({ title: "YAML", aside, position, focused: focus === "yaml" }, size, () => lines);
  }
  function draw({ width, height: whole }: Size): Line[] {
    const head = headLines(facts, width - 2, Math.floor(whole / 4));
    const help =
      focus === "options" && option
        ? wrapped(dim(options[option].meaning), width - 2)
        : focus === "columns" && column
          ? roleLegend(role, partOf(column, facts))
          : [];
    const height = whole - head.length - 2;
    const share = (part: number): Size => ({ width: Math.floor(width * part), height });
    const form =
      width >= 150
        ? [columnPane(share(0.3)), optionPane(share(0.4))]
        : [focus === "options" ? optionPane(share(width < 110 ? 1 : 0.6)) : columnPane(share(0.55))];
    const left = beside(...form);
    const spare = width - widest(left.slice(0, 1));
    const margined = (rows: readonly Line[]): Line[] => rows.map((row) => line(" ", row));
    return [
      ...margined(head),
      ...(spare > 0 ? beside(left, yamlPane({ width: spare, height })) : left),
      ...margined(filled(help, 2)),
    ];
  }
  return (
    <Screen
      commands={commands}
      onKey={filter?.onKey}
      typing={filter?.typing}
      waiting={source.loading || (facts.findings.loading && !values.key_columns)}
      draw={draw}
    />
  );
}
