import { connectionLost } from "./interruptions.ts";
import { embedded } from "./sql.ts";
import type { Access, Cell, Connection, Field, Lane, Rows } from "./warehouse.ts";

export interface RowsQuery {
  readonly lane: Lane;
  readonly fields: readonly Field[];
  /** One SELECT. Pages are only stable if it has an ORDER BY. */
  readonly sql: string;
  /** Opens the transaction that each read runs in; read-only unless given. */
  readonly begin?: string;
  /** The `Connection.session` that holds the temporary tables which `sql` reads. */
  readonly session?: number;
}

export function queryRows({ lane, fields, sql, begin = "BEGIN READ ONLY", session }: RowsQuery): Rows {
  function read<T>(access: Access, on: Lane, work: (db: Connection) => Promise<T>): Promise<T> {
    return access.warehouse.use(on, access.signal, (db) => {
      if (session !== undefined && session !== db.session) throw connectionLost("these rows were staged on it");
      return db.transaction(() => work(db), begin);
    });
  }
  // Reading every row may outlast the browse lane's timeout, and would hold up the screen's short reads.
  const longLane = lane === "browse" && session === undefined ? "read" : lane;
  return {
    fields,
    page: (access: Access, offset: number, limit: number): Promise<Cell[][]> =>
      read(access, lane, async (db) => {
        const page = `SELECT * FROM ${embedded(sql)} AS page LIMIT ${limit} OFFSET ${offset}`;
        return (await db.query(page)).rows;
      }),
    count: (access: Access): Promise<number> =>
      read(access, longLane, (db) => db.count(`SELECT count(*) FROM ${embedded(sql)} AS counted`)),
    stream: (access: Access, each: (rows: Cell[][]) => void | Promise<void>): Promise<void> =>
      read(access, longLane, (db) => db.stream(sql, (batch) => each(batch.rows))),
    copy: (access, each) => read(access, longLane, (db) => db.copyOut(`COPY ${embedded(sql)} TO STDOUT`, each)),
  };
}
