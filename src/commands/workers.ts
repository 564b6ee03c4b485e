import { siblingOf } from "../warehouse/warehouse.ts";
import type { Context } from "./context.ts";

/** Two keep a server busy while the other waits on the network, and leave its cores to everyone else. */
export const DEFAULT_JOBS = 2;

/** Works on what `next` gives until it gives nothing, `jobs` at a time. Each further job has its own connections. */
export async function workThrough<T>(
  context: Context,
  jobs: number,
  next: () => T | undefined,
  work: (item: T, context: Context) => Promise<void>,
): Promise<void> {
  const further = Array.from({ length: context.warehouse.info.embedded ? 0 : jobs - 1 }, () =>
    siblingOf(context.warehouse),
  );
  const workers = [context.warehouse, ...further].map(async (warehouse) => {
    for (let item = next(); item !== undefined; item = next()) await work(item, { ...context, warehouse });
  });
  await Promise.allSettled(workers);
  await Promise.allSettled(further.map((warehouse) => warehouse.close()));
  await Promise.all(workers);
}
