import type { Connection } from "../warehouse/warehouse.ts";

/** Inside this work the server lets only temporary tables be written. The savepoint's end lifts that again. */
export function readOnly<T>(db: Connection, work: () => Promise<T>): Promise<T> {
  return db.savepoint(async () => {
    await db.script("SET LOCAL transaction_read_only = on");
    return work();
  });
}
