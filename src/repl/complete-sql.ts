import { sqlKeywords } from "../format/sql-keywords.ts";
import { isCode, type SqlToken, sqlTokens } from "../text/sql-tokens.ts";
import { matching, type Names, type Offer, sqlName, tableCandidates } from "./completion-names.ts";

const beforeTable = new Set([
  "from",
  "join",
  "update",
  "into",
  "table",
  "truncate",
  "view",
  "analyze",
  "only",
  "references",
]);
const beforeExpression = /^(select|where|and|or|not|on|by|set|having|when|then|else|distinct|returning|[,(=<>+/|-])$/;
const statementWords = `select with insert update delete merge create alter drop explain show set reset begin commit
  rollback table values grant revoke truncate analyze vacuum comment`.split(/\s+/);

const isName = ({ kind }: SqlToken): boolean => kind === "word" || kind === "quoted_name";

/** Code tokens, with each dotted name joined into one word. */
function wordsOf(tokens: readonly SqlToken[]): SqlToken[] {
  const words: SqlToken[] = [];
  for (const token of tokens.filter(isCode)) {
    const last = words.at(-1);
    const touches = last !== undefined && isName(last) && last.start + last.text.length === token.start;
    if (touches && (token.text === "." || (last.text.endsWith(".") && isName(token)))) {
      words[words.length - 1] = { ...last, text: last.text + token.text };
    } else words.push(token);
  }
  return words;
}

/** Whether a table's name belongs after these words: after FROM and its like, or after a comma in FROM's list. */
function expectsTable(before: readonly string[]): boolean {
  const last = before.at(-1) ?? "";
  return (
    beforeTable.has(last) ||
    (last === "," && before.findLast((word) => word === "(" || (sqlKeywords.has(word) && word !== "as")) === "from")
  );
}

/** The statement's tables, under each name by which it may refer to them. */
function tablesIn(words: readonly SqlToken[]): Map<string, string> {
  const lower = words.map(({ text }) => text.toLowerCase());
  const tables = new Map<string, string>();
  for (const [at, word] of words.entries()) {
    if (!isName(word) || sqlKeywords.has(lower[at] ?? "") || !expectsTable(lower.slice(Math.max(0, at - 50), at)))
      continue;
    const alias = lower[lower[at + 1] === "as" ? at + 2 : at + 1] ?? "";
    for (const name of [lower[at] ?? "", lower[at]?.split(".").at(-1) ?? "", alias]) tables.set(name, word.text);
  }
  return tables;
}

export async function completeSql(names: Names, text: string, cursor: number): Promise<Offer> {
  const head = sqlTokens(text.slice(0, cursor));
  const last = head.at(-1);
  if (last && (last.kind === "comment" || last.kind.endsWith("string"))) return { typed: "", candidates: [] };
  const before = wordsOf(head.slice(head.findLastIndex((token) => token.text === ";") + 1));
  const current = before.at(-1);
  const typed = current && isName(current) && current.start + current.text.length === cursor ? current.text : "";
  const lead = (typed === "" ? before : before.slice(0, -1)).map((word) => word.text.toLowerCase());
  const keywords = (words: readonly string[]): Offer["candidates"] =>
    matching(
      words.map((word) => (/[a-z]/.test(typed) ? word : word.toUpperCase())),
      typed,
      "keyword",
    );
  if (lead.length === 0) return { typed, candidates: keywords(statementWords) };
  if (expectsTable(lead)) return { typed, candidates: tableCandidates(await names.tables(), typed) };

  const after = wordsOf(sqlTokens(text.slice(cursor)));
  const end = after.findIndex((token) => token.text === ";");
  const tables = tablesIn([...before, ...(end < 0 ? after : after.slice(0, end))]);
  const dot = typed.lastIndexOf(".");
  const owners = dot < 0 ? [...new Set(tables.values())] : [tables.get(typed.slice(0, dot).toLowerCase())];
  const part = typed.slice(dot + 1);
  const columns: string[] = [];
  for (const table of owners) if (table !== undefined) columns.push(...(await names.columns(table)));
  const found = matching(columns.map(sqlName), part, "column");
  // Where a value is due, a column that fits is far likelier than a keyword; after one, only a keyword fits.
  if (dot >= 0 || (found.length > 0 && beforeExpression.test(lead.at(-1) ?? "")))
    return { typed: part, candidates: found };
  return { typed, candidates: typed === "" ? [] : [...keywords([...sqlKeywords]), ...found] };
}
