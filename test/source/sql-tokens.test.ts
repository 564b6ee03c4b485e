import fc from "fast-check";
import { expect, test } from "vitest";
import { isCode, sqlTokens } from "../../src/text/sql-tokens.ts";

test("quotes and comments hide what is in them", () => {
  const sql = String.raw`a$b 'x'';\' e'\';' "q"";" $t$ $$; $t$ /* /* ; */ ; */ $1 -- ;`;
  const code = sqlTokens(sql).filter(isCode);
  expect(code.map((token) => token.text)).toEqual(["a$b", "'x'';\\'", "e'\\';'", '"q"";"', "$t$ $$; $t$", "$", "1"]);
});

test.each(["'a''", "E'a\\'", '"a', "$a$ $b$", "/* /* */"])("%s is not closed", (sql) => {
  expect(sqlTokens(sql)).toMatchObject([{ text: sql, closed: false }]);
});

test("tokens cover any text", () => {
  const piece = fc.constantFrom(..."'\"\\$-/*{}eE\n a1é", "${", "{{", "}}");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40 }), (parts) => {
      const texts = sqlTokens(parts.join("")).map((token) => token.text);
      expect(texts.join("")).toBe(parts.join(""));
    }),
    { seed: 4, numRuns: 2000 },
  );
});
