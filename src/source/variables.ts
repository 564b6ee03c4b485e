import { refuseAt } from "../refusal.ts";
import { suggestNearest } from "../text/nearest.ts";
import type { SqlToken } from "../text/sql-tokens.ts";
import { matchColumn, namesOf } from "../warehouse/catalog/column-name.ts";
import { literal } from "../warehouse/sql.ts";
import type { Cell } from "../warehouse/warehouse.ts";
import { fillLiteral, isTextLiteral } from "./fill-literal.ts";

/** A name starts with no digit, so that a regular expression's `\${2}` is left alone. */
const variable = /\$\{([^\d{}\n][^{}\n]*)\}/;

/** One row of the loop query, by column. */
export type LoopRow = readonly { readonly name: string; readonly value: Cell }[];

export function usesVariables(query: readonly SqlToken[]): boolean {
  return query.some(holdsVariable);
}

/** The query with each `${column}` as that row's value. A value is only ever the text of a literal. */
export function fillVariables(query: readonly SqlToken[], row: LoopRow, where: string): string {
  const valueFor = (name: string): Cell => {
    const column = matchColumn(row, name.trim());
    if (column) return column.value;
    throw refuseAt(where, {
      code: "unknown_variable",
      cause: `No column of loop_query gives the variable \${${name}}.`,
      fix: suggestNearest(name, namesOf(row)) || `Add a loop_query. For the text itself, write '$' || '{${name}}'.`,
    });
  };
  const filled = query.map((token, index) => {
    if (!holdsVariable(token)) return token.text;
    if (isTextLiteral(token)) return fillLiteral(token, variable, valueFor);
    const joined = [query[index - 1], query[index + 1]].some((next) => next?.kind === "word");
    if (token.kind === "variable" && !joined) return ` ${literal(valueFor(token.text.slice(2, -1)))}`;
    throw refuseAt(where, {
      code: "misplaced_variable",
      cause: `A variable stands for a value, so it cannot be part of a name or a typed literal: ${token.text}.`,
      fix: "Put it where a text literal could stand, or inside a plain one.",
    });
  });
  return filled.join("");
}

function holdsVariable({ kind, text }: SqlToken): boolean {
  return kind === "variable" || (kind !== "comment" && variable.test(text));
}
