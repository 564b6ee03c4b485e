/** A column's role is where the definition's lists name it. */
import { readOptions, setOption } from "../../src/definition/edit.ts";
import type { OptionValues } from "../../src/definition/options.ts";
import type { Tone } from "../../src/format/theme.ts";
import { matchColumn } from "../../src/warehouse/catalog/column-name.ts";
import type { Column } from "../../src/warehouse/catalog/table.ts";
import type { Draft } from "./draft.ts";

/** In the order in which the lists win over each other. */
export const columnRoles = {
  key: { option: "key_columns", word: "key", tone: "blue" },
  exclude: { option: "exclude_columns", word: "exclude", tone: "red" },
  ignore: { option: "ignore_columns", word: "ignore", tone: "magenta" },
  inplace: { option: "inplace_columns", word: "in place", tone: "cyan" },
  data: { option: "data_columns", word: "data", tone: "green" },
} as const satisfies Record<string, { option: keyof OptionValues; word: string; tone: Tone }>;

export type ColumnRole = keyof typeof columnRoles;
const roleNames = Object.keys(columnRoles) as ColumnRole[];

/** By column name. A column that a list of data columns leaves unnamed has none. */
export function rolesOf(values: OptionValues, columns: readonly Column[]): Map<string, ColumnRole> {
  const roles = new Map<string, ColumnRole>(values.data_columns ? [] : columns.map(({ name }) => [name, "data"]));
  for (const role of roleNames.toReversed()) {
    for (const typed of values[columnRoles[role].option] ?? [])
      roles.set(matchColumn(columns, typed)?.name ?? typed, role);
  }
  return roles;
}

/** The YAML with the column in that role's list and in no other. Data needs no list, unless it has one already. */
export function withRole(
  { yaml, entry }: Draft,
  columns: readonly Pick<Column, "name">[],
  name: string,
  role: ColumnRole,
): string {
  const values = readOptions(yaml, entry);
  return roleNames.reduce((text, each) => {
    const { option } = columnRoles[each];
    const listed = values[option];
    const isThis = (typed: string): boolean => matchColumn(columns, typed)?.name === name;
    const belongs = each === role && (role !== "data" || listed !== undefined);
    if (belongs === (listed ?? []).some(isThis)) return text;
    const next = belongs ? [...(listed ?? []), name] : (listed ?? []).filter((typed) => !isThis(typed));
    return setOption(text, option, next.length > 0 ? next : undefined, entry);
  }, yaml);
}
