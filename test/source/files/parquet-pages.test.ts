import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useDatabase } from "../../support/database.ts";
import { readSource } from "../read-source.ts";
import { useFolder } from "./folder.ts";

const db = useDatabase();
const { file } = useFolder();
const pages = join(import.meta.dirname, "fixtures", "pages.parquet");
const read = (path: string) => readSource(db.warehouse, { file: path, key_columns: "id" });

test("columns whose pages end at different rows stay in line, also an empty one under LZ4", async () => {
  const { rows } = await read(pages);
  const expected = Array.from({ length: 60 }, (_, at) => at + 1).map((n) => [
    String(n),
    n % 7 === 0 ? null : `name ${n}`,
    null,
    `[${Array(n % 3)
      .fill(n)
      .join(", ")}]`,
  ]);
  expect(rows).toEqual(expected);
});

test("a page that is wiped out is named as damage", async () => {
  const wiped = readFileSync(pages).fill(0, 4, 200);
  await expect(read(file(wiped, "wiped.parquet"))).rejects.toThrow(/is not a whole Parquet file: a page has no header/);
});
