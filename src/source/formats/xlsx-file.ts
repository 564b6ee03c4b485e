import { Refusal, refuseAt } from "../../refusal.ts";
import { suggestNearest } from "../../text/nearest.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import { withoutExponent } from "../cells/numbers.ts";
import { type FileCell, textOf, toCell, Value } from "../cells/value.ts";
import type { DataFile, Records, Wanted } from "../files/data-file.ts";
import { chooseHeader, type Header, headerOf, placeIn, searchedLines, width } from "../files/header.ts";
import type { Input } from "../files/input.ts";
import { openWorkbook, RichText, type Sheet, unescaped, type Workbook } from "./workbook.ts";

const batchRows = 2_000;
const lastColumn = 16_384;
const day = 86_400_000;

interface Table {
  readonly sheet: Sheet;
  readonly header: Header;
}

export async function openXlsx(input: Input, wanted: Wanted): Promise<DataFile> {
  const workbook = await openWorkbook(input);
  const pathOf = (sheet: Sheet): string => (workbook.sheets.length > 1 ? `${input.path}[${sheet.name}]` : input.path);
  const { sheet, header } = await chooseTable(input, workbook, wanted, pathOf);
  return {
    input,
    header,
    place: (line) => placeIn(pathOf(sheet), line),
    records: () => readRows(workbook, sheet, header.line, header.names.length),
  };
}

/** The named sheet, else the one shown sheet whose header names the key. Before there is a key, the widest. */
async function chooseTable(
  input: Input,
  workbook: Workbook,
  { options, keyColumns }: Wanted,
  pathOf: (sheet: Sheet) => string,
): Promise<Table> {
  const { sheets } = workbook;
  const refuse = (cause: string, fix: string): Refusal => refuseAt(input.path, { code: "unknown_sheet", cause, fix });
  const named =
    options.sheet && (matchColumn(sheets, options.sheet) ?? sheets.find(({ name }) => name.trim() === options.sheet));
  if (options.sheet && !named) {
    const cause = `There is no sheet ${options.sheet}, only ${namesOf(sheets).join(", ")}.`;
    throw refuse(cause, suggestNearest(options.sheet, namesOf(sheets)) || "Name one of them under sheet.");
  }
  const tables: Table[] = [];
  const refusals: Refusal[] = [];
  for (const sheet of named ? [named] : sheets.filter(({ hidden }) => !hidden)) {
    const top: Records = { rows: [], lines: [] };
    for await (const { rows, lines } of readRows(workbook, sheet, 0, 0)) {
      top.rows.push(...rows);
      top.lines.push(...lines);
      if (top.rows.length >= searchedLines) break;
    }
    // A column with values but no header is there, so that rename can name it.
    const length = Math.max(0, ...top.rows.map((row) => row.length));
    const rows = top.rows.slice(0, searchedLines).map((row, at) => {
      const cells = Array.from({ length }, (_, place) => textOf(row[place]));
      return headerOf(cells, top.lines[at] ?? 0, options.rename);
    });
    try {
      tables.push({ sheet, header: chooseHeader(rows, keyColumns, pathOf(sheet)) });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusals.push(error);
    }
  }
  const [widest] = tables.toSorted((a, b) => width(b.header) - width(a.header));
  if (!widest)
    throw refusals.length > 0
      ? new Refusal(refusals.flatMap(({ problems }) => problems))
      : refuse("All sheets are hidden.", "Name one under sheet.");
  if (tables.length === 1 || keyColumns.length === 0) return widest;
  const names = tables.map(({ sheet }) => sheet.name);
  throw refuse(
    `Several sheets have a header that names the key: ${names.join(", ")}.`,
    `Choose one, as in sheet: ${JSON.stringify(names[0])}.`,
  );
}

/** The rows below a line that hold a value, each at least `length` cells long. */
async function* readRows(workbook: Workbook, sheet: Sheet, below: number, length: number): AsyncGenerator<Records> {
  const numberReaders = workbook.formats.map((format) => numberReader(format, workbook.from1904));
  const plainNumber = numberReader("", false);
  const rich = new RichText();
  let batch: Records = { rows: [], lines: [] };
  let row: FileCell[] = [];
  let [line, place, style] = [0, 0, 0];
  let [type, stored, isFormula]: [string, string | undefined, boolean] = ["n", undefined, false];

  const cell = (): FileCell => {
    if (type === "inlineStr") return textCell(rich.take());
    if (isFormula && (stored === undefined || (!stored && type !== "str"))) {
      return new Value("error", "=…", {
        fault: "is a formula with no stored value, which saving it in a spreadsheet would add",
      });
    }
    if (!stored) return "";
    if (type === "s") return textCell(workbook.sharedTexts[Number(stored)] ?? "");
    if (type === "b") return toCell(stored === "1" || stored === "true");
    if (type === "e") return new Value("error", stored);
    if (type === "d")
      return new Value(
        stored.includes("-") ? (stored.includes("T") ? "timestamp" : "date") : "time",
        stored.replace(/Z$/, ""),
      );
    return type === "str" ? textCell(unescaped(stored)) : (numberReaders[style] ?? plainNumber)(stored);
  };
  const pieces = sheet.read({
    open(name, attribute): void {
      rich.open(name);
      if (name === "row") [line, place, row] = [Number(attribute("r") ?? line + 1), -1, []];
      if (name === "f") isFormula = true;
      if (name !== "c") return;
      place = columnOf(attribute("r")) ?? place + 1;
      [type, style, stored, isFormula] = [attribute("t") ?? "n", Number(attribute("s") ?? 0), undefined, false];
    },
    close(name, text): void {
      rich.close(name, text);
      if (name === "v") stored = text;
      const value = name === "c" && cell();
      if (value) {
        while (row.length < place) row.push("");
        row[place] = value;
      }
      if (name !== "row" || line <= below || row.length === 0) return;
      while (row.length < length) row.push("");
      batch.rows.push(row);
      batch.lines.push(line);
    },
  });
  for await (const _ of pieces) {
    if (batch.rows.length < batchRows) continue;
    yield batch;
    batch = { rows: [], lines: [] };
  }
  yield batch;
}

/** A sheet shows no difference between an empty cell and empty text. */
function textCell(text: string): FileCell {
  return text && toCell(text);
}

/** The index of a reference's column: 27 for AB3. */
function columnOf(reference: string | undefined): number | undefined {
  if (!reference) return undefined;
  let column = 0;
  for (let at = 0; reference.charCodeAt(at) >= 65; at++) column = column * 26 + (reference.charCodeAt(at) & 31);
  if (column < 1 || column > lastColumn) throw new Error(`it has a cell at ${reference.slice(0, 20)}`);
  return column - 1;
}

/** A sheet stores dates and times as numbers of days. Only the cell's format tells them apart. */
function numberReader(format: string, from1904: boolean): (stored: string) => FileCell {
  const number = (stored: string): Value => {
    const text = /^-?\d+$/.test(stored) ? stored : withoutExponent(String(Number(stored)));
    return new Value("numeric", text, { binary: true });
  };
  // A postcode or an article number that is shown with its leading zeros.
  if (/^00+$/.test(format))
    return (stored) => (/^\d+$/.test(stored) ? stored.padStart(format.length, "0") : number(stored));
  const code = format.replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|am\/pm/gi, "").split(";", 1)[0] ?? "";
  const [hasClock, isElapsed] = [/[hs]/i.test(code), code.includes("[")];
  const hasDate = /[dy]/i.test(code) || (!hasClock && !isElapsed && /m/i.test(code));
  if (!hasDate && !hasClock && !isElapsed) return number;
  return (stored) => {
    // A sheet's times are exact to the millisecond, and all below that is the noise of binary fractions.
    const time = Math.round(Number(stored) * day);
    if (isElapsed) return new Value("interval", `${time / 1000} seconds`);
    if (!hasDate && time >= 0 && time < day) return new Value("time", clockOf(time));
    // The 1900 system counts a 29 February 1900 that never was.
    const start = from1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, time >= 0 && time < 60 * day ? 31 : 30);
    const date = new Date(start + time).toJSON()?.match(/^\d{4}-\d\d-\d\d/)?.[0];
    if (!date || (!from1904 && (Math.floor(time / day) === 60 || Math.floor(time / day) === 0))) {
      return new Value("error", stored, { fault: "is formatted as a date, but is no day of the calendar" });
    }
    return hasClock || time % day !== 0 ? new Value("timestamp", `${date} ${clockOf(time)}`) : new Value("date", date);
  };
}

function clockOf(time: number): string {
  return new Date(time)
    .toISOString()
    .slice(11, 23)
    .replace(/\.000$/, "");
}
