import { type Exportable, exportRows, rowsOf, wroteText } from "../commands/export.ts";
import { untilEnough } from "../commands/until-enough.ts";
import { jsonLine } from "../format/json-lines.ts";
import { eachBatch, type RowList, writeData } from "../format/row-stream.ts";
import { printable } from "../text/cell.ts";
import type { Access } from "../warehouse/warehouse.ts";
import { dataFormat, type Printing, RowPrinter } from "./row-printer.ts";

export async function printList(printing: Printing, { fields, rows }: RowList): Promise<void> {
  const printer = await RowPrinter.start(printing, fields);
  await printer.add(rows);
  await printer.end(true);
}

export async function printRows(printing: Printing, access: Access, what: Exportable): Promise<void> {
  const { output, flags, display } = printing;
  const source = await rowsOf(what, flags);
  const format = dataFormat(flags);
  if (format && !output.terminal && !display) {
    await untilEnough(async (enough) => {
      await writeData(access, source, format, async (data) => {
        await (typeof data !== "string" && output.writeBytes ? output.writeBytes(data) : output.write(data.toString()));
        if (output.closed) enough();
      });
    });
    return;
  }
  const printer = await RowPrinter.start(printing, source.fields);
  const all = await untilEnough((enough) =>
    eachBatch(access, source, async (rows) => {
      await printer.add(rows);
      if (printer.full) enough();
    }),
  );
  await printer.end(all);
}

/** Writes a file, and says so. */
export async function saveRows(
  { output, flags }: Printing,
  access: Access,
  what: Exportable,
  path: string,
): Promise<number> {
  const count = await exportRows(access, what, path, flags);
  output.note(`${printable(wroteText(count, path))}\n`);
  return count;
}

/** To the file of `--out` if there is one, else to the output. */
export async function deliverRows(printing: Printing, access: Access, what: Exportable): Promise<void> {
  const { out, json } = printing.flags;
  if (out === undefined) return printRows(printing, access, what);
  const rows = await saveRows(printing, access, what, out);
  if (json) await printing.output.write(jsonLine({ out, rows }));
}
