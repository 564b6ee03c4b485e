/** The ways in which a statement and its rows cross the wire. */
import { finished } from "node:stream/promises";
import pg from "pg";
import { from as copyFrom } from "pg-copy-streams";
import Cursor from "pg-cursor";
import type { Field, Result, TypedField } from "../warehouse.ts";

/** int8, int2, int4, oid, float4, float8, numeric. The server reports a domain as its base type. */
const NUMERIC_TYPES = new Set([20, 21, 23, 26, 700, 701, 1700]);
/** bool, date, timestamp, timestamptz */
const FIELD_TYPES: Readonly<Record<number, Field["type"]>> = {
  16: "boolean",
  1082: "time",
  1114: "time",
  1184: "time",
};
const BATCH_ROWS = 2000;
const PIECE_BYTES = 1 << 20;

function toResult({ fields, rows, rowCount, command }: pg.QueryResult): Result {
  return {
    fields: fields.map(({ name, dataTypeID }) => ({
      name,
      numeric: NUMERIC_TYPES.has(dataTypeID),
      type: FIELD_TYPES[dataTypeID],
    })),
    rows,
    rowCount: fields.length > 0 ? rows.length : (rowCount ?? 0),
    command: command ?? "",
  };
}

export async function queryOnce(client: pg.Client, text: string, values: readonly unknown[]): Promise<Result> {
  const config = { text, values: [...values], rowMode: "array", queryMode: "extended" };
  return toResult(await client.query(config));
}

export async function describeOnce(client: pg.Client, text: string): Promise<TypedField[]> {
  const config = { text, queryMode: "extended" };
  const { fields } = await client.query(config);
  return fields.map(({ name, dataTypeID, dataTypeModifier }) => ({
    name,
    typeOid: dataTypeID,
    modifier: dataTypeModifier,
  }));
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

/** `take` never rejects. pg-copy-streams is no use here: its simple protocol would run a second statement. */
export function copyOut(client: pg.Client, text: string, take: (bytes: Buffer) => Promise<void>): Promise<number> {
  const { stream } = client.connection;
  let piece = Buffer.alloc(0);
  let filled = 0;
  let taking = Promise.resolve();
  const handOn = (): void => {
    if (filled === 0) return;
    const bytes = piece.subarray(0, filled);
    // The next piece fills while this one is taken, and no more than that.
    stream.pause();
    taking = taking.then(() => {
      stream.resume();
      return take(bytes);
    });
  };
  const handleCopyData = ({ chunk: row }: { chunk: Buffer }): void => {
    if (filled + row.length > piece.length) {
      handOn();
      piece = Buffer.allocUnsafe(Math.max(PIECE_BYTES, row.length));
      filled = 0;
    }
    piece.set(row, filled);
    filled += row.length;
  };
  return new Promise((resolve, reject) => {
    const callback = (error: Error | undefined, result: pg.QueryResult): void => {
      if (error) {
        reject(error);
        return;
      }
      handOn();
      resolve(taking.then(() => result.rowCount ?? 0));
    };
    const config = { text, queryMode: "extended", callback };
    client.query(Object.assign(new pg.Query(config), { handleCopyData }));
  });
}

export async function copyIn(client: pg.Client, copySql: string, text: string | Buffer): Promise<void> {
  await finished(client.query(copyFrom(copySql)).end(text));
}
