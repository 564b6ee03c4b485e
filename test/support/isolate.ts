// Runs before each test file, so that no test sees the developer's own warehouse or session history.
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { inject, vi } from "vitest";

// Node 20 cannot run the worker's TypeScript, so the source under test uses the one that the global setup built.
vi.mock("../../src/warehouse/embedded/worker-file.ts", () => ({
  workerFile: join(inject("runFolder"), "embedded-worker.mjs"),
}));

for (const name of Object.keys(process.env)) {
  if (/^PG[A-Z]|^DATABASE_URL$/.test(name)) delete process.env[name];
}
process.env.YORE_HOME = mkdtempSync(join(inject("runFolder"), "home-"));
