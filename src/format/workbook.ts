/** An .xlsx file of one sheet, written as its rows arrive, so that memory does not grow with them. */
import { constants, deflateRawSync } from "node:zlib";
import { Zip, ZipPassThrough } from "fflate";
import { type ChangeKind, changeKinds } from "../history/index.ts";
import { Refusal } from "../refusal.ts";
import { formatCount } from "../text/count.ts";
import { offsetAt } from "../text/time.ts";
import type { Cell, Field } from "../warehouse/warehouse.ts";
import { escaped } from "./markup.ts";
import type { Looks, Row, RowList, Writer } from "./row-stream.ts";

const [mostRows, mostCharacters, mostBytes] = [1_048_575, 32_767, 2 ** 32 - 1];
const schemas = "http://schemas.openxmlformats.org";
const sheetSchema = `xmlns="${schemas}/spreadsheetml/2006/main"`;
const linkSchema = `${schemas}/officeDocument/2006/relationships`;
const declaration = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const fills: Readonly<Record<ChangeKind, string>> = {
  inserted: "D5F0DC",
  updated: "FFEDB8",
  deleted: "FAD9D6",
  inplace: "D4ECF5",
};

function tooLarge(cause: string): Refusal {
  return new Refusal({ code: "too_large_for_sheet", cause, fix: "Export to .csv or .jsonl, which have no limits." });
}

export function refuseLongSheet(rows: number): void {
  if (rows > mostRows) throw tooLarge(`A sheet holds ${formatCount(mostRows)} rows, and there are more.`);
}

interface Typed {
  readonly value: string | number;
  readonly format: string;
}

/** A spreadsheet keeps 15 digits. A fraction that is exactly what a double prints loses nothing in the file either. */
function asNumber(text: string): Typed | undefined {
  const [, whole, fraction = "", exponent] = /^-?(\d+)(?:\.(\d+))?(e[+-]\d+)?$/.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const digits = (whole + fraction.replace(/0+$/, "")).replace(/^0+/, "").length;
  const isDouble = fraction !== "" && whole.length < 15 && String(Number(text)) === text;
  const isOutOfRange = fraction.length > 300 || Number(exponent?.slice(2)) > 307;
  if ((digits > 15 && !isDouble) || isOutOfRange) return undefined;
  const format = exponent || fraction.length > 15 ? "General" : `0.${"0".repeat(fraction.length)}`.replace(/\.$/, "");
  return { value: text, format };
}

function offsetText(milliseconds: number): string {
  const clock = new Date(Math.abs(milliseconds)).toISOString().slice(11, 19);
  return (milliseconds < 0 ? "-" : "+") + clock.replace(/(:00)+$/, "");
}

/** A cell has no zone, so it holds the time on the clock, and its format shows the offset. */
function asTime(text: string, zone: string = "UTC"): Typed | undefined {
  const [, day, clock, fraction = "", stated] =
    /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d:\d\d)(?:(\.\d{1,3})\d*)?(Z|[+-][\d:]+)?)?$/.exec(text) ?? [];
  // Spreadsheets disagree about the days before this one.
  if (day === undefined || day < "1900-03-01") return undefined;
  const time = Date.parse(`${day}T${clock ?? "00:00:00"}Z`);
  const shift = stated === "Z" ? (offsetAt(time, zone) ?? 0) : 0;
  const offset = stated === "Z" ? offsetText(shift) : stated;
  const value = ((time + shift) / 1000 + Number(fraction)) / 86_400 + 25_569;
  // What a spreadsheet does not show it rounds, which would carry 23:59:59.999 into the next day.
  const shown = clock ? ` hh:mm:ss${Number(fraction) > 0 ? ".000" : ""}` : "";
  return { value, format: `yyyy-mm-dd${shown}${offset ? ` "${offset}"` : ""}` };
}

/** XML cannot hold most controls, so a workbook spells them _x001B_, and must spell that spelling too. */
function inlineText(text: string): string {
  const spelt = text.replace(/(?![\t\n])[\p{Cc}\ufffe\uffff]|_(?=x[\da-f]{4}_)/giu, (character) => {
    return `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`;
  });
  return `t="inlineStr"><is><t xml:space="preserve">${escaped(spelt)}</t></is>`;
}

function columnLetters(index: number): string {
  return (index < 26 ? "" : columnLetters(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}

function links(...targets: readonly (readonly [type: string, target: string])[]): string {
  const each = targets.map(
    ([type, to], id) => `<Relationship Id="r${id}" Type="${linkSchema}/${type}" Target="${to}"/>`,
  );
  return `<Relationships xmlns="${schemas}/package/2006/relationships">${each.join("")}</Relationships>`;
}

function contentType(part: string, type: string): string {
  const name = `application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml`;
  return `<Override PartName="/xl/${part}.xml" ContentType="${name}"/>`;
}

const fixedParts: Readonly<Record<string, string>> = {
  "[Content_Types].xml": `<Types xmlns="${schemas}/package/2006/content-types">
    <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
    ${contentType("workbook", "sheet.main")}${contentType("styles", "styles")}
    ${contentType("worksheets/sheet1", "worksheet")}</Types>`,
  "_rels/.rels": links(["officeDocument", "xl/workbook.xml"]),
  "xl/_rels/workbook.xml.rels": links(["worksheet", "worksheets/sheet1.xml"], ["styles", "styles.xml"]),
};

/** The styles that cells have asked for, after the default one and the header's. */
class Styles {
  static readonly header: number = 1;
  private readonly numbers: Map<string, number> = new Map();
  private readonly formats: string[] = [];
  private readonly styles: string[] = ["<xf/>", '<xf fontId="1" fillId="2" applyFont="1" applyFill="1"/>'];

  /** With no format it is text, which then stays text even when the cell is edited. */
  of(format: string | undefined, mark: ChangeKind | undefined): number {
    const name = `${mark} ${format}`;
    const known = this.numbers.get(name);
    if (known !== undefined) return known;
    const isOwn = format !== undefined && format !== "General";
    if (isOwn && !this.formats.includes(format)) this.formats.push(format);
    const shape = isOwn ? `numFmtId="${164 + this.formats.indexOf(format)}" applyNumberFormat="1"` : "";
    const fill = mark ? `fillId="${3 + changeKinds.indexOf(mark)}" applyFill="1"` : "";
    this.numbers.set(name, this.styles.length);
    return this.styles.push(`<xf ${format ? shape : 'quotePrefix="1"'} ${fill}/>`) - 1;
  }

  xml(): string {
    const formats = this.formats.map((code, at) => `<numFmt numFmtId="${164 + at}" formatCode="${escaped(code)}"/>`);
    const solid = ["E7EAEE", ...changeKinds.map((kind) => fills[kind])].map(
      (colour) => `<fill><patternFill patternType="solid"><fgColor rgb="FF${colour}"/></patternFill></fill>`,
    );
    const font = '<sz val="11"/><name val="Calibri"/>';
    // A workbook's first two fills are fixed.
    return `<styleSheet ${sheetSchema}>${formats.length > 0 ? `<numFmts>${formats.join("")}</numFmts>` : ""}
      <fonts><font>${font}</font><font><b/>${font}</font></fonts>
      <fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill>
      ${solid.join("")}</fills><borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs>
      <cellXfs>${this.styles.join("")}</cellXfs>
      <cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`;
  }
}

/** A part of the zip, packed by zlib, which is several times as fast as the library's own code. */
class Deflated extends ZipPassThrough {
  override compression: number = 8;

  protected override process(bytes: Uint8Array, isLast: boolean): void {
    const finishFlush = isLast ? constants.Z_FINISH : constants.Z_SYNC_FLUSH;
    this.ondata(null, deflateRawSync(bytes, { level: 2, finishFlush }), isLast);
  }
}

/** The first batch settles the fields and the columns' widths. */
export class Workbook implements Writer {
  private readonly pending: Uint8Array[] = [];
  private readonly zip: Zip = new Zip((error, bytes) => {
    if (error) throw error;
    this.pending.push(bytes);
  });
  private readonly styles: Styles = new Styles();
  private sheet: Deflated | undefined;
  private letters: string[] = [];
  private rows: number = 0;
  private size: number = 0;

  constructor(private readonly looks: Looks) {}

  add(batch: RowList): Buffer {
    refuseLongSheet(this.rows + batch.rows.length);
    const head = this.sheet ? "" : this.start(batch);
    return this.write(head + batch.rows.map((row) => this.row(batch.fields, row)).join(""), false);
  }

  end(): Buffer {
    const [last = "A", bottom] = [this.letters.at(-1), this.rows + 1];
    const rest = this.write(`</sheetData><autoFilter ref="A1:${last}${bottom}"/></worksheet>`, true);
    const filtered = `name="_xlnm._FilterDatabase" localSheetId="0" hidden="1">Rows!$A$1:$${last}$${bottom}`;
    this.part("xl/styles.xml", this.styles.xml());
    this.part(
      "xl/workbook.xml",
      `<workbook ${sheetSchema} xmlns:r="${linkSchema}"><bookViews><workbookView/></bookViews>
       <sheets><sheet name="Rows" sheetId="1" r:id="r0"/></sheets>
       <definedNames><definedName ${filtered}</definedName></definedNames></workbook>`,
    );
    this.zip.end();
    return Buffer.concat([rest, ...this.pending]);
  }

  private part(name: string, xml: string, whole: boolean = true): Deflated {
    const part = new Deflated(name);
    this.zip.add(part);
    part.push(Buffer.from(declaration + xml), whole);
    return part;
  }

  private write(xml: string, isLast: boolean): Buffer {
    const bytes = Buffer.from(xml);
    this.size += bytes.length;
    if (this.size > mostBytes) throw tooLarge("These rows take more than the 4 GB that a sheet holds.");
    this.sheet?.push(bytes, isLast);
    return Buffer.concat(this.pending.splice(0));
  }

  private start({ fields, rows }: RowList): string {
    for (const [name, xml] of Object.entries(fixedParts)) this.part(name, xml);
    this.sheet = this.part("xl/worksheets/sheet1.xml", `<worksheet ${sheetSchema}>`, false);
    this.letters = fields.map((_, at) => columnLetters(at));
    const widths = fields.map(({ name, numeric }, at) => {
      // The header needs room for its filter's button, and a number that lacks room shows as ####.
      const longest = rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), name.length + 2);
      const width = Math.min(Math.max(longest, numeric ? 10 : 0), 50) + 2;
      return `<col min="${at + 1}" max="${at + 1}" width="${width}" customWidth="1"/>`;
    });
    const titles = fields.map(
      ({ name }, at) => `<c r="${this.letters[at]}1" s="${Styles.header}" ${inlineText(name)}</c>`,
    );
    return `<sheetViews><sheetView workbookViewId="0">
      <pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>
      ${fields.length > 0 ? `<cols>${widths.join("")}</cols>` : ""}<sheetData><row r="1">${titles.join("")}</row>`;
  }

  private row(fields: readonly Field[], row: Row): string {
    const number = ++this.rows + 1;
    const cells = fields.map((field, at) => {
      const content = this.cell(row[at] ?? null, this.looks.typeOf?.(row, at) ?? field, this.looks.markOf?.(row, at));
      return content && `<c r="${this.letters[at]}${number}" ${content}</c>`;
    });
    return `<row r="${number}">${cells.join("")}</row>`;
  }

  /** A value that its type cannot hold exactly is text. */
  private cell(cell: Cell, { name, numeric, type }: Field, mark: ChangeKind | undefined): string {
    const style = (format?: string): string => `s="${this.styles.of(format, mark)}"`;
    if (cell === null) return mark ? `${style("General")}>` : "";
    if (type === "boolean") return `${style("General")} t="b"><v>${cell.startsWith("t") ? 1 : 0}</v>`;
    const typed = numeric ? asNumber(cell) : type === "time" ? asTime(cell, this.looks.timeZone) : undefined;
    if (typed) return `${style(typed.format)}><v>${typed.value}</v>`;
    if (cell.length <= mostCharacters) return `${style()} ${inlineText(cell)}`;
    const [length, most] = [cell.length, mostCharacters].map(formatCount);
    throw tooLarge(`In row ${formatCount(this.rows)}, ${name} has ${length} characters, and a cell holds ${most}.`);
  }
}
