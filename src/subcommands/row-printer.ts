import { type DataFormat, dataHeader, dataLines, type RowList } from "../format/row-stream.ts";
import type { RowText } from "../format/row-text.ts";
import { printable } from "../text/cell.ts";
import { counted, formatCount } from "../text/count.ts";
import type { Field } from "../warehouse/warehouse.ts";
import { printNotices } from "./print.ts";
import type { Call, Flags } from "./subcommand.ts";

export type Printing = Pick<Call, "output" | "display" | "flags">;

export function dataFormat({ json, csv, raw }: Flags): DataFormat | undefined {
  return json ? "json" : raw ? "raw" : csv ? "csv" : undefined;
}

/** Prints one result a batch at a time, as a table, CSV or JSON, up to the display's limit. */
export class RowPrinter {
  private seen: number = 0;
  private readonly limit: number;

  private constructor(
    private readonly printing: Printing,
    private readonly fields: readonly Field[],
    private readonly form: DataFormat | RowText,
  ) {
    this.limit = printing.display?.rowLimit ?? Number.POSITIVE_INFINITY;
  }

  static async start(printing: Printing, fields: readonly Field[]): Promise<RowPrinter> {
    const format = dataFormat(printing.flags);
    if (format) return new RowPrinter(printing, fields, format);
    const { RowText } = await import("../format/row-text.ts");
    return new RowPrinter(printing, fields, new RowText(fields, printing.output, printing.display?.expanded ?? "auto"));
  }

  /** No further row would be read by anyone. */
  get full(): boolean {
    return this.seen > this.limit || this.printing.output.closed === true;
  }

  async add(batch: RowList["rows"]): Promise<void> {
    const { form, fields, seen } = this;
    const rows = batch.slice(0, Math.max(0, this.limit - seen));
    this.seen += batch.length;
    if (rows.length === 0) return;
    if (typeof form !== "string") return this.printing.output.write(form.batch(rows));
    await this.writeData((seen === 0 ? dataHeader(fields, form) : "") + dataLines({ fields, rows }, form));
  }

  /** `all` says that every row was added, even past the limit. */
  async end(all: boolean): Promise<void> {
    const { form, seen, limit } = this;
    const { output, display } = this.printing;
    const first = `the first ${formatCount(limit)} ${all ? `of ${counted(seen, "row")}` : "rows; there are more"}`;
    if (typeof form !== "string") {
      await output.write(form.footer(seen > limit ? first : counted(seen, "row"), display ? "\\x" : "--csv"));
    } else if (seen === 0) await this.writeData(dataHeader(this.fields, form));
    else if (seen > limit) printNotices(output, [`These are ${first}.`]);
  }

  private async writeData(text: string): Promise<void> {
    const { output } = this.printing;
    if (text !== "") await output.write(output.terminal ? text.split("\n").map(printable).join("\n") : text);
  }
}
