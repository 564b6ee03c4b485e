/** The ways in which a statement and its rows cross the wire. */
import { finished } from "node:stream/promises";
import type pg from "pg";
import { from as copyFrom } from "pg-copy-streams";
import Cursor from "pg-cursor";
import type { Cell, Result } from "../warehouse.ts";

/** int8, int2, int4, oid, float4, float8, numeric. The server reports a domain as its base type. */
const NUMERIC_TYPES = new Set([20, 21, 23, 26, 700, 701, 1700]);
const BATCH_ROWS = 2000;
const COPY_SPECIAL = /[\\\t\n\r]/;
const COPY_ESCAPES: Readonly<Record<string, string>> = { "\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r" };

function toResult({ fields, rows, rowCount, command }: pg.QueryResult): Result {
  return {
    fields: fields.map(({ name, dataTypeID }) => ({ name, numeric: NUMERIC_TYPES.has(dataTypeID) })),
    rows,
    rowCount: fields.length > 0 ? rows.length : (rowCount ?? 0),
    command: command ?? "",
  };
}

export async function queryOnce(client: pg.Client, text: string, values: readonly unknown[]): Promise<Result> {
  const config = { text, values: [...values], rowMode: "array", queryMode: "extended" };
  return toResult(await client.query(config));
}

export async function queryInBatches(
  client: pg.Client,
  text: string,
  each: (batch: Result) => void | Promise<void>,
): Promise<void> {
  const cursor = client.query(new Cursor(text, [], { rowMode: "array" }));
  const read = (): Promise<Result> =>
    new Promise((resolve, reject) => {
      cursor.read(BATCH_ROWS, (error, _, result) => (error ? reject(error) : resolve(toResult(result))));
    });
  for (let more = true; more; ) {
    const batch = await read();
    more = batch.rows.length === BATCH_ROWS;
    try {
      await each(batch);
    } catch (error) {
      await cursor.close();
      throw error;
    }
  }
}

export async function copyIn(client: pg.Client, copySql: string, rows: readonly Cell[][]): Promise<void> {
  const text = rows.map((row) => `${row.map(copyText).join("\t")}\n`).join("");
  await finished(client.query(copyFrom(copySql)).end(text));
}

function copyText(cell: Cell): string {
  if (cell === null) return "\\N";
  // Few cells need escapes, and looking first halves the time.
  return COPY_SPECIAL.test(cell)
    ? Array.from(cell, (character) => COPY_ESCAPES[character] ?? character).join("")
    : cell;
}
