import { basename } from "node:path";
import type { Column } from "../../warehouse/catalog/table.ts";
import type { Batch } from "./cells.ts";

/** How a spreadsheet shows a number of twelve digits or more. */
const shortenedNumber = /^\d[.,]\d{1,5}E\+[1-9]\d$/;
const totalsLabel = /^(grand ?)?(totals?|sum|summe|gesamt(summe|ergebnis)?):?$/i;

/** Watches a file for what is valid, and so is loaded, but is probably a spreadsheet's doing. */
export class Doubts {
  private readonly name: string;
  private readonly columns: readonly Column[];
  private shortened: string | undefined;
  private totals: string | undefined;

  constructor(path: string, columns: readonly Column[]) {
    this.name = basename(path);
    this.columns = columns;
  }

  watch(batch: Batch): void {
    this.shortened ??= this.findShortened(batch);
    const [label = "", ...others] = batch.rows.at(-1)?.flatMap((cell) => cell?.trim() || []) ?? [];
    const isTotals = totalsLabel.test(label) && !others.some((cell) => /[a-z]/i.test(cell));
    this.totals = isTotals
      ? `${this.name}:${batch.lines.at(-1)}: The last row looks like a total, but is loaded as a key. If it is one, remove it or leave it out.`
      : undefined;
  }

  notices(): string[] {
    return [this.shortened, this.totals].filter((notice) => notice !== undefined);
  }

  private findShortened({ rows, lines }: Batch): string | undefined {
    for (const [index, { name, category }] of this.columns.entries()) {
      if (category !== "S") continue;
      const at = rows.findIndex((row) => row[index]?.at(-3) === "+" && shortenedNumber.test(row[index]));
      if (at < 0) continue;
      return `${this.name}:${lines[at]}: ${rows[at]?.[index]} in column ${name} is loaded as text, but looks like a long number that a spreadsheet has shortened.`;
    }
    return undefined;
  }
}
