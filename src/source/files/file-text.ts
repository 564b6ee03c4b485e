import { TextDecoder } from "node:util";
import { getEncoding } from "encoding-sniffer/sniffer";
import { type Refusal, refuseAt } from "../../refusal.ts";

export function countOf(part: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) count++;
  return count;
}

/** Bytes as text in pieces. A byte order mark wins over `encoding`. What is not text is refused with its line. */
export async function* readText(
  pieces: AsyncIterable<Buffer>,
  path: string,
  encoding: string = "utf-8",
): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  let line = 1;
  const notText = (before: string, cause: string): Refusal =>
    refuseAt(`${path}:${line + countOf("\n", before)}`, {
      code: "bad_encoding",
      cause,
      fix: "Save it as UTF-8, or name its encoding: --encoding windows-1252 for Excel's plain CSV. That holds for all files of a load, so load any UTF-8 ones apart.",
    });
  const decode = (using: TextDecoder, bytes?: Buffer): string => {
    try {
      return using.decode(bytes, { stream: bytes !== undefined });
    } catch {
      // The first three characters may be the tail of one that the piece before began.
      const marked = new TextDecoder(using.encoding).decode(bytes);
      const before = line === 1 && marked.startsWith("\uFFFD") ? "" : marked.substring(0, marked.indexOf("\uFFFD", 3));
      throw notText(before, `These bytes are not ${using.encoding} text.`);
    }
  };
  for await (const bytes of pieces) {
    decoder ??= new TextDecoder(getEncoding(bytes, { transportLayerEncodingLabel: encoding }), { fatal: true });
    const text = decode(decoder, bytes);
    const nul = text.indexOf("\0");
    if (nul >= 0) throw notText(text.slice(0, nul), "There is a NUL byte here, as in UTF-16 with no byte order mark.");
    line += countOf("\n", text);
    yield text;
  }
  if (decoder) decode(decoder);
}
