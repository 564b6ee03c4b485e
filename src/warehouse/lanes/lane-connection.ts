import pg from "pg";
import { Refusal } from "../../refusal.ts";
import { fromCopyText, toCopyText } from "../copy-text.ts";
import { cancelled, commitUnknown } from "../interruptions.ts";
import { embedded, ident, qualified, type TableName } from "../sql.ts";
import { SqlError } from "../sql-error.ts";
import type { Cell, Connection, Result, TypedField } from "../warehouse.ts";
import { copyIn, copyOut, describeOnce, queryInBatches, queryOnce } from "./exchanges.ts";
import type { Link } from "./link.ts";

export interface LaneRules {
  /** Limits every statement. */
  readonly timeoutSeconds?: number;
  /** The embedded server dies on COPY FROM STDIN. */
  readonly canCopy: boolean;
}

/** A busy server needs time to remove large temporary tables. */
const ROLLBACK_PATIENCE_MS = 30_000;
const CLIENT_COPY = /^\s*(?:(?:--|\/\*).*)?\bcopy\b.*\b(?:from|to)\s+std(?:in|out)\b/is;

export class LaneConnection implements Connection {
  readonly session: number;
  readonly serverVersion: number;
  private readonly link: Link;
  readonly signal: AbortSignal;
  private readonly rules: LaneRules;
  private inTransaction = false;

  constructor(link: Link, signal: AbortSignal, rules: LaneRules) {
    this.session = link.session;
    this.serverVersion = link.serverVersion;
    this.link = link;
    this.signal = signal;
    this.rules = rules;
  }

  async query(sql: string, parameters: readonly Cell[] = []): Promise<Result> {
    refuseClientCopy(sql);
    return this.limited(sql, (client) => queryOnce(client, sql, parameters));
  }

  async records<T>(sql: string, parameters: readonly Cell[] = []): Promise<T[]> {
    const asJson = `WITH yore_record AS ${embedded(sql)} SELECT to_json(yore_record.*) FROM yore_record`;
    const { rows } = await this.query(asJson, parameters);
    return rows.map(([json]) => JSON.parse(json as string));
  }

  async one<T>(sql: string, parameters?: readonly Cell[]): Promise<T> {
    return firstOf(await this.records<T>(sql, parameters), sql);
  }

  async count(sql: string, parameters?: readonly Cell[]): Promise<number> {
    return Number(firstOf((await this.query(sql, parameters)).rows, sql)[0]);
  }

  describe(select: string): Promise<TypedField[]> {
    const sql = `SELECT * FROM ${select} q LIMIT 0`;
    return this.limited(sql, (client) => describeOnce(client, sql));
  }

  async script(sql: string): Promise<void> {
    await this.limited(sql, (client) => client.query(sql));
  }

  async stream(sql: string, each: (batch: Result) => void | Promise<void>): Promise<void> {
    refuseClientCopy(sql);
    await this.limited(sql, (client) =>
      queryInBatches(client, sql, (batch) => {
        // Between batches the server is idle, and has nothing to cancel.
        if (this.signal.aborted) throw cancelled();
        return each(batch);
      }),
    );
  }

  async load(table: TableName, columns: readonly string[], batches: AsyncIterable<readonly Cell[][]>): Promise<void> {
    const write = await this.batchWriter(table, columns);
    // The server takes one batch while the next is being made.
    let writing: Promise<unknown> | undefined;
    try {
      for await (const batch of batches) {
        await writing;
        if (batch.length > 0) writing = write(batch);
        writing?.catch(() => {});
      }
    } finally {
      await writing;
    }
  }

  async copyOut(sql: string, each: (bytes: Buffer) => void | Promise<void>): Promise<number> {
    const failed = new AbortController();
    // The embedded server has sent all its rows by then, and a cancel would only drop its session.
    const signal = this.rules.canCopy ? AbortSignal.any([this.signal, failed.signal]) : this.signal;
    let over = false;
    let taking: Promise<void> | undefined;
    const take = async (bytes: Buffer): Promise<void> => {
      try {
        if (!over && !failed.signal.aborted && !this.signal.aborted) await each(bytes);
      } catch (error) {
        failed.abort(error);
      }
    };
    const exchange = (client: pg.Client): Promise<number> => copyOut(client, sql, (bytes) => (taking = take(bytes)));
    try {
      const rowCount = await this.limited(sql, exchange, signal);
      if (failed.signal.aborted || this.signal.aborted) throw cancelled();
      return rowCount;
    } catch (error) {
      over = true;
      await taking;
      throw failed.signal.aborted ? failed.signal.reason : error;
    }
  }

  async copyIn(table: TableName, columns: readonly string[], bytes: Buffer): Promise<void> {
    if (this.rules.canCopy) return this.copyText(table, columns, bytes);
    const write = await this.batchWriter(table, columns);
    await write(fromCopyText(bytes.toString()));
  }

  async transaction<T>(work: () => Promise<T>, begin = "BEGIN ISOLATION LEVEL READ COMMITTED"): Promise<T> {
    const { timeoutSeconds } = this.rules;
    const opening = timeoutSeconds ? `${begin};SET LOCAL statement_timeout = ${timeoutSeconds * 1000}` : begin;
    this.inTransaction = true;
    try {
      await this.script(opening);
      const result = await work();
      await this.commit();
      return result;
    } catch (error) {
      if (this.link.transaction !== "idle") await this.rollBack("ROLLBACK");
      throw error;
    } finally {
      this.inTransaction = false;
    }
  }

  async savepoint<T>(work: () => Promise<T>): Promise<T> {
    await this.script("SAVEPOINT yore");
    try {
      const result = await work();
      await this.script("RELEASE yore");
      return result;
    } catch (error) {
      await this.rollBack("ROLLBACK TO yore; RELEASE yore");
      throw error;
    }
  }

  onNotice(listener: (text: string) => void): void {
    this.link.onNotice = listener;
  }

  /** It runs after an abort too. Only then is someone waiting for it to give up. */
  private rollBack(sql: string): Promise<void> {
    return this.link.runOrDrop(sql, this.signal.aborted ? undefined : ROLLBACK_PATIENCE_MS);
  }

  private async commit(): Promise<void> {
    // The server would answer this COMMIT by rolling back, with no error.
    if (this.link.transaction === "failed") throw new Error("A transaction went on after a failed statement.");
    let sent = false;
    try {
      await this.send("COMMIT", (client) => {
        sent = true;
        return client.query("COMMIT");
      });
    } catch (error) {
      throw sent && this.link.lost ? commitUnknown() : error;
    }
  }

  private copyText(table: TableName, columns: readonly string[], text: string | Buffer): Promise<void> {
    const copy = `COPY ${columnsOf(table, columns)} FROM STDIN`;
    return this.send(copy, (client) => copyIn(client, copy, text));
  }

  private async batchWriter(
    table: TableName,
    columns: readonly string[],
  ): Promise<(batch: readonly Cell[][]) => Promise<unknown>> {
    if (this.rules.canCopy) return (batch) => this.copyText(table, columns, toCopyText(batch));
    // Types without their lengths, so that the INSERT refuses what a cast would cut.
    const { rows } = await this.query(
      "SELECT attname, format_type(atttypid, -1) FROM pg_attribute WHERE attrelid = $1::regclass",
      [qualified(table)],
    );
    const types = new Map(rows.map(([name, type]) => [name, type]));
    const values = columns.map((name, index) => `unnest($${index + 1}::text[])::${types.get(name) ?? "text"}`);
    const insert = `INSERT INTO ${columnsOf(table, columns)} SELECT ${values.join(", ")}`;
    return (batch) => {
      const arrays = columns.map((_, index) => batch.map((row) => row[index]));
      return this.send(insert, (client) => queryOnce(client, insert, arrays));
    };
  }

  /** The timeout is set for a transaction, never for the session, which a pooler hands on to others. */
  private limited<T>(sql: string, exchange: (client: pg.Client) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const send = (): Promise<T> => this.send(sql, exchange, signal);
    return this.rules.timeoutSeconds && !this.inTransaction ? this.transaction(send) : send();
  }

  private async send<T>(
    sql: string,
    exchange: (client: pg.Client) => Promise<T>,
    signal: AbortSignal = this.signal,
  ): Promise<T> {
    try {
      return await this.link.run(exchange, signal);
    } catch (error) {
      if (!(error instanceof pg.DatabaseError)) throw error;
      const { timeoutSeconds } = this.rules;
      if (!timeoutSeconds || error.code !== "57014") throw new SqlError(error, sql);
      const fix = `Browsing waits ${timeoutSeconds} s at most. Filter or sort by an indexed column, or use the REPL.`;
      throw new SqlError(error, sql, { code: "statement_timeout", fix, retryable: true });
    }
  }
}

function columnsOf(table: TableName, columns: readonly string[]): string {
  return `${qualified(table)} (${columns.map(ident).join(", ")})`;
}

function firstOf<T>([first]: readonly T[], sql: string): T {
  if (first === undefined) throw new Error(`No row came of: ${sql}`);
  return first;
}

function refuseClientCopy(sql: string): void {
  if (!CLIENT_COPY.test(sql)) return;
  const fix = "Load a file with --file, and export rows with --csv; or run this statement in psql.";
  throw new Refusal({ code: "unsupported_statement", cause: "COPY cannot use STDIN or STDOUT here.", fix });
}
