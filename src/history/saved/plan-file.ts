/**
 * A saved plan's file: `yore plan 1`, then parts that each end in a line `\.`, then `sha256` and the digest of all
 * before it. The first part is JSON, and the others are rows in COPY's text format, where no row can be that line.
 */
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";
import { Refusal } from "../../refusal.ts";
import { systemReason } from "../../text/system-reason.ts";
import { cancelled } from "../../warehouse/interruptions.ts";

const FORMAT = 1;
const FIRST_LINE = `yore plan ${FORMAT}\n`;
const END_OF_PART = "\\.\n";
const SEAL_BYTES = "sha256 \n".length + 64;
const CHUNK_BYTES = 1 << 20;

export type Write = (data: string | Buffer) => Promise<void>;

/** A file that has been read through once, and found whole. */
export interface PlanFile<Header> {
  readonly path: string;
  readonly digest: string;
  readonly header: Header;
  readonly size: number;
}

/** `parts` each write whole lines. Gives the digest. */
export async function writePlanFile(
  write: Write,
  header: object,
  parts: readonly ((write: Write) => Promise<unknown>)[],
): Promise<string> {
  const hash = createHash("sha256");
  const hashed: Write = (data) => {
    hash.update(data);
    return write(data);
  };
  await hashed(`${FIRST_LINE}${JSON.stringify(header)}\n${END_OF_PART}`);
  for (const part of parts) {
    await part(hashed);
    await hashed(END_OF_PART);
  }
  const digest = hash.digest("hex");
  await write(`sha256 ${digest}\n`);
  return digest;
}

export function editedPlan(path: string): Refusal {
  return new Refusal({
    code: "plan_edited",
    cause: `${path} has been edited since it was saved. Nothing was written.`,
    fix: "Use the file just as yore wrote it, line ends included, or plan again.",
  });
}

/** The first and the last bytes tell most of what can be wrong with a file, however large it is. */
async function readEnds(path: string): Promise<{ size: number; head: string; tail: string }> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const read = async (position: number, length: number): Promise<string> => {
      const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(length), position });
      return buffer.toString("latin1", 0, bytesRead);
    };
    return { size, head: await read(0, 32), tail: await read(Math.max(0, size - CHUNK_BYTES), CHUNK_BYTES) };
  } finally {
    await file.close();
  }
}

/** Whether a file may be replaced by a plan, being empty or one itself. */
export async function isPlanFile(path: string): Promise<boolean> {
  return /^(yore plan \d|$)/.test((await readEnds(path)).head);
}

/** Gives whole lines, with the number of their part, and at the end refuses a file that no longer has its digest. */
export async function readParts(
  { path, size, digest }: Omit<PlanFile<unknown>, "header">,
  signal: AbortSignal,
  each: (part: number, lines: Buffer) => void | Promise<void>,
): Promise<void> {
  const hash = createHash("sha256");
  let [part, unended]: [number, Buffer[]] = [0, []];
  const chunks: AsyncIterable<Buffer> = createReadStream(path, {
    end: size - SEAL_BYTES - 1,
    highWaterMark: CHUNK_BYTES,
  });
  for await (const chunk of chunks) {
    if (signal.aborted) throw cancelled();
    hash.update(chunk);
    const whole = chunk.lastIndexOf("\n") + 1;
    let lines = whole > 0 ? Buffer.concat([...unended.splice(0), chunk.subarray(0, whole)]) : Buffer.alloc(0);
    unended.push(chunk.subarray(whole));
    while (lines.length > 0) {
      const isEnd = lines.subarray(0, END_OF_PART.length).toString() === END_OF_PART;
      const length = isEnd ? END_OF_PART.length : lines.indexOf(`\n${END_OF_PART}`) + 1 || lines.length;
      if (isEnd) part++;
      else await each(part, lines.subarray(0, length));
      lines = lines.subarray(length);
    }
  }
  if (hash.digest("hex") !== digest) throw editedPlan(path);
}

function digestOf(path: string, head: string, tail: string): string {
  const format = Number(/^yore plan (\d+)\r?\n/.exec(head)?.[1]);
  if (format > FORMAT) {
    const cause = `A newer yore saved ${path} (format ${format}; this one reads ${FORMAT}).`;
    throw new Refusal({ code: "newer_format", cause, fix: "Upgrade yore." });
  }
  const seal = /\nsha256 ([0-9a-f]{64})\r?\n/.exec(tail);
  if (seal?.[1]) return seal[1];
  if (!format && !FIRST_LINE.startsWith(head)) {
    throw new Refusal({
      code: "not_a_plan",
      cause: `${path} is not a saved plan.`,
      fix: "`yore plan DEF --save FILE` writes one.",
    });
  }
  throw new Refusal({
    code: "plan_cut_short",
    cause: `${path} is cut short: its end is missing. Nothing was written.`,
    fix: "Copy the whole file again.",
  });
}

/** Nothing in the file is used before all of it has been checked. */
export async function openPlanFile(path: string, signal: AbortSignal): Promise<PlanFile<unknown>> {
  try {
    const { size, head, tail } = await readEnds(path);
    const file = { path, size, digest: digestOf(path, head, tail) };
    const first: Buffer[] = [];
    await readParts(file, signal, (part, lines) => void (part === 0 && first.push(lines)));
    return { ...file, header: JSON.parse(Buffer.concat(first).toString("utf8", FIRST_LINE.length)) };
  } catch (error) {
    if (error instanceof SyntaxError) throw editedPlan(path);
    const reason = systemReason(error);
    if (reason === undefined) throw error;
    const fix = "Check the path. A saved plan is readable only by its owner, until it is handed over.";
    throw new Refusal({ code: "unreadable_file", cause: `${path} cannot be read: ${reason}.`, fix });
  }
}
