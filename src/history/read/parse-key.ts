import { Refusal } from "../../refusal.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import type { Cell } from "../../warehouse/warehouse.ts";

/** A key from its values in key order, or from `column=value` in any order. `\N` stands for NULL. */
export function keyFromWords(keyColumns: readonly Column[], words: readonly string[]): Cell[] {
  const byName = new Map<Column, string>();
  const inOrder: string[] = [];
  for (const word of words) {
    const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
    const column = name === undefined ? undefined : matchColumn(keyColumns, name.trim());
    if (column && byName.has(column)) throw badKey(keyColumns, `${column.name} is given twice.`);
    if (column) byName.set(column, value);
    else inOrder.push(word);
  }
  if (words.length !== keyColumns.length) {
    throw badKey(keyColumns, `The key is ${namesOf(keyColumns).join(", ")}, but ${given(words.length)}.`);
  }
  return keyColumns.map((column) => cellOf(column, byName.get(column) ?? String(inOrder.shift())));
}

/** In a text column, the word NULL may be a value. */
function cellOf(column: Column, word: string): Cell {
  return word === "\\N" || (word === "NULL" && column.category !== "S") ? null : word;
}

function given(count: number): string {
  return count === 0 ? "no value is given" : count === 1 ? "1 value is given" : `${count} values are given`;
}

export function badKey(keyColumns: readonly Column[], cause: string): Refusal {
  const example = keyColumns.map(({ name }) => `${name}=…`).join(" ");
  return new Refusal({
    code: "bad_key",
    cause,
    fix: `Give the values in key order, or as ${example}; \\N stands for NULL. To search all values, use --find TEXT.`,
  });
}
