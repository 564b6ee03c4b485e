import type { ShownCounts } from "../../src/format/counts.ts";
import { pairChange, pathChanges } from "../../src/format/json-paths.ts";
import { aligned } from "../../src/format/layout.ts";
import { bad, dim, joined, type Line, line, type Part } from "../../src/format/line.ts";
import { kindMarks } from "../../src/format/style.ts";
import { cellLine, changeLine, kindLine, pathLine, totalChanges } from "../../src/format/values.ts";
import { type ChangeFilter, type ColumnChanges, changeKinds, type ValuePair } from "../../src/history/index.ts";
import { formatCount } from "../../src/text/count.ts";
import { askForm } from "../dialogs/form.tsx";
import { type Choice, choose } from "../dialogs/menu.tsx";
import type { Shell } from "../shell/shell.ts";

/** What the screens know of a set of changes besides its rows. */
export interface Tally {
  readonly counts: ShownCounts;
  readonly changedColumns: readonly ColumnChanges[];
  readonly leftOut?: number;
  readonly datedByLoad?: number | null;
}

export function isFiltered(filter: ChangeFilter): boolean {
  return Object.values(filter).some((value) => value !== undefined);
}

export function pairLine(
  pair: Omit<ValuePair, "count">,
  width: number = Number.POSITIVE_INFINITY,
  column: string = "",
): Line {
  const { path, old, new: now } = pair;
  // A text column may hold JSON too, though its pairs are then of whole values.
  if (!path && old && now && pathChanges("", old, now)) return changeLine(old, now, width, column);
  return pathLine(pairChange(column, pair), width);
}

export function filterLine(filter: ChangeFilter): Line {
  const { kinds, column, key, keyText, leftOut } = filter;
  const isPair = filter.old !== undefined || filter.new !== undefined;
  return joined(
    [
      kinds?.map((kind) => kindMarks[kind].word).join(", "),
      column !== undefined && (isPair ? line(`${column}: `, pairLine(filter, 44)) : `${column} changed`),
      filter.datedByLoad && "dated by the load",
      leftOut !== undefined && (leftOut ? "left out" : "not left out"),
      key && line("key ", joined(key.map(cellLine), ", ")),
      keyText !== undefined && `key has ${keyText}`,
    ],
    dim(" · "),
  );
}

export function chooseFilter(shell: Shell, tally: Tally, { keyText }: ChangeFilter): Promise<ChangeFilter | undefined> {
  const { counts, changedColumns, leftOut = 0 } = tally;
  const entry = (group: string, name: Part, count: number, filter: ChangeFilter) => ({ group, name, count, filter });
  const entries = [
    entry("Kind", "  all", totalChanges(counts) + leftOut, {}),
    ...changeKinds.map((kind) =>
      entry("Kind", line(kindLine(kind), ` ${kindMarks[kind].word}`), counts[kind], { kinds: [kind] }),
    ),
    entry("Time", "  dated by the load", tally.datedByLoad ?? 0, { datedByLoad: true }),
    entry("Leaving out", line(bad("✗"), " left out"), leftOut, { leftOut: true }),
    entry("Leaving out", "  not left out", leftOut && totalChanges(counts), { leftOut: false }),
    ...changedColumns.map(({ column, count }) => entry("Changed column", `  ${column}`, count, { column })),
  ].filter(({ count }, index) => count > 0 || index === 0);
  const labels = aligned(
    entries.map(({ name, count }) => [name, dim(formatCount(count))]),
    [1],
  );
  const choices = entries.map(
    ({ group, filter }, index): Choice<ChangeFilter> => ({
      group,
      value: { ...filter, keyText },
      label: labels[index],
    }),
  );
  return choose(shell, { title: "Show", choices });
}

export function askKeyFilter(shell: Shell, filter: ChangeFilter): Promise<ChangeFilter | undefined> {
  return askForm(shell, {
    title: "Filter by key",
    fields: [{ label: "Key contains", value: filter.keyText, placeholder: "empty shows every key" }],
    verb: "filter",
    submit: ([text]) => ({ ...filter, keyText: text || undefined }),
  });
}
