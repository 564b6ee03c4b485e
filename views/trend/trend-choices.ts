/** The questions that change what a trend shows. Each resolves with the new query, or undefined when closed. */
import { asOf } from "../../src/commands/asof.ts";
import type { HistoryOptions } from "../../src/definition/definition.ts";
import { dim } from "../../src/format/line.ts";
import type { TrendQuery } from "../../src/history/index.ts";
import { type StepSize, stepSizes } from "../../src/text/calendar.ts";
import { choose } from "../dialogs/menu.tsx";
import { performRead } from "../shell/perform.ts";
import type { Shell } from "../shell/shell.ts";

export async function chooseColumn(
  shell: Shell,
  history: HistoryOptions,
  query: TrendQuery,
  use: "by" | "sum",
): Promise<TrendQuery | undefined> {
  const table = await performRead(shell, "Reading the columns", (context) => asOf(context, history, "now"));
  if (!table) return undefined;
  const fitting = table.fields.filter(({ numeric }) => numeric || use === "by").map(({ name }) => name);
  const names = [undefined, ...fitting.filter((name) => !table.keyColumns.includes(name))];
  const none = dim(use === "by" ? "nothing: one series" : "nothing: count the keys");
  return choose(shell, {
    title: use === "by" ? "One series for each value of" : "Add up",
    initial: Math.max(0, names.indexOf(query[use])),
    choices: names.map((name) => ({ value: { ...query, [use]: name }, label: name ?? none })),
  });
}

export function chooseStep(shell: Shell, query: TrendQuery, current?: StepSize): Promise<TrendQuery | undefined> {
  return choose(shell, {
    title: "One point each",
    initial: stepSizes.indexOf(current ?? "month"),
    choices: stepSizes.map((every) => ({ value: { ...query, every }, label: every })),
  });
}
