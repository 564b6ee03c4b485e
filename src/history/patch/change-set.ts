import { freeName } from "../../text/free-name.ts";
import { namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import type { Scratch } from "../../warehouse/scratch.ts";
import type { Access, Cell, Connection, Field, Rows } from "../../warehouse/warehouse.ts";
import { changeKinds } from "../ledger/entries.ts";
import type { Change, ChangeFilter, ChangeList, ChangeSet, ValuePair } from "./change.ts";
import { differingPartsSql, isJson } from "./json-pairs.ts";
import {
  changeJson,
  changeOrder,
  exactText,
  filterSql,
  newValue,
  oldValue,
  type StagedChanges,
} from "./staged-changes.ts";

/** Where a set of changes lives. */
export interface ChangeHome {
  /** Asked for at each use, since a plan's changes are staged anew when it is planned again. */
  staged(): StagedChanges;
  scratch(): Scratch;
  /** Runs work on the changes' lane, in a transaction with the history's settings. */
  run<T>(access: Access, work: (db: Connection) => Promise<T>): Promise<T>;
}

export function fieldOf(column: Column): Field {
  const { name, category } = column;
  return {
    name,
    numeric: category === "N",
    type: category === "B" ? "boolean" : category === "D" ? "time" : undefined,
  };
}

/** `list` needs the staged relation to be a temporary table; the rest works on any relation. */
export function changeSet(home: ChangeHome): ChangeSet {
  let lists = 0;
  return {
    get keyFields(): Field[] {
      return home.staged().keyColumns.map(fieldOf);
    },
    get valueFields(): Field[] {
      return home.staged().valueColumns.map(fieldOf);
    },
    list: (access, filter = {}) => numberChanges(home, access, filter, home.scratch().sql(`list_${++lists}`)),
    sample: (access, perKind) => {
      const changes = home.staged();
      const firsts = changeKinds.map(
        (kind) => `(${matching(changes, { kinds: [kind], leftOut: false })} LIMIT ${perKind})`,
      );
      return selectChanges(home, access, firsts.join(" UNION ALL "));
    },
    pairs: (access, column, limit) => commonestPairs(home, access, column, limit),
    rows: (filter = {}) => exportRows(home, { ...filter, leftOut: false }),
  };
}

export function matching(changes: StagedChanges, filter: ChangeFilter): string {
  return `SELECT c.* FROM ${changes.relation} c WHERE ${filterSql(changes, filter)} ORDER BY ${changeOrder(changes)}`;
}

function parseChange([json]: Cell[]): Change {
  return JSON.parse(String(json));
}

/** The changes that `select` gives, in its order. */
export function selectChanges(home: ChangeHome, access: Access, select: string): Promise<Change[]> {
  return readChanges(home, access, `SELECT ${changeJson(home.staged())} FROM (${select}) c`);
}

async function readChanges(home: ChangeHome, access: Access, sql: string): Promise<Change[]> {
  const { rows } = await home.run(access, (db) => db.query(sql));
  return rows.map(parseChange);
}

/** Sorting once gives each change a position, so that the last page is as quick as the first. */
async function numberChanges(
  home: ChangeHome,
  access: Access,
  filter: ChangeFilter,
  list: string,
): Promise<ChangeList> {
  const changes = home.staged();
  const count = await home.run(access, async (db) => {
    const { rowCount } = await db.query(
      `CREATE TABLE ${list} AS SELECT row_number() OVER (ORDER BY ${changeOrder(changes)}) - 1 AS position, c.id
       FROM ${changes.relation} c WHERE ${filterSql(changes, filter)}`,
    );
    await db.script(
      `CREATE INDEX ON ${list} (position);
       CREATE UNIQUE INDEX IF NOT EXISTS ${home.scratch().name("by_id", "INDEX").name} ON ${changes.relation} (id)`,
    );
    return rowCount;
  });
  return {
    count,
    page: (pageAccess, offset, limit) =>
      readChanges(
        home,
        pageAccess,
        `SELECT (SELECT ${changeJson(home.staged())} FROM ${changes.relation} c WHERE c.id = p.id)
         FROM ${list} p WHERE p.position >= ${offset} AND p.position < ${offset + limit} ORDER BY p.position`,
      ),
  };
}

async function commonestPairs(home: ChangeHome, access: Access, name: string, limit: number): Promise<ValuePair[]> {
  const changes = home.staged();
  const index = changes.valueColumns.findIndex((column) => column.name === name);
  const column = changes.valueColumns[index];
  if (!column) return [];
  const sides = (old: string, now: string): string =>
    `SELECT ${old} AS old, ${now} AS new FROM ${changes.relation} c WHERE ${filterSql(changes, { column: name })}`;
  const [old, now] = [oldValue(column, index), newValue(column, index)];
  const parts = isJson(column.baseType)
    ? differingPartsSql(sides(old, now))
    : `SELECT NULL::jsonb AS path, s.* FROM (${sides(old, exactText(now))}) s`;
  // A broken feed turns many different values into one, so one-sided groups count too.
  const { rows } = await home.run(access, (db) =>
    db.query(
      `WITH pairs AS (
         SELECT path, old, new, count(*) AS n FROM (${parts}) p GROUP BY 1, 2, 3
       ), groups AS (
         SELECT old, new, sum(n) AS count, grouping(old) AS any_old, grouping(new) AS any_new, path FROM pairs
         GROUP BY path, GROUPING SETS ((old, new), (old), (new)) HAVING grouping(old, new) = 0 OR count(*) > 1
         ORDER BY 3 DESC, 4, 5, 6, 1, 2 LIMIT ${limit}
       )
       SELECT to_jsonb(groups) - ARRAY['any_old', 'any_new', repeat('old', any_old), repeat('new', any_new),
         CASE WHEN path IS NULL THEN 'path' END] FROM groups`,
    ),
  );
  return rows.map(([json]): ValuePair => JSON.parse(String(json)));
}

function exportRows(home: ChangeHome, filter: ChangeFilter): Rows {
  const changes = home.staged();
  const keys = changes.keyColumns.map(fieldOf);
  const values = changes.valueColumns.flatMap((column) =>
    ["old_", "new_"].map((prefix) => ({ ...fieldOf(column), name: prefix + column.name })),
  );
  const own = ["change", "at", "changed"].map(
    (name): Field => ({ name, numeric: false, type: name === "at" ? "time" : undefined }),
  );
  const renamed = (field: Field): Field => ({ ...field, name: freeName(field.name, namesOf(changes.keyColumns)) });
  const flatten = (change: Change): Cell[] => [
    change.kind,
    change.at,
    change.changed.join(", ") || null,
    ...change.key,
    ...changes.valueColumns.flatMap((_, index) => [change.old?.[index] ?? null, change.new?.[index] ?? null]),
  ];
  const select = (range: string): string =>
    `SELECT ${changeJson(changes)} FROM (${matching(changes, filter)} ${range}) c`;
  return {
    fields: [...own.map(renamed), ...keys, ...values.map(renamed)],
    page: async (access, offset, limit) =>
      (await readChanges(home, access, select(`OFFSET ${offset} LIMIT ${limit}`))).map(flatten),
    count: async (access) => {
      const sql = `SELECT count(*) FROM ${changes.relation} c WHERE ${filterSql(changes, filter)}`;
      return home.run(access, (db) => db.count(sql));
    },
    stream: (access, each) =>
      home.run(access, (db) => db.stream(select(""), ({ rows }) => each(rows.map(parseChange).map(flatten)))),
  };
}
