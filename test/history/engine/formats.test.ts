import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { applyUnattended } from "../../../src/commands/apply.ts";
import { mendUnattended } from "../../../src/commands/mend.ts";
import { retractionOf } from "../../../src/commands/retract.ts";
import { runs } from "../../../src/commands/runs.ts";
import { timeline } from "../../../src/commands/timeline.ts";
import { undoUnattended } from "../../../src/commands/undo.ts";
import { parseDefinitions } from "../../../src/definition/parse.ts";
import { useDatabase } from "../../support/database.ts";
import { refusal } from "./workshop.ts";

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

test("a log stored in ledger format 2 keeps its notes and its memory, and can be undone to the start", async () => {
  const dump = readFileSync(new URL("formats/ledger-2.sql", import.meta.url), "utf8");
  await db.exec(`DROP SCHEMA IF EXISTS kept CASCADE; ${dump.replace(" NULLS NOT DISTINCT", "")}`);
  const entries = await runs(db.context(), history);
  expect(entries.map(({ kind, status, details }) => [kind, status, details.note].join(" ").trim())).toEqual([
    "undo applied",
    "load undone",
    "correct applied typo",
    "load applied",
    "load applied first batch",
  ]);
  // Only the memory knows that the key was seen as Köln in March.
  await db.exec("INSERT INTO kept.src VALUES (1, 'Kiel', 1.5, '2024-02-01Z', 9, 'U')");
  const [definition] = parseDefinitions(entries[3].definition, {}).definitions;
  await applyUnattended(db.context(), definition);
  const { versions } = await timeline(db.context(), history, ["1"]);
  expect(versions.map(({ from, values }) => `${from.slice(5, 7)} ${values[0]}`)).toEqual([
    "01 Köln",
    "02 Kiel",
    "03 Köln",
    "05 Bonn",
  ]);
  for (const run of [6, 3, 2, 1]) await undoUnattended(db.context(), history, { run });
  expect(await db.rows("TABLE kept.hist")).toEqual([]);
});

test("one that was corrected, erased from and moved keeps its correction, and can be undone for the other keys", async () => {
  const dump = readFileSync(new URL("formats/ledger-2-mended.sql", import.meta.url), "utf8");
  await db.exec(`DROP SCHEMA IF EXISTS kept CASCADE; ${dump.replace(" NULLS NOT DISTINCT", "")}`);
  const entries = await runs(db.context(), history);
  expect(entries.map(({ kind }) => kind)).toEqual(["rename", "erase", "correct", "load", "load"]);
  const present = async (table: string) =>
    (await db.rows(`SELECT name FROM kept.${table} WHERE valid_to IS NULL ORDER BY id`)).flat();
  const [definition] = parseDefinitions(entries[3].definition, { overrides: history }).definitions;
  await applyUnattended(db.context(), definition);
  expect(await present("hist")).toEqual(["Ulm", "Nice"]);
  await undoUnattended(db.context(), history, { run: 5 });
  for (const run of [3, 2]) await undoUnattended(db.context(), { target: "kept.old" }, { run });
  expect(await present("old")).toEqual(["Bonn", "Lyon"]);
});

test("one whose source was protected, and whose files lacked a column and a row, still tells so", async () => {
  const dump = readFileSync(new URL("formats/ledger-2-unread.sql", import.meta.url), "utf8");
  await db.exec(`DROP SCHEMA IF EXISTS kept CASCADE; ${dump.replace(" NULLS NOT DISTINCT", "")}`);
  const entries = await runs(db.context(), history);
  expect(entries.map(({ details }) => details.protectedSource)).toEqual([undefined, true, undefined]);
  const { message } = await refusal(mendUnattended(db.context(), retractionOf(history, { run: 2 })));
  expect(message).toContain("Run 3 left keys out or skipped rows");
  expect(message).toContain("Run 3 lacked or ignored w");
  // Its readers count as accepted for as long as run 2 stands.
  await db.exec("GRANT SELECT ON kept.hist TO PUBLIC");
  const [definition] = parseDefinitions(entries[1].definition, {}).definitions;
  expect((await applyUnattended(db.context(), definition)).summary.counts.updated).toBe(2);
  for (const run of [4, 3, 2]) await undoUnattended(db.context(), history, { run });
  expect((await refusal(applyUnattended(db.context(), definition))).codes).toEqual(["protected_source"]);
});
