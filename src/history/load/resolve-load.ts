import type { Definition } from "../../definition/definition.ts";
import type { Source } from "../../source/source.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import { TEXT_COLUMN, withPlainType } from "../../warehouse/catalog/plain-type.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { namedColumns } from "../ledger/open-target.ts";
import type { NewColumn } from "../patch/summary.ts";
import { withGuessedRoles } from "../table/guessed-roles.ts";
import { type Role, roles } from "../table/layouts.ts";
import { lastShape } from "../table/stored-shape.ts";
import type { History } from "../table/target.ts";
import { plainColumns, type Target } from "../table/target.ts";
import { type ListedColumns, listedColumns } from "./listed-columns.ts";
import type { LoadOptions, RowShape } from "./load.ts";
import { isUsedAs, type Load, type LoadColumn } from "./load.ts";

const HASH_ROLES: readonly Role[] = ["hash_key", "hash_data"];

/** Decides what becomes of every column of the source and of the target. */
export function resolveLoad(definition: Definition, options: LoadOptions, found: Target, opened: Source): Load {
  const source = definition.onMissingColumn === "null" ? withLostAsNull(opened) : opened;
  const target = withGuessedRoles(found, definition, [...namesOf(source.columns), ...namedColumns(definition)]);
  const listed = listedColumns(definition, options, target, source);
  const inTarget = plainColumns(target);
  const newColumns: NewColumn[] = [];
  const read = source.columns.flatMap((column): LoadColumn[] => {
    if (listed.exclude.includes(column) || (roleNamed(target, column) && !listed.key.includes(column))) return [];
    const use = useOf(column, listed);
    const partner = partnerOf(column, inTarget, source);
    if (partner)
      return partner.generated && use !== "key"
        ? []
        : [{ ...partner, use: use ?? "ignore", source: column, isNew: false }];
    if (!use) return [];
    const created = createdAs(column, definition);
    if (target.table && use !== "key") {
      const action = definition.onNewColumn ?? (isNamed(column, listed) ? "add" : "fail");
      newColumns.push({ name: column.name, type: created.type, action });
      if (action === "ignore") return [];
    }
    return [
      {
        ...created,
        notNull: false,
        refusesNull: false,
        defaultSql: null,
        identity: false,
        generated: false,
        use,
        source: column,
        isNew: true,
      },
    ];
  });
  const unread = inTarget.filter((column) => !read.some(({ name }) => name === column.name));
  const all = [
    ...read,
    ...unread.flatMap((column) => withoutSource(column, listed, target)).map((column) => asLost(column, definition)),
    ...hashColumns(target, source.columns),
  ];
  const inOrder = (order: readonly Column[]): LoadColumn[] =>
    order.flatMap(
      (wanted) => all.find((column) => column.source === wanted) ?? all.find(({ name }) => name === wanted.name) ?? [],
    );
  const valueColumns = all.filter(isUsedAs("data", "ignore", "inplace"));
  const hashedColumns = listed.data
    ? inOrder(listed.data).filter(isUsedAs("data", "key"))
    : all.filter(isUsedAs("data"));
  return {
    definition,
    options,
    target,
    source,
    withDelete: definition.eventTime === undefined && (definition.withDelete ?? true),
    rowTime: listed.rowTime,
    order: listed.order,
    keyColumns: inOrder(listed.key),
    valueColumns,
    storedColumns: [...valueColumns, ...all.filter(isUsedAs("hash", "carried", "excluded", "own"))],
    dataColumns: hashedColumns.filter(isUsedAs("data")),
    hashedColumns,
    newColumns,
    rowsHaveIds: rowsHaveIds(target, unread),
    excluded: definition.excludeColumns,
  };
}

/** A file's column has its stated type already. */
function createdAs(column: Column, { csv, source }: Definition): Column {
  const typed = Object.keys(csv.types).map((name) => ({ name }));
  if (source.kind === "files" && matchColumn(typed, column.name)) return column;
  return column.storedAs ?? withPlainType(column);
}

function asLost(column: LoadColumn, { onMissingColumn: lost = "fail" }: Definition): LoadColumn {
  if (lost === "fail" || !isUsedAs("data", "ignore", "inplace")(column)) return column;
  return lost === "keep"
    ? { ...column, lost, use: "carried" }
    : { ...column, lost, source: { ...column, notNull: false } };
}

/** A column that an earlier file of a replay had is NULL in those that lack it. Before that file, it stays unknown. */
function withLostAsNull(source: Source): Source {
  if (!source.dated) return source;
  let unknown: readonly string[] | undefined;
  const oldestFirst = source.dated.files.toSorted((a, b) => Number(a.date > b.date) - Number(a.date < b.date));
  const missing = new Map(
    oldestFirst.map((file) => {
      unknown = file.missing.filter((name) => unknown?.includes(name) ?? true);
      return [file, unknown];
    }),
  );
  const files = source.dated.files.map((file) => ({ ...file, missing: missing.get(file) ?? [] }));
  return { ...source, dated: { ...source.dated, files } };
}

/** The role that a column's name stands for in this layout, whether or not the target has it. */
export function roleNamed(target: Target, column: Column): Role | undefined {
  const name = column.name.toLowerCase();
  return roles.find((role) => (target.roles[role] ?? target.layout.columns[role])?.name.toLowerCase() === name);
}

export function isHashRole(role: Role): boolean {
  return HASH_ROLES.includes(role);
}

function useOf(column: Column, listed: ListedColumns): LoadColumn["use"] | undefined {
  if (listed.key.includes(column)) return "key";
  if (listed.inplace.includes(column)) return "inplace";
  if (listed.ignore.includes(column)) return "ignore";
  return !listed.data || listed.data.includes(column) ? "data" : undefined;
}

function isNamed(column: Column, listed: ListedColumns): boolean {
  return [listed.data ?? [], listed.ignore, listed.inplace].flat().includes(column);
}

/** Of two source columns that differ only in case, the exact one gets the target's. */
function partnerOf(column: Column, inTarget: readonly Column[], source: Source): Column | undefined {
  const partner = matchColumn(inTarget, column.name);
  return partner && matchColumn(source.columns, partner.name) === column ? partner : undefined;
}

export function fillsItself(column: Column): boolean {
  return column.defaultSql !== null || column.identity || column.generated;
}

/** The database works it out, as a stamp or a serial number. Where a default is a constant, any other value was put there. */
export function isWorkedOut(column: Column): boolean {
  return (
    fillsItself(column) && (column.generated || !/^('|\d|\(\d+\)::|true$|false$|NULL)/.test(column.defaultSql ?? ""))
  );
}

function withoutSource(column: Column, listed: ListedColumns, target: Target): LoadColumn[] {
  const as = (use: LoadColumn["use"]): LoadColumn[] => [{ ...column, use, source: undefined, isNew: false }];
  const excluded = matchColumn(listed.exclude, column.name) !== undefined;
  if (isNamed(column, listed) && !column.generated) return as(useOf(column, listed) ?? "data");
  if (fillsItself(column)) {
    // A default must not stand in for data that the source used to bring.
    const { dataColumns = [], keptColumns = [] } = lastShape(target) ?? {};
    const wasData = !listed.data && !excluded && [...dataColumns, ...keptColumns].includes(column.name);
    return wasData ? as("data") : isId(target, column) || column.generated ? [] : as("own");
  }
  if (excluded) return as("excluded");
  return as(listed.data ? "carried" : "data");
}

function hashColumns(target: Target, inSource: readonly Column[]): LoadColumn[] {
  return HASH_ROLES.flatMap((role) => {
    const column = target.roles[role];
    if (!column) return [];
    const existing = target.table?.columns.find(({ name }) => name === column.name);
    const described = { ...TEXT_COLUMN, ...existing, ...column, notNull: false, refusesNull: false };
    return [{ ...described, use: "hash", source: matchColumn(inSource, column.name), isNew: !existing }];
  });
}

function isId({ table }: Target, { name, identity, defaultSql }: Column): boolean {
  const unique = table?.uniqueKeys.some((key) => key.columns.includes(name));
  return identity || unique || /nextval\(|uuid/.test(defaultSql ?? "");
}

export function rowsHaveIds(target: Target, unread: readonly Column[]): boolean {
  return Boolean(
    target.roles.dbt_scd_id ||
      target.roles.row_id ||
      target.table?.referenced ||
      unread.some((column) => isId(target, column)),
  );
}

/** The shape of a run that has no source, such as a correction. The columns play the parts that the last load gave them. */
export function shapeOfHistory(history: History, isData: (column: Column) => boolean): RowShape {
  const inplace = history.ledger.lastLoad?.shape.inplaceColumns ?? [];
  const as = (use: LoadColumn["use"], column: Column): LoadColumn => ({ ...column, use, source: column, isNew: false });
  const all = history.valueColumns.flatMap((column): LoadColumn[] => {
    if (column.generated) return [];
    if (inplace.includes(column.name)) return [as("inplace", column)];
    if (isData(column)) return [as("data", column)];
    if (fillsItself(column) && isId(history, column)) return [];
    return isWorkedOut(column) ? [{ ...as("own", column), source: undefined }] : [as("ignore", column)];
  });
  const valueColumns = all.filter(isUsedAs("data", "ignore", "inplace"));
  const hashOrder = history.ledger.lastLoad?.shape.dataColumns ?? [];
  const dataColumns = all
    .filter(isUsedAs("data"))
    .sort((a, b) => hashOrder.indexOf(a.name) - hashOrder.indexOf(b.name));
  return {
    target: history,
    keyColumns: history.keyColumns.map((column) => as("key", column)),
    valueColumns,
    storedColumns: [...valueColumns, ...hashColumns(history, []), ...all.filter(isUsedAs("own"))],
    dataColumns,
    hashedColumns: dataColumns,
    rowsHaveIds: rowsHaveIds(
      history,
      history.valueColumns.filter((column) => !namesOf(valueColumns).includes(column.name)),
    ),
  };
}
