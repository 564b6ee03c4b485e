import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, inject, test } from "vitest";
import { cliPath } from "../support/cli.ts";

test("the ready-made practice warehouse is the one that starts, and takes a load", () => {
  const dist = join(inject("runFolder"), "seeded");
  cpSync(dirname(cliPath()), dist, { recursive: true });
  execFileSync(process.execPath, [".scripts/seed.mjs", dist]);
  const seeded = Date.now();
  const yore = (args: string[], input = "") =>
    execFileSync(process.execPath, [join(dist, "yore.mjs"), ...args, "--db", "demo"], { encoding: "utf8", input });

  expect(JSON.parse(yore(["apply", "product", "--yes", "--json"])).status).toBe("applied");
  // A cluster's identifier starts with the second in which it was made.
  const made = yore(["repl"], "SELECT 'at ' || (system_identifier >> 32) AS made FROM pg_control_system();");
  expect(Number(/at (\d{10})/.exec(made)?.[1]) * 1000).toBeLessThan(seeded - 1000);
}, 180_000);
