import { isCode, type SqlToken, sqlTokens } from "../text/sql-tokens.ts";

export type Step =
  /** One statement, without its semicolon. */
  | { readonly kind: "sql"; readonly text: string }
  /** From a backslash to the end of its line. `pending` is SQL before it that has no semicolon yet. */
  | { readonly kind: "command"; readonly name: string; readonly rest: string; readonly pending: string };

export interface Script {
  readonly steps: readonly Step[];
  /** SQL at the end that still lacks its semicolon, or a closing quote or comment mark. */
  readonly unfinished: string;
}

const bareWords: Readonly<Record<string, string>> = { exit: "q", quit: "q", help: "?" };

/** Tells a semicolon that ends a statement from one in brackets, or in the BEGIN ATOMIC body of a function. */
class Nesting {
  private brackets: number = 0;
  private blocks: number = 0;
  private previous: string = "";

  ends({ kind, text }: SqlToken): boolean {
    const word = kind === "word" || kind === "symbol" ? text.toLowerCase() : "";
    if (word === "(") this.brackets++;
    else if (word === ")" && this.brackets > 0) this.brackets--;
    else if ((word === "atomic" && this.previous === "begin") || (word === "case" && this.blocks > 0)) this.blocks++;
    else if (word === "end" && this.blocks > 0) this.blocks--;
    this.previous = word;
    return word === ";" && this.brackets === 0 && this.blocks === 0;
  }
}

/** Reads statements up to the first backslash, and returns the SQL left over and where that backslash is. */
function readSql(text: string, steps: Step[]): { pending: string; backslash?: number } {
  const nesting = new Nesting();
  let start: number | undefined;
  const upTo = (end: number): string => (start === undefined ? "" : text.slice(start, end).trimEnd());
  for (const token of sqlTokens(text)) {
    if (!isCode(token) && token.closed) continue;
    if (token.text === "\\") return { pending: upTo(token.start), backslash: token.start };
    if (!nesting.ends(token)) start ??= token.start;
    else if (start !== undefined) {
      steps.push({ kind: "sql", text: upTo(token.start) });
      start = undefined;
    }
  }
  return { pending: upTo(text.length) };
}

/** Divides what was typed into statements and backslash commands, as psql does. */
export function parseScript(text: string): Script {
  const bare = /^\s*(exit|quit|help)[\s;]*$/i.exec(text)?.[1]?.toLowerCase();
  if (bare) return { steps: [{ kind: "command", name: bareWords[bare] ?? "", rest: "", pending: "" }], unfinished: "" };
  const steps: Step[] = [];
  // Advice names commands as the shell has them, and may be typed as it stands.
  for (let rest = text.replace(/^\s*yore (?=[a-z])/, "\\"); ; ) {
    const { pending, backslash } = readSql(rest, steps);
    if (backslash === undefined) return { steps, unfinished: pending };
    // A command's line is not SQL, so lexing starts afresh after it.
    const [line = "", name = "", tail = ""] = /^\\([^\s;]*)([^\n]*)/.exec(rest.slice(backslash)) ?? [];
    steps.push({ kind: "command", name, rest: tail.trim().replace(/;$/, "").trimEnd(), pending });
    rest = rest.slice(backslash + line.length);
  }
}

export function isComplete(text: string): boolean {
  return parseScript(text).unfinished === "";
}
