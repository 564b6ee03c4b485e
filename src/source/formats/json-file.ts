import { Tokenizer, TokenParser, TokenType } from "@streamparser/json";
import type { ReadingOptions } from "../../definition/definition.ts";
import { Refusal, refuseAt } from "../../refusal.ts";
import { formatCount } from "../../text/count.ts";
import { type Nested, toCell, typeOf, Value, widerType } from "../cells/value.ts";
import { type DataFile, maxRowCharacters, type Records, rowTooLarge, type Wanted } from "../files/data-file.ts";
import { readText } from "../files/file-text.ts";
import { chooseHeader, headerOf, placeIn } from "../files/header.ts";
import { type Input, unpacked } from "../files/input.ts";

const { STRING, LEFT_BRACE, LEFT_BRACKET, RIGHT_BRACE, RIGHT_BRACKET } = TokenType;
const lineFeed = 10;
const maxDepth = 200;
/** PostgreSQL's own limit for a table. */
const maxNames = 1_600;

type Row = Readonly<Record<string, Nested>>;

interface Batch {
  readonly rows: Row[];
  readonly lines: number[];
}

/** Keeps each number as it is written, where JavaScript would round it. */
class ExactTokenizer extends Tokenizer {
  constructor() {
    super();
    // Its own decoder would drop each U+FEFF inside a string, taking it for a byte order mark.
    Object.assign(Reflect.get(this, "bufferedString"), { decoder: new TextDecoder("utf-8", { ignoreBOM: true }) });
  }

  protected override parseNumber(digits: string): number {
    return new Value("numeric", digits) as unknown as number;
  }
}

/** An array of objects, or with `byLine` one object a line. Any row may bring a new name, so all are read for them. */
export async function openJson(
  input: Input,
  { options, keyColumns, columns }: Wanted,
  byLine: boolean,
): Promise<DataFile> {
  const place = (line: number): string => (byLine || !line ? placeIn(input.path, line) : `${input.path}, row ${line}`);
  const batches = (): AsyncGenerator<Batch> => readObjects(input, options, byLine, place);
  const types = new Map<string, string | undefined>();
  for await (const { rows } of batches()) {
    for (const row of rows) {
      for (const [name, value] of Object.entries(row)) {
        const isNested = typeof value === "object" && value !== null && !(value instanceof Value);
        types.set(name, widerType(types.get(name), isNested ? "jsonb" : typeOf(toCell(value), options.nullValues)));
      }
      if (types.size <= maxNames) continue;
      const cause = `The rows have over ${formatCount(maxNames)} names between them, more than a table has columns.`;
      throw refuseAt(input.path, { code: "bad_header", cause, fix: "Check that each object is one row." });
    }
  }
  const names = [...types.keys()];
  const header = names.length > 0 ? headerOf(names, 0, options.rename) : headerOf(columns, 0, {});
  return {
    input,
    header: chooseHeader([header], keyColumns, input.path),
    types: [...types.values()],
    sparse: true,
    place,
    async *records(): AsyncGenerator<Records> {
      const cellsOf = (row: Row): Records["rows"][number] =>
        names.map((name) => (Object.hasOwn(row, name) ? toCell(row[name]) : ""));
      for await (const { rows, lines } of batches()) yield { rows: rows.map(cellsOf), lines };
    },
  };
}

async function* readObjects(
  input: Input,
  { rowsAt, encoding }: ReadingOptions,
  byLine: boolean,
  place: (line: number) => string,
): AsyncGenerator<Batch> {
  const wanted = (byLine ? undefined : rowsAt)?.replace(/^\$\.?/, "") ?? "";
  const paths = [byLine ? "$" : ["$", wanted, "*"].filter(Boolean).join(".")];
  let batch: Batch = { rows: [], lines: [] };
  let [line, count, rowBytes] = [1, 0, 0];
  const outline = new Outline();
  const tokenizer = new ExactTokenizer();
  try {
    const parser = new TokenParser({ paths, keepStack: false, separator: "" });
    parser.onValue = ({ value }): void => {
      rowBytes = 0;
      if (!byLine && !outline.arrays.has(wanted)) return;
      count++;
      if (typeof value !== "object" || value === null || value instanceof Value || Array.isArray(value)) {
        const fix = byLine
          ? "Put one object on each line; for one array, set format: json."
          : "Make each row an object of names and values.";
        throw refuseAt(place(byLine ? line : count), { code: "bad_row", cause: "This row is not an object.", fix });
      }
      batch.rows.push(value as Row);
      batch.lines.push(byLine ? line : count);
    };
    tokenizer.onToken = (token): void => {
      outline.follow(token.token, token.value);
      if (!byLine && outline.documents > 1) {
        const cause = "A second JSON document starts here.";
        throw refuseAt(`${input.path}:${line}`, {
          code: "bad_row",
          cause,
          fix: "For one object a line, set format: jsonl.",
        });
      }
      parser.write(token);
      if (!byLine && !outline.arrays.has(wanted)) rowBytes = 0;
    };
    for await (const text of readText(unpacked(input), input.path, encoding)) {
      const bytes = Buffer.from(text);
      // Line by line, so that a fault has its place.
      for (let start = 0, end = 0; start < bytes.length; start = end) {
        end = bytes.indexOf(lineFeed, start) + 1 || bytes.length;
        rowBytes += end - start;
        tokenizer.write(bytes.subarray(start, end));
        if (bytes[end - 1] === lineFeed) line++;
      }
      if (rowBytes > maxRowCharacters) throw rowTooLarge(`${input.path}:${line}`, "Check that each object is one row.");
      yield batch;
      batch = { rows: [], lines: [] };
    }
    tokenizer.end();
    if (outline.depth > 0) throw new Error("it ends in the middle of a value");
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const reason = (error as Error).message.replace(/ (at position|in state) .*|\.$/g, "");
    const fix = "Export it again. JSON has double quotes, and no comments, NaN or comma after a last item.";
    throw refuseAt(`${input.path}:${line}`, { code: "bad_row", cause: `This is not valid JSON: ${reason}.`, fix });
  }
  if (!byLine && !outline.arrays.has(wanted)) throw noRows(input.path, wanted, outline);
}

function noRows(path: string, wanted: string, { arrays, documents }: Outline): Refusal {
  const cause =
    documents === 0
      ? "This file is empty."
      : wanted
        ? `There is no array at ${wanted}.`
        : "This is not an array of rows.";
  const others = [...arrays].slice(0, 5).map((at) => (at ? `rows_at: ${at}` : "no rows_at"));
  const fix =
    others.length > 0
      ? `Try ${others.join(", or ")}.`
      : "Export an array of objects; for one object a line, set format: jsonl.";
  return refuseAt(path, { code: "no_header", cause, fix });
}

/** Follows the tokens to learn where a document has arrays, other than inside arrays. */
class Outline {
  readonly arrays = new Set<string>();
  documents = 0;
  private readonly path: string[] = [];
  private name = "";
  private openArrays = 0;

  get depth(): number {
    return this.path.length;
  }

  follow(token: TokenType, value: unknown): void {
    if (this.depth === 0) this.documents++;
    if (token === STRING) this.name = value as string;
    if (token === LEFT_BRACE || token === LEFT_BRACKET) {
      if (this.path.push(this.name) > maxDepth) throw new Error(`it is nested over ${maxDepth} deep`);
      const isOutermost = token === LEFT_BRACKET && this.openArrays++ === 0;
      if (isOutermost && this.arrays.size < maxNames) this.arrays.add(this.path.slice(1).join("."));
    }
    if (token === RIGHT_BRACE || token === RIGHT_BRACKET) this.path.pop();
    if (token === RIGHT_BRACKET) this.openArrays--;
  }
}
