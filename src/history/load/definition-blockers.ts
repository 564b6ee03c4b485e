/** Blockers that follow from the definition and the two tables' columns, before any row is compared. */

import type { HistoryOptions } from "../../definition/definition.ts";
import type { Problem } from "../../refusal.ts";
import { displayCell } from "../../text/cell.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import { alterColumn, printedIdent } from "../../warehouse/catalog/printed-name.ts";
import { displayIdent, displayName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { knownKey } from "../ledger/open-target.ts";
import type { Blocker } from "../patch/summary.ts";
import { marksClosedVersions, reversedFlags, reversedProblem } from "../table/flags.ts";
import { endsSeen, looksInclusive } from "../table/inclusive-ends.ts";
import { located } from "../table/roles.ts";
import { lastShape } from "../table/stored-shape.ts";
import type { Target } from "../table/target.ts";
import { unexpectedColumns, unmappedColumns } from "./column-blockers.ts";
import { listedColumns } from "./listed-columns.ts";
import type { Load } from "./load.ts";
import { isHashRole, roleNamed } from "./resolve-load.ts";
import type { Survey } from "./survey.ts";

export function definitionBlockers(load: Load, renamed: readonly string[]): Blocker[] {
  return [
    ...unfitTarget(load),
    ...oneRowForEachKey(load),
    ...unindexableKey(load),
    ...roleClashes(load),
    ...unexpectedColumns(load, renamed),
    ...unmappedColumns(load),
    ...againstLedger(load.definition, load.target, namesOf(load.keyColumns)),
    ...unstatedDelete(load),
  ];
}

export function hiddenTargetRows({ name }: Target): Blocker {
  return {
    code: "hidden_target_rows",
    cause: `Row-level security may hide rows of ${displayName(name)} from this role, and a run must see all versions of a key.`,
    fix: "Run this as its owner, or as a role with BYPASSRLS.",
  };
}

function unfitTarget({ target, source }: Load): Blocker[] {
  const name = displayName(target.name);
  if (target.table?.rowSecurity) return [hiddenTargetRows(target)];
  if (target.table?.kind.endsWith("view")) {
    return [{ code: "bad_target", cause: `${name} is a ${target.table.kind}.`, fix: "The target must be a table." }];
  }
  if (source.label !== name) return [];
  return [
    { code: "bad_target", cause: `${name} is both source and target.`, fix: "Give the history a table of its own." },
  ];
}

function oneRowForEachKey({ target, keyColumns, dataColumns }: Load): Blocker[] {
  const key = namesOf(keyColumns);
  return (target.table?.uniqueKeys ?? [])
    .filter(({ columns, partial }) => dataColumns.length > 0 && !partial && columns.every((name) => key.includes(name)))
    .map(({ name, columns }) => ({
      code: "bad_target",
      cause: `${displayIdent(name)} lets ${displayName(target.name)} hold one row for each ${columns.join(", ")}, so a key can have no second version.`,
      fix: `Drop that constraint or index, or add ${displayIdent(target.roles.valid_from.name)} to it.`,
    }));
}

/** The text of an array or composite depends on settings, so no index can be built on it. */
function unindexableKey({ target, keyColumns }: Load): Blocker[] {
  return keyColumns
    .filter(
      ({ equality, category }) =>
        !target.table && "type" in equality && equality.type === "text" && "AC".includes(category),
    )
    .map(({ name, type }) => ({
      code: "bad_key",
      cause: `The key column ${displayIdent(name)} is ${type}, which PostgreSQL can neither compare nor index.`,
      fix: `Cast it to text in a query: ${printedIdent(name)}::text.`,
    }));
}

function roleClashes({ definition, options, target, source }: Load): Blocker[] {
  const { exclude } = listedColumns(definition, options, target, source);
  return source.columns.flatMap((column) => {
    const role = roleNamed(target, column);
    if (!role || isHashRole(role) || exclude.includes(column)) return [];
    return {
      code: "role_column_clash",
      cause: `${source.label} has a column ${displayIdent(column.name)}, the name of the target's ${role} column.`,
      fix: `Add it to exclude_columns, rename it in a query, or give the role another name with columns: {${role}: …}.`,
    };
  });
}

export function unfillableRoles(target: Target, openEnd: string | null): Blocker[] {
  const { reason_start, reason_end, run_end, valid_to, is_deleted } = target.roles;
  const leftNull = [reason_end, run_end, is_deleted && reason_start, openEnd === null ? valid_to : undefined];
  return (target.table?.columns ?? [])
    .filter((column) => column.refusesNull && leftNull.some((role) => role?.name === column.name))
    .map(({ name }) => ({
      code: "not_null",
      cause: `${displayIdent(name)} is NOT NULL in ${displayName(target.name)}, but some rows have no value for it.`,
      fix: `${name === valid_to?.name ? "Set end_of_time, or allow" : "Allow"} it with: ${alterColumn(target.name, name)} DROP NOT NULL;`,
    }));
}

/** Undo data and the memory know a key's columns by their place, so the order counts too. */
export function againstLedger(definition: HistoryOptions, target: Target, key: readonly string[]): Problem[] {
  const last = target.ledger.lastLoad;
  if (!last) return [];
  const blockers: Problem[] = [];
  if (key.length !== last.keyColumns.length || key.some((name, index) => name !== last.keyColumns[index])) {
    blockers.push({
      code: "key_changed",
      cause: `${located(definition, "key_columns")}The key is ${key.join(", ")}, but this history is keyed by ${last.keyColumns.join(", ")}.`,
      fix: "Keep that key, under those names and in that order, or start a history with the new one in another target.",
    });
  }
  if (target.period.type !== "timestamptz" && target.timeZone.toLowerCase() !== last.shape.timeZone.toLowerCase()) {
    blockers.push({
      code: "time_zone_changed",
      cause: `${located(definition, "time_zone")}time_zone is ${target.timeZone}, but this history's times were written in ${last.shape.timeZone}.`,
      fix: `Set time_zone: ${last.shape.timeZone}, or leave it out.`,
    });
  }
  return blockers;
}

function unstatedDelete({ definition, target }: Load): Blocker[] {
  if (!target.layout.mustStateDelete || definition.withDelete !== undefined || definition.eventTime) return [];
  return [
    {
      code: "with_delete_needed",
      cause: `${target.layout.name} keeps the keys that leave the source unless told otherwise, and yore deletes them.`,
      fix: "State which you want: with_delete: true or with_delete: false.",
    },
  ];
}

/** Where only the source tells the key, the ends could not be judged by it before. */
export async function endBlockers(db: Connection, { definition, target, keyColumns }: Load): Promise<Blocker[]> {
  if (target.endsInDoubt) return [target.endsInDoubt];
  const isSettled = definition.periodEnd ?? lastShape(target)?.periodEnd ?? target.layout.ends;
  const seen = isSettled || knownKey(target, definition) ? undefined : await endsSeen(db, target, keyColumns);
  return seen && seen !== "exclusive" ? [looksInclusive(target, seen)] : [];
}

/** Signs that the table's flags do not mean what the definition takes them to mean. */
export async function flagBlockers(
  db: Connection,
  { target, keyColumns }: Load,
  survey: Survey,
  hasRows: boolean,
): Promise<Blocker[]> {
  if (survey.strayFlag) {
    const { role, value } = survey.strayFlag;
    const [set, unset] = target.flags[role];
    return [
      {
        code: "unknown_flag",
        cause: `${target.roles[role]?.name} in ${displayName(target.name)} holds ${displayCell(value)}, which is neither ${set} nor ${unset}.`,
        fix: `Give its two values with flags: {${role}: [true value, false value]}.`,
      },
    ];
  }
  if (hasRows && target.guessed?.includes("is_deleted") && (await marksClosedVersions(db, { ...target, keyColumns }))) {
    const name = displayIdent(target.roles.is_deleted?.name ?? "");
    return [
      {
        code: "unmapped_column",
        cause: `${name} in ${displayName(target.name)} is set on the last version of a key that is gone. In the role is_deleted it would mark a row of its own, and those versions would count as never valid.`,
        fix: `Add it to exclude_columns, and yore leaves it at its default. If those rows are tombstones, state columns: {is_deleted: ${name}}.`,
      },
    ];
  }
  if (survey.currentAndDeleted) return [reversedProblem(target, "a row is current and deleted")];
  // The whole table is read only until a load has vouched for this meaning.
  const vouched = target.ledger.lastLoad?.shape.flags.is_deleted?.[0] === target.flags.is_deleted[0];
  const reversed = vouched || !hasRows ? undefined : await reversedFlags(db, { ...target, keyColumns });
  return reversed ? [reversed] : [];
}
