/** An xlsx file is a zip archive of XML parts. This finds its sheets, and what their cells refer to. */
import { posix } from "node:path";
import { Readable } from "node:stream";
import { Parser } from "saxen";
import { type Entry, fromRandomAccessReaderPromise, RandomAccessReader } from "yauzl";
import { refuseAt } from "../../refusal.ts";
import { maxRowCharacters, refuseOverLimit, rowTooLarge } from "../files/data-file.ts";
import { readText } from "../files/file-text.ts";
import { bytesOf, damaged, type Input } from "../files/input.ts";

/** A sheet is streamed. The other parts are held in memory, the texts of all cells among them. */
const maxSheetMegabytes = 4_000;
const maxPartMegabytes = 250;

/** Names come without their namespace's prefix, and attributes through `attribute`. */
export interface XmlListener {
  open(name: string, attribute: (name: string) => string | undefined): void;
  /** `text` is what stood since the last tag. */
  close?(name: string, text: string): void;
}

export interface Sheet {
  readonly name: string;
  readonly hidden: boolean;
  /** Yields after each piece of the sheet that the listener has heard. */
  read(listener: XmlListener): AsyncGenerator<void>;
}

export interface Workbook {
  readonly sheets: readonly Sheet[];
  readonly from1904: boolean;
  readonly sharedTexts: readonly string[];
  /** For each cell style, the code of its number format. */
  readonly formats: readonly string[];
}

/** The built-in formats that show a time, by id. Only the kind matters, which is the same in every locale. */
function builtInFormat(id: number): string {
  if (id === 22) return "yyyy-mm-dd h:mm";
  if (id === 46) return "[h]:mm:ss";
  if ([18, 19, 20, 21, 32, 33, 45, 47].includes(id)) return "h:mm:ss";
  return (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? "yyyy-mm-dd" : "";
}

export async function openWorkbook(input: Input): Promise<Workbook> {
  const parts = await openParts(input).catch((error: unknown) => Promise.reject(damaged(input, "workbook", error)));
  const readAll = async (part: string | undefined, listener: XmlListener): Promise<void> => {
    if (part && parts.has(part)) for await (const _ of parts.read(part, maxPartMegabytes, listener));
  };
  const linksOf = async (part: string): Promise<{ id?: string; type?: string; part: string }[]> => {
    const links: { id?: string; type?: string; part: string }[] = [];
    await readAll(posix.join(posix.dirname(part), "_rels", `${posix.basename(part)}.rels`), {
      open(name, attribute): void {
        const target = posix.resolve("/", posix.dirname(part), attribute("Target") ?? "").slice(1);
        if (name === "Relationship")
          links.push({ id: attribute("Id"), type: attribute("Type")?.split("/").pop(), part: target });
      },
    });
    return links;
  };

  const main = (await linksOf("")).find(({ type }) => type === "officeDocument")?.part ?? "xl/workbook.xml";
  const links = main.endsWith(".xml") ? await linksOf(main) : [];
  const sheets: Sheet[] = [];
  let from1904 = false;
  await readAll(links.length > 0 ? main : undefined, {
    open(name, attribute): void {
      if (name === "workbookPr") from1904 ||= /^(1|true)$/.test(attribute("date1904") ?? "");
      const link = name === "sheet" && links.find(({ id, type }) => id === attribute("id") && type === "worksheet");
      if (!link) return;
      const read = (listener: XmlListener): AsyncGenerator<void> => parts.read(link.part, maxSheetMegabytes, listener);
      sheets.push({ name: attribute("name") ?? "", hidden: /hidden/i.test(attribute("state") ?? ""), read });
    },
  });
  if (sheets.length === 0) {
    const fix = "Save it as an Excel workbook (.xlsx); if it is an archive, unpack it.";
    throw refuseAt(input.path, { code: "unsupported_format", cause: "This is a zip file, but no xlsx workbook.", fix });
  }

  const codes = new Map<string | undefined, string | undefined>();
  const formats: string[] = [];
  let section = "";
  await readAll(links.find(({ type }) => type === "styles")?.part, {
    open(name, attribute): void {
      if (/^(numFmts|cellStyleXfs|cellXfs|dxfs)$/.test(name)) section = name;
      if (name === "numFmt" && section === "numFmts") codes.set(attribute("numFmtId"), attribute("formatCode"));
      if (name !== "xf" || section !== "cellXfs") return;
      formats.push(codes.get(attribute("numFmtId")) ?? builtInFormat(Number(attribute("numFmtId"))));
    },
  });

  const sharedTexts: string[] = [];
  const rich = new RichText();
  await readAll(links.find(({ type }) => type === "sharedStrings")?.part, {
    open: (name) => rich.open(name),
    close(name, text): void {
      rich.close(name, text);
      if (name === "si") sharedTexts.push(rich.take());
    },
  });
  return { sheets, from1904, sharedTexts, formats };
}

/** Gathers the runs of a cell's text, less the reading aids that Japanese text may carry. */
export class RichText {
  private text = "";
  private inAid = false;

  open(name: string): void {
    if (name === "rPh") this.inAid = true;
  }

  close(name: string, text: string): void {
    if (name === "rPh") this.inAid = false;
    if (name === "t" && !this.inAid) this.text += text;
  }

  take(): string {
    const { text } = this;
    this.text = "";
    return unescaped(text);
  }
}

/** What XML cannot hold is written as _x000D_. */
export function unescaped(text: string): string {
  return text.replace(/_x([\dA-Fa-f]{4})_/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}

interface Parts {
  has(part: string): boolean;
  read(part: string, megabytes: number, listener: XmlListener): AsyncGenerator<void>;
}

async function openParts(input: Input): Promise<Parts> {
  class Reader extends RandomAccessReader {
    override _readStreamForRange(start: number, end: number): Readable {
      return Readable.from(bytesOf(input, start, end), { objectMode: false });
    }
  }
  const zip = await fromRandomAccessReaderPromise(new Reader(), input.size, { autoClose: false });
  const entries = new Map<string, Entry>();
  for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
  return {
    has: (part) => entries.has(part.toLowerCase()),
    async *read(part: string, megabytes: number, listener: XmlListener): AsyncGenerator<void> {
      try {
        const entry = entries.get(part.toLowerCase());
        if (!entry) throw new Error(`it lacks ${part}`);
        refuseOverLimit(input.path, `its part ${part}`, entry.uncompressedSize, megabytes, "Save the sheet as CSV.");
        yield* parseXml(readText(await zip.openReadStreamPromise(entry), input.path), listener, input.path);
      } catch (error) {
        throw damaged(input, "workbook", error);
      }
    },
  };
}

async function* parseXml(pieces: AsyncIterable<string>, listener: XmlListener, path: string): AsyncGenerator<void> {
  const parser = new Parser();
  const local = (name: string): string => name.slice(name.indexOf(":") + 1);
  let text = "";
  let sinceTag = 0;
  parser.on("openTag", (name, attributes, decode) => {
    [text, sinceTag] = ["", 0];
    listener.open(local(name), (wanted) => {
      const all = attributes();
      const value =
        all[wanted] ?? (wanted === "id" ? Object.entries(all).find(([key]) => local(key) === wanted)?.[1] : undefined);
      return value && decode(value);
    });
  });
  // XML reads every line ending as a line feed.
  parser.on("text", (raw, decode) => {
    text += decode(raw.includes("\r") ? raw.replace(/\r\n?/g, "\n") : raw);
  });
  parser.on("cdata", (raw) => {
    text += raw;
  });
  parser.on("closeTag", (name) => listener.close?.(local(name), text));
  for await (const piece of pieces) {
    sinceTag += piece.length;
    if (sinceTag > maxRowCharacters) throw rowTooLarge(path, "Save the workbook again.");
    parser.write(piece);
    yield;
  }
  parser.end();
}
