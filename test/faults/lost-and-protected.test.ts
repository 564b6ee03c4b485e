import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { correctionOf } from "../../src/commands/correct.ts";
import { type Mend, mendUnattended } from "../../src/commands/mend.ts";
import { renaming } from "../../src/commands/rename.ts";
import { retractionOf } from "../../src/commands/retract.ts";
import { day, history, refusal, workshop } from "../history/engine/workshop.ts";
import { useDatabase } from "../support/database.ts";

const db = useDatabase();
const SOURCE =
  "CREATE TABLE $s.src (id int, v text, w text, gone boolean); INSERT INTO $s.src VALUES (1, 'a', 'x'), (2, 'a', 'x')";

test("a source with deleted_when may lose a column that is NULL from then on", async () => {
  const shop = await workshop(db, SOURCE, { deleted_when: "gone", on_missing_column: "null" });
  await shop.apply({ at: day(1) });
  await shop.exec("ALTER TABLE $s.src DROP w; UPDATE $s.src SET gone = id = 2");
  await shop.apply({ at: day(2) });
  expect(await history(shop, "id, w")).toEqual(["1 x 1 2", "1 - 2 -", "2 x 1 2"]);
});

test("a replay whose first file has lost a column makes it NULL, as that file alone would", async () => {
  const folder = mkdtempSync(join(tmpdir(), "yore-lost-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, `${day(2)}.csv`), "id,v\n1,a\n");
  writeFileSync(join(folder, `${day(3)}.csv`), "id,v,w\n1,a,x\n");
  const shop = await workshop(db);
  await shop.apply({ at: day(1) }, { query: "SELECT 1 AS id, 'a' AS v, 'x' AS w" });
  const files = { source: undefined, file: join(folder, "*.csv"), on_missing_column: "null" };
  await shop.apply({ atFilename: true }, files);
  expect(await history(shop, "w")).toEqual(["x 1 2", "- 2 3", "x 3 -"]);
  expect((await shop.apply({ atFilename: true }, files)).writes).toBe(false);
});

describe("a history that others can read", () => {
  test.each(["ALTER TABLE $s.src ENABLE ROW LEVEL SECURITY", "GRANT SELECT (id) ON $s.src TO PUBLIC"])(
    "asks once before it is filled after %s",
    async (protect) => {
      const shop = await workshop(db, SOURCE);
      const load = (number: number, force = false) => shop.apply({ at: day(number) }, {}, force);
      await load(1);
      await shop.exec(`GRANT SELECT ON $s.hist TO PUBLIC; ${protect}; UPDATE $s.src SET v = 'secret' WHERE id = 1`);
      expect((await refusal(load(2))).codes).toEqual(["protected_source"]);
      expect(await history(shop)).toEqual(["1 a 1 -", "2 a 1 -"]);
      await load(2, true);
      expect((await load(3)).guards).toEqual([]);
    },
  );

  test.each([
    ["a column", "GRANT SELECT (v) ON $s.hist TO PUBLIC"],
    ["a child", "CREATE TABLE $s.part () INHERITS ($s.hist); GRANT SELECT ON $s.part TO PUBLIC"],
  ])("asks where they can read %s of it, until its advice is followed", async (_, grant) => {
    const shop = await workshop(db, SOURCE);
    await shop.apply({ at: day(1) });
    await shop.exec(`${grant}; ALTER TABLE $s.src ENABLE ROW LEVEL SECURITY`);
    const { message } = await refusal(shop.apply({ at: day(2) }, {}, false));
    await shop.exec(`${/REVOKE .* FROM/.exec(message)[0]} PUBLIC`);
    expect((await shop.apply({ at: day(2) }, {}, false)).guards).toEqual([]);
  });

  test("starts private if its source is a part of a protected table", async () => {
    const parent = "CREATE TABLE $s.whole (id int); ALTER TABLE $s.whole ENABLE ROW LEVEL SECURITY";
    const shop = await workshop(db, `${parent}; CREATE TABLE $s.src (v text) INHERITS ($s.whole)`);
    expect((await shop.apply()).details.startsPrivate).toBe(true);
  });

  test.each([
    ["they have lost the right", "ALTER TABLE $s.src ENABLE ROW LEVEL SECURITY; REVOKE SELECT ON $s.hist FROM PUBLIC"],
    [
      "it has policies too",
      "ALTER TABLE $s.src ENABLE ROW LEVEL SECURITY; ALTER TABLE $s.hist ENABLE ROW LEVEL SECURITY",
    ],
    ["only the history has column grants", "GRANT SELECT (id) ON $s.hist TO PUBLIC"],
  ])("does not ask where %s", async (_, change) => {
    const shop = await workshop(db, SOURCE);
    await shop.apply({ at: day(1) });
    await shop.exec(`GRANT SELECT ON $s.hist TO PUBLIC; ${change}`);
    expect((await shop.apply({ at: day(2) }, {}, false)).guards).toEqual([]);
  });
});

describe("a retraction, where the next load did not read a column", () => {
  async function loaded(mistake: string, next: Record<string, unknown>) {
    const shop = await workshop(db, SOURCE);
    await shop.apply({ at: day(1) });
    await shop.exec(`UPDATE $s.src SET ${mistake} = 'bad' WHERE id = 1`);
    await shop.apply({ at: day(2) });
    await shop.exec("UPDATE $s.src SET v = 'a'");
    await shop.apply({ at: day(3) }, next);
    const retract = (force = false) =>
      mendUnattended(db.context(), retractionOf(shop.definition(next), { run: 2 }), { force });
    return { shop, retract };
  }
  const lacking = { query: "SELECT id, v, gone FROM $s.src", on_missing_column: "keep" };

  test.each([lacking, { ignore_columns: ["w"] }, { exclude_columns: ["w"] }])(
    "stops if a value would outlive it: %j",
    async (next) => {
      const { shop, retract } = await loaded("w", next);
      expect((await refusal(retract())).message).toContain("1 key would keep run 2's values");
      await retract(true);
      await mendUnattended(
        db.context(),
        correctionOf(shop.definition(next), { keys: [["1"]], from: "run3", set: [{ column: "w", value: "x" }] }),
      );
      expect(await shop.lines("SELECT DISTINCT w FROM $s.hist")).toEqual(["x"]);
    },
  );

  test("knows a column that was renamed since, and so does a correction", async () => {
    const ignoring = { ignore_columns: ["w"] };
    const { shop } = await loaded("w", ignoring);
    const mend = (what: Mend) => mendUnattended(db.context(), what);
    await mend(await renaming(db.context(), shop.definition(ignoring), { from: "w", to: "z" }));
    const renamed = shop.definition({ rename: { w: "z" }, ignore_columns: ["z"] });
    expect((await refusal(mend(retractionOf(renamed, { run: 2 })))).message).toContain("lacked or ignored z");
    await mend(correctionOf(renamed, { keys: [["1"]], from: "start", set: [{ column: "v", value: "b" }] }));
    expect(await history(shop, "id, v, z")).toEqual(["1 b x 1 2", "1 b bad 2 -", "2 a x 1 -"]);
  });

  test("goes through if the mistake lay in another column", async () => {
    const { shop, retract } = await loaded("v", lacking);
    await retract();
    expect(await history(shop, "id, v, w")).toEqual(["1 a x 1 -", "2 a x 1 -"]);
  });
});
