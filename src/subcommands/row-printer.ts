import { lines } from "../format/output.ts";
import { type DataFormat, dataHeader, dataLines, type Row, type RowList } from "../format/row-stream.ts";
import type { Expanded, RowText } from "../format/row-text.ts";
import { printable } from "../text/cell.ts";
import { counted, formatCount } from "../text/count.ts";
import type { Field } from "../warehouse/warehouse.ts";
import { printNotices } from "./print.ts";
import type { Call, Flags } from "./subcommand.ts";

/** A result's first rows, kept after it was printed. */
export interface HeldRows extends RowList {
  /** There are no more. */
  readonly whole: boolean;
  /** It did not fit the pane, so only a little of it was printed. */
  readonly overflowed: boolean;
}

/** How a REPL wants rows drawn. */
export interface Display {
  readonly expanded: Expanded;
  readonly rowLimit: number;
  /** The height of a pane beside which a grid can open. */
  readonly paneHeight?: number;
  keep?(rows: HeldRows): void;
}

export type Printing = Pick<Call, "output" | "flags"> & { readonly display?: Display };

/** As many as are kept of a result for a grid or an export, unless more are shown. */
const heldRows = 10_000;

export function dataFormat({ json, csv, raw }: Flags): DataFormat | undefined {
  return json ? "json" : raw ? "raw" : csv ? "csv" : undefined;
}

/** Prints one result a batch at a time, as a table, CSV or JSON, up to the display's limit. */
export class RowPrinter {
  private seen: number = 0;
  private readonly held: Row[] = [];
  private readonly limit: number;
  /** How many rows are wanted, to print or to hold. */
  private readonly wanted: number;
  /** Set while printing waits to see whether the result fits the pane. */
  private readonly paneHeight: number | undefined;

  private constructor(
    private readonly printing: Printing,
    private readonly fields: readonly Field[],
    private readonly form: DataFormat | RowText,
  ) {
    const { rowLimit = Number.POSITIVE_INFINITY, paneHeight, expanded } = printing.display ?? {};
    this.limit = rowLimit;
    this.wanted = paneHeight === undefined ? rowLimit : Math.max(rowLimit, heldRows);
    this.paneHeight = typeof form === "string" || expanded === "on" ? undefined : paneHeight;
  }

  static async start(printing: Printing, fields: readonly Field[]): Promise<RowPrinter> {
    const format = dataFormat(printing.flags);
    if (format) return new RowPrinter(printing, fields, format);
    const { RowText } = await import("../format/row-text.ts");
    return new RowPrinter(printing, fields, new RowText(fields, printing.output, printing.display?.expanded ?? "auto"));
  }

  /** No further row would be read by anyone. */
  get full(): boolean {
    return this.seen > this.wanted || this.printing.output.closed === true;
  }

  async add(batch: RowList["rows"]): Promise<void> {
    const { seen } = this;
    this.seen += batch.length;
    const most = Number.isFinite(this.wanted) ? this.wanted : heldRows;
    if (this.printing.display?.keep) for (const row of batch.slice(0, Math.max(0, most - seen))) this.held.push(row);
    if (this.paneHeight === undefined) await this.print(batch, seen);
  }

  /** `all` says that every row was added, even past the limit. */
  async end(all: boolean): Promise<void> {
    const { fields, held: rows, paneHeight, seen } = this;
    const { output, display } = this.printing;
    let overflowed = false;
    if (paneHeight !== undefined) {
      const { digestLines, fitsIn } = await import("../format/row-text.ts");
      overflowed = !fitsIn(paneHeight, { fields, rows }, output);
      const count = all ? counted(seen, "row") : `more than ${counted(this.wanted, "row")}`;
      const footer = output.style.dim(`(${count}; ctrl+g opens them in a grid)`);
      await (overflowed
        ? output.write(lines([...digestLines({ fields, rows }, output), footer]))
        : this.print(rows, 0));
    }
    display?.keep?.({ fields, rows, overflowed, whole: all && rows.length === seen });
    if (!overflowed) await this.printEnd(all);
  }

  private async print(batch: RowList["rows"], before: number): Promise<void> {
    const { form, fields } = this;
    const rows = batch.slice(0, Math.max(0, this.limit - before));
    if (rows.length === 0) return;
    if (typeof form !== "string") return this.printing.output.write(form.batch(rows));
    await this.writeData((before === 0 ? dataHeader(fields, form) : "") + dataLines({ fields, rows }, form));
  }

  private async printEnd(all: boolean): Promise<void> {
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
