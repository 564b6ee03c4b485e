import { randomBytes } from "node:crypto";
import { existsSync, realpathSync, statSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import { dirname, extname, join } from "node:path";
import { rowPerChange, rowPerValue } from "../format/change-rows.ts";
import {
  type DataFormat,
  dataHeader,
  dataLines,
  eachBatch,
  type Looks,
  type RowList,
  type RowSource,
  type Writer,
  writeData,
} from "../format/row-stream.ts";
import { timelineRows } from "../format/timeline-rows.ts";
import type { ChangeFilter, Changes, Diff, Plan, Timeline, Trend } from "../history/index.ts";
import { Refusal } from "../refusal.ts";
import { counted, formatCount } from "../text/count.ts";
import { expandHome } from "../text/expand-home.ts";
import { systemReason } from "../text/system-reason.ts";
import type { Access } from "../warehouse/warehouse.ts";

export type ChangesReport = ({ readonly plan: Plan } | { readonly diff: Diff | Changes; readonly title?: string }) & {
  readonly filter?: ChangeFilter;
  /** The filter in words. */
  readonly filterText?: string;
};

/** An answer that has a page of its own, besides its rows. */
export type Report = ChangesReport | { readonly trend: Trend } | { readonly timeline: Timeline };

export type Exportable = RowSource | Report;

export interface ExportOptions {
  readonly raw?: boolean;
  /** Changes are written one row for each changed value. */
  readonly perValue?: boolean;
}

/** Hands on rows whose fields are known only with their first batch, which comes even when there are none. */
export type Batches = (each: (batch: RowList) => Promise<void>) => Promise<void>;

export type ExportFormat = DataFormat | "xlsx" | "html";

type Write = (data: string | Buffer) => Promise<void>;

/** A browser stays quick with this many. */
const rowsOnPage = 5000;

const endings: Readonly<Record<string, ExportFormat>> = {
  ".csv": "csv",
  ".xlsx": "xlsx",
  ".html": "html",
  ".htm": "html",
  ".jsonl": "json",
  ".ndjson": "json",
  ".json": "json",
};

export function formatOfEnding(path: string): ExportFormat | undefined {
  return endings[extname(path).toLowerCase()];
}

/** The format that a file's ending asks for. */
export function exportFormat(path: string, raw: boolean = false): ExportFormat {
  const format = formatOfEnding(path);
  if (format) return format === "csv" && raw ? "raw" : format;
  throw new Refusal({
    code: "unknown_format",
    cause: `The name ${path} does not say which format to write.`,
    fix: "End it in .csv for CSV, .xlsx for Excel, .jsonl for JSON Lines or .html for a page.",
  });
}

export async function rowsOf(what: Exportable, { perValue }: ExportOptions = {}): Promise<RowSource> {
  if ("fields" in what) return what;
  if ("trend" in what) {
    // It draws charts too, which an export of anything else should not wait for.
    const { trendRows } = await import("../format/trend-text.ts");
    return { ...trendRows(what.trend), timeZone: what.trend.timeZone };
  }
  if ("timeline" in what) return timelineRows(what.timeline);
  const { changes, timeZone } = "plan" in what ? { ...what.plan.summary, changes: what.plan.changes } : what.diff;
  return { ...(perValue ? rowPerValue : rowPerChange)(changes, what.filter), timeZone };
}

/** Gives the number of rows, of which a page holds only the first. */
export async function exportRows(
  access: Access,
  what: Exportable,
  path: string,
  options: ExportOptions = {},
): Promise<number> {
  const format = exportFormat(path, options.raw);
  const source = await rowsOf(what, options);
  const batches: Batches = (each) => eachBatch(access, source, (rows) => each({ fields: source.fields, rows }));
  return writeWhole(access, path, async (write) => {
    if (format !== "html" && format !== "xlsx" && !holdsArray(path)) return writeData(access, source, format, write);
    if (format === "html" && !("fields" in what)) {
      const { html, count } = await (await import("../format/page/reports.ts")).reportPage(access, what, rowsOnPage);
      await write(html);
      return count;
    }
    if (format === "xlsx" && "count" in source && source.count) {
      (await import("../format/workbook.ts")).refuseLongSheet(await source.count(access));
    }
    return writeBatches(batches, await writerFor(format, path, source), write);
  });
}

export function exportBatches(access: Access, batches: Batches, path: string, format: ExportFormat): Promise<number> {
  return writeWhole(access, path, async (write) => writeBatches(batches, await writerFor(format, path, {}), write));
}

export function wroteText(count: number, path: string): string {
  const isCut = formatOfEnding(path) === "html" && count > rowsOnPage;
  if (!isCut) return `Wrote ${counted(count, "row")} to ${path}.`;
  return `Wrote the first ${formatCount(rowsOnPage)} of ${counted(count, "row")} to ${path}. A .csv or .xlsx file holds more.`;
}

/** Programs take a .json file for one document, and so does yore. */
function holdsArray(path: string): boolean {
  return extname(path).toLowerCase() === ".json";
}

function jsonArray(): Writer {
  let separator = "";
  return {
    add(batch: RowList, isFirst: boolean): string {
      const items = dataLines(batch, "json").trimEnd().replaceAll("\n", ",\n");
      const text = `${isFirst ? "[" : ""}${items && `${separator}\n${items}`}`;
      if (items) separator = ",";
      return text;
    },
    end: () => "\n]\n",
  };
}

async function writerFor(format: ExportFormat, path: string, looks: Looks): Promise<Writer> {
  if (format === "xlsx") return new (await import("../format/workbook.ts")).Workbook(looks);
  if (format === "html") return (await import("../format/page/reports.ts")).rowsPage(path, rowsOnPage);
  if (holdsArray(path)) return jsonArray();
  return {
    add: (batch, isFirst) => (isFirst ? dataHeader(batch.fields, format) : "") + dataLines(batch, format),
    end: () => "",
  };
}

async function writeBatches(batches: Batches, writer: Writer, write: Write): Promise<number> {
  let count: number | undefined;
  await batches((batch) => {
    const data = writer.add(batch, count === undefined);
    count = (count ?? 0) + batch.rows.length;
    return write(data);
  });
  await write(writer.end());
  return count ?? 0;
}

/** Writes beside the file and renames at the end, so a failure leaves an existing file as it was. */
export async function writeWhole(
  access: Access,
  path: string,
  work: (write: Write) => Promise<number>,
  mode?: number,
): Promise<number> {
  const named = expandHome(path);
  const exists = existsSync(named);
  const destination = exists ? realpathSync(named) : named;
  const partial = join(dirname(destination), `.yore-${randomBytes(6).toString("hex")}.partial`);
  access.progress(`Writing ${path}`);
  try {
    const file = await open(partial, "wx", mode ?? (exists ? statSync(destination).mode : undefined));
    const count = await work((data) => file.appendFile(data)).finally(() => file.close());
    await rename(partial, destination);
    return count;
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    throw fileRefusal(error, path);
  }
}

export function fileRefusal(error: unknown, path: string): unknown {
  const reason = systemReason(error);
  if (reason === undefined) return error;
  const fix = "Choose a folder that exists, has room and can be written to.";
  return new Refusal({ code: "export_failed", cause: `Cannot write ${path}: ${reason}.`, fix }, "failed");
}
