import type { Definition } from "../../definition/definition.ts";
import { type Problem, Refusal } from "../../refusal.ts";
import type { Source } from "../../source/source.ts";
import { suggestNearest } from "../../text/nearest.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { indexedKeys } from "../ledger/open-target.ts";
import type { LoadOptions } from "../patch/summary.ts";
import { located } from "../table/roles.ts";
import { plainColumns, type Target } from "../table/target.ts";

/** The columns that a definition names: the source's, or the target's where the source lacks one. */
export interface ListedColumns {
  readonly key: readonly Column[];
  readonly data: readonly Column[] | undefined;
  readonly ignore: readonly Column[];
  readonly inplace: readonly Column[];
  /** The at-column is among them, as it is not stored. */
  readonly exclude: readonly Column[];
}

export function listedColumns(
  definition: Definition,
  options: LoadOptions,
  target: Target,
  source: Source,
): ListedColumns {
  const problems: Problem[] = [];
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
  const atColumn = find("--at-column", options.atColumn === undefined ? [] : [options.atColumn], []);
  const listed = {
    key: find("key_columns", definition.keyColumns ?? defaultKey(target, source, atColumn), []),
    data: definition.dataColumns && find("data_columns", definition.dataColumns, inTarget),
    ignore: find("ignore_columns", definition.ignoreColumns, inTarget),
    inplace: find("inplace_columns", definition.inplaceColumns, inTarget),
    exclude: [...find("exclude_columns", definition.excludeColumns, inTarget), ...atColumn],
  };
  for (const column of listed.key.filter((key) =>
    [listed.ignore, listed.inplace, listed.exclude].flat().includes(key),
  )) {
    problems.push({
      code: "column_conflict",
      cause: `${column.name} is part of the key, so it cannot be ignored, overwritten in place, excluded or the at-column.`,
      fix: "Take it out of that list, or state another key with key_columns.",
    });
  }
  if (problems.length > 0) throw new Refusal(problems);
  return listed;
}

function defaultKey(target: Target, source: Source, atColumn: readonly Column[]): readonly string[] {
  const inSource = (key: readonly string[]): boolean => key.every((name) => matchColumn(source.columns, name));
  // A table of dated snapshots has the date in its primary key.
  const primary = source.uniqueKeys.find((key) => key.primary)?.columns.filter((name) => name !== atColumn[0]?.name);
  const key = target.ledger.lastLoad?.keyColumns ?? indexedKeys(target).find(inSource) ?? primary;
  if (key?.length) return key;
  throw new Refusal({
    code: "no_key",
    cause: `Nothing tells what identifies a row: ${source.label} has no primary key, and the target shows none.`,
    fix: "Add key_columns to the definition. `yore define` suggests a key from the data.",
  });
}
