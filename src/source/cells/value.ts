const NO_MORE = {};

/** A cell whose type its file states. */
export class Value {
  constructor(
    /** An SQL type, or `error` for what no column can take. */
    readonly type: string,
    /** In PostgreSQL's form. For an error, what the file shows. */
    readonly text: string,
    readonly more: { readonly items?: readonly Nested[]; readonly fault?: string; readonly binary?: boolean } = NO_MORE,
  ) {}
}

/** Text is read as people write it, and the empty one is NULL. */
export type FileCell = string | Value;

/** A value of JSON or Parquet, before it is a cell. */
export type Nested = null | string | boolean | Value | readonly Nested[] | { readonly [name: string]: Nested };

/** Text of no length, where the file tells it from NULL. */
export const emptyText = new Value("text", "");

const [yes, no] = [new Value("boolean", "true"), new Value("boolean", "false")];
const numbers = ["smallint", "integer", "bigint", "numeric", "real", "double precision"];

export function isNumber(value: Value): boolean {
  return numbers.includes(value.type);
}

export function textOf(cell: FileCell | undefined): string {
  return typeof cell === "string" ? cell : (cell?.text ?? "");
}

export function toCell(value: Nested | undefined): FileCell {
  if (value === null || value === undefined) return "";
  if (typeof value === "boolean") return value ? yes : no;
  if (value instanceof Value) return value;
  if (typeof value !== "string") return new Value("jsonb", toJson(value), Array.isArray(value) ? { items: value } : {});
  if (!/[\0\p{Cs}]/u.test(value)) return value || emptyText;
  return new Value("error", value, { fault: "holds a NUL or half a character, which PostgreSQL's text cannot" });
}

/** JSON.stringify would round the numbers. */
export function toJson(value: Nested | undefined): string {
  if (value === null || typeof value !== "object") return JSON.stringify(value ?? null);
  if (value instanceof Value) {
    const bare = value.type === "jsonb" || value.type === "boolean" || (isNumber(value) && /\d$/.test(value.text));
    return bare ? value.text : JSON.stringify(value.text);
  }
  if (Array.isArray(value)) return `[${value.map(toJson).join(",")}]`;
  const members = Object.entries(value).map(([name, member]) => `${JSON.stringify(name)}:${toJson(member)}`);
  return `{${members.join(",")}}`;
}

/** A list as the text of a PostgreSQL array. */
export function toArray(items: readonly Nested[]): string {
  const element = (item: Nested): string => {
    if (Array.isArray(item)) return toArray(item);
    return item === null ? "NULL" : `"${textOf(toCell(item)).replace(/["\\]/g, "\\$&")}"`;
  };
  return `{${items.map(element).join(",")}}`;
}

/** The type of a cell, or undefined where it has no say in its column's. */
export function typeOf(cell: FileCell | undefined, nullValues: readonly string[]): string | undefined {
  const text = textOf(cell).trim();
  if (!text || nullValues.includes(text)) return undefined;
  if (!(cell instanceof Value)) return "text";
  return cell.type === "error" ? undefined : cell.type;
}

/** The type that holds the values of both. */
export function widerType(a: string | undefined, b: string | undefined): string | undefined {
  if (!a || !b || a === b) return a ?? b;
  if (a === "jsonb" || b === "jsonb") return "jsonb";
  if ([a, b].every((type) => numbers.includes(type) || type.startsWith("numeric("))) return "numeric";
  return [a, b].every((type) => type === "date" || type === "timestamp") ? "timestamp" : "text";
}
