import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { runs } from "../../../src/commands/runs.ts";
import { timeline } from "../../../src/commands/timeline.ts";
import { undoUnattended } from "../../../src/commands/undo.ts";
import { useDatabase } from "../../support/database.ts";

const db = useDatabase();
const history = { target: "kept.hist" };

test("a history stored in ledger format 1 can be read, and undone to the start", async () => {
  const dump = readFileSync(new URL("formats/ledger-1.sql", import.meta.url), "utf8");
  // PostgreSQL 14 lacks this one clause of the index.
  await db.exec(dump.replace(" NULLS NOT DISTINCT", ""));
  const entries = await runs(db.context(), history);
  expect(entries.map(({ kind, status }) => `${kind} ${status}`)).toEqual([
    "undo applied",
    "load undone",
    "load applied",
    "load applied",
    "load applied",
  ]);
  const starts = async () =>
    (await timeline(db.context(), history, ["1"])).versions.map(({ from, run }) => `${from.slice(0, 13)} ${run}`);
  expect(await starts()).toEqual(["2023-12-31T23 1", "2024-01-31T23 3", "2024-02-29T23 2"]);
  await undoUnattended(db.context(), history);
  expect(await starts()).toEqual(["2023-12-31T23 1", "2024-02-29T23 2"]);
  await undoUnattended(db.context(), history);
  await undoUnattended(db.context(), history);
  expect(await db.rows("TABLE kept.hist")).toEqual([]);
});
