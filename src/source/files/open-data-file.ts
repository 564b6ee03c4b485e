import { basename } from "node:path";
import { type FileFormat, formatInName } from "../../definition/file-formats.ts";
import { type Refusal, refuseAt } from "../../refusal.ts";
import type { DataFile, Wanted } from "./data-file.ts";
import { type Input, isGzipped, unpacked } from "./input.ts";

const openers: Readonly<Record<FileFormat, (input: Input, wanted: Wanted) => Promise<DataFile>>> = {
  csv: async (input, wanted) => (await import("../csv/csv-file.ts")).openCsv(input, wanted),
  xlsx: async (input, wanted) => (await import("../formats/xlsx-file.ts")).openXlsx(input, wanted),
  json: async (input, wanted) => (await import("../formats/json-file.ts")).openJson(input, wanted, false),
  jsonl: async (input, wanted) => (await import("../formats/json-file.ts")).openJson(input, wanted, true),
  parquet: async (input, wanted) => (await import("../formats/parquet-file.ts")).openParquet(input, wanted),
};

/** Endings that name a format which yore does not read. Any other unknown ending may well be CSV. */
const otherEnding =
  /\.(xls|xlsb|ods|numbers|xml|html?|pdf|docx?|zip|7z|rar|tar|tgz|bz2|xz|zst|avro|orc|arrow|feather|sqlite3?|db|mdb|accdb|dbf|sav|dta|sas7bdat|ya?ml|sql)(?:\.gz)?$/i;
const convertFix =
  "yore reads CSV, xlsx, JSON, JSON Lines and Parquet, and text in .gz. Save or unpack it as one of them.";

export async function openDataFile(input: Input, wanted: Wanted): Promise<DataFile> {
  const refuse = (cause: string, fix: string): Refusal =>
    refuseAt(input.path, { code: "unsupported_format", cause, fix });
  const told = wanted.options.format ?? formatInName(input.path);
  const other = otherEnding.exec(basename(input.path))?.[1];
  if (!told && other)
    throw refuse(`This is a .${other} file.`, `${convertFix} If it is one already, state its format.`);

  let start = "";
  for await (const bytes of unpacked(input)) {
    start = bytes.toString("latin1", 0, 8);
    break;
  }
  if (start.startsWith("\xd0\xcf\x11\xe0")) {
    throw refuse("This is an old .xls workbook, or one with a password.", "Save it as .xlsx, with no password.");
  }
  const binary = start.startsWith("PK\x03\x04") ? "xlsx" : /^PAR1[^ -~\t\r\n]/.test(start) ? "parquet" : undefined;
  const format = told ?? binary ?? "csv";
  if (binary && binary !== format) {
    const cause = `This is not ${format}, but ${binary === "xlsx" ? "a workbook or a zip archive" : "a Parquet file"}.`;
    throw refuse(cause, `End its name in .${binary}, or set format: ${binary}.`);
  }
  if (!binary && format === "xlsx") {
    throw refuse(
      "This is not a workbook, whatever its name says.",
      "If it is CSV, set format: csv. Else open it in a spreadsheet and save it as .xlsx.",
    );
  }
  if (binary && (await isGzipped(input))) throw refuse(`This is ${binary} inside gzip.`, "Unpack it first.");
  return openers[format](input, wanted);
}
