import { printableLines } from "../text/cell.ts";
import { type SqlToken, sqlTokens } from "../text/sql-tokens.ts";
import { sqlKeywords } from "./sql-keywords.ts";
import type { Style } from "./style.ts";

export type Colour = "blue" | "green" | "magenta" | "cyan" | "dim";

export function tokenColour({ kind, text }: SqlToken): Colour | undefined {
  if (kind === "word") return sqlKeywords.has(text.toLowerCase()) ? "blue" : undefined;
  if (kind === "string" || kind === "dollar_string") return "green";
  if (kind === "number") return "magenta";
  return kind === "comment" ? "dim" : undefined;
}

/** Safe for a terminal. Each line closes its own colours, so the result can be split into lines. */
export function highlightSql(sql: string, style: Style): string {
  return sqlTokens(printableLines(sql))
    .map((token) => {
      const colour = tokenColour(token);
      return colour ? style[colour](token.text) : token.text;
    })
    .join("");
}
