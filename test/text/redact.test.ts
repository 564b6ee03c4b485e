import { expect, test } from "vitest";
import { redactPasswords } from "../../src/text/redact.ts";

test.each([
  ["postgres://ana:s3cret@db/dwh", "postgres://ana:***@db/dwh"],
  ["--db postgres://ana:s@e/c:ret@db:5432/dwh --yes", "--db postgres://ana:***@db:5432/dwh --yes"],
  ["postgres://db/dwh?password=s3cret&sslmode=require", "postgres://db/dwh?password=***&sslmode=require"],
  ["postgres://db:5432/dwh?user=ana&password=s@cret", "postgres://db:5432/dwh?user=ana&password=***"],
  ["host=db password=s3cret user=ana", "host=db password=*** user=ana"],
  ["host=db password = s3cret", "host=db password = ***"],
  ["host=db password='s3 \\' cret' sslpassword=x", "host=db password='***' sslpassword=***"],
  ["PGPASSWORD=s3cret psql", "PGPASSWORD=*** psql"],
  ["select dblink('host=db password=s3cret', 'select 1')", "select dblink('host=db password=***', 'select 1')"],
  ["select dblink('host=db password=''s3 cret''')", "select dblink('host=db password=***')"],
  ["ALTER ROLE ana PASSWORD 's3''cret' VALID UNTIL 'infinity'", "ALTER ROLE ana PASSWORD '***' VALID UNTIL 'infinity'"],
  ["alter role ana encrypted password\n/* new */ E's3\\'cret';", "alter role ana encrypted password\n/* new */ '***';"],
  ["create user ana password $p$s3'cret$p$;", "create user ana password '***';"],
  ["create user ana password's3cret", "create user ana password'***'"],
  ["options (user 'ana', password 's3cret')", "options (user 'ana', password '***')"],
  ["options (\"password\" 's3cret')", "options (\"password\" '***')"],
])("masks %s", (text, masked) => {
  expect(redactPasswords(text)).toBe(masked);
  expect(redactPasswords(masked)).toBe(masked);
});

test.each([
  "postgres://ana@db:5432/dwh",
  "select * from a join b on a.password = b.password",
  `select "password", 'x' from t where name = 'password' and kind = 'y'`,
  "alter role ana password null",
  'password authentication failed for user "ana"',
])("leaves %s", (text) => {
  expect(redactPasswords(text)).toBe(text);
});
