import type { Definition } from "../../definition/definition.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import { requireTable } from "../../warehouse/catalog/describe-table.ts";
import type { Table } from "../../warehouse/catalog/table.ts";
import { ident, literal, qualified } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { readsProtected } from "../protected-tables.ts";
import type { Source, SourceRequest } from "../source.ts";
import { hasRowSecurity, wasReplaced } from "./hidden-rows.ts";
import { type PlainColumn, plainColumns } from "./plain-types.ts";
import { LOCALE, portableScope } from "./portable-scope.ts";
import { findRemoteRows } from "./remote-rows.ts";
import { inSourceDb, interrupted, openSourceDb } from "./source-db.ts";

/** Runs work on the target's connection. */
type Here = <T>(work: (db: Connection) => Promise<T>) => Promise<T>;

const TRIES = 3;
const PARTS_PER_COPY = 50;
/** Values cross as text, which both sides must read alike. */
const AS_TEXT = { DateStyle: "ISO, YMD", IntervalStyle: "postgres", extra_float_digits: "3", lc_monetary: "C" };
const NOT_SCOPED =
  "All of the source was read, and --where applied here, because the condition might pick other keys in source_db.";

/**
 * A table, query or loop in another database, copied into a temporary table from one snapshot. With `read` false the
 * copy stays empty. Undefined where the loop has no row. Call it in a transaction, before any lock on the target.
 */
export async function openRemote(
  db: Connection,
  sourceDb: string,
  definition: Definition,
  request: SourceRequest,
  read: boolean,
): Promise<Source | undefined> {
  // This transaction is idle for as long as the other server thinks.
  return withSettings(db, { ...AS_TEXT, idle_in_transaction_session_timeout: "0" }, async () => {
    const place = definition.locate?.("source_db") ?? "source_db";
    const warehouse = await openSourceDb(sourceDb, place, db.signal, request.progress);
    const ownErrors = new Set<unknown>();
    const here: Here = (work) =>
      work(db).catch((error: unknown) => {
        ownErrors.add(error);
        throw error;
      });
    const zone: Record<string, string> = definition.timeZone ? { TimeZone: definition.timeZone } : {};
    const begin = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${setLocal({ ...AS_TEXT, ...zone })}`;
    try {
      for (let tries = 0; tries < TRIES; tries++) {
        const { source, whole } = await warehouse.use("plan", db.signal, (remote) =>
          remote.transaction(async () => {
            const source = await stage(remote, here, definition, request, read);
            return { source, whole: !read || !(await wasReplaced(remote)) };
          }, begin),
        );
        if (whole) return source && { ...source, label: `${source.label} in ${warehouse.info.database}` };
      }
    } catch (error) {
      throw ownErrors.has(error) ? error : inSourceDb(error);
    } finally {
      await warehouse.close();
    }
    throw interrupted(`A table in source_db was truncated or replaced during each of ${TRIES} reads.`);
  });
}

async function stage(
  remote: Connection,
  here: Here,
  definition: Definition,
  request: SourceRequest,
  read: boolean,
): Promise<Source | undefined> {
  const rows = await findRemoteRows(remote, definition, request.target, read);
  if (!rows) return undefined;
  const plain = await plainColumns(remote, rows.fields);
  const staged = await here((db) => createTable(db, request.scratch.sql("remote_rows"), plain));
  const relation = qualified(staged);
  const wanted = withoutExcluded(plain, definition, request);

  const where = read ? request.where : undefined;
  const scope = where && (await scopeAtSource(remote, here, where, wanted, definition, request));
  const nameFor = (column: PlainColumn): string => (scope ? targetName(column, wanted, definition) : column.name);
  const selects = selectsOf(rows.parts, wanted, nameFor, read ? scope || "true" : "false");
  const uniqueKeys = rows.table?.uniqueKeys ?? [];
  let rowCount = 0;
  if (read) {
    request.progress(`Reading ${rows.label} from the other database`);
    for (const select of selects) {
      rowCount += await remote.copyOut(`COPY (${select}) TO STDOUT`, (bytes) =>
        here((db) => db.copyIn(staged, namesOf(wanted), bytes)),
      );
    }
    const named = [...(request.keyColumns ?? uniqueKeys[0]?.columns ?? []), request.atColumn ?? ""];
    const keys = new Set(named.flatMap((name) => matchColumn(plain, name) ?? []).map(({ name }) => ident(name)));
    await here((db) => db.script(`ANALYZE ${relation} ${keys.size > 0 ? `(${[...keys].join(", ")})` : ""}`));
  }
  const columns = staged.columns.map((column, index) => {
    const { notNull = false, comment = null } = rows.table?.columns[index] ?? {};
    return { ...column, notNull, comment };
  });
  const rowSecurity = await hasRowSecurity(remote, rows, selects, rowCount);
  const notices = where && !scope ? [NOT_SCOPED] : [];
  const protectedAfar = await readsProtected(remote, rows.table ? qualified(rows.table) : null);
  return {
    label: rows.label,
    relation,
    columns,
    uniqueKeys,
    rowSecurity,
    protectedAfar,
    kept: "copied",
    skipped: false,
    notices,
  };
}

/** The condition speaks of the target's columns, which `rename` and `types` may set apart from the source's. */
async function scopeAtSource(
  remote: Connection,
  here: Here,
  where: string,
  columns: readonly PlainColumn[],
  definition: Definition,
  { scratch, targetColumns }: SourceRequest,
): Promise<string | undefined> {
  const renamed = columns.map((column) => ({ ...column, name: targetName(column, columns, definition) }));
  if (new Set(namesOf(renamed)).size < renamed.length) return undefined;
  const retyped = Object.keys(definition.csv.types).map((name) => matchColumn(renamed, name));
  const unchanged = renamed.filter((column) => !retyped.includes(column));
  const { locale } = await remote.one<{ locale: string }>(LOCALE);
  return here(async (db) => {
    const shape = await createTable(db, scratch.sql("remote_shape"), unchanged);
    return portableScope(db, where, shape, targetColumns, locale);
  });
}

function targetName(column: PlainColumn, columns: readonly PlainColumn[], { csv }: Definition): string {
  return Object.entries(csv.rename).find(([from]) => matchColumn(columns, from) === column)?.[1] ?? column.name;
}

async function createTable(db: Connection, table: string, columns: readonly PlainColumn[]): Promise<Table> {
  const declared = columns.map(({ name, type }) => `${ident(name)} ${type}`);
  await db.script(`DROP TABLE IF EXISTS ${table}; CREATE TABLE ${table} (${declared.join(", ")})`);
  return requireTable(db, table);
}

/** What `exclude_columns` names stays where it is, and needs no grant, unless another option may read it. */
function withoutExcluded(
  columns: readonly PlainColumn[],
  definition: Definition,
  request: SourceRequest,
): PlainColumn[] {
  const { excludeColumns, updatedAt, eventTime, eventOrder, deletedWhen, csv } = definition;
  const read = [request.keyColumns, request.atColumn, request.where, updatedAt, eventTime, eventOrder, deletedWhen];
  const mentions = [...read, Object.entries(csv.rename)].join().toLowerCase();
  const excluded = excludeColumns.map((name) => matchColumn(columns, name));
  return columns.filter((column) => !excluded.includes(column) || mentions.includes(column.name.toLowerCase()));
}

function selectsOf(
  parts: readonly string[],
  columns: readonly PlainColumn[],
  nameFor: (column: PlainColumn) => string,
  condition: string,
): string[] {
  const list = columns.map((column) => {
    const collation = column.collatable ? ' COLLATE "default"' : "";
    return `q.${ident(column.name)}::${column.type}${collation} AS ${ident(nameFor(column))}`;
  });
  const selects = parts.map((part) => `SELECT * FROM (SELECT ${list.join(", ")} FROM ${part} q) q WHERE ${condition}`);
  return Array.from({ length: Math.ceil(selects.length / PARTS_PER_COPY) }, (_, batch) =>
    selects.slice(batch * PARTS_PER_COPY, (batch + 1) * PARTS_PER_COPY).join(" UNION ALL "),
  );
}

function setLocal(settings: Readonly<Record<string, string>>): string {
  const calls = Object.entries(settings).map(
    ([name, value]) => `set_config(${literal(name)}, ${literal(value)}, true)`,
  );
  return `SELECT ${calls.join(", ")}`;
}

/** A throw takes back the settings with the savepoint, and with them all that was staged. */
function withSettings<T>(
  db: Connection,
  settings: Readonly<Record<string, string>>,
  work: () => Promise<T>,
): Promise<T> {
  return db.savepoint(async () => {
    const current = Object.keys(settings).map((name) => `current_setting(${literal(name)}) AS ${ident(name)}`);
    const before = await db.one<Record<string, string>>(`SELECT ${current.join(", ")}`);
    await db.script(setLocal(settings));
    const result = await work();
    await db.script(setLocal(before));
    return result;
  });
}
