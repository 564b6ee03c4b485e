/** Columns that the target has lost since its last load. */

import type { Definition } from "../../definition/definition.ts";
import { Refusal } from "../../refusal.ts";
import type { Source } from "../../source/source.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import { displayIdent, displayName } from "../../warehouse/sql.ts";
import type { Blocker } from "../patch/summary.ts";
import type { Role } from "../table/layouts.ts";
import { lastShape, loadedColumns } from "../table/stored-shape.ts";
import type { Target } from "../table/target.ts";
import { plainColumns } from "../table/target.ts";

function shellWord(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function renameCommand(definition: Definition | undefined, target: Target, from: string, to: string): string {
  const file = /^(.+\.ya?ml):\d+$/.exec(definition?.locate?.("target") ?? "")?.[1];
  return `\`yore rename ${[file ?? displayName(target.name), from, to].map(shellWord).join(" ")}\``;
}

/** Without `source`, any column that the last load did not know may be the new name. */
export function lostColumns(target: Target, definition?: Definition, source?: Source): Blocker[] {
  const columns = target.table?.columns ?? [];
  const last = lastShape(target);
  const loaded = loadedColumns(target);
  const unplayed = Object.entries(last?.columns ?? {}).flatMap(([role, name]) =>
    target.roles[role as Role] ? [] : name,
  );
  const givenUp = (definition?.excludeColumns ?? []).map((name) => ({ name }));
  const lost = [...loaded, ...unplayed].filter((name) => !matchColumn([...columns, ...givenUp], name));
  const unknown = namesOf(plainColumns(target)).filter(
    (name) => !loaded.includes(name) && (!source || matchColumn(source.columns, name)),
  );
  const table = displayName(target.name);
  return lost.map((name) => {
    const to = lost.length === 1 && unknown.length === 1 && loaded.includes(name) ? unknown[0] : undefined;
    const role = Object.entries(last?.columns ?? {}).find(([, column]) => column === name)?.[0];
    const renaming = role
      ? `name it as columns: {${role}: NEW}`
      : `run ${renameCommand(definition, target, name, to ?? "NEW")}`;
    const isKey = target.ledger.lastLoad?.keyColumns.includes(name);
    return {
      code: "lost_column",
      cause: `${table} has lost its column ${displayIdent(name)} since its last load.`,
      fix: `If it was renamed, ${renaming}. If it was dropped, restore it from a backup${isKey ? "" : "; or, to do without its past, add it again or list it in exclude_columns"}.`,
      ...(to ? { suggestion: { rename: { from: name, to } } } : {}),
    };
  });
}

export function refuseLostColumns(definition: Definition, target: Target, source: Source): void {
  const lost = lostColumns(target, definition, source);
  if (lost.length > 0) throw new Refusal(lost);
}
