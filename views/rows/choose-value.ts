import type { RowOptions, ValueCounts } from "../../src/commands/select-rows.ts";
import { bar } from "../../src/format/bar.ts";
import { aligned } from "../../src/format/layout.ts";
import { accent, clip, dim, joined, type Line, line } from "../../src/format/line.ts";
import { cellLine } from "../../src/format/values.ts";
import { counted, formatCount } from "../../src/text/count.ts";
import type { Cell } from "../../src/warehouse/warehouse.ts";
import { choose } from "../dialogs/menu.tsx";
import type { Shell } from "../shell/shell.ts";

/** The commonest values of a column, each with its count and share. */
export function chooseValue(
  shell: Shell,
  column: string,
  { values, distinct, rows }: ValueCounts,
): Promise<{ column: string; value: Cell } | undefined> {
  const labels = aligned(
    values.map(({ value, count }) => [
      clip(cellLine(value), 30),
      formatCount(count),
      dim(count * 1000 < rows ? "<0.1%" : `${((count / rows) * 100).toFixed(1)}%`),
      accent(bar(count, rows, 18)),
    ]),
    [1, 2],
  );
  const part = distinct > values.length && `the commonest ${formatCount(values.length)} of `;
  return choose(shell, {
    title: line(column, dim("  ", part, `${counted(distinct, "value")} in ${counted(rows, "row")}`)),
    choices: values.map(({ value }, index) => ({ value: { column, value }, label: labels[index] })),
  });
}

/** What narrows the rows; undefined where nothing does. */
export function narrowingLine({ where, equal = [] }: RowOptions): Line | undefined {
  const values = equal.map(({ column, value }) =>
    line(column, value === null ? " is " : " = ", clip(cellLine(value), 30)),
  );
  return where || values.length > 0 ? line(accent("WHERE "), joined([...values, where], accent(" AND "))) : undefined;
}
