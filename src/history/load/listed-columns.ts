import type { Definition } from "../../definition/definition.ts";
import { type Problem, Refusal } from "../../refusal.ts";
import type { Source } from "../../source/source.ts";
import { columnsIn } from "../../source/unread-columns.ts";
import { suggestNearest } from "../../text/nearest.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { indexedKeys } from "../ledger/open-target.ts";
import { refuseLostColumns } from "../read/lost-columns.ts";
import { located } from "../table/roles.ts";
import { lastShape, loadedColumns } from "../table/stored-shape.ts";
import { plainColumns, type Target } from "../table/target.ts";
import type { LoadOptions } from "./load.ts";
import { canTellTime } from "./row-time.ts";

/** The columns that a definition names: the source's, or the target's where the source lacks one. */
export interface ListedColumns {
  readonly key: readonly Column[];
  readonly data: readonly Column[] | undefined;
  readonly ignore: readonly Column[];
  readonly inplace: readonly Column[];
  /** With those that only tell when or whether a row holds, as they are not stored. */
  readonly exclude: readonly Column[];
  readonly rowTime: Column | undefined;
  readonly order: readonly Column[];
  /** Those that are left out only because `deleted_when` reads them. */
  readonly marking: readonly Column[];
}

export function listedColumns(
  definition: Definition,
  options: LoadOptions,
  target: Target,
  source: Source,
): ListedColumns {
  const problems: Problem[] = [];
  refuseLostColumns(definition, target, source);
  const inTarget = plainColumns(target);
  const find = (option: string, names: readonly string[], others: readonly Column[]): Column[] =>
    names.flatMap((name) => {
      const column = matchColumn(source.columns, name) ?? matchColumn(others, name);
      if (column) return column;
      problems.push({
        code: "unknown_column",
        cause: `${located(definition, option, name)}${option} names ${name}, but ${source.label} has no such column.`,
        fix: suggestNearest(name, namesOf(source.columns)),
      });
      return [];
    });
  const findOne = (option: string, name: string | undefined): Column[] =>
    find(option, name === undefined ? [] : [name], []);
  const atColumn = findOne(definition.atColumn === options.atColumn ? "at_column" : "--at-column", options.atColumn);
  const [updatedAt, eventTime] = [
    findOne("updated_at", definition.updatedAt),
    findOne("event_time", definition.eventTime),
  ];
  const order = find("event_order", definition.eventOrder, []);
  const key = find(
    "key_columns",
    definition.keyColumns ?? defaultKey(target, source, atColumn, [...eventTime, ...order]),
    [],
  );
  const data = definition.dataColumns && find("data_columns", definition.dataColumns, inTarget);
  const ignore = [...find("ignore_columns", definition.ignoreColumns, inTarget), ...updatedAt];
  const inplace = find("inplace_columns", definition.inplaceColumns, inTarget);
  const last = lastShape(target);
  const recorded = [...loadedColumns(target), ...Object.values(last?.columns ?? {}), ...(last?.excludedColumns ?? [])];
  const isPast = (name: string): boolean =>
    recorded.some((each) => each.toLowerCase() === name.toLowerCase()) &&
    !matchColumn([...source.columns, ...inTarget], name);
  const exclude = find(
    "exclude_columns",
    definition.excludeColumns.filter((name) => !isPast(name)),
    inTarget,
  );
  const named = [...key, ...(data ?? []), ...ignore, ...inplace, ...exclude, ...eventTime, ...order];
  const marking = columnsIn(definition.deletedWhen ?? "", source.columns).filter(
    (column) => !named.includes(column) && !matchColumn(inTarget, column.name),
  );
  const unstored = [...eventTime, ...order].filter((column) => !ignore.includes(column));
  const [rowTime] = [...updatedAt, ...eventTime];
  const listed = {
    key,
    data,
    ignore,
    inplace,
    exclude: [...exclude, ...atColumn, ...unstored, ...marking],
    rowTime,
    order,
    marking,
  };
  if (rowTime && !canTellTime(rowTime)) {
    const option = updatedAt.length > 0 ? "updated_at" : "event_time";
    problems.push({
      code: "bad_time",
      cause: `${located(definition, option)}${option} names ${rowTime.name}, which is ${rowTime.type} and not a time.`,
      fix: "Make it one in a query.",
    });
  }
  if (order.length > 0 && definition.eventTime === undefined) {
    const cause = `${located(definition, "event_order")}event_order settles ties in a log, but there is no event_time.`;
    problems.push({ code: "bad_option", cause, fix: "Add event_time, or remove event_order." });
  }
  for (const column of listed.key.filter((key) =>
    [listed.ignore, listed.inplace, listed.exclude].flat().includes(key),
  )) {
    problems.push({
      code: "column_conflict",
      cause: `${column.name} is part of the key, so it cannot be ignored, overwritten in place, excluded, or tell the time.`,
      fix: "Take it out of that list, or state another key with key_columns.",
    });
  }
  if (problems.length > 0) throw new Refusal(problems);
  return listed;
}

function defaultKey(
  target: Target,
  source: Source,
  atColumn: readonly Column[],
  ofEvent: readonly Column[],
): readonly string[] {
  const inSource = (key: readonly string[]): boolean => key.every((name) => matchColumn(source.columns, name));
  // A table of dated rows has the date in its primary key. A log's without it identifies an event, not a key.
  const whole = source.uniqueKeys.find((key) => key.primary)?.columns;
  const undated = whole?.filter((name) => !namesOf([...atColumn, ...ofEvent]).includes(name));
  const primary = ofEvent.length > 0 && undated?.length === whole?.length ? undefined : undated;
  const key = target.ledger.lastLoad?.keyColumns ?? indexedKeys(target).find(inSource) ?? primary;
  if (key?.length) return key;
  throw new Refusal({
    code: "no_key",
    cause: `Nothing tells what identifies a row: ${source.label} has no primary key${whole ? " that does" : ""}, and the target shows none.`,
    fix: "Add key_columns to the definition. `yore define` suggests a key from the data.",
  });
}
