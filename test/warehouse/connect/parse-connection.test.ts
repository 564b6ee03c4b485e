import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Refusal } from "../../../src/refusal.ts";
import { formatConnection, parseConnection } from "../../../src/warehouse/connect/parse-connection.ts";
import { resolveSettings } from "../../../src/warehouse/connect/settings.ts";

const seeded = { seed: 20, numRuns: 2000 };

test.each([
  ["dwh", { dbname: "dwh" }],
  ["postgresql://", {}],
  [
    "postgres://ann:p%40ss+#@db:6432/my%20dwh",
    { user: "ann", password: "p@ss+#", host: "db", port: "6432", dbname: "my dwh" },
  ],
  ["postgres://a:1,[::1],c:3/d", { host: "a,::1,c", port: "1,,3", dbname: "d" }],
  ["postgres://%2Frun%2Fpg/d?dbname=e&ssl=true", { host: "/run/pg", dbname: "e", sslmode: "require" }],
  ["postgres:///d?user=ann@corp&options=-c%20a%3Db", { dbname: "d", user: "ann@corp", options: "-c a=b" }],
  [
    " host = db  password='it\\'s a \\\\' user=a\\ b dbname=''",
    { host: "db", password: "it's a \\", user: "a b", dbname: "" },
  ],
  ["port=1 port=2", { port: "2" }],
])("reads %s", (text, keywords) => {
  expect(parseConnection(text)).toEqual(keywords);
});

test.each([
  ["hots=db", "The keyword hots in the connection text is unknown. Did you mean host?"],
  ["constructor=1", "The keyword constructor"],
  ["postgres://db/d?requirepeer=x", "cannot honour the keyword requirepeer"],
  ["gssencmode=require", "cannot honour the value of gssencmode"],
  ["sslmode=no-verify", "Use one of: disable, allow, prefer, require, verify-ca, verify-full."],
  ["port=99999", "value of port"],
  ["connect_timeout=soon", "whole number"],
  ["host='db", "from character 1 on"],
  ["postgres://db/%zz", "malformed"],
  ["mysql://db/d", "not PostgreSQL's"],
])("refuses %s", (text, message) => {
  expect(() => parseConnection(text)).toThrow(message);
});

test("a variable that yore cannot honour is refused by name, and lists must match", () => {
  expect(() => resolveSettings("d", { PGREQUIREAUTH: "gss" })).toThrow("require_auth in $PGREQUIREAUTH");
  expect(() => resolveSettings("host=a,b,c port=1,2", {})).toThrow("differ in length");
});

test("the text counts before DATABASE_URL, and that before the PG variables", () => {
  const env = { DATABASE_URL: "postgres://url-host/d", PGHOST: "env-host", PGUSER: "ann", PGPASSWORD: "secret" };
  expect(resolveSettings(undefined, env).address).toBe("postgresql://ann@url-host/d");
  expect(resolveSettings("port=7", env).address).toBe("postgresql://ann@env-host:7/ann");
});

describe("fuzzing", () => {
  const junk = (...pieces: string[]) =>
    fc.array(fc.constantFrom(...pieces), { maxLength: 8 }).map((parts) => parts.join(""));
  const marks = [..."@:/?&=%,[]'\\ #\n", "%41", "%00", "é"];
  const value = fc.oneof(junk(...marks, "a"), fc.string({ unit: "grapheme" })).filter((text) => /^[^\0]+$/.test(text));

  test("any text is read or refused", () => {
    const text = fc.tuple(fc.constantFrom("", "postgres://", "host="), junk(...marks, "\0", "host", "port", "1", "a"));
    fc.assert(
      fc.property(text, (parts) => {
        try {
          expect(resolveSettings(parts.join(""), {}).endpoints).not.toHaveLength(0);
        } catch (error) {
          expect(error).toBeInstanceOf(Refusal);
        }
      }),
      seeded,
    );
  });

  test("any values survive both forms", () => {
    const keywords = fc.record({ host: value, user: value, dbname: value, options: value, password: value });
    fc.assert(
      fc.property(keywords, (given) => {
        const quoted = Object.entries(given).map(([key, text]) => `${key}='${text.replace(/['\\]/g, "\\$&")}'`);
        expect(parseConnection(quoted.join(" "))).toEqual(given);
        expect(parseConnection(formatConnection(given))).toEqual(given);
      }),
      seeded,
    );
  });

  test("no part of a badly escaped password is shown", () => {
    const forms = fc.constantFrom(
      (secret: string) => `postgres://ann:${secret}@db/d`,
      (secret: string) => `postgres://ann:12${secret}@db:5432`,
      (secret: string) => `postgres://db/d?password=x${secret}`,
      (secret: string) => `postgres://db?password=x${secret}`,
      (secret: string) => `ann:${secret}@db/d`,
      (secret: string) => `host=db password=x${secret} user=ann`,
    );
    fc.assert(
      fc.property(forms, junk(...marks, "zq", "zq", "zq=", " zq=1", "&zq=1", "/zq", "?zq"), (form, secret) => {
        let shown: string;
        try {
          shown = resolveSettings(form(secret), {}).address;
        } catch (error) {
          shown = (error as Error).message;
        }
        expect(shown).not.toContain("zq");
      }),
      { ...seeded, numRuns: 20_000 },
    );
  });

  test("a very long text is refused like a short one", () => {
    for (const filler of [":", " ", "a", "\\'"]) {
      expect(() => parseConnection(`host='${filler.repeat(1_000_000)}`)).toThrow(Refusal);
    }
  });
});
