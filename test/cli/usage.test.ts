import { expect, test } from "vitest";
import { shellCommands } from "../../src/cli/command-table.ts";
import { readRequest } from "../../src/cli/request.ts";
import { plain } from "../../src/format/style.ts";
import { yore } from "../support/cli.ts";

const read = (line: string) => readRequest(line.split(" "), { width: 80, style: plain });

test("every command is in the overview, and has help with examples", () => {
  for (const { name } of shellCommands) {
    expect(read("--help")).toEqual({ text: expect.stringContaining(`\n  ${name} `) });
    expect(read(`help ${name}`)).toEqual({ text: expect.stringContaining(`Examples:\n  yore ${name}`) });
  }
});

test("the shared options may come first, and --file repeats", () => {
  expect(read("--db plan --json apply x --file a --file b --lock-timeout 0.5")).toMatchObject({
    command: { name: "apply" },
    args: ["x"],
    flags: { db: "plan", json: true, file: ["a", "b"], lockTimeout: 0.5 },
  });
});

test.each([
  ["plna", "Did you mean plan?"],
  ["timeline", "Missing required argument 'def'"],
  ["runs a b", "Too many arguments"],
  ["apply a --yse", "Did you mean --yes?"],
  ["apply a --lock-timeout soon", "Give a number of seconds"],
  ["plan a --restate 1.5", "Give a whole number"],
  ["tables --csv --json", "cannot be used with"],
])("%s is refused", (line, message) => {
  expect(() => read(line)).toThrow(message);
});

test("a usage error exits 1, honours --json, and repeats no password", async () => {
  const { code, stdout, stderr } = await yore(["postgres://ana:s3cret@db/dwh", "--json"], {
    env: { NO_COLOR: "1", FORCE_COLOR: undefined },
  });
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    { status: "refused", errors: [{ code: "usage", retryable: false }] },
  ]);
  expect(stderr).toBe("✗ There is no command postgres://ana:***@db/dwh.\n  A connection goes after --db.\n");
  expect(stdout).not.toContain("s3cret");
});
