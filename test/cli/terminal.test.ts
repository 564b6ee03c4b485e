import { spawn } from "node:child_process";
import { once } from "node:events";
import xterm from "@xterm/headless";
import { describe, expect, onTestFinished, test } from "vitest";
import { cliPath } from "../support/cli.ts";
import { execAt, postgresBin, startServer, useDatabase } from "../support/database.ts";
import { newProject, type Project } from "./project.ts";

const db = useDatabase();
const paste = (text: string) => `\u001b[200~${text}\u001b[201~`;

/** Runs yore on a real pseudo-terminal, which util-linux's `script` provides, and shows it on a headless xterm. */
function onTerminal({ options }: Project, line: string, env: object = {}) {
  const command = `stty cols 80 rows 24; exec '${process.execPath}' '${cliPath()}' ${line}`;
  const child = spawn("script", ["-qefc", command, "/dev/null"], {
    cwd: options.cwd,
    env: { ...process.env, ...options.env, TERM: "xterm", SHELL: "/bin/sh", ...env },
  });
  onTestFinished(() => void child.kill());
  const terminal = new xterm.Terminal({ cols: 80, rows: 24, allowProposedApi: true });
  child.stdout.on("data", (data) => terminal.write(data));
  const { active } = terminal.buffer;
  const screen = () =>
    Array.from({ length: active.length }, (_, row) => active.getLine(row)?.translateToString().trimEnd())
      .join("\n")
      .trimEnd();
  return {
    type: (keys: string) => child.stdin.write(keys),
    sees: (pattern: RegExp) => expect.poll(screen, { timeout: 20_000, interval: 10 }).toMatch(pattern),
    exitCode: once(child, "close").then(([code]) => code),
  };
}

describe.runIf(process.platform === "linux")("on a terminal", () => {
  test("apply shows the plan and writes on a typed yes, but not on a pasted one", async () => {
    const project = await newProject(db);
    const declined = onTerminal(project, "apply customer");
    await declined.sees(/\+ 3 new.*Mari Tamm.*\[y\/N\]$/s);
    declined.type(`${paste("y\r")}\r`);
    expect(await declined.exitCode).toBe(1);
    const accepted = onTerminal(project, "apply customer");
    await accepted.sees(/\[y\/N\]$/);
    accepted.type("y\r");
    await accepted.sees(/Run 1 applied/);
    expect(await accepted.exitCode).toBe(0);
  });

  test("the REPL completes, cancels, holds a paste, edits, and remembers across restarts", async () => {
    const project = await newProject(db);
    const first = onTerminal(project, "repl", { VISUAL: "sed -i s/600/0/" });
    await first.sees(/>$/);
    first.type(`select name\rfrom ${project.schema}.cus\t where id = 1;\r`);
    await first.sees(/· from \w+\.customer where id = 1;\nname\n─+\nMari Tamm\n\(1 row\)\n\w+>$/);
    first.type("select pg_sleep(600);\r");
    await first.sees(/Running the statement +\d/);
    first.type("\u0003");
    await first.sees(/pg_sleep\(600\);\n✗ Cancelled\.\n\w+>$/);
    first.type("\\e\r");
    await first.sees(/> select pg_sleep\(0\);$/);
    first.type(`\u0003${paste("select 6 * 7;\r")}`);
    await first.sees(/> select 6 \* 7;\n +·$/);
    first.type("\r\u0004");
    await first.sees(/42\n/);
    expect(await first.exitCode).toBe(0);

    const second = onTerminal(project, "repl");
    await second.sees(/>$/);
    second.type("\u0012name\r\r\\q\r");
    await second.sees(/Mari Tamm/);
    expect(await second.exitCode).toBe(0);
  });

  test.runIf(postgresBin)("a password is asked for, and masked", async () => {
    const server = await startServer({
      hba: "host all ana 127.0.0.1/32 scram-sha-256\nhost all all 127.0.0.1/32 trust",
    });
    onTestFinished(() => server.stop());
    await execAt(server.url, "CREATE ROLE ana LOGIN PASSWORD 's3cret'");
    const session = onTerminal(await newProject(db), `tables --db postgres://ana@127.0.0.1:${server.port}/postgres`);
    await session.sees(/^Password:$/);
    session.type("s3crex\u007ft\r");
    await session.sees(/^Password: ••••••\nNo tables or views found\.$/);
  });
});
