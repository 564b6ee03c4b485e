/** psql's `\copy … to`, and the export of a result. */
import type { Context } from "../commands/context.ts";
import {
  type Batches,
  type ExportFormat,
  exportBatches,
  formatOfEnding,
  writeWhole,
  wroteText,
} from "../commands/export.ts";
import { runCopy, runStatement, type Statement } from "../commands/sql.ts";
import { csvHeader, csvLines } from "../format/csv.ts";
import type { Output } from "../format/output.ts";
import { usageRefusal } from "../subcommands/parse.ts";
import { printNotices } from "../subcommands/print.ts";
import { printable, printableLines } from "../text/cell.ts";
import { isCode, sqlTokens } from "../text/sql-tokens.ts";
import { splitWords, typedWords } from "../text/words.ts";

export type Running = Omit<Statement, "onBatch">;

interface Copy {
  /** A query in brackets, or a table with or without a list of columns. */
  readonly source: string;
  /** Undefined for STDOUT. */
  readonly path: string | undefined;
  readonly options: string;
}

const usage = "Write it as \\copy (SELECT …) to FILE, or \\copy TABLE to FILE.";

function parseCopy(line: string): Copy {
  let depth = 0;
  const direction = sqlTokens(line).find(({ kind, text }) => {
    if (kind === "symbol") depth += text === "(" ? 1 : text === ")" ? -1 : 0;
    return depth === 0 && kind === "word" && /^(to|from)$/i.test(text);
  });
  if (direction?.text.toLowerCase() === "from") {
    throw usageRefusal("\\copy only writes files here.", "To load a file into a history, use \\apply with --file.");
  }
  const rest = direction ? line.slice(direction.start + 2).trim() : "";
  const [typed] = typedWords(rest);
  if (!direction?.start || typed === undefined) throw usageRefusal("\\copy needs rows and a file.", usage);
  if (/^program$/i.test(typed)) throw usageRefusal("\\copy runs no programs.", usage);
  const path = /^p?stdout$/i.test(typed) ? undefined : splitWords(typed)[0];
  return { source: line.slice(0, direction.start).trim(), path, options: rest.slice(typed.length).trim() };
}

function selectOf(source: string): string {
  const tokens = sqlTokens(source).filter(isCode);
  const bracket = tokens.find(({ text }) => text === "(")?.start;
  if (bracket === undefined) return `SELECT * FROM ${source}`;
  const inside = source.slice(bracket + 1, tokens.at(-1)?.start);
  return bracket === tokens[0]?.start ? inside : `SELECT ${inside} FROM ${source.slice(0, bracket)}`;
}

/** Options that ask for plain CSV, which yore writes itself. Undefined for any others. */
function plainCsv(options: string): { header: boolean } | undefined {
  const words = ` ${options
    .toLowerCase()
    .replace(/[\s(),']+/g, " ")
    .trim()} `.replace(/^ with /, " ");
  const header = / header( true| on| 1| false| off| 0)? /.exec(words);
  if (!/^ (format )?csv $/.test(words.replace(header?.[0] ?? " ", " ")) || /'\W+'/.test(options)) return undefined;
  return { header: header !== null && !/false|off|0/.test(header[0]) };
}

export function batchesOf(context: Context, running: Running): Batches {
  return async (each) => {
    const onBatch: Statement["onBatch"] = (batch) => each(batch).then(() => true);
    await runStatement(context, { ...running, onBatch });
  };
}

/** With no options, a file's ending picks its format. Options that yore's CSV does not have are left to the server. */
export async function copy(context: Context, line: string, how: Omit<Running, "sql">, output: Output): Promise<void> {
  const { source, path, options } = parseCopy(line);
  const format: ExportFormat | undefined = path === undefined ? undefined : formatOfEnding(path);
  const csv = plainCsv(options);
  const batches = batchesOf(context, { ...how, sql: selectOf(source) });
  if (options !== "" && format !== undefined && format !== "csv") {
    throw usageRefusal(`The ending of ${path} says how to write it, so it takes no options.`, `Leave out ${options}.`);
  }
  async function send(write: (data: string | Buffer) => Promise<void>): Promise<number> {
    if (!csv) return runCopy(context, { ...how, sql: `COPY ${source} TO STDOUT ${options}` }, write);
    let count: number | undefined;
    await batches(({ fields, rows }) => {
      const header = csv.header && count === undefined ? csvHeader(fields, false) : "";
      count = (count ?? 0) + rows.length;
      return write(header + csvLines(fields, rows, false));
    });
    return count ?? 0;
  }
  if (path === undefined) {
    await send(async (data) => output.write(output.terminal ? printableLines(data.toString()) : data.toString()));
    return;
  }
  const isOwn = format !== undefined && options === "";
  const count = await (isOwn ? exportBatches(context, batches, path, format) : writeWhole(context, path, send));
  output.note(`${printable(wroteText(count, path))}\n`);
  if (!isOwn && !csv) {
    const risk = "The server wrote these values exactly, so a spreadsheet may run text as a formula.";
    printNotices(output, [`${risk} For a spreadsheet, copy to .xlsx or .csv with no options.`]);
  }
}
