import type { Definition } from "../../definition/definition.ts";
import { historySettings } from "../../history/index.ts";
import { Refusal } from "../../refusal.ts";
import { timeInName } from "../../source/files/file-date.ts";
import { describeSource, openSource } from "../../source/open-source.ts";
import { readOnly } from "../../source/read-only.ts";
import type { Source } from "../../source/source.ts";
import { suggestNearest } from "../../text/nearest.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { resolveTableName } from "../../warehouse/catalog/table-name.ts";
import { Scratch } from "../../warehouse/scratch.ts";
import type { Access, Connection, Lane } from "../../warehouse/warehouse.ts";
import { connectSource } from "../connect.ts";

export interface SourceRows {
  readonly db: Connection;
  readonly relation: string;
  /** With several files: the column that numbers each row's file, in order of time if their names tell it. */
  readonly file: readonly Column[];
}

/** A definition's source, before there is a plan. */
export interface ExaminedSource {
  readonly described: Source;
  /** Runs work read-only on the source's rows. Files are loaded for it, once. */
  read<T>(work: (rows: SourceRows) => Promise<T>): Promise<T>;
}

/** Runs work in the database that has the source. */
export async function atSource<A extends Access, T>(
  access: A,
  sourceDb: string | undefined,
  work: (there: A) => Promise<T>,
): Promise<T> {
  if (!sourceDb) return work(access);
  const warehouse = await connectSource(sourceDb, access);
  try {
    return await work({ ...access, warehouse });
  } finally {
    await warehouse.close();
  }
}

export function examineSource<T>(
  access: Access,
  lane: Lane,
  definition: Definition,
  work: (source: ExaminedSource) => Promise<T>,
): Promise<T> {
  const { source, sourceDb, csv, duplicates, loopQuery } = definition;
  // Another database's table is examined where it is. Anything more needs temporary objects, so it is copied here.
  const isAsItIs =
    source.kind === "table" && !loopQuery && !duplicates && Object.keys({ ...csv.rename, ...csv.types }).length === 0;
  const examined = isAsItIs ? { ...definition, sourceDb: undefined } : definition;
  return atSource(access, isAsItIs ? sourceDb : undefined, ({ warehouse, signal }) =>
    warehouse.use(lane, signal, (db) => examine(db, access, examined, work)),
  );
}

async function examine<T>(
  db: Connection,
  access: Access,
  definition: Definition,
  work: (source: ExaminedSource) => Promise<T>,
): Promise<T> {
  const timeZone = definition.timeZone ?? (await db.query("SHOW TimeZone")).rows.join();
  const [describing, reading] = [new Scratch(), new Scratch()];
  const isWhole =
    definition.source.kind !== "files" && !definition.loopQuery && !definition.sourceDb && !definition.duplicates;
  return db.transaction(
    async () => {
      const request = {
        target: await resolveTableName(db, definition.target),
        targetColumns: [],
        keyColumns: definition.keyColumns,
        atFilename: hasDatedFiles(definition),
        eachFile: definition.source.kind === "files" && definition.source.paths.length > 1,
        progress: (step: string): void => access.progress(step),
      };
      const described = await describeSource(db, definition, { ...request, scratch: describing });
      // The reader knows a header by the key's names, and any column that every file has will do for that.
      const lacking = described.dated?.files.flatMap(({ missing }) => missing) ?? [];
      const common = namesOf(described.columns).filter((name) => !lacking.includes(name));
      const keyColumns = definition.keyColumns ?? common.slice(0, 1);
      let opened = isWhole ? described : undefined;
      const result = await work({
        described,
        async read<R>(use: (rows: SourceRows) => Promise<R>): Promise<R> {
          opened ??= await openSource(db, definition.keyColumns ? definition : withEveryRow(definition), {
            ...request,
            keyColumns,
            scratch: reading,
          });
          const relation = opened.skipped ? `(SELECT * FROM ${described.relation} s LIMIT 0)` : opened.relation;
          const file = opened.dated
            ? [{ ...(opened.columns[0] as Column), ...INTEGER, name: opened.dated.column }]
            : [];
          return readOnly(db, () => use({ db, relation, file }));
        },
      });
      await reading.drop(db);
      await describing.drop(db);
      return result;
    },
    `BEGIN; ${historySettings(timeZone)}`,
  );
}

/** The column that stands in for an unknown key must not cost a row: the row may be the one that refutes a guess. */
function withEveryRow(definition: Definition): Definition {
  const doubtfulRows = { ...definition.csv.doubtfulRows, empty_key: "load", shortened_key: "load" };
  return { ...definition, duplicates: undefined, csv: { ...definition.csv, doubtfulRows } };
}

const INTEGER: Partial<Column> = {
  baseType: "integer",
  category: "N",
  domain: false,
  equality: { kind: "operator", schema: "pg_catalog" },
};

function hasDatedFiles({ source, atFilename, csv }: Definition): boolean {
  if (source.kind !== "files" || atFilename !== undefined) return atFilename ?? false;
  try {
    return (
      source.paths.length > 1 &&
      new Set(source.paths.map((path) => timeInName(path, csv.dateOrder))).size === source.paths.length
    );
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
}

/** The columns that a person named. */
export function columnsNamed({ described }: ExaminedSource, names: readonly (string | undefined)[]): Column[] {
  const { label, columns } = described;
  return names.flatMap((name) => {
    const column = name === undefined ? [] : matchColumn(columns, name);
    if (column) return column;
    const fix = suggestNearest(name as string, namesOf(columns));
    throw new Refusal({ code: "unknown_column", cause: `${label} has no column ${name}.`, fix });
  });
}
