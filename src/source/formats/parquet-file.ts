import {
  type AsyncBuffer,
  type Compressors,
  type ParquetParsers,
  parquetMetadataAsync,
  parquetSchema,
  type SchemaElement,
  type SchemaTree,
} from "hyparquet";
import { decompressLz4Raw, compressors as usualCompressors } from "hyparquet-compressors";
import { withoutExponent } from "../cells/numbers.ts";
import { type Nested, toCell, toJson, Value } from "../cells/value.ts";
import { type DataFile, type Records, refuseOverLimit, type Wanted } from "../files/data-file.ts";
import { chooseHeader, headerOf } from "../files/header.ts";
import { damaged, type Input } from "../files/input.ts";
import { columnBatches } from "./parquet-pages.ts";

const maxGroupMegabytes = 2_000;

/** How one column's values, which are never null here, become cells. */
interface Reading {
  readonly type: string;
  read(value: never): Nested;
}

/** The library would make JavaScript's dates and numbers of these, which hold fewer digits. */
const parsers: Partial<ParquetParsers> = {
  timestampFromMilliseconds: (count) => count,
  timestampFromMicroseconds: (count) => count,
  timestampFromNanoseconds: (count) => count,
  dateFromDays: (days) => days,
  jsonFromBytes: (bytes) => bytes && new Value("jsonb", Buffer.from(bytes).toString()),
};

/** The library fails on an empty page of LZ4, which a column of NULLs has for its dictionary. */
const compressors: Compressors = {
  ...usualCompressors,
  LZ4_RAW: (bytes, length) => (length > 0 ? decompressLz4Raw(bytes, length) : new Uint8Array()),
};

export async function openParquet(input: Input, { options, keyColumns }: Wanted): Promise<DataFile> {
  const file: AsyncBuffer = {
    byteLength: input.size,
    async slice(start: number, end: number = input.size): Promise<ArrayBuffer> {
      const { buffer, length } = await input.slice(start, end);
      return (length === buffer.byteLength ? buffer : buffer.slice(0, length)) as ArrayBuffer;
    },
  };
  const broken = (error: unknown): Promise<never> => Promise.reject(damaged(input, "Parquet file", error));
  const metadata = await parquetMetadataAsync(file).catch(broken);
  for (const { total_byte_size: bytes } of metadata.row_groups) {
    refuseOverLimit(input.path, "a row group", Number(bytes), maxGroupMegabytes, "Write it with smaller row groups.");
  }
  const columns = parquetSchema(metadata).children.map((node) => ({ name: node.element.name, ...readingOf(node) }));
  // The library would round decimals, and knows neither of the other two, so it hands on their raw values.
  const schema = metadata.schema.map((element) =>
    isDecimal(element) || /INTERVAL|BSON/.test(element.converted_type ?? "")
      ? { ...element, converted_type: undefined, logical_type: undefined }
      : element,
  );
  const names = columns.map(({ name }) => name);
  return {
    input,
    header: chooseHeader([headerOf(names, 0, options.rename)], keyColumns, input.path),
    types: columns.map(({ type }) => type),
    place: (line) => (line ? `${input.path}, row ${line}` : input.path),
    async *records(): AsyncGenerator<Records> {
      const batches = columnBatches({ file, metadata: { ...metadata, schema }, compressors, parsers, utf8: false });
      let line = 0;
      try {
        for await (const { count, columns: values } of batches) {
          const lines = Array.from({ length: count }, () => ++line);
          const rows = lines.map((_, at) =>
            columns.map((column, index) => toCell(readWith(column, values[index]?.[at]))),
          );
          yield { rows, lines };
        }
      } catch (error) {
        await broken(error);
      }
    },
  };
}

function readWith(reading: Reading, value: unknown): Nested {
  return value === null || value === undefined ? null : reading.read(value as never);
}

function readingOf(node: SchemaTree): Reading {
  const own = node.children.length > 0 ? groupReading(node) : leafReading(node.element);
  if (node.element.repetition_type !== "REPEATED") return own;
  const read = (value: unknown): Nested =>
    Array.isArray(value) ? value.map((item) => readWith(own, item)) : readWith(own, value);
  return { type: "jsonb", read };
}

/** Lists, maps and structs become JSON, with their leaves as exact as those of a flat column. */
function groupReading({ element, children }: SchemaTree): Reading {
  const kind = element.logical_type?.type ?? element.converted_type;
  const [inner] = children;
  if (kind === "LIST" && inner) {
    const item = readingOf((inner.children.length === 1 && inner.children[0]) || inner);
    return { type: "jsonb", read: (items: unknown[]) => Array.from(items, (value) => readWith(item, value)) };
  }
  const members = new Map(children.map((child) => [child.element.name, readingOf(child)]));
  const mapped = kind === "MAP" && inner?.children[1] ? readingOf(inner.children[1]) : undefined;
  if (kind === "VARIANT") return { type: "jsonb", read: (value) => new Value("jsonb", toJson(loose(value))) };
  const read = (value: object): Nested =>
    Object.fromEntries(
      Object.entries(value).map(([name, member]) => [name, readWith(mapped ?? members.get(name) ?? anything, member)]),
    );
  return { type: "jsonb", read };
}

function leafReading(element: SchemaElement): Reading {
  const { type: physical, converted_type: converted, logical_type: logical } = element;
  const typed = <Raw>(type: string, text: (raw: Raw) => string, kind: string = type): Reading => ({
    type,
    read: (raw: Raw) => new Value(kind, text(raw)),
  });
  const kind: string = logical?.type ?? converted ?? "";
  const unit = logical && "unit" in logical ? logical.unit : kind.replace(/.*_/, "");
  const digits = unit === "MILLIS" ? 3 : unit === "MICROS" ? 6 : 9;
  if (isDecimal(element)) {
    const { precision, scale = 0 } = logical?.type === "DECIMAL" ? logical : element;
    const text = (raw: bigint | number | Uint8Array): string => withoutExponent(`${unscaled(raw)}e-${scale}`);
    return typed(precision ? `numeric(${precision},${scale})` : "numeric", text, "numeric");
  }
  if (kind === "DATE") return typed("date", (days: number) => onDay(days, ""));
  if (kind.startsWith("TIMESTAMP") || physical === "INT96") {
    // Files from before this flag hold instants, but for INT96, which writers have used both ways.
    const zone = (logical?.type === "TIMESTAMP" ? logical.isAdjustedToUTC : physical !== "INT96") ? "Z" : "";
    return typed(zone ? "timestamptz" : "timestamp", (count: bigint) => instant(count, digits, zone));
  }
  if (kind.startsWith("TIME"))
    return typed("time", (count: bigint) => instant(BigInt(count), digits).slice("1970-01-01 ".length));
  if (kind === "INTERVAL") return typed("interval", intervalText);
  if (kind === "UUID") return { type: "uuid", read: loose };
  if (kind === "JSON" || kind === "GEOMETRY" || kind === "GEOGRAPHY") return anything;
  if (kind === "STRING" || kind === "UTF8" || kind === "NULL") return { type: "text", read: loose };
  if (kind === "ENUM") return { type: "text", read: (raw: Uint8Array) => Buffer.from(raw).toString() };
  if (physical === "FLOAT" || kind === "FLOAT16") return typed("real", shortestReal);
  if (physical === "DOUBLE") return typed("double precision", String);
  if (physical === "BOOLEAN") return { type: "boolean", read: loose };
  if (physical !== "INT32" && physical !== "INT64") return { type: "bytea", read: loose };
  const bits = physical === "INT32" ? 32 : 64;
  if (logical?.type === "INTEGER" ? logical.isSigned : !kind.startsWith("UINT")) {
    return typed(bits === 32 ? "integer" : "bigint", String);
  }
  return typed(bits === 32 ? "bigint" : "numeric", (raw: bigint) => String(BigInt.asUintN(bits, BigInt(raw))));
}

const anything: Reading = { type: "jsonb", read: loose };

/** A value that needs no schema to be understood. */
function loose(value: unknown): Nested {
  if (typeof value === "number" || typeof value === "bigint") return new Value("numeric", String(value));
  if (value instanceof Uint8Array) return new Value("bytea", `\\x${Buffer.from(value).toString("hex")}`);
  if (typeof value !== "object" || value === null || value instanceof Value) return (value ?? null) as Nested;
  if (Array.isArray(value)) return value.map(loose);
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, loose(member)]));
}

function isDecimal({ converted_type: converted, logical_type: logical }: SchemaElement): boolean {
  return converted === "DECIMAL" || logical?.type === "DECIMAL";
}

function unscaled(raw: bigint | number | Uint8Array): bigint {
  if (!(raw instanceof Uint8Array)) return BigInt(raw);
  return BigInt.asIntN(raw.length * 8, BigInt(`0x0${Buffer.from(raw).toString("hex")}`));
}

function intervalText(raw: Uint8Array): string {
  const [months, days, millis] = [0, 4, 8].map((at) => Buffer.from(raw).readUInt32LE(at));
  return `${months} months ${days} days ${millis} milliseconds`;
}

/** A count of 10^-digits seconds since 1970, as PostgreSQL writes it. */
function instant(count: bigint, digits: number, zone: string = ""): string {
  const perSecond = BigInt(10 ** digits);
  const fraction = ((count % perSecond) + perSecond) % perSecond;
  const seconds = Number((count - fraction) / perSecond);
  const days = Math.floor(seconds / 86_400);
  const since = seconds - days * 86_400;
  const clock = `${twoDigits(since / 3600)}:${twoDigits((since / 60) % 60)}:${twoDigits(since % 60)}`;
  const decimals = fraction === 0n ? "" : `.${String(fraction).padStart(digits, "0")}`.replace(/0+$/, "");
  return onDay(days, ` ${clock}${decimals}${zone}`);
}

function onDay(days: number, time: string): string {
  const date = new Date(days * 86_400_000);
  const year = date.getUTCFullYear();
  // Writers that know of infinity store it as the largest count.
  if (Number.isNaN(year)) return days < 0 ? "-infinity" : "infinity";
  const day = `${twoDigits(date.getUTCMonth() + 1)}-${twoDigits(date.getUTCDate())}`;
  return `${String(year > 0 ? year : 1 - year).padStart(4, "0")}-${day}${time}${year > 0 ? "" : " BC"}`;
}

function twoDigits(value: number): string {
  return `${value < 10 ? "0" : ""}${Math.floor(value)}`;
}

/** 0.1, where the same bits as a double read 0.10000000149011612. */
function shortestReal(value: number): string {
  for (let digits = 6; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return String(short);
  }
  return String(Number(value.toPrecision(9)));
}
