import type { Cell } from "../warehouse/warehouse.ts";
import { pathChanges } from "./json-paths.ts";
import { bad, bold, dim, good, hanging, type Line, line, padded, warning, widest, wrapped } from "./line.ts";
import { pathLine, wholeValue } from "./values.ts";

/** One column of a record. With `old`, it changed. */
export interface RecordField {
  readonly name: string;
  readonly value: Cell;
  readonly old?: Cell;
}

export function changedFirst(fields: readonly RecordField[]): RecordField[] {
  return [...fields.filter(({ old }) => old !== undefined), ...fields.filter(({ old }) => old === undefined)];
}

/** A row on its side, with every value whole. JSON that changed is told by its paths, and shown whole at the end. */
export function recordLines(fields: readonly RecordField[], width: number): Line[] {
  const nameWidth = Math.min(widest(fields.map(({ name }) => name)), Math.floor(width / 3));
  const room = width - nameWidth - 3;
  const documents: RecordField[] = [];
  function rowsOf({ name, value, old }: RecordField): Line[] {
    const label = padded(name, nameWidth);
    if (old === undefined) return hanging(line(dim(label), "   "), wholeValue(value, room));
    const changes = pathChanges(name, old, value);
    if (changes) {
      documents.push({ name, value });
      const paths = changes.flatMap((change) => wrapped(pathLine(change, Number.POSITIVE_INFINITY), room));
      return hanging(line(warning(label), " "), hanging(warning("~ "), paths));
    }
    const before = hanging(bad("- "), wholeValue(old, room)).map((row) => dim(row));
    const after = hanging(good("+ "), wholeValue(value, room)).map((row) => bold(row));
    return hanging(line(warning(label), " "), [...before, ...after]);
  }
  return [...fields.flatMap(rowsOf), ...documents.flatMap(rowsOf)];
}

/** As text for the clipboard. */
export function recordText(fields: readonly RecordField[]): string {
  return fields.map(({ name, value }) => `${name}\t${value ?? ""}`).join("\n");
}
