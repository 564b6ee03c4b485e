import { exportRows } from "../commands/export.ts";
import { untilEnough } from "../commands/until-enough.ts";
import { jsonLine } from "../format/json-lines.ts";
import { eachBatch, type RowList } from "../format/row-stream.ts";
import { printable } from "../text/cell.ts";
import { counted } from "../text/count.ts";
import type { Access, Rows } from "../warehouse/warehouse.ts";
import { type Printing, RowPrinter } from "./row-printer.ts";

export async function printList(printing: Printing, { fields, rows }: RowList): Promise<void> {
  const printer = await RowPrinter.start(printing, fields);
  await printer.add(rows);
  await printer.end(true);
}

export async function printRows(printing: Printing, access: Access, source: Rows | RowList): Promise<void> {
  const printer = await RowPrinter.start(printing, source.fields);
  const all = await untilEnough((enough) =>
    eachBatch(access, source, async (rows) => {
      await printer.add(rows);
      if (printer.full) enough();
    }),
  );
  await printer.end(all);
}

/** Writes the rows to a file, and says so. */
export async function saveRows(
  { output, flags }: Printing,
  access: Access,
  source: Rows | RowList,
  path: string,
): Promise<number> {
  const count = await exportRows(access, source, path, flags);
  output.note(`Wrote ${counted(count, "row")} to ${printable(path)}.\n`);
  return count;
}

/** To the file of `--out` if there is one, else to the output. */
export async function deliverRows(printing: Printing, access: Access, source: Rows | RowList): Promise<void> {
  const { out, json } = printing.flags;
  if (out === undefined) return printRows(printing, access, source);
  const rows = await saveRows(printing, access, source, out);
  if (json) await printing.output.write(jsonLine({ out, rows }));
}
