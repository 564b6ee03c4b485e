import { openSessionStore } from "../../sessions/store.ts";
import { usageRefusal } from "../subcommands/parse.ts";
import { printNotices, printRefusal } from "../subcommands/print.ts";
import type { Flags } from "../subcommands/subcommand.ts";
import { redactPasswords } from "../text/redact.ts";
import { joinWords } from "../text/words.ts";
import { demoCommand } from "./command-table.ts";
import { readRequest } from "./request.ts";
import { ShellHost } from "./shell-host.ts";
import { abortOnSignals } from "./signals.ts";
import { Stdio } from "./stdio.ts";

async function openWorkbench({ db, reset = false }: Flags, demo: boolean): Promise<number> {
  const { runWorkbench } = await import("../../views/workbench.tsx");
  return runWorkbench({ db, demo, reset });
}

async function run(argv: readonly string[], output: Stdio, hosts: ShellHost[]): Promise<number> {
  const request = readRequest(argv, output);
  if ("text" in request) {
    await output.write(request.text);
    return 0;
  }
  const { command, args, words } = request;
  const isDemo = command === demoCommand;
  if (isDemo && (request.flags.db ?? "demo") !== "demo") {
    throw usageRefusal("demo opens the practice warehouse, not the one after --db.", "Leave out one or the other.");
  }
  const onDemo = isDemo || (request.flags.db || process.env.DATABASE_URL) === "demo";
  const flags = onDemo ? { ...request.flags, db: "demo" } : request.flags;
  if (!command) return openWorkbench(flags, false);
  if (isDemo && output.terminal && process.stdin.isTTY && !flags.json && !flags.nextDay)
    return openWorkbench(flags, true);

  const warn = (message: string): void => printNotices(output, [message]);
  const store = openSessionStore({ kind: "load" in command ? "command" : "repl", warn });
  const host = new ShellHost(output, store, abortOnSignals(output, flags.json === true), flags);
  hosts.push(host);
  if (!("load" in command)) return (await import("./repl.ts")).runRepl(host, flags);
  if (!command.unrecorded) store.recordCommand(`yore ${joinWords(words.map(redactPasswords))}`);
  const handler = await command.load();
  return handler({ output, store, args, flags, canAsk: host.canAsk, demo: host.demo, connect: () => host.connect() });
}

async function main(argv: readonly string[]): Promise<void> {
  const output = new Stdio();
  const hosts: ShellHost[] = [];
  try {
    process.exitCode = await run(argv, output, hosts);
  } catch (error) {
    output.progress.stop();
    process.exitCode = 1;
    await printRefusal(output, error, { json: argv.includes("--json") });
  }
  // Only now, since a server that does not answer must not hold the outcome back.
  for (const host of hosts) await host.close();
}

void main(process.argv.slice(2));
