/** A stopped server's data folder as one file: a line of JSON that lists it, then each file's bytes. */
import { mkdirSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";

/** A folder has no sizes. `kept` leaves out the zeros at a file's end. */
type Entry = readonly [path: string, size?: number, kept?: number];

export function packFolder(folder: string): Buffer {
  const contents: Buffer[] = [];
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  const entries = paths.map((path): Entry => {
    const portable = path.replaceAll(sep, "/");
    if (statSync(join(folder, path)).isDirectory()) return [portable];
    const bytes = readFileSync(join(folder, path));
    const kept = bytes.findLastIndex((byte) => byte !== 0) + 1;
    contents.push(bytes.subarray(0, kept));
    return [portable, bytes.length, kept];
  });
  const params = { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 24 };
  return brotliCompressSync(Buffer.concat([Buffer.from(`${JSON.stringify(entries)}\n`), ...contents]), { params });
}

export function unpackFolder(packed: Buffer, folder: string): void {
  const bytes = brotliDecompressSync(packed, { chunkSize: 1 << 25 });
  let offset = bytes.indexOf("\n") + 1;
  const entries: Entry[] = JSON.parse(bytes.toString("utf8", 0, offset));
  mkdirSync(folder);
  for (const [path, size, kept = 0] of entries) {
    const place = join(folder, path);
    if (size === undefined) mkdirSync(place);
    else writeFileSync(place, bytes.subarray(offset, offset + kept));
    if (size !== undefined && size > kept) truncateSync(place, size);
    offset += kept;
  }
}
