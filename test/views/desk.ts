import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { cliPath, yore } from "../support/cli.ts";
import { type Launch, launch } from "./terminal.ts";

/** One user at one desk: a working folder and a session history of their own, for the length of a test. */
export function desk(url: string) {
  const cwd = mkdtempSync(join(tmpdir(), "yore-desk-"));
  const env = { YORE_HOME: join(cwd, ".state") };
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  return {
    cwd,
    open({ args = ["--db", url], ...rest }: Partial<Launch> = {}) {
      const workbench = launch({ ...rest, program: cliPath(), args, cwd, env: { ...env, ...rest.env } });
      onTestFinished(async () => void (await workbench.stop()));
      return workbench;
    },
    define(name: string, yaml: string) {
      mkdirSync(join(cwd, "histories"), { recursive: true });
      writeFileSync(join(cwd, "histories", `${name}.yaml`), yaml);
    },
    read: (path: string) => readFileSync(join(cwd, path), "utf8"),
    async apply(...args: string[]) {
      const { code, stderr } = await yore(["apply", ...args, "--yes", "--db", url], { cwd, env });
      if (code !== 0) throw new Error(stderr);
    },
  };
}
