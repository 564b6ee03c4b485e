import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { bundle, workerEntry } from "../../.scripts/bundle.mjs";
import { postgresBin, startServer } from "./server.ts";

declare module "vitest" {
  interface ProvidedContext {
    /** A superuser's connection to the real server; empty when the tests run on the embedded one. */
    serverUrl: string;
    /** Removed after the run. It lies in node_modules, so that a bundle there finds its dependencies. */
    runFolder: string;
  }
}

export default async function setup(project: TestProject) {
  const cache = join(project.config.root, "node_modules", ".cache");
  mkdirSync(cache, { recursive: true });
  const runFolder = mkdtempSync(join(cache, "yore-test-"));
  await bundle(workerEntry, runFolder);
  const server = !process.env.YORE_TEST_DB && postgresBin ? await startServer() : undefined;
  project.provide("serverUrl", process.env.YORE_TEST_DB || server?.url || "");
  project.provide("runFolder", runFolder);
  return async () => {
    await server?.stop();
    rmSync(runFolder, { recursive: true, force: true });
  };
}
