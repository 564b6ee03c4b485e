/** Which tables definitions read, how large those are, and so in which order to load them. */
import type { Definition } from "../definition/definition.ts";
import { fillTargetNames } from "../source/target-names.ts";
import { isCode, sqlTokens } from "../text/sql-tokens.ts";
import { parseTableName } from "../warehouse/catalog/table-name.ts";
import type { Access } from "../warehouse/warehouse.ts";

export interface Lineage {
  /** Schema and name, for comparing only. */
  readonly writes: readonly string[];
  /** What stands behind a view counts too. */
  readonly reads: readonly string[];
  /** Of all the tables read, or of those written if they have more, by the server's statistics. */
  readonly rows: number;
  /** It reads a foreign table, whose size nothing here tells. */
  readonly foreign: boolean;
}

/** Every name that stands where a table's could. Those that are no table's find nothing in the catalog. */
function namesIn(sql: string): string[] {
  const tokens = sqlTokens(sql).filter(isCode);
  return tokens.flatMap(({ kind, text }, at) => {
    const startsTable = /^(from|join|table|only|[,(])$/i.test(tokens[at - 1]?.text ?? "");
    if (!startsTable || (kind !== "word" && kind !== "quoted_name")) return [];
    return tokens[at + 1]?.text === "." ? `${text}.${tokens[at + 2]?.text}` : text;
  });
}

/** A name that cannot be read is refused when its definition is planned. */
function unlessRefused<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}

function tablesOf({ target, source, loopQuery }: Definition): { schema?: string; name: string; written: boolean }[] {
  const read = unlessRefused(() => {
    const { schema = "public", name } = parseTableName(target);
    const own = source.kind === "table" ? `TABLE ${source.name}` : source.kind === "query" ? source.sql : "";
    return [own, loopQuery ?? ""].flatMap((sql) => namesIn(fillTargetNames(sql, { schema, name }, "")));
  });
  return [target, ...new Set(read)].flatMap((typed, at) =>
    unlessRefused(() => [{ ...parseTableName(typed), written: at === 0 }]),
  );
}

/** Reads the catalog alone, so that no lock holds it up and a target that does not exist yet still counts. */
const lineageSql = `
  WITH RECURSIVE used (owner, written, schema, name) AS (
    SELECT owner, written, coalesce(t.schema, (
        SELECT n.nspname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.relname = t.name AND pg_table_is_visible(c.oid) LIMIT 1
      ), current_schema()), t.name
    FROM json_to_recordset($1) t (owner int, written boolean, schema name, name name)
    UNION
    SELECT owner, written, pn.nspname, part.relname
    FROM used u JOIN pg_namespace n ON n.nspname = u.schema
    JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = u.name
    CROSS JOIN LATERAL (
      SELECT d.refobjid FROM pg_rewrite r
      JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass
      WHERE r.ev_class = c.oid AND c.relkind = 'v'
      UNION SELECT inhrelid FROM pg_inherits WHERE inhparent = c.oid
    ) behind (oid)
    JOIN pg_class part ON part.oid = behind.oid JOIN pg_namespace pn ON pn.oid = part.relnamespace
  )
  SELECT owner, coalesce(json_agg(id) FILTER (WHERE written), '[]') AS writes,
    coalesce(json_agg(id) FILTER (WHERE NOT written), '[]') AS reads,
    greatest(sum(size) FILTER (WHERE written), sum(size) FILTER (WHERE NOT written), 0) AS rows,
    coalesce(bool_or(c.relkind = 'f'), false) AS foreign
  FROM used u LEFT JOIN pg_namespace n ON n.nspname = u.schema
  LEFT JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = u.name,
  LATERAL (SELECT ARRAY[u.schema, u.name]::text AS id,
    CASE WHEN c.relkind IN ('r', 'm') THEN greatest(c.reltuples, pg_stat_get_live_tuples(c.oid)) END AS size) facts
  GROUP BY owner`;

/** One for each group of definitions, such as a file's. */
export async function lineagesOf(access: Access, groups: readonly (readonly Definition[])[]): Promise<Lineage[]> {
  const tables = groups.flatMap((group, owner) => group.flatMap(tablesOf).map((table) => ({ ...table, owner })));
  const found = await access.warehouse.use("plan", access.signal, (db) =>
    db.transaction(
      () => db.records<Lineage & { owner: number }>(lineageSql, [JSON.stringify(tables)]),
      // The planner's guess at a recursion is large enough to set off compiling, which takes longer than the query.
      "BEGIN READ ONLY; SET LOCAL jit = off",
    ),
  );
  const byOwner = new Map(found.map((lineage) => [lineage.owner, lineage]));
  return groups.map((_, owner) => byOwner.get(owner) ?? { writes: [], reads: [], rows: 0, foreign: false });
}

export interface Turn<T> {
  readonly item: T;
  /** The earlier items whose targets it reads. */
  readonly needs: readonly T[];
  /** Those, and the earlier ones that write its own target. */
  readonly after: readonly T[];
}

/** As given, but each after those whose targets it reads. In a circle of them, the first given goes last. */
export function inLoadOrder<T>(items: readonly T[], lineages: readonly Lineage[]): Turn<T>[] {
  const writers = new Map<string, number[]>();
  for (const [index, { writes }] of lineages.entries()) {
    for (const table of writes) writers.set(table, [...(writers.get(table) ?? []), index]);
  }
  const writersOf = (tables: readonly string[] = []): number[] => tables.flatMap((table) => writers.get(table) ?? []);
  const turns = new Map<number, Turn<T>>();
  const placed = (indexes: readonly number[]): T[] => indexes.flatMap((index) => turns.get(index)?.item ?? []);
  const seen = new Set<number>();
  function place(index: number): void {
    if (seen.has(index)) return;
    seen.add(index);
    const { reads, writes } = lineages[index] ?? {};
    for (const feed of writersOf(reads)) place(feed);
    const needs = placed(writersOf(reads));
    turns.set(index, { item: items[index] as T, needs, after: [...needs, ...placed(writersOf(writes))] });
  }
  for (const index of items.keys()) place(index);
  return [...turns.values()];
}

/**
 * The items that load one target from different sources, of which one deletes what the other adds: such as a daily
 * load, and the backfill that lies beside it. Each is given with one of its rivals. Without the items' `lineages`, a
 * target with no schema may be that of any schema.
 */
export function rivalsAmong<T>(
  items: readonly T[],
  definitionsOf: (item: T) => readonly Definition[],
  lineages?: readonly Lineage[],
): Map<T, T> {
  const byName = new Map<string, Writer<T>[]>();
  for (const [index, item] of items.entries()) {
    for (const { target, source, sourceDb, withDelete, eventTime } of definitionsOf(item)) {
      const [{ schema, name } = { name: target }] = unlessRefused(() => [parseTableName(target)]);
      const writer = { item, schema, writes: lineages?.[index]?.writes, source: JSON.stringify([source, sourceDb]) };
      byName.set(name, [...(byName.get(name) ?? []), { ...writer, deletes: withDelete !== false && !eventTime }]);
    }
  }
  const pairs = [...byName.values()].flatMap((writers) =>
    writers.flatMap((one) => {
      const rival = writers.find((other) => areRivals(one, other));
      return rival ? [[one.item, rival.item] as const] : [];
    }),
  );
  return new Map(pairs);
}

interface Writer<T> {
  readonly item: T;
  readonly schema: string | undefined;
  readonly writes: Lineage["writes"] | undefined;
  readonly source: string;
  readonly deletes: boolean;
}

/** Of two whose targets have one name. */
function areRivals<T>(one: Writer<T>, other: Writer<T>): boolean {
  const sameTable =
    one.schema && other.schema
      ? one.schema === other.schema
      : (one.writes?.some((table) => other.writes?.includes(table)) ?? true);
  return sameTable && other.item !== one.item && other.source !== one.source && (one.deletes || other.deletes);
}
