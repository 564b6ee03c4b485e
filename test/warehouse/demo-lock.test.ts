import { expect, onTestFinished, test } from "vitest";
import { startYore, yore } from "../support/cli.ts";

const repl = ["repl", "--db", "demo", "--csv"];

test("a second process is kept out of the practice warehouse, and a killed one leaves it free and whole", async () => {
  const first = startYore(repl);
  onTestFinished(() => void first.child.kill("SIGKILL"));
  let printed = "";
  first.child.stdout.on("data", (bytes) => {
    printed += bytes;
  });
  first.child.stdin.write(`\\write on
    CREATE TABLE mine AS SELECT 'committed' AS state;
    BEGIN;
    INSERT INTO mine VALUES ('pending') RETURNING state;\n`);
  await expect.poll(() => printed, { timeout: 100_000 }).toContain("pending");

  for (const args of [
    ["tables", "--db", "demo"],
    ["demo", "--reset"],
  ]) {
    const second = await yore([...args, "--json"]);
    expect(second.code).toBe(1);
    expect(JSON.parse(second.stdout).errors).toMatchObject([{ code: "demo_in_use", retryable: true }]);
  }

  first.child.kill("SIGKILL");
  await first.done;
  expect(await yore(repl, { input: "TABLE mine;" })).toMatchObject({ code: 0, stdout: "state\ncommitted\n" });
});
