export type SqlTokenKind =
  | "space"
  | "comment"
  /** `'text'`, with any prefix such as E. */
  | "string"
  /** `$tag$text$tag$` */
  | "dollar_string"
  /** `"Name"` */
  | "quoted_name"
  /** A keyword or a bare name. It may hold a definition's `{{placeholder}}`. */
  | "word"
  /** A loop query's `${column}`. */
  | "variable"
  | "number"
  /** Any other single character. */
  | "symbol";

export interface SqlToken {
  readonly kind: SqlTokenKind;
  readonly text: string;
  readonly start: number;
  /** False for a quote or block comment that the text ends inside. */
  readonly closed: boolean;
}

/** SQL joins two literals that have only a line break between them, and reads the second as it does the first. */
const continuation = String.raw`'[ \t\f]*(?:--[^\n\r]*)?[\n\r](?:\s|--[^\n\r]*[\n\r])*'`;
const escapedText = String.raw`[^'\\]*(?:(?:\\[^]?|''|${continuation})[^'\\]*)*`;

/** Tried in order. The group `end` is a closing quote, and matches nothing where that is missing. */
const patterns: readonly (readonly [SqlTokenKind, RegExp])[] = [
  ["space", /[ \t\n\r\f\v]+/y],
  ["comment", /--[^\n\r]*/y],
  ["string", new RegExp(`[eE]'${escapedText}(?<end>'?)`, "y")],
  ["string", /(?:[bBnNxX]|[uU]&)?'[^']*(?:''[^']*)*(?<end>'?)/y],
  ["quoted_name", /(?:[uU]&)?"[^"]*(?:""[^"]*)*(?<end>"?)/y],
  ["dollar_string", /(\$(?:[A-Za-z_\x80-\uffff][\w\x80-\uffff]*)?\$)[\s\S]*?(?<end>\1|$)/y],
  ["variable", /\$\{[^{}\n]*\}/y],
  ["number", /\d+/y],
  ["word", /(?!\$)(?:[\w\x80-\uffff]|\$(?!\{)|\{\{ *\w+ *\}\})+/y],
];

/** Splits SQL where PostgreSQL would. The tokens' texts, joined, give the SQL back. */
export function sqlTokens(sql: string): SqlToken[] {
  const tokens: SqlToken[] = [];
  for (let start = 0; start < sql.length; ) {
    const token = tokenAt(sql, start);
    tokens.push(token);
    start += token.text.length;
  }
  return tokens;
}

/** Whether the server reads the token: it is neither space nor a comment. */
export function isCode(token: SqlToken): boolean {
  return token.kind !== "space" && token.kind !== "comment";
}

function tokenAt(sql: string, start: number): SqlToken {
  if (sql.startsWith("/*", start)) return blockComment(sql, start);
  for (const [kind, pattern] of patterns) {
    pattern.lastIndex = start;
    const match = pattern.exec(sql);
    if (match) return { kind, text: match[0], start, closed: match.groups?.end !== "" };
  }
  return { kind: "symbol", text: sql.charAt(start), start, closed: true };
}

/** Block comments nest. */
function blockComment(sql: string, start: number): SqlToken {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  for (let mark = marks.exec(sql); mark; mark = marks.exec(sql)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return { kind: "comment", text: sql.slice(start, marks.lastIndex), start, closed: true };
  }
  return { kind: "comment", text: sql.slice(start), start, closed: false };
}
