/** Definitions for the snapshots of a dbt manifest. docs/dbt.md has the mapping. */
import { readFileSync } from "node:fs";
import { setOptions } from "../definition/edit.ts";
import type { OptionValues } from "../definition/options.ts";
import { Refusal } from "../refusal.ts";
import { isCode, type SqlToken, sqlTokens } from "../text/sql-tokens.ts";
import { reasonOf } from "../text/system-reason.ts";
import { matchColumn, namesOf } from "../warehouse/catalog/column-name.ts";
import { findTable } from "../warehouse/catalog/describe-table.ts";
import type { Column } from "../warehouse/catalog/table.ts";
import { parseTableName } from "../warehouse/catalog/table-name.ts";
import { displayName, embedded } from "../warehouse/sql.ts";
import type { Context } from "./context.ts";
import { definitionOf, fileName, type Suggested, savedTargets, sourceColumns, verifyKey } from "./define.ts";
import { defineEach, type ManyOptions, type Outcome } from "./define-many.ts";

interface Snapshot {
  readonly resource_type: string;
  readonly name: string;
  readonly database: string;
  readonly schema: string;
  readonly alias?: string;
  readonly raw_code?: string;
  readonly compiled_code?: string;
  /** Its name before dbt 1.3. */
  readonly compiled_sql?: string;
  readonly depends_on?: { readonly nodes?: readonly string[] };
  readonly config: {
    readonly strategy?: string;
    readonly unique_key?: string | readonly string[];
    readonly updated_at?: string | null;
    readonly check_cols?: string | readonly string[] | null;
    readonly hard_deletes?: string | null;
    readonly invalidate_hard_deletes?: boolean | null;
    readonly dbt_valid_to_current?: string | null;
    readonly snapshot_meta_column_names?: Readonly<Record<string, string | null>> | null;
  } & Readonly<Record<string, unknown>>;
}

const metaRoles: Readonly<Record<string, string>> = {
  dbt_valid_from: "valid_from",
  dbt_valid_to: "valid_to",
  dbt_scd_id: "dbt_scd_id",
  dbt_updated_at: "dbt_updated_at",
  dbt_is_deleted: "is_deleted",
};

const notCarried = ["pre-hook", "post-hook", "sql_header", "grants", "indexes", "persist_docs", "unlogged"];

export function defineFromDbt(context: Context, manifestPath: string, options: ManyOptions = {}): Promise<Outcome[]> {
  const snapshots = readSnapshots(manifestPath).map((snapshot) => ({ ...snapshot, subject: snapshot.name }));
  const definedAs = savedTargets();
  return defineEach(context, snapshots, options, async (snapshot) => {
    const saved = definedAs.get(displayName(tableOf(snapshot)));
    return saved ? `Its table is the target of ${saved} already.` : carryOver(context, snapshot);
  });
}

function refusal(cause: string, fix: string): Refusal {
  return new Refusal({ code: "bad_manifest", cause, fix });
}

function readSnapshots(path: string): Snapshot[] {
  const fix = "Run dbt compile, and name the target/manifest.json that it writes.";
  let manifest: { metadata?: object; nodes?: Record<string, Snapshot | null> } | null;
  try {
    manifest = JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    throw refusal(
      error instanceof SyntaxError ? `${path} is not JSON.` : `${path} cannot be read: ${reasonOf(error)}.`,
      fix,
    );
  }
  if (!manifest?.nodes || !manifest.metadata) throw refusal(`${path} is not a dbt manifest.`, fix);
  const snapshots = Object.values(manifest.nodes).filter(
    (node): node is Snapshot => node?.resource_type === "snapshot" && Boolean(node.name && node.schema && node.config),
  );
  if (snapshots.length === 0)
    throw refusal(`${path} has no enabled snapshot.`, "Check that it is the right project's.");
  return snapshots.sort((a, b) => a.name.localeCompare(b.name));
}

function tableOf({ schema, alias, name }: Snapshot): { schema: string; name: string } {
  return { schema, name: alias ?? name };
}

async function carryOver(context: Context, snapshot: Snapshot): Promise<Suggested> {
  const { config } = snapshot;
  if (config.strategy !== "check" && config.strategy !== "timestamp") {
    throw refusal(`Its strategy ${config.strategy} is the project's own macro.`, "Write this definition by hand.");
  }
  const base = { target: displayName(tableOf(snapshot)), ...sourceOf(snapshot) };
  const columns = await sourceColumns(context, definitionOf(base));
  const notes = remarksOn(snapshot);
  const key = [config.unique_key ?? []].flat().flatMap((part) => keyColumns(part, columns, notes));
  const [updatedAt] = config.updated_at ? [columnFor("updated_at", config.updated_at, columns)] : [];
  const checked = config.strategy === "check" && Array.isArray(config.check_cols) ? config.check_cols : undefined;
  const data = checked?.map((name) => columnFor("check_cols", name, columns));
  const others = namesOf(columns).filter((name) => data && ![...key, ...data, updatedAt].includes(name));
  const compared = data?.filter((name) => !key.includes(name) && name !== updatedAt);
  const deletes = config.hard_deletes ?? (config.invalidate_hard_deletes ? "invalidate" : "ignore");
  const { exists, openEnd } = await context.warehouse.use("browse", context.signal, (db) =>
    db.transaction(async () => {
      const end = config.dbt_valid_to_current;
      const ends = end ? await db.query(`SELECT ${embedded(end)}::timestamp::text`) : undefined;
      return { exists: Boolean(await findTable(db, tableOf(snapshot))), openEnd: ends?.rows[0]?.[0] ?? undefined };
    }, "BEGIN READ ONLY; SET LOCAL DateStyle = ISO"),
  );
  // The layout fills dbt_is_deleted where it exists, and creates it only when it is named.
  const names = { ...config.snapshot_meta_column_names };
  names.dbt_is_deleted = deletes === "new_record" ? (names.dbt_is_deleted ?? (exists ? null : "dbt_is_deleted")) : null;
  const renamed = Object.entries(metaRoles).flatMap(([meta, role]) => {
    const name = names[meta];
    return name ? [[role, parseTableName(name).name]] : [];
  });
  if (!exists) notes.push(`${base.target} does not exist here, so the first apply creates it.`);
  if (compared?.length === 0) {
    throw refusal("Its check_cols name no column but the key or updated_at.", "Write this definition by hand.");
  }
  const values: OptionValues = {
    ...base,
    key_columns: key,
    data_columns: compared,
    ignore_columns: others.length > 0 ? others : undefined,
    on_new_column: "add",
    updated_at: updatedAt,
    with_delete: deletes !== "ignore",
    layout: "dbt",
    columns: renamed.length > 0 ? Object.fromEntries(renamed) : undefined,
    end_of_time: openEnd,
  };
  await verifyKey(context, definitionOf(values), key).catch((error: unknown) => {
    if (!(error instanceof Refusal && error.has("duplicate_key"))) throw error;
    throw new Refusal(error.problems.map((one) => ({ ...one, fix: "Mend its unique_key or its query in dbt first." })));
  });
  return { name: fileName(snapshot.name), yaml: setOptions("", values), notes };
}

function isName({ kind }: SqlToken): boolean {
  return kind === "word" || kind === "quoted_name";
}

/** Without the database's name, so that it also runs in a copy of that database. */
function sourceOf({ compiled_code, compiled_sql, database }: Snapshot): OptionValues {
  const sql = compiled_code ?? compiled_sql;
  if (!sql) throw refusal("The manifest has no compiled query for it.", "Run dbt compile, then this again.");
  const tokens = sqlTokens(sql);
  const isDatabase = (at: number): boolean =>
    [database, `"${database}"`].includes(tokens[at]?.text ?? "") &&
    tokens[at - 1]?.text !== "." &&
    tokens[at + 1]?.text === "." &&
    tokens[at + 3]?.text === ".";
  const kept = tokens.filter((_, at) => !isDatabase(at) && !isDatabase(at - 1));
  const code = kept.filter(isCode).map(({ text }) => text);
  if (code.length === 6 && code[4] === "." && code.slice(0, 3).join(" ").toLowerCase() === "select * from") {
    const { schema = "", name } = parseTableName(code.slice(3).join(""));
    return { source: displayName({ schema, name }) };
  }
  return {
    query: kept
      .map(({ text }) => text)
      .join("")
      .trim(),
  };
}

function columnOf(token: SqlToken, columns: readonly Column[]): string | undefined {
  return isName(token) ? matchColumn(columns, parseTableName(token.text).name)?.name : undefined;
}

function columnFor(setting: string, sql: string, columns: readonly Column[]): string {
  const [token, more] = sqlTokens(sql).filter(isCode);
  const column = token && !more ? columnOf(token, columns) : undefined;
  if (column) return column;
  throw refusal(
    `Its ${setting} has ${sql}, which is no column of its query.`,
    "Select it as a column in dbt, and name that.",
  );
}

/** Before dbt took a list, several columns were glued into one text. */
function keyColumns(sql: string, columns: readonly Column[], notes: string[]): string[] {
  const tokens = sqlTokens(sql).filter(isCode);
  const isGlue = ({ kind, text }: SqlToken): boolean =>
    kind === "string" || /^([|(),:]|concat|concat_ws|cast|as|text|varchar|md5)$/i.test(text);
  const parts = tokens.filter((token) => columnOf(token, columns) || !isGlue(token));
  const names = parts.flatMap((token) => columnOf(token, columns) ?? []);
  if (tokens.length === 1 || names.length === 0 || names.length < parts.length)
    return [columnFor("unique_key", sql, columns)];
  notes.push(`Its unique_key ${sql} became the key ${names.join(", ")}.`);
  return [...new Set(names)];
}

function remarksOn({ config, raw_code = "", depends_on }: Snapshot): string[] {
  const isSet = (value: unknown): boolean =>
    Boolean(typeof value === "object" ? Object.keys(value ?? {}).length : value);
  const dropped = notCarried.filter((name) => isSet(config[name]));
  const models = (depends_on?.nodes ?? []).filter((id) => id.startsWith("model.")).map((id) => id.split(".")[2]);
  const template = raw_code.replace(/\{\{-?\s*(config|ref|source)\s*\([\s\S]*?\)\s*-?\}\}/g, "");
  return [
    ...(dropped.length > 0 ? [`Not carried over: ${dropped.join(", ")}.`] : []),
    ...(/\{[{%]/.test(template) ? ["Its query is as dbt last compiled it: macros and variables are frozen."] : []),
    ...(models.length > 0
      ? [`It reads the models ${models.join(", ")}, which dbt must still build before each load.`]
      : []),
  ];
}
