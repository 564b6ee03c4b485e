import type { ValuePair } from "../history/index.ts";
import type { Cell } from "../warehouse/warehouse.ts";

/** Only in a pair is a side undefined, which stands for any value. */
export interface PathChange {
  readonly path: string;
  readonly old: Cell | undefined;
  readonly new: Cell | undefined;
}

type Json = string | boolean | null | readonly Json[] | { readonly [name: string]: Json };

const missing = "‹none›";
const longest = 200_000;
const strings = /"(?:[^"\\]|\\.)*"/g;
const stringsAndNumbers = new RegExp(`${strings.source}|-?\\d[\\d.eE+-]*`, "g");

/** JSON.parse would round numbers, so each is read as a string that starts with n, and true strings start with s. */
function parseTagged(text: string): Json {
  JSON.parse(text);
  return JSON.parse(
    text.replace(stringsAndNumbers, (token) => (token[0] === '"' ? `"s${token.slice(1)}` : `"n${token}"`)),
  );
}

/** A string goes without its quotes, unless it could then be taken for another kind of value. */
function shown(value: Json | undefined): string {
  if (value === undefined) return missing;
  if (typeof value === "string" && /^s(?![\s"[{‹]|(true|false|null|-?\d[\d.e+-]*)?$)/i.test(value))
    return value.slice(1);
  return JSON.stringify(value).replace(strings, (token) =>
    token[1] === "s" ? `"${token.slice(2)}` : token.slice(2, -1),
  );
}

function step(path: string, name: string): string {
  if (!name.startsWith("s")) return `${path}[${name}]`;
  if (!/^s[\p{L}\p{N}_-]+$/u.test(name)) return `${path}[${JSON.stringify(name.slice(1))}]`;
  return path === "" ? name.slice(1) : `${path}.${name.slice(1)}`;
}

function differences(path: string, old: Json | undefined, now: Json | undefined): PathChange[] {
  if (old && now && typeof old === "object" && typeof now === "object" && Array.isArray(old) === Array.isArray(now)) {
    const [before, after] = [new Map(Object.entries(old)), new Map(Object.entries(now))];
    const names = [...new Set([...before.keys(), ...after.keys()])];
    return names.flatMap((name) => differences(step(path, name), before.get(name), after.get(name)));
  }
  return old === now ? [] : [{ path, old: shown(old), new: shown(now) }];
}

/** Where two JSON documents differ, by paths that start with `name`. Undefined for other values, or if no path does. */
export function pathChanges(name: string, old: Cell, now: Cell): PathChange[] | undefined {
  if (!old || !now || !/^[[{]/.test(old) || old[0] !== now[0] || old.length + now.length > longest) return undefined;
  try {
    const found = differences(name, parseTagged(old), parseTagged(now));
    return found.length > 0 ? found : undefined;
  } catch {
    return undefined;
  }
}

/** A change by its paths where it has any, and otherwise whole. */
export function valueChanges(name: string, old: Cell, now: Cell): PathChange[] {
  return pathChanges(name, old, now) ?? [{ path: name, old, new: now }];
}

/** One of a column's pairs. Of a JSON column, `path` starts with the column's name; of any other it is empty. */
export function pairChange(column: string, { path, old, new: now }: Omit<ValuePair, "count">): PathChange {
  if (!path?.length) return { path: "", old, new: now };
  const part = (json: Cell | undefined): string | undefined =>
    json === undefined ? undefined : json === null ? missing : shown(parseTagged(json));
  const steps = path.map((name) => (typeof name === "number" ? String(name) : `s${name}`));
  return { path: steps.reduce(step, column), old: part(old), new: part(now) };
}
