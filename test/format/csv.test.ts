import fc from "fast-check";
import { expect, test } from "vitest";
import { csvFromCopy, csvLines, unguarded } from "../../src/format/csv.ts";
import { neverAborted, useDatabase } from "../support/database.ts";

const db = useDatabase();
const spaces = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code)).filter((one) => /\s/.test(one));
const text = fc.string({ unit: fc.constantFrom(..."=+-@＝＋'\",;\\.N1eé漢😀\b", ...spaces, ..."  aa"), maxLength: 4 });

test("CSV made from the server's COPY is the CSV made from cells", async () => {
  const cells = [
    null,
    "\\N",
    "\\.",
    ...spaces.map((one) => `${one}=`),
    ...fc.sample(text, { seed: 1, numRuns: 20_000 }),
  ];
  const rows = cells.map((cell) => [cell, cell, cell]);
  const fields = [false, true, false].map((numeric) => ({ name: "c", numeric }));
  await db.exec("CREATE TABLE cells (n int, c text)");
  await db.rows("INSERT INTO cells SELECT n, c FROM json_array_elements_text($1) WITH ORDINALITY u(c, n)", [
    JSON.stringify(cells),
  ]);
  const pieces: Buffer[] = [];
  await db.warehouse.use("read", neverAborted, (connection) =>
    connection.copyOut("COPY (SELECT c, c, c FROM cells ORDER BY n) TO STDOUT", (bytes) => void pieces.push(bytes)),
  );
  for (const raw of [false, true]) {
    const made = pieces.map((bytes) => csvFromCopy(fields, bytes, raw)).join("");
    expect(made.split("\n")).toEqual(csvLines(fields, rows, raw).split("\n"));
  }
});

test("the guard against formulas can always be taken off again", () => {
  const unquoted = (cell: string) => (cell.startsWith('"') ? cell.slice(1, -1).replaceAll('""', '"') : cell);
  const written = (cell: string) => unquoted(csvLines([{ name: "c", numeric: false }], [[cell]], false).slice(0, -1));
  fc.assert(
    fc.property(text, (cell) => unguarded(written(cell)) === cell),
    { seed: 1, numRuns: 5000, examples: [["'=a"], ["'-5"], ["''+"], ["'"]] },
  );
});
