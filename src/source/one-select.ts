import { type Refusal, refuseAt } from "../refusal.ts";
import { isCode, type SqlToken, sqlTokens } from "../text/sql-tokens.ts";

/** The tokens of one SELECT, less the semicolon and comments that follow it. */
export function oneSelect(sql: string, option: string, where: string): SqlToken[] {
  const refuse = (cause: string, fix: string): Refusal =>
    refuseAt(where, { code: "bad_query", cause: `${option} ${cause}`, fix });
  const all = sqlTokens(sql);
  const open = all.find((token) => !token.closed);
  if (open) throw refuse(`has a quote or comment that never ends: ${open.text.slice(0, 40)}`, "Close it.");
  const tokens = all.slice(0, all.findLastIndex((token) => isCode(token) && token.text !== ";") + 1);
  if (tokens.some((token) => token.text === ";")) throw refuse("holds several statements.", "Leave one SELECT.");
  const first = tokens.find((token) => isCode(token) && token.text !== "(");
  if (!/^(select|with|values|table)$/i.test(first?.text ?? "")) {
    throw refuse("is not a SELECT.", "Write one SELECT. A table's name goes under source.");
  }
  return tokens;
}
