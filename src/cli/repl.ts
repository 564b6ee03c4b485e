import { createInterface } from "node:readline";
import type { Context } from "../commands/context.ts";
import type { Output } from "../format/output.ts";
import { Refusal } from "../refusal.ts";
import { Repl, type ReplResult } from "../repl/repl.ts";
import { isComplete } from "../repl/script.ts";
import { printNotices } from "../subcommands/print.ts";
import type { Flags } from "../subcommands/subcommand.ts";
import { cancelled } from "../warehouse/interruptions.ts";
import type { ShellHost } from "./shell-host.ts";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** A byte that is not UTF-8 is refused: a stand-in for it could end up in a table. */
function decodeLine(bytes: string, line: number): string {
  try {
    return utf8.decode(Buffer.from(bytes, "latin1"));
  } catch {
    const cause = `Line ${line} of the script is not UTF-8 text.`;
    throw new Refusal({ code: "bad_encoding", cause, fix: "Save it as UTF-8." });
  }
}

/** Runs each statement as soon as it has been read. False after the first error. */
async function runScript(repl: Repl, context: Context, output: Output): Promise<boolean> {
  let text = "";
  let number = 0;
  async function run(): Promise<ReplResult> {
    const result = await repl.run(context, text, output);
    if (!result.ok && number > 1) printNotices(output, [`The script stopped at line ${number}.`]);
    text = "";
    return result;
  }
  // latin1 keeps each byte as it is, so that lines can be decoded one by one.
  const input = process.stdin.setEncoding("latin1");
  for await (const bytes of createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY, signal: context.signal })) {
    const line = decodeLine(bytes, ++number);
    const isFirst = text === "";
    text += `${line}\n`;
    // Only a line that could end something is worth lexing a long statement again for.
    if (!(isFirst || /[;\\]|\*\//.test(line)) || !isComplete(text)) continue;
    const { ok, quit } = await run();
    if (!ok || quit) return ok;
  }
  if (context.signal.aborted) throw cancelled();
  return (await run()).ok;
}

export async function runRepl(host: ShellHost, { json, csv, raw }: Flags): Promise<number> {
  const { store, output } = host;
  const context = await host.connect();
  output.progress.stop();
  const interactive = host.canAsk;
  const repl = new Repl({ store, interactive, format: { json, csv, raw } });
  const ok = interactive
    ? await (await import("./repl-terminal.ts")).runOnTerminal(repl, context, host)
    : await runScript(repl, context, output).finally(() => process.stdin.destroy());
  if (context.warehouse.replTransaction() !== "idle") printNotices(output, ["The open transaction was rolled back."]);
  return ok ? 0 : 1;
}
