import type { Connection } from "../../warehouse/warehouse.ts";

const everyMs = 500;

/** Waits for work that leaves the server idle. Asking it now and then keeps the transaction open, and hears a cancel. */
export async function keepingAlive<T>(db: Connection, work: Promise<T>): Promise<T> {
  const done = work.then(
    () => true,
    () => true,
  );
  for (;;) {
    let timer: NodeJS.Timeout | undefined;
    const over = await Promise.race([done, new Promise((resolve) => (timer = setTimeout(resolve, everyMs)))]);
    clearTimeout(timer);
    if (over) return work;
    await db.script("SELECT");
  }
}
