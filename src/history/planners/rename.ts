/** Renames a column of a target, or the target itself, so that its ledger and undo data carry on. */
import type { HistoryOptions } from "../../definition/definition.ts";
import { Refusal } from "../../refusal.ts";
import { suggestNearest } from "../../text/nearest.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import { findTable } from "../../warehouse/catalog/describe-table.ts";
import { printedIdent } from "../../warehouse/catalog/printed-name.ts";
import { MAX_NAME_BYTES, parseTableName } from "../../warehouse/catalog/table-name.ts";
import { displayIdent, displayName, ident, literal, qualified, type TableName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { ledgerEditBlockers } from "../ledger/edit-ledger.ts";
import type { RunDetails } from "../ledger/entries.ts";
import { ofTarget } from "../ledger/find-ledger.ts";
import { memoryTable, undoTable } from "../ledger/ledger-ddl.ts";
import { knownKey, locateTarget } from "../ledger/open-target.ts";
import { createSchemaSql } from "../load/target-ddl.ts";
import { type Patch, type StagingOptions, titled } from "../patch/patch.ts";
import type { Stage } from "../patch/stage.ts";
import type { PlanSummary } from "../patch/summary.ts";
import { loadedColumns, type StoredShape } from "../table/stored-shape.ts";
import { type History, plainColumns, type Target } from "../table/target.ts";
import { assemblePatch, type Particulars } from "./assemble.ts";
import { type Mending, openMending } from "./mending.ts";
import { planNothing } from "./planner.ts";

export type Renaming = { readonly from: string; readonly to: string } | { readonly table: string };

/** `about` adds to its summary. */
export async function stageRename(
  stage: Stage,
  options: HistoryOptions,
  staging: StagingOptions,
  renaming: Renaming,
  about: Partial<PlanSummary> = {},
): Promise<Patch> {
  const found = await locateTarget(stage.db, options);
  if ("table" in renaming) await refuseMovedByHand(stage.db, found, renaming.table);
  const keyColumns = "from" in renaming ? presentKey(found, options, renaming) : options.keyColumns;
  const work = await openMending(stage, { ...options, keyColumns }, staging, true);
  const own = "from" in renaming ? columnRenamed(work, renaming) : await tableRenamed(work, renaming.table);
  const patch = await assemblePatch(work, await planNothing(work), {
    ...own,
    clock: work.clock,
    about: {
      kind: "rename",
      at: work.clock.exact,
      writes: true,
      whole: "A rename is of no key.",
      ...own.about,
      ...about,
      details: { ...own.about.details, ...about.details },
      notices: [...(own.about.notices ?? []), ...(about.notices ?? [])],
    },
  });
  const shape = work.history.ledger.lastLoad?.shape ?? patch.entry.shape;
  return {
    ...patch,
    entry: { ...patch.entry, undoable: false, shape: shapeRenamed(shape, own.about.details?.renamed ?? {}) },
  };
}

/** The undo of a rename is the rename back, after which older undo data finds the names that it knows. */
export function renamingBack({ renamed = {}, moved }: RunDetails): Renaming {
  const [[to = "", from = ""] = []] = Object.entries(renamed);
  return moved ? { table: moved.from } : { from, to };
}

type Own = Pick<Particulars, "ddl" | "entry"> & { readonly about: Pick<PlanSummary, "source"> & Partial<PlanSummary> };

function badRename(cause: string, fix: string): Refusal {
  return new Refusal({ code: "bad_rename", cause, fix });
}

/** The key under the names that the table has. The definition, the ledger and the table may each have either. */
function presentKey(
  target: Target,
  options: HistoryOptions,
  { from, to }: { from: string; to: string },
): string[] | undefined {
  const present = matchColumn(plainColumns(target), from) ? from : to;
  const either = [{ name: from }, { name: to }];
  return knownKey(target, options)?.map((name) =>
    matchColumn(either, name) && !matchColumn(plainColumns(target), name) ? present : name,
  );
}

function columnRenamed({ history }: Mending, typed: { from: string; to: string }): Own {
  const [table, columns] = [displayName(history.name), plainColumns(history)];
  const { to } = typed;
  if (matchColumn(Object.values(history.roles), typed.from)) {
    throw badRename(
      `${typed.from} is one of the technical columns of ${table}.`,
      "Rename it with ALTER TABLE, and name it under columns in the definition.",
    );
  }
  if (to === "" || Buffer.byteLength(to) > MAX_NAME_BYTES)
    throw badRename(`A column's name has 1 to ${MAX_NAME_BYTES} bytes.`, "Give another.");
  const stored = matchColumn(columns, typed.from);
  const taken = matchColumn(
    history.table.columns.filter((column) => column !== stored),
    to,
  );
  const known = loadedColumns(history).map((name) => ({ name }));
  // By hand, the table has the new name while the ledger still has the old one alone.
  const byHand =
    taken && columns.includes(taken) && !matchColumn(known, to) ? matchColumn(known, typed.from) : undefined;
  const from = (stored ?? byHand)?.name;
  if (from === undefined) {
    const fix = taken ? `It has ${displayIdent(taken.name)} already.` : suggestNearest(typed.from, namesOf(columns));
    throw new Refusal({ code: "unknown_column", cause: `${table} has no column ${typed.from}.`, fix });
  }
  if (stored && (taken || from === to))
    throw badRename(
      `${table} has a column ${displayIdent(taken?.name ?? to)} already.`,
      "Give another name. If a load has just added that column, undo the load first.",
    );
  const name = stored ? to : (taken?.name ?? to);
  const alter = `ALTER TABLE ${qualified(history.name)} RENAME COLUMN ${ident(from)} TO ${ident(name)}`;
  return {
    ddl: {
      last: titled("Renaming the column", [
        ...(stored ? [alter] : []),
        functionsFollowSql(history, ident(from), ident(name)),
      ]),
      altersTable: stored !== undefined,
    },
    entry: { keyColumns: namesOf(history.keyColumns).map((each) => (each === from ? name : each)) },
    about: {
      source: `${displayIdent(from)} to ${displayIdent(name)}`,
      details: { renamed: { [from]: name } },
      notices: stored ? [] : [`${table} has that name already, so only the ledger learns it.`],
    },
  };
}

function shapeRenamed(shape: StoredShape, renamed: Readonly<Record<string, string>>): StoredShape {
  const anew = (names: readonly string[]): string[] =>
    names.map((name) => (Object.hasOwn(renamed, name) ? String(renamed[name]) : name));
  return {
    ...shape,
    dataColumns: anew(shape.dataColumns),
    inplaceColumns: anew(shape.inplaceColumns),
    ignoredColumns: shape.ignoredColumns && anew(shape.ignoredColumns),
    keptColumns: shape.keptColumns && anew(shape.keptColumns),
  };
}

/** Without a schema, the table stays in its own. */
function newName(target: Target, typed: string): TableName {
  const { schema = target.name.schema, name } = parseTableName(typed);
  return { schema, name };
}

async function refuseMovedByHand(db: Connection, target: Target, typed: string): Promise<void> {
  const to = newName(target, typed);
  if (target.table || target.ledger.lastRun === 0 || !(await findTable(db, to))) return;
  throw badRename(
    `${displayName(target.name)} is gone, and ${displayName(to)} is there.`,
    `If it was renamed by hand, take that back, and run this again: ${moveSql(to, target.name, printedIdent).join("; ")};`,
  );
}

function moveSql(from: TableName, to: TableName, quote: (name: string) => string = ident): string[] {
  const alter = (name: string): string => `ALTER TABLE ${quote(from.schema)}.${quote(name)}`;
  return [
    ...(from.name === to.name ? [] : [`${alter(from.name)} RENAME TO ${quote(to.name)}`]),
    ...(from.schema === to.schema ? [] : [`${alter(to.name)} SET SCHEMA ${quote(to.schema)}`]),
  ];
}

/** The ledger stays in its schema, where the undo table's new name marks it. */
async function tableRenamed({ stage, history }: Mending, typed: string): Promise<Own> {
  const { db } = stage;
  const { ledger, name: from } = history;
  const to = newName(history, typed);
  const [runs, schema] = [qualified(ledger.runs), ledger.runs.schema];
  const { rowCount: taken } = await db.query(
    `SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = $1 AND relname = $2 OR relname = $3`,
    [to.schema, to.name, undoTable(schema, to).name],
  );
  if (taken > 0)
    throw badRename(
      `${displayName(to)} exists, or is the name of an earlier history in the ledger.`,
      "Give another name.",
    );
  const { rowCount: hasSchema } = await db.query("SELECT FROM pg_namespace WHERE nspname = $1", [to.schema]);
  const statements = [
    ...(hasSchema > 0 ? [] : [createSchemaSql(to.schema)]),
    ...moveSql(from, to),
    functionsFollowSql(history, qualified(from), qualified(to)),
    followersSql(history, to),
    ...moveSql(ledger.undo, undoTable(schema, to)),
    ...(ledger.memoryExists ? moveSql(ledger.memory, memoryTable(schema, to)) : []),
    `UPDATE ${runs} r SET target_schema = ${literal(to.schema)}, target_table = ${literal(to.name)} WHERE ${ofTarget(ledger, "r")}`,
  ];
  return {
    ddl: { last: titled("Renaming the table", statements), altersTable: true },
    about: {
      source: `the table to ${displayName(to)}`,
      details: { moved: { from: displayName(from), to: displayName(to) } },
      blockers: await ledgerEditBlockers(db, ledger, "The ledger's entries must follow the table"),
      notices: ["Views follow the table. Queries and other definitions that read it by name do not."],
    },
  };
}

/** The policies and comments of yore's own tables name the target as text. This very run may have made some of them. */
function followersSql({ ledger, name: from }: History, to: TableName): string {
  const own = [ledger.undo, ledger.memory].map((table) => `to_regclass(${literal(qualified(table))})`).join(", ");
  const [before, after] = [from, to].map((name) => `quote_literal(${literal(qualified(name))})`);
  return runEachSql(`SELECT format('ALTER POLICY %I ON %s USING (%s)', polname, polrelid::regclass, replace(pg_get_expr(polqual, polrelid), ${before}, ${after}))
  FROM pg_policy WHERE polrelid IN (${own}) AND polqual IS NOT NULL
  UNION ALL SELECT format('COMMENT ON TABLE %s IS %L', objoid::regclass, replace(description, ${literal(displayName(from))}, ${literal(displayName(to))}))
  FROM pg_description WHERE objoid IN (${own}) AND classoid = 'pg_class'::regclass AND objsubid = 0`);
}

/** The functions of `ddl --views` have bodies in text. Like any view, they keep their own names and those of their columns. */
function functionsFollowSql({ table }: History, from: string, to: string): string {
  return runEachSql(`SELECT replace(pg_get_functiondef(p.oid), p.prosrc, replace(p.prosrc, ${literal(from)}, ${literal(to)}))
  FROM pg_class c JOIN pg_proc asof ON asof.prorettype = c.reltype AND right(asof.proname, 5) = '_asof'
  JOIN pg_proc p ON p.oid = asof.oid OR p.pronamespace = asof.pronamespace AND right(p.proname, 8) = '_current'
    AND strpos(p.prosrc, '"' || replace(asof.proname, '"', '""') || '"(now())') > 0
  WHERE c.oid = ${table.oid} AND strpos(p.prosrc, ${literal(from)}) > 0 AND pg_has_role(p.proowner, 'USAGE')`);
}

/** Runs the statements that `select` gives once the run has got that far. */
function runEachSql(select: string): string {
  return `DO ${literal(`DECLARE statement text; BEGIN FOR statement IN\n  ${select}\nLOOP EXECUTE statement; END LOOP; END`)}`;
}
