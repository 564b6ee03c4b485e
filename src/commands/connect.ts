import { join } from "node:path";
import { ensureDemo } from "../demo/ensure-demo.ts";
import { yoreHome } from "../text/home.ts";
import { networkServer } from "../warehouse/connect/network-server.ts";
import { resolveSettings } from "../warehouse/connect/settings.ts";
import { openWarehouse } from "../warehouse/lanes/lane-warehouse.ts";
import type { Access, Warehouse } from "../warehouse/warehouse.ts";

type Opening = Omit<Access, "warehouse">;

export interface ConnectRequest extends Opening {
  /** A URL, `key=value` text, a database's name, or `demo`. */
  readonly db?: string;
  /** Typed at a prompt. It counts before every other password. */
  readonly password?: string;
  /** Makes the practice warehouse anew. */
  readonly reset?: boolean;
}

const NAMING_VARIABLES = ["DATABASE_URL", "PGHOST", "PGHOSTADDR", "PGPORT", "PGDATABASE", "PGUSER", "PGSERVICE"];

/** Whether anything says which warehouse to use. */
export function isConfigured(db?: string): boolean {
  return Boolean(db) || NAMING_VARIABLES.some((name) => process.env[name]);
}

export async function connect({ db, password, reset = false, signal, progress }: ConnectRequest): Promise<Warehouse> {
  if (db === "demo") return openDemo({ reset, signal, progress });
  const settings = resolveSettings(db, process.env, password);
  progress(`Connecting to ${settings.user}@${settings.database}`);
  return openWarehouse(networkServer(settings), signal);
}

/** Opens a definition's `source_db`, to browse it or pick a table. The caller closes it. */
export async function connectSource(sourceDb: string, { signal, progress }: Opening): Promise<Warehouse> {
  const { openSourceDb } = await import("../source/remote/source-db.ts");
  return openSourceDb(sourceDb, "source_db", signal, progress);
}

/** Opens the practice warehouse, and fills it on first use or after a reset. */
export async function openDemo({ reset, signal, progress }: Opening & { readonly reset: boolean }): Promise<Warehouse> {
  progress("Starting the practice warehouse");
  const { embeddedServer } = await import("../warehouse/embedded/embedded-server.ts");
  const warehouse = await openWarehouse(embeddedServer(join(yoreHome(), "demo"), { reset }), signal);
  try {
    await ensureDemo({ warehouse, signal, progress });
    return warehouse;
  } catch (error) {
    await warehouse.close();
    throw error;
  }
}
