import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { Output } from "../format/output.ts";
import { Refusal } from "../refusal.ts";
import { printNotices } from "../subcommands/print.ts";
import { cancelled } from "../warehouse/interruptions.ts";
import type { ReplResult } from "./repl.ts";
import { isComplete } from "./script.ts";

interface ScriptInput {
  readonly input: Readable;
  /** How a message names it. */
  readonly name: string;
  readonly signal: AbortSignal;
}

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** A byte that is not UTF-8 is refused: a stand-in for it could end up in a table. */
function decodeLine(bytes: string, line: number, name: string): string {
  try {
    return utf8.decode(Buffer.from(bytes, "latin1"));
  } catch {
    const cause = `Line ${line} of ${name} is not UTF-8 text.`;
    throw new Refusal({ code: "bad_encoding", cause, fix: "Save it as UTF-8." });
  }
}

/** Runs each statement of a script as soon as it has been read. False after the first error. */
export async function runLines(
  { input, name, signal }: ScriptInput,
  runText: (text: string) => Promise<ReplResult>,
  output: Output,
): Promise<boolean> {
  let text = "";
  let number = 0;
  async function run(): Promise<ReplResult> {
    const result = await runText(text);
    const stopped = `${name.replace(/^the /, "The ")} stopped at line ${number}.`;
    if (!result.ok && number > 1) printNotices(output, [stopped]);
    text = "";
    return result;
  }
  // latin1 keeps each byte as it is, so that lines can be decoded one by one.
  const lines = createInterface({ input: input.setEncoding("latin1"), crlfDelay: Number.POSITIVE_INFINITY, signal });
  for await (const bytes of lines) {
    const line = decodeLine(bytes, ++number, name);
    const isFirst = text === "";
    text += `${line}\n`;
    // Only a line that could end something is worth lexing a long statement again for.
    if (!(isFirst || /[;\\]|\*\//.test(line)) || !isComplete(text)) continue;
    const { ok, quit } = await run();
    if (!ok || quit) return ok;
  }
  if (signal.aborted) throw cancelled();
  return (await run()).ok;
}
