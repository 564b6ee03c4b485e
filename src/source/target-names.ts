import { refuseAt } from "../refusal.ts";
import { suggestNearest } from "../text/nearest.ts";
import { type SqlToken, sqlTokens } from "../text/sql-tokens.ts";
import { ident, type TableName } from "../warehouse/sql.ts";
import { fillLiteral, isTextLiteral } from "./fill-literal.ts";

const anyPlaceholder = /\{\{ *(\w+) *\}\}/g;
/** Between quotes any other word in braces is the user's own text, such as the array '{{1}}'. */
const knownPlaceholder = /\{\{ *(target_schema|target_table) *\}\}/g;

/** Fills in {{target_schema}} and {{target_table}}, and quotes the whole name that each is part of. */
export function fillTargetNames(sql: string, target: TableName, where: string): string {
  if (!sql.includes("{{")) return sql;
  const valueFor = (name: string): string => {
    if (name === "target_schema") return target.schema;
    if (name === "target_table") return target.name;
    const fix = suggestNearest(`{{${name}}}`, ["{{target_schema}}", "{{target_table}}"]);
    throw refuseAt(where, { code: "unknown_variable", cause: `There is no placeholder {{${name}}}.`, fix });
  };
  return sqlTokens(sql)
    .map((token) => fillToken(token, valueFor))
    .join("");
}

function fillToken(token: SqlToken, valueFor: (name: string) => string): string {
  const { kind, text } = token;
  if (!token.closed || !text.includes("{{")) return text;
  if (isTextLiteral(token)) return fillLiteral(token, knownPlaceholder, valueFor);
  if (kind === "quoted_name") return text.replace(knownPlaceholder, (_, name) => ident(valueFor(name)).slice(1, -1));
  if (kind !== "word") return text;
  const folded = text.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase());
  return ident(folded.replace(anyPlaceholder, (_, name) => valueFor(name)));
}
