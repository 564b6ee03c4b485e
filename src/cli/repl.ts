import { Repl } from "../repl/repl.ts";
import { runLines } from "../repl/run-lines.ts";
import { printNotices } from "../subcommands/print.ts";
import type { Flags } from "../subcommands/subcommand.ts";
import type { ShellHost } from "./shell-host.ts";

export async function runRepl(host: ShellHost, { json, csv, raw }: Flags): Promise<number> {
  const { store, output } = host;
  const context = await host.connect();
  output.progress.stop();
  const interactive = host.canAsk;
  const repl = new Repl({ store, interactive, format: { json, csv, raw } });
  const script = { input: process.stdin, name: "the script", signal: context.signal };
  const ok = interactive
    ? await (await import("./repl-terminal.ts")).runOnTerminal(repl, context, host)
    : await runLines(script, (text) => repl.run(context, text, output), output).finally(() => process.stdin.destroy());
  if (context.warehouse.replTransaction() !== "idle") printNotices(output, ["The open transaction was rolled back."]);
  return ok ? 0 : 1;
}
