import type { TableName } from "./sql.ts";

/** A value as PostgreSQL's text, or SQL NULL. */
export type Cell = string | null;

export interface Field {
  readonly name: string;
  /** Drawn right-aligned, and exported without a formula guard. */
  readonly numeric: boolean;
  /** A date or timestamp, or a boolean: a spreadsheet gets it typed. */
  readonly type?: "time" | "boolean";
}

/** A column of a query. A domain is given as its base type. */
export interface TypedField {
  readonly name: string;
  readonly typeOid: number;
  readonly modifier: number;
}

export interface Result {
  readonly fields: readonly Field[];
  readonly rows: Cell[][];
  /** Rows returned or written, CREATE TABLE AS included. */
  readonly rowCount: number;
  readonly command: string;
}

/**
 * One lane's connection, for the length of one `Warehouse.use`. A statement that the server rejects throws
 * `SqlError`; a lost connection throws the refusal `connection_lost`, and a cancel the refusal `cancelled`.
 */
export interface Connection {
  /** Changes when the lane reconnects, which loses its temporary tables. */
  readonly session: number;
  /** As in server_version_num: 150004. */
  readonly serverVersion: number;
  /** Cancels this `use`. */
  readonly signal: AbortSignal;
  /** One statement, by the extended protocol, so it is safe around a user's SQL. */
  query(sql: string, parameters?: readonly Cell[]): Promise<Result>;
  /** Like `query`, with each row parsed from JSON: numbers, booleans and arrays arrive typed. For yore's own facts. */
  records<T>(sql: string, parameters?: readonly Cell[]): Promise<T[]>;
  /** The record of a query that always gives one. */
  one<T>(sql: string, parameters?: readonly Cell[]): Promise<T>;
  /** The first cell of a query that always gives a row, as a number. NULL is 0. */
  count(sql: string, parameters?: readonly Cell[]): Promise<number>;
  /** The columns of a table's name or a SELECT in brackets, for which no row is read and nothing is created. */
  describe(select: string): Promise<TypedField[]>;
  /** Several statements of yore's own in one round trip. Never a user's SQL. */
  script(sql: string): Promise<void>;
  /** A result of any size in batches; the first batch comes even when there are no rows. */
  stream(sql: string, each: (batch: Result) => void | Promise<void>): Promise<void>;
  /** Bulk-loads batches of text values into the named columns. */
  load(table: TableName, columns: readonly string[], batches: AsyncIterable<readonly Cell[][]>): Promise<void>;
  /**
   * Runs one `COPY … TO STDOUT`, by the extended protocol, and gives its row count. Each piece holds whole rows in
   * UTF-8, and is `each`'s to keep. The server waits for a slow `each`, and is stopped by one that throws.
   */
  copyOut(sql: string, each: (bytes: Buffer) => void | Promise<void>): Promise<number>;
  /** Adds whole rows in COPY's text format to the named columns. */
  copyIn(table: TableName, columns: readonly string[], bytes: Buffer): Promise<void>;
  /**
   * READ COMMITTED unless `begin` says otherwise; `begin` may hold several statements. Rolls back on a throw.
   * A connection lost during COMMIT throws the refusal `commit_unknown`.
   */
  transaction<T>(work: () => Promise<T>, begin?: string): Promise<T>;
  /** Inside a transaction: a throw rolls back only this work, and is thrown on. */
  savepoint<T>(work: () => Promise<T>): Promise<T>;
  /** Hears the server's notices and warnings, such as "NOTICE: …", until this `use` ends. */
  onNotice(listener: (text: string) => void): void;
}

/** `browse` is for short reads, `read` for long ones, so that neither waits for the other. */
export type Lane = "browse" | "read" | "repl" | "plan";

export interface WarehouseInfo {
  /** `analyst@dwh` */
  readonly label: string;
  readonly user: string;
  readonly database: string;
  /** Connects again when given to `--db`. It never holds a password. */
  readonly address: string;
  readonly serverVersion: number;
  readonly embedded: boolean;
}

/** The one owner of connections. */
export interface Warehouse {
  readonly info: WarehouseInfo;
  /**
   * Runs work alone on a lane, connecting or reconnecting first if need be. An abort cancels the statement on the
   * server. Never call it from inside another `use`: the embedded server has one session for all lanes.
   */
  use<T>(lane: Lane, signal: AbortSignal, work: (db: Connection) => Promise<T>): Promise<T>;
  /** The state that the last statement left the REPL lane in. */
  replTransaction(): "idle" | "open" | "failed";
  /** Use `siblingOf`. */
  sibling?(): Warehouse | undefined;
  close(): Promise<void>;
}

/**
 * Lanes of its own on the same server with the same login, which connect when first used. The embedded server has
 * one session, so there they are `warehouse`'s, and work takes turns. Closing a sibling leaves `warehouse` open.
 */
export function siblingOf(warehouse: Warehouse): Warehouse {
  return (
    warehouse.sibling?.() ?? {
      info: warehouse.info,
      use: (lane, signal, work) => warehouse.use(lane, signal, work),
      replTransaction: () => warehouse.replTransaction(),
      close: async (): Promise<void> => {},
    }
  );
}

/** What anything that talks to the warehouse is given. */
export interface Access {
  readonly warehouse: Warehouse;
  readonly signal: AbortSignal;
  /** Names the step now starting, such as "Comparing source and target". */
  progress(step: string): void;
}

/** Rows that stay in the warehouse until a page, or all of them, are asked for. */
export interface Rows {
  readonly fields: readonly Field[];
  page(access: Access, offset: number, limit: number): Promise<Cell[][]>;
  count(access: Access): Promise<number>;
  stream(access: Access, each: (rows: Cell[][]) => void | Promise<void>): Promise<void>;
  /** Every row in COPY's text format, which is far quicker than `stream`. Gives their count. */
  copy?(access: Access, each: (bytes: Buffer) => void | Promise<void>): Promise<number>;
}
