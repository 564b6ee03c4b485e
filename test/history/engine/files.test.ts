import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { useDatabase } from "../../support/database.ts";
import { refusal, workshop } from "./workshop.ts";

const db = useDatabase();
const folder = mkdtempSync(join(tmpdir(), "yore-files-"));
afterAll(() => rmSync(folder, { recursive: true }));

function files(contents: Record<string, string>) {
  for (const [name, text] of Object.entries(contents)) writeFileSync(join(folder, name), text);
  return { source: undefined, file: Object.keys(contents).map((name) => join(folder, name)) };
}

test("a misspelled exclusion is refused, so the column is not stored by mistake", async () => {
  const shop = await workshop(db, "", files({ "people.csv": "id,secret\n1,s\n" }));
  expect((await refusal(shop.apply({}, { exclude_columns: ["secert"] }))).codes).toEqual(["unknown_column"]);
  await shop.apply({}, { exclude_columns: ["secret"] });
  expect(await shop.lines("SELECT to_jsonb(h) ? 'secret' FROM $s.hist h")).toEqual(["f"]);
});

test("in a replay, a column that one file lacks keeps the value that it had", async () => {
  const dated = {
    "2024-01-01.csv": "id,a\n1,x\n",
    "2024-01-02.csv": "id,a,b\n1,x,p\n",
    "2024-01-03.csv": "id,a\n1,y\n",
  };
  const shop = await workshop(db);
  expect((await refusal(shop.apply({ atFilename: true }, files(dated)))).codes).toEqual(["missing_column"]);
  const { loads } = await shop.apply({ atFilename: true }, files({ ...dated, "2024-01-04.csv": "id,a,b\n1,y,p\n" }));
  expect(loads.map(({ file, unchanged }) => `${file} ${unchanged}`).at(-1)).toBe("2024-01-04.csv 1");
  expect(await shop.lines("SELECT a, b, extract(day FROM valid_from) FROM $s.hist ORDER BY 3")).toEqual([
    "x - 1",
    "x p 2",
    "y p 3",
  ]);
});

test("in a replay, a file's value outlives neither its key nor a later version", async () => {
  const shop = await workshop(
    db,
    `CREATE TABLE $s.hist (id text, a text, b text, valid_from date, valid_to date);
     INSERT INTO $s.hist VALUES ('1', 'x', 'older', '2023-01-01', '2024-03-04'), ('1', 'x', 'newer', '2024-03-04', NULL)`,
  );
  const dated = files({
    "2024-03-01.csv": "id,a,b\n1,y,p\n2,y,p\n",
    "2024-03-02.csv": "id,a\n1,y\n",
    "2024-03-03.csv": "id,a\n1,y\n2,y\n",
  });
  await shop.apply({ atFilename: true, until: "2024-03-05" }, dated);
  expect(await shop.lines("SELECT id, a, b, extract(day FROM valid_to) FROM $s.hist ORDER BY id, valid_from")).toEqual([
    "1 x older 1",
    "1 y p 4",
    "1 y newer 5",
    "1 x newer -",
    "2 y p 2",
    "2 y - 5",
  ]);
});

test("in a replay, the last file may lack a column that data_columns leaves out", async () => {
  const shop = await workshop(db, "CREATE TABLE $s.hist (id text, a text, b text, valid_from date, valid_to date)");
  const dated = files({ "2024-04-01.csv": "id,a,b\n1,x,p\n", "2024-04-02.csv": "id,a\n1,y\n" });
  await shop.apply({ atFilename: true }, { ...dated, data_columns: ["a"] });
  expect(await shop.lines("SELECT a, b FROM $s.hist ORDER BY valid_from")).toEqual(["x p", "y p"]);
});

test("in a replay, an empty file deletes every key unless empty ones are skipped", async () => {
  const dated = files({ "2024-02-01.csv": "id,a\n1,x\n", "2024-02-02.csv": "id,a\n", "2024-02-03.csv": "id,a\n1,x\n" });
  const shop = await workshop(db, "", dated);
  expect((await refusal(shop.apply({ atFilename: true }, { error_if_empty: true }))).message).toContain(
    "2024-02-02.csv",
  );
  expect((await shop.plan({ atFilename: true })).summary.counts).toMatchObject({ inserted: 2, deleted: 1 });
  expect(await shop.apply({ atFilename: true }, { skip_if_empty: true })).toMatchObject({
    counts: { inserted: 1, deleted: 0 },
    notices: expect.arrayContaining(["2024-02-02.csv has no rows, so it is skipped."]),
  });
});
