import type { HistoryOptions } from "../../definition/definition.ts";
import { Refusal } from "../../refusal.ts";
import { suggestNearest } from "../../text/nearest.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Table } from "../../warehouse/catalog/table.ts";
import { displayName } from "../../warehouse/sql.ts";
import { type FlagRole, flagRoles, type Layout, layouts, type Role, recogniseLayout, roles } from "./layouts.ts";
import type { PeriodType, RoleColumn, RoleColumns, Target } from "./target.ts";

type Shape = Pick<Target, "roles" | "flags" | "period">;

const PERIOD_TYPES: Readonly<Record<string, PeriodType["type"]>> = {
  date: "date",
  "timestamp without time zone": "timestamp",
  "timestamp with time zone": "timestamptz",
};

/** `histories/customer.yaml:3: `, or nothing where no file names the option. */
export function located(options: HistoryOptions, option: string, value?: string): string {
  const place = options.locate?.(option, value);
  return place ? `${place}: ` : "";
}

/** The roles that an existing table has columns for. */
export function existingRoles(table: Table, layout: Layout, options: HistoryOptions): Shape {
  const found = roles.flatMap((role) => {
    const stated = options.columns?.[role];
    const name = stated ?? layout.columns[role]?.name;
    const column = name === undefined ? undefined : matchColumn(table.columns, name);
    if (stated !== undefined && !column) {
      throw new Refusal({
        code: "unknown_column",
        cause: `${located(options, "columns", stated)}${displayName(table)} has no column ${stated} to play ${role}.`,
        fix: suggestNearest(stated, namesOf(table.columns)),
      });
    }
    return column ? [[role, column] as const] : [];
  });
  const columns = Object.fromEntries(found);
  const { valid_from: from, valid_to: to } = columns;
  if (!from || !to) throw notAHistory(table, layout);
  const type = PERIOD_TYPES[from.baseType];
  if (!type || from.baseType !== to.baseType) {
    throw new Refusal({
      code: "bad_period",
      cause: `The period columns of ${displayName(table)} are ${from.name} ${from.type} and ${to.name} ${to.type}.`,
      fix: "Both must be date, both timestamp or both timestamptz: alter their types, or name others under columns.",
    });
  }
  const precision = Math.min(...[from, to].map(({ modifier }) => (modifier < 0 ? 6 : modifier)));
  return {
    roles: { ...columns, valid_from: from, valid_to: to },
    flags: flagValues((role) => columns[role]?.category, layout, options),
    period: { type, precision },
  };
}

/** The roles that the first apply will create columns for. */
export function createdRoles(layout: Layout, options: HistoryOptions): Shape {
  const flags = flagValues(() => undefined, layout, options);
  const created = roles.flatMap((role) => {
    const own = layout.columns[role];
    const name = options.columns?.[role] ?? (own?.create ? own.name : undefined);
    if (name === undefined) return [];
    const type = createdType(role, layout, options, flags);
    return [
      [
        role,
        { name, type, baseType: type.replace(/^char/, "bpchar").replace(/[( ].*/, "") } satisfies RoleColumn,
      ] as const,
    ];
  });
  const columns = Object.fromEntries(created) as RoleColumns;
  const { type, baseType } = columns.valid_from;
  const period = { type: baseType as PeriodType["type"], precision: type.includes("(0)") ? 0 : 6 };
  return { roles: columns, flags, period };
}

function createdType(role: Role, layout: Layout, options: HistoryOptions, flags: Target["flags"]): string {
  const own = layout.columns[role]?.create;
  const flag = flagRoles.find((candidate) => candidate === role);
  if (flag && (!own || options.flags?.[flag]))
    return flags[flag].every((value) => value.length === 1) ? "char(1)" : "text";
  const borrowed = Object.values(layouts).find((other) => other.columns[role]?.create);
  if (!own && role === "row_id") return "text";
  if (!own && role === "changed_at") return "timestamptz";
  return own ?? borrowed?.columns[role]?.create ?? "text";
}

export function flagValues(
  categoryOf: (role: FlagRole) => string | undefined,
  layout: Layout,
  options: HistoryOptions,
): Target["flags"] {
  const valuesOf = (role: FlagRole): readonly [string, string] => {
    const stated = options.flags?.[role];
    const category = categoryOf(role) ?? (layout.columns[role]?.create?.startsWith("boolean") ? "B" : "S");
    if (stated) return stated;
    if (category === "B") return ["true", "false"];
    return category === "N" ? ["1", "0"] : (layout.columns[role]?.flag ?? ["Y", "N"]);
  };
  return { is_current: valuesOf("is_current"), is_latest: valuesOf("is_latest"), is_deleted: valuesOf("is_deleted") };
}

function notAHistory(table: Table, layout: Layout): Refusal {
  const { valid_from, valid_to } = layout.columns;
  const recognised = recogniseLayout(namesOf(table.columns));
  return new Refusal({
    code: "not_a_history",
    cause: `${displayName(table)} lacks the period columns of the ${layout.name} layout, ${valid_from.name} and ${valid_to.name}.`,
    fix: recognised
      ? `It has those of ${recognised}: set layout: ${recognised}, or leave layout out.`
      : "If it is a source, name its definition or its target instead. If it is a history, name its period columns in a definition, as columns: {valid_from: …, valid_to: …}.",
  });
}
