import { randomBytes } from "node:crypto";
import { existsSync, realpathSync, statSync } from "node:fs";
import { type FileHandle, open, rename, rm } from "node:fs/promises";
import { dirname, extname, join } from "node:path";
import { type DataFormat, dataHeader, dataLines, eachBatch, type RowList } from "../format/row-stream.ts";
import { Refusal } from "../refusal.ts";
import { expandHome } from "../text/expand-home.ts";
import { systemReason } from "../text/system-reason.ts";
import type { Access, Rows } from "../warehouse/warehouse.ts";

/** The format that a file's ending asks for. */
export function exportFormat(path: string, raw: boolean = false): DataFormat {
  const ending = extname(path).toLowerCase();
  if (ending === ".csv") return raw ? "raw" : "csv";
  if ([".jsonl", ".ndjson", ".json"].includes(ending)) return "json";
  throw new Refusal({
    code: "unknown_format",
    cause: `The name ${path} does not say which format to write.`,
    fix: "End it in .csv for CSV, or in .jsonl for JSON Lines.",
  });
}

/** Writes beside the file and renames at the end, so a failure leaves an existing file as it was. Returns the row count. */
export async function exportRows(
  access: Access,
  rows: Rows | RowList,
  path: string,
  { raw }: { readonly raw?: boolean } = {},
): Promise<number> {
  const format = exportFormat(path, raw);
  const named = expandHome(path);
  const exists = existsSync(named);
  const destination = exists ? realpathSync(named) : named;
  const partial = join(dirname(destination), `.yore-${randomBytes(6).toString("hex")}.partial`);
  access.progress(`Writing ${path}`);
  try {
    const file = await open(partial, "wx", exists ? statSync(destination).mode : undefined);
    const count = await writeRows(access, rows, format, file).finally(() => file.close());
    await rename(partial, destination);
    return count;
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    throw fileRefusal(error, path);
  }
}

async function writeRows(
  access: Access,
  source: Rows | RowList,
  format: DataFormat,
  file: FileHandle,
): Promise<number> {
  const { fields } = source;
  let count = 0;
  await file.appendFile(dataHeader(fields, format));
  await eachBatch(access, source, (rows) => {
    count += rows.length;
    return file.appendFile(dataLines({ fields, rows }, format));
  });
  return count;
}

function fileRefusal(error: unknown, path: string): unknown {
  const reason = systemReason(error);
  if (reason === undefined) return error;
  const fix = "Choose a folder that exists, has room and can be written to.";
  return new Refusal({ code: "export_failed", cause: `Cannot write ${path}: ${reason}.`, fix }, "failed");
}
