/** Run by the build: writes a practice warehouse, ready made, to the file given. */
import { mkdtempSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { embeddedServer } from "../warehouse/embedded/embedded-server.ts";
import { packFolder } from "../warehouse/embedded/seed.ts";
import { openWarehouse } from "../warehouse/lanes/lane-warehouse.ts";
import { ensureDemo } from "./ensure-demo.ts";

/** Ample for the two checkpoints that follow the switch. */
const LOG_BYTES = 1 << 16;

const folder = mkdtempSync(join(tmpdir(), "yore-seed-"));
try {
  const { signal } = new AbortController();
  // No one else knows this folder, and SQLite may not be compiled yet.
  const warehouse = await openWarehouse(embeddedServer(folder, { reset: false, lock: () => () => {} }), signal);
  const segment = await ensureDemo({ warehouse, signal, progress: (): void => {} })
    .then(() =>
      warehouse.use("plan", signal, async (db) => {
        await db.script("SELECT pg_switch_wal(); CHECKPOINT");
        return (await db.one<{ name: string }>("SELECT redo_wal_file AS name FROM pg_control_checkpoint()")).name;
      }),
    )
    .finally(() => warehouse.close());

  // After a clean stop the server needs only its last checkpoint from the log, which is half of the folder.
  const log = join(folder, "data", "pg_wal");
  for (const name of readdirSync(log)) if (/^[\dA-F]{24}$/.test(name) && name !== segment) rmSync(join(log, name));
  const { size } = statSync(join(log, segment));
  for (const length of [LOG_BYTES, size]) truncateSync(join(log, segment), length);
  writeFileSync(process.argv[2] as string, packFolder(join(folder, "data")));
} finally {
  rmSync(folder, { recursive: true, force: true });
}
