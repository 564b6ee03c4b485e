import type { Context } from "../commands/context.ts";
import type { Warehouse } from "../warehouse/warehouse.ts";

/**
 * Reads the catalog as the REPL's SQL sees it, with its search_path, role and temporary tables.
 * An open transaction is left alone, since a read that fails would spoil it.
 */
export function inOwnSession(context: Context): Context {
  const { warehouse } = context;
  if (warehouse.replTransaction() !== "idle") return context;
  const onReplLane: Warehouse = {
    info: warehouse.info,
    use: (_lane, signal, work) => warehouse.use("repl", signal, work),
    replTransaction: () => warehouse.replTransaction(),
    close: () => warehouse.close(),
  };
  return { ...context, warehouse: onReplLane };
}
