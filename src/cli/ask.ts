import { planWords } from "../format/receipt.ts";
import type { PlanSummary } from "../history/index.ts";
import { printable } from "../text/cell.ts";
import { parseTableName } from "../warehouse/catalog/table-name.ts";
import { cancelled } from "../warehouse/interruptions.ts";
import { Terminal } from "./terminal.ts";

/** One typed line. A secret is masked and may be pasted; any other answer must be typed. */
async function readLine(terminal: Terminal, question: string, secret: boolean, signal: AbortSignal): Promise<string> {
  const { stderr } = process;
  const answer: string[] = [];
  stderr.write(question);
  for (;;) {
    const { name, text = "" } = (await terminal.next(signal)) ?? { name: "ctrl+c" };
    if (["enter", "ctrl+c", "ctrl+d", "escape"].includes(name)) {
      stderr.write("\n");
      if (name === "enter") return answer.join("");
      throw cancelled();
    }
    if (name === "text" || (name === "paste" && secret)) {
      const characters = [...text.replace(/[\r\n]+$/, "")];
      answer.push(...characters);
      stderr.write(secret ? "•".repeat(characters.length) : printable(text));
    } else if (name === "backspace" || name === "ctrl+u") {
      stderr.write("\b \b".repeat(answer.splice(name === "backspace" ? -1 : 0).length));
    }
  }
}

/** For a question outside the REPL, which has the keyboard already. */
export async function onTerminal<T>(work: (terminal: Terminal) => Promise<T>): Promise<T> {
  const terminal = new Terminal(process.stderr);
  terminal.start();
  try {
    return await work(terminal);
  } finally {
    terminal.stop();
  }
}

export function askPassword(terminal: Terminal, signal: AbortSignal): Promise<string> {
  return readLine(terminal, "Password: ", true, signal);
}

export async function askToWrite(
  terminal: Terminal,
  summary: PlanSummary,
  label: string,
  signal: AbortSignal,
): Promise<boolean> {
  if (summary.kind === "erase") {
    const { name } = parseTableName(summary.target);
    const warning = `${printable(`Erase from ${summary.target} on ${label}?`)}\n${printable(`To go ahead, type ${name}: `)}`;
    return [name, summary.target].includes((await readLine(terminal, warning, false, signal)).trim());
  }
  const what = planWords(summary).doing;
  const question = printable(`${what} ${summary.target} on ${label}? [y/N] `);
  return /^y(es)?$/i.test((await readLine(terminal, question, false, signal)).trim());
}
