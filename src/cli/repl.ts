import { createInterface } from "node:readline";
import type { Context } from "../commands/context.ts";
import type { Output } from "../format/output.ts";
import { createRepl, type Repl } from "../repl/repl.ts";
import { printNotices } from "../subcommands/print.ts";
import type { Flags } from "../subcommands/subcommand.ts";
import { cancelled } from "../warehouse/interruptions.ts";
import type { ShellHost } from "./shell-host.ts";

/** Runs each statement as soon as it has been read. False after the first error. */
async function runScript(repl: Repl, context: Context, output: Output): Promise<boolean> {
  let text = "";
  for await (const line of createInterface({
    input: process.stdin,
    crlfDelay: Number.POSITIVE_INFINITY,
    signal: context.signal,
  })) {
    const isFirst = text === "";
    text += `${isFirst ? line.replace(/^\ufeff/, "") : line}\n`;
    // Only a line that could end something is worth lexing a long statement again for.
    if (!(isFirst || /[;\\]|\*\//.test(line)) || !repl.isComplete(text)) continue;
    const { ok, quit } = await repl.run(context, text, output);
    if (!ok || quit) return ok;
    text = "";
  }
  if (context.signal.aborted) throw cancelled();
  return (await repl.run(context, text, output)).ok;
}

export async function runRepl(host: ShellHost, { json, csv, raw }: Flags): Promise<number> {
  const { store, output } = host;
  const context = await host.connect();
  output.progress.stop();
  const interactive = host.canAsk;
  const repl = createRepl({ store, interactive, format: { json, csv, raw } });
  const ok = interactive
    ? await (await import("./repl-terminal.ts")).runOnTerminal(repl, context, host)
    : await runScript(repl, context, output).finally(() => process.stdin.destroy());
  if (context.warehouse.replTransaction() !== "idle") printNotices(output, ["The open transaction was rolled back."]);
  return ok ? 0 : 1;
}
