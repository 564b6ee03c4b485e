import { badConnection, checkKeywords, type Keywords, type Pairs } from "./keywords.ts";

const URL_PARTS = /^postgres(?:ql)?:\/\/(?:([^:@/]*)(?::([^@/]*))?@)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s;
const HOST_AND_PORT = /^(?:\[([^\]]+)\]|([^:[\]]*))(?::(\d*))?$/;
const PAIR = /\s*(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|(?!')((?:[^\s\\]|\\.)*)(?=\s|$))/gsy;
const FORMS = "Write postgresql://user@host:5432/database, or host=… port=… dbname=… user=…";
const ENCODE = "Within a part of a URL, write @ as %40, / as %2F, ? as %3F and % as %25.";

/**
 * A URL, `key=value` text or a database's name, read as libpq reads it. WHATWG URL parsing will not do: it has no
 * lists of hosts, and reads + and # differently.
 */
export function parseConnection(text: string, origin = "the connection text"): Keywords {
  if (text.includes("\0")) throw badConnection(`There is a NUL character in ${origin}.`, "Remove it.");
  const trimmed = text.trimStart();
  const url = URL_PARTS.exec(trimmed.trimEnd());
  if (url) return checkKeywords(urlPairs(url, origin), origin);
  if (trimmed.includes("=")) return checkKeywords(textPairs(trimmed, origin), origin);
  if (/:\/\/|:.*@/s.test(trimmed)) throw badConnection(`The URL in ${origin} is not PostgreSQL's.`, FORMS);
  return trimmed ? { dbname: trimmed } : {};
}

/** The inverse of `parseConnection`. */
export function formatConnection({ user, host, port, dbname, ...rest }: Keywords): string {
  const plainHost = /^[\w.-]+$/.test(host ?? "") && /^\d*$/.test(port ?? "");
  const parameters = Object.entries(plainHost ? rest : { host, port, ...rest })
    .filter(([, value]) => value)
    .map(([keyword, value]) => `${keyword}=${encodeURIComponent(value as string).replaceAll("%2F", "/")}`);
  return [
    "postgresql://",
    user ? `${encodeURIComponent(user)}@` : "",
    plainHost ? [host, port].filter(Boolean).join(":") : "",
    `/${encodeURIComponent(dbname ?? "")}`,
    parameters.length > 0 ? `?${parameters.join("&")}` : "",
  ].join("");
}

function textPairs(text: string, origin: string): Pairs {
  const matches = [...text.matchAll(PAIR)];
  const end = matches.reduce((length, [whole]) => length + whole.length, 0);
  if (text.slice(end).trim()) {
    const fix = `${FORMS}, with a value that has spaces in single quotes.`;
    throw badConnection(`yore cannot read ${origin} from character ${end + 1} on.`, fix);
  }
  return matches.map(([, keyword = "", quoted, bare]) => [keyword, (quoted ?? bare ?? "").replace(/\\(.)/gs, "$1")]);
}

function urlPairs([, user, password, hostList = "", dbname, query = ""]: RegExpExecArray, origin: string): Pairs {
  const malformed = (): Error => badConnection(`The URL in ${origin} is malformed.`, ENCODE);
  const decode = (part = ""): string => {
    try {
      if (!part.includes("%00")) return decodeURIComponent(part);
    } catch {}
    throw malformed();
  };
  // A password with a bare @ or / would spill into parts that are shown, such as the host's name.
  const shownQuery = query.replace(/(^|&)(user|password|sslpassword)=[^&]*/g, "");
  if (`${hostList}${dbname}${shownQuery}`.includes("@") || user?.includes("?")) throw malformed();
  const hosts = hostList.split(",").map((entry) => {
    const match = HOST_AND_PORT.exec(entry);
    if (!match) throw malformed();
    return { host: decode(match[1] ?? match[2]), port: match[3] ?? "" };
  });
  const parts = {
    password: decode(password),
    user: decode(user),
    host: hosts.map(({ host }) => host).join(","),
    port: hosts.map(({ port }) => port).join(","),
    dbname: decode(dbname),
  };
  const parameters = query
    .split("&")
    .filter(Boolean)
    .map((parameter): [string, string] => {
      const [keyword, value, extra] = parameter.split("=").map((part) => decode(part));
      if (!keyword || !/^\w+$/.test(keyword) || value === undefined || extra !== undefined) {
        throw badConnection(`A parameter of the URL in ${origin} is not key=value.`, "In a value, write = as %3D.");
      }
      return keyword === "ssl" && value === "true" ? ["sslmode", "require"] : [keyword, value];
    });
  return [...Object.entries(parts).filter(([, value]) => value), ...parameters];
}
