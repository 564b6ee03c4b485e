import type { Definition } from "../../definition/definition.ts";
import { type Refusal, refuseAt } from "../../refusal.ts";
import type { SqlToken } from "../../text/sql-tokens.ts";
import { requireTable } from "../../warehouse/catalog/describe-table.ts";
import type { Table } from "../../warehouse/catalog/table.ts";
import { displayName, embedded, qualified, type TableName } from "../../warehouse/sql.ts";
import type { Connection, TypedField } from "../../warehouse/warehouse.ts";
import { locatedError, onOwnLines } from "../located-sql.ts";
import { runLoop } from "../loop.ts";
import { oneSelect } from "../one-select.ts";
import { fillTargetNames } from "../target-names.ts";
import { fillVariables, type LoopRow, usesVariables } from "../variables.ts";

/** What a definition reads in the other database. */
export interface RemoteRows {
  readonly label: string;
  readonly fields: readonly TypedField[];
  /** Each can follow FROM, and gives some of the rows. */
  readonly parts: readonly string[];
  /** The loop query, which can follow FROM too. */
  readonly loop: string | undefined;
  readonly table: Table | undefined;
}

const FIELDS = `SELECT attname AS name, atttypid::bigint AS "typeOid", atttypmod AS modifier
  FROM pg_attribute WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum`;

/** Creates nothing there, so a standby will do. Undefined when the rows are to be read and the loop has none. */
export async function findRemoteRows(
  remote: Connection,
  definition: Definition,
  target: TableName,
  read: boolean,
): Promise<RemoteRows | undefined> {
  const { source, loopQuery } = definition;
  const place = (option: string): string => definition.locate?.(option) ?? option;
  const filled = (text: string, option: string): string => fillTargetNames(text, target, place(option));
  const select = (sql: string, option: string): SqlToken[] => oneSelect(filled(sql, option), option, place(option));

  const query = source.kind === "query" ? select(source.sql, "query") : [];
  const repeated = read && usesVariables(query);
  const loopTokens = loopQuery ? select(loopQuery, "loop_query") : undefined;
  const looped = loopTokens && (await runLoop(remote, loopTokens, repeated, place("loop_query")));
  if (read && looped?.rows.length === 0) return undefined;
  const loop = loopTokens && embedded(loopTokens.map((token) => token.text).join(""));

  if (source.kind === "table") {
    const table = await requireTable(remote, filled(source.name, "source"), place("source"));
    const fields = await remote.records<TypedField>(FIELDS, [table.oid]);
    return { label: displayName(table), fields, parts: [qualified(table)], loop, table };
  }
  const partFor = (row: LoopRow): string => onOwnLines(fillVariables(query, row, place("query")));
  const first = partFor(looped?.rows[0] ?? looped?.blank ?? []);
  const fields = await describeQuery(remote, first, place("query"));
  const parts = looped && repeated ? looped.rows.map(partFor) : [first];
  return { label: "query", fields, parts, loop, table: undefined };
}

async function describeQuery(remote: Connection, select: string, place: string): Promise<TypedField[]> {
  const refuse = (cause: string, fix: string): Refusal => refuseAt(place, { code: "bad_query", cause, fix });
  const fields = await remote
    .savepoint(() => remote.describe(select))
    .catch(async (error: unknown) => {
      throw await locatedError(remote, error, place, true);
    });
  const names = fields.map((field) => field.name);
  const fix = "List the columns after SELECT, and give each its own name with AS.";
  const doubtful = names.findIndex((name, index) => name === "?column?" || names.indexOf(name) < index);
  if (doubtful >= 0) throw refuse(`Column ${doubtful + 1} of the query has no name of its own.`, fix);
  if (names.length === 0) throw refuse("The query has no columns.", fix);
  return fields;
}
