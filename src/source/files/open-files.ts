import { basename } from "node:path";
import type { Definition } from "../../definition/definition.ts";
import { type Problem, Refusal, refuseAt } from "../../refusal.ts";
import { counted } from "../../text/count.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import type { Source, SourceRequest } from "../source.ts";
import { type DataFile, isFileFault } from "./data-file.ts";
import { fileColumns } from "./file-columns.ts";
import { hasDateInName, timeInName } from "./file-date.ts";
import { openInput } from "./input.ts";
import { keepingAlive } from "./keep-alive.ts";
import { openDataFile } from "./open-data-file.ts";
import { stageFiles } from "./stage-files.ts";

/** Files as one relation. With `read` false only their columns are found, and the relation is empty. */
export async function openFiles(
  db: Connection,
  definition: Definition,
  paths: readonly string[],
  request: SourceRequest,
  read: boolean,
): Promise<Source> {
  const { keyColumns = [], atFilename, atColumn, eachFile } = request;
  if (read && keyColumns.length === 0) {
    const cause = "A file has no primary key, and the target does not tell the key either.";
    const place = definition.locate?.("file") ?? "file";
    throw refuseAt(place, { code: "no_key", cause, fix: "Add key_columns to the definition." });
  }
  const dates = await allOrRefuse(paths, (path) => ({
    path,
    date: atFilename ? timeInName(path, definition.csv.dateOrder) : "",
  }));
  const ordered = dates.toSorted((a, b) => Number(a.date > b.date) - Number(a.date < b.date));
  const named = new Set([...keyColumns, ...Object.keys(definition.csv.types)]);
  const columnNames = request.targetColumns.length > 0 ? namesOf(request.targetColumns) : [...named];
  const wanted = { options: definition.csv, keyColumns, columns: columnNames };
  const open = async (path: string): Promise<DataFile> =>
    openDataFile(await openInput(path, definition.source, db.signal), wanted);
  const opened = await allOrRefuse(ordered, ({ path }) => keepingAlive(db, open(path)));
  const { columns, files } = await fileColumns(db, opened, definition, request);

  const apart = atFilename || eachFile;
  await allOrRefuse(files, ({ missing, sparse, header, place }) => {
    if (apart || sparse || missing.length === 0) return;
    throw refuseAt(place(header.line), {
      code: "bad_header",
      cause: `These files are one ${definition.eventTime ? "log" : "snapshot"}, but this one lacks ${missing.join(", ")}.`,
      fix: `Map its headers under rename, use exclude_columns, or ${definition.eventTime ? "load it alone, with --file" : "add --at-filename if each file is a snapshot"}.`,
    });
  });
  const dated = apart
    ? {
        column: `${request.scratch.name("file_rows").name}_index`,
        files: files.map(({ input, missing }, at) => ({
          name: basename(input.path),
          date: ordered[at]?.date ?? "",
          missing,
        })),
      }
    : undefined;
  const indexOf = (name: string): number[] => {
    const column = matchColumn(columns, name.trim());
    return column ? [columns.indexOf(column)] : [];
  };
  const dating = atColumn === undefined ? undefined : indexOf(atColumn)[0];
  const keys = keyColumns.flatMap(indexOf).filter((index) => index !== dating);
  const { duplicates, eventTime } = definition;
  const keep = !eventTime && (duplicates === "first" || duplicates === "last") ? duplicates : undefined;
  const staging = { files: read ? files : [], columns, keys, dating, fileColumn: dated?.column, keep };
  const staged = await stageFiles(db, staging, request);
  return {
    ...staged,
    label: opened.length === 1 ? basename(opened[0]?.input.path ?? "") : counted(paths.length, "file"),
    columns,
    uniqueKeys: [],
    rowSecurity: false,
    kept: "copied",
    skipped: false,
    dated,
    notices: [...staged.notices, ...(request.atNow ? datedAtNow(paths) : [])],
  };
}

/** One refusal tells of all files, so that they need not be mended one try at a time. */
async function allOrRefuse<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Result | Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const problems: Problem[] = [];
  for (const item of items) {
    try {
      results.push(await work(item));
    } catch (error) {
      if (!isFileFault(error)) throw error;
      problems.push(...error.problems);
    }
  }
  if (problems.length > 0) throw new Refusal(problems);
  return results;
}

function datedAtNow(paths: readonly string[]): string[] {
  if (!paths.every(hasDateInName)) return [];
  const names =
    paths.length === 1
      ? `${basename(paths.join())} has a date in its name, but is`
      : "These files have dates in their names, but are";
  return [`${names} loaded as the state of now. Add --at-filename to date the load by the name.`];
}
