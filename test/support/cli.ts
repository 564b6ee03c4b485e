import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { inject } from "vitest";

export interface CliOptions {
  env?: Record<string, string | undefined>;
  input?: string;
  cwd?: string;
}

/** The built program's path. The first test of a run that needs it builds it. */
export function cliPath() {
  const folder = join(inject("runFolder"), "dist");
  if (!existsSync(folder)) {
    const draft = `${folder}-${process.pid}`;
    execFileSync(process.execPath, [fileURLToPath(new URL("../../.scripts/build.mjs", import.meta.url)), draft]);
    try {
      renameSync(draft, folder);
    } catch (error) {
      // Another test file may have been quicker.
      if (!existsSync(folder)) throw error;
    }
  }
  return join(folder, "yore.mjs");
}

/** Starts yore with its input left open, for tests that talk to it or signal it. */
export function startYore(args: string[], { env, cwd }: CliOptions = {}) {
  const child = spawn(process.execPath, [cliPath(), ...args], { cwd, env: { ...process.env, ...env } });
  // yore may exit without reading its input.
  child.stdin.on("error", () => {});
  const done = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).then(
    ([stdout, stderr, [code]]) => ({ code: code as number | null, stdout, stderr }),
  );
  return { child, done };
}

export function yore(args: string[], options: CliOptions = {}) {
  const { child, done } = startYore(args, options);
  child.stdin.end(options.input);
  return done;
}
