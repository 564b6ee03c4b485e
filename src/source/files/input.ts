import { randomBytes } from "node:crypto";
import { closeSync, constants, createReadStream, existsSync, openSync, readSync, type Stats } from "node:fs";
import { open, stat, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { addAbortSignal, pipeline, type Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { createGunzip } from "node:zlib";
import { standardInput } from "../../definition/file-formats.ts";
import { isPattern } from "../../definition/file-paths.ts";
import { Refusal } from "../../refusal.ts";
import { reasonOf } from "../../text/system-reason.ts";
import { cancelled } from "../../warehouse/interruptions.ts";

const chunkBytes = 256 * 1024;
const unnamedPipe = /^(-|\/dev\/stdin|\/(dev|proc\/\w+)\/fd\/\d+)$/;

/** Bytes that can be read more than once, since names and types come before rows, and faults after them. */
export interface Input {
  /** For people. */
  readonly path: string;
  readonly size: number;
  slice(start: number, end: number): Promise<Buffer>;
  /** Half an export would count the other half's keys as gone. */
  refuseIfChanged(): Promise<void>;
}

/** A pipe gives its bytes once: an unnamed one to the whole process, a named one to each owner that asks. */
const copies = new WeakMap<object, Map<string, Promise<Input>>>();

export async function openInput(path: string, owner: object, signal: AbortSignal): Promise<Input> {
  try {
    const stats = path === standardInput ? undefined : await stat(path);
    if (stats?.isFile()) return regularFile(path, stats);
    if (stats && !stats.isFIFO() && !stats.isSocket()) throw new Error("it is neither a regular file nor a pipe");
    const holder = unnamedPipe.test(path) ? process : owner;
    const known = copies.get(holder) ?? new Map<string, Promise<Input>>();
    const copy = known.get(path) ?? copyPipe(path, signal);
    copies.set(holder, known.set(path, copy));
    return await copy;
  } catch (error) {
    throw signal.aborted ? cancelled() : unreadable(path, error);
  }
}

export async function* bytesOf(input: Input, start: number = 0, end: number = input.size): AsyncGenerator<Buffer> {
  for (let at = start; at < end; at += chunkBytes) yield await input.slice(at, Math.min(at + chunkBytes, end));
}

export async function isGzipped(input: Input): Promise<boolean> {
  return (await input.slice(0, 2)).toString("hex") === "1f8b";
}

/** The bytes that a file holds, or that are packed in it. */
export async function* unpacked(input: Input): AsyncGenerator<Buffer> {
  if (!(await isGzipped(input))) return yield* bytesOf(input);
  try {
    yield* pipeline(bytesOf(input), createGunzip({ chunkSize: chunkBytes }), () => {});
  } catch (error) {
    throw damaged(input, "gzip file", error);
  }
}

/** What a library says of a file that it cannot take apart. */
export function damaged({ path }: Input, kind: string, error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const cause = `${path} is not a whole ${kind}: ${(error as Error).message.replace(/\.$/, "")}.`;
  return new Refusal({ code: "damaged_file", cause, fix: "Save or fetch it again, and check that it is complete." });
}

function regularFile(path: string, { size, mtimeMs, ino }: Stats): Input {
  return {
    path,
    size,
    async slice(start: number, end: number): Promise<Buffer> {
      // Reading at once spares three trips to another thread. The pause lets the screen and the socket go on.
      await setImmediate();
      let descriptor: number | undefined;
      try {
        descriptor = openSync(path, "r");
        return readRange(descriptor, start, Math.min(end, size));
      } catch (error) {
        throw unreadable(path, error);
      } finally {
        if (descriptor !== undefined) closeSync(descriptor);
      }
    },
    async refuseIfChanged(): Promise<void> {
      const now = await stat(path).catch(() => undefined);
      if (now?.size === size && now.mtimeMs === mtimeMs && now.ino === ino) return;
      const cause = `${path} changed while it was read.`;
      throw new Refusal({ code: "file_changed", cause, fix: "Try again when it is complete.", retryable: true });
    },
  };
}

/** The copy has no name, so nobody else can open it, and it goes with the process however that ends. */
async function copyPipe(path: string, signal: AbortSignal): Promise<Input> {
  const isStandard = path === standardInput || path === "/dev/stdin";
  if (isStandard && process.stdin.isTTY) throw new Error("nothing is piped into it");
  const temporary = join(tmpdir(), `yore-${randomBytes(8).toString("hex")}`);
  const handle = await open(temporary, "wx+", 0o600);
  await unlink(temporary);
  const pipe: Readable = isStandard ? process.stdin : createReadStream(path);
  // Opening a named pipe waits for a writer, and nothing but a writer can end that wait.
  const release = (): unknown =>
    open(path, constants.O_WRONLY | constants.O_NONBLOCK).then((end) => end.close(), String);
  if (!isStandard) signal.addEventListener("abort", release);
  for await (const bytes of addAbortSignal(signal, pipe)) await handle.appendFile(bytes);
  signal.removeEventListener("abort", release);
  const { size } = await handle.stat();
  const slice = (start: number, end: number): Promise<Buffer> =>
    setImmediate().then(() => readRange(handle.fd, start, Math.min(end, size)));
  return { path: shown(path), size, slice, refuseIfChanged: async () => {} };
}

function readRange(descriptor: number, start: number, end: number): Buffer {
  const buffer = Buffer.allocUnsafeSlow(Math.max(end - start, 0));
  return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, start));
}

function shown(path: string): string {
  return path === standardInput ? "standard input" : path;
}

function unreadable(path: string, error: unknown): Refusal {
  const unmatched = isPattern(path) && !existsSync(path);
  const cause = unmatched ? `No file matches ${path}.` : `${shown(path)} cannot be read: ${reasonOf(error)}.`;
  return new Refusal({ code: "unreadable_file", cause, fix: "Check the file's path and permissions." });
}
