import { basename } from "node:path";
import type { Definition } from "../../definition/definition.ts";
import { refuseAt } from "../../refusal.ts";
import { counted } from "../../text/count.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { dateInName } from "../files/file-date.ts";
import type { Source, SourceRequest } from "../source.ts";
import { type CsvFile, openCsv } from "./csv-file.ts";
import { fileColumns } from "./file-columns.ts";
import { stageFiles } from "./stage-files.ts";

/** CSV files as one relation. With `read` false only their headers are read, and the relation is empty. */
export async function openFiles(
  db: Connection,
  definition: Definition,
  paths: readonly string[],
  request: SourceRequest,
  read: boolean,
): Promise<Source> {
  const { keyColumns = [], atFilename, eachFile } = request;
  if (read && keyColumns.length === 0) {
    const cause = "A CSV file has no primary key, and the target does not tell the key either.";
    const place = definition.locate?.("file") ?? "file";
    throw refuseAt(place, { code: "no_key", cause, fix: "Add key_columns to the definition." });
  }
  const ordered = atFilename ? paths.toSorted((a, b) => Date.parse(dateInName(a)) - Date.parse(dateInName(b))) : paths;
  const opened: CsvFile[] = [];
  for (const path of ordered) opened.push(await openCsv(path, keyColumns, definition.csv));
  const { columns, files } = await fileColumns(db, opened, definition, request);

  const partial = files.find(({ missing }) => missing.length > 0);
  if (partial && !atFilename && !eachFile) {
    throw refuseAt(`${partial.path}:${partial.header.line}`, {
      code: "bad_header",
      cause: `These files are one snapshot, but this one lacks ${partial.missing.join(", ")}.`,
      fix: "Map its headers under rename, use exclude_columns, or add --at-filename if each file is a snapshot.",
    });
  }
  const dated =
    atFilename || eachFile
      ? {
          column: `${request.scratch.name("file_rows").name}_index`,
          files: files.map(({ path, missing }) => ({
            name: basename(path),
            date: atFilename ? dateInName(path) : "",
            missing,
          })),
        }
      : undefined;
  const utc = /^(etc\/)?utc$/i.test(definition.timeZone ?? "UTC");
  const staged = await stageFiles(db, { files: read ? files : [], columns, fileColumn: dated?.column, utc }, request);
  const label = paths.length === 1 ? basename(paths.join()) : counted(paths.length, "file");
  return { ...staged, label, columns, uniqueKeys: [], rowSecurity: false, kept: "copied", skipped: false, dated };
}
