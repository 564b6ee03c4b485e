import { createReadStream, existsSync, statSync } from "node:fs";
import { isPattern } from "../../definition/file-paths.ts";
import { Refusal, refuseAt } from "../../refusal.ts";
import { reasonOf } from "../../text/system-reason.ts";

const chunkBytes = 256 * 1024;

export function countOf(part: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) count++;
  return count;
}

/** A file's text in pieces, less its BOM. Bytes that are not text in this encoding are refused with their line. */
export async function* readText(path: string, encoding: string = "utf-8"): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  let line = 1;
  const notText = (before: string, cause: string): Refusal =>
    refuseAt(`${path}:${line + countOf("\n", before)}`, {
      code: "bad_encoding",
      cause,
      fix: "Save it as CSV in UTF-8, or set encoding: windows-1252 for Excel's plain CSV, utf-16le for its Unicode text.",
    });
  const decode = (bytes?: Buffer): string => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      // The first three characters may be the tail of one that the piece before began.
      const marked = new TextDecoder(encoding).decode(bytes);
      const before = line === 1 && marked.startsWith("\uFFFD") ? "" : marked.substring(0, marked.indexOf("\uFFFD", 3));
      throw notText(before, `These bytes are not ${decoder.encoding} text.`);
    }
  };
  for await (const bytes of readBytes(path)) {
    const text = decode(bytes);
    const nul = text.indexOf("\0");
    if (nul >= 0) throw notText(text.slice(0, nul), "There is a NUL byte here, which text cannot hold.");
    if (line === 1 && text.startsWith("ï»¿")) {
      const cause = `This file is marked as UTF-8, but encoding says ${encoding}.`;
      throw refuseAt(`${path}:1`, { code: "bad_encoding", cause, fix: "Remove encoding from the definition." });
    }
    line += countOf("\n", text);
    yield text;
  }
  decode();
}

async function* readBytes(path: string): AsyncGenerator<Buffer> {
  try {
    // The header is read before the rows, which a pipe would not allow.
    if (!statSync(path).isFile()) throw new Error("it is not a regular file");
    yield* createReadStream(path, { highWaterMark: chunkBytes });
  } catch (error) {
    const cause =
      isPattern(path) && !existsSync(path) ? `No file matches ${path}.` : `${path} cannot be read: ${reasonOf(error)}.`;
    throw new Refusal({ code: "unreadable_file", cause, fix: "Check the file's path and permissions." });
  }
}
