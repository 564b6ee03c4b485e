import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { siblingOf } from "../../src/warehouse/warehouse.ts";
import { neverAborted, realServer, useDatabase } from "../support/database.ts";

const db = useDatabase();
const use = (work, signal = neverAborted) => db.warehouse.use("plan", signal, work);
const many = "COPY (SELECT n, repeat('é', 500) FROM generate_series(1, 5000) n) TO STDOUT";

test("one and count give the first row, and never make one up", () =>
  use(async (c) => {
    expect(await c.one("SELECT $1::int AS n, true AS yes", ["4"])).toEqual({ n: 4, yes: true });
    expect(await c.count("SELECT count(*) FROM generate_series(1, 3)")).toBe(3);
    await expect(c.one("SELECT 1 WHERE false")).rejects.toThrow("No row");
  }));

test("COPY gives whole rows in order, however slowly they are taken", () =>
  use(async (c) => {
    const pieces = [];
    const count = await c.copyOut(many, (bytes) => delay(5).then(() => pieces.push(bytes.toString())));
    expect([count, pieces.length > 1, pieces.every((piece) => piece.endsWith("\n"))]).toEqual([5000, true, true]);
    expect(pieces.join("")).toBe(Array.from({ length: 5000 }, (_, n) => `${n + 1}\t${"é".repeat(500)}\n`).join(""));
  }));

test("what COPY gives out goes in again unchanged", () =>
  use(async (c) => {
    const values = ["a\\b\t\n\r\b\f\v", "\\N", "\\.", "", null];
    await c.script("CREATE TABLE given (v text); CREATE TABLE back (v text)");
    for (const value of values) await c.query("INSERT INTO given VALUES ($1)", [value]);
    const pieces = [];
    await c.copyOut("COPY given TO STDOUT", (bytes) => pieces.push(bytes));
    await c.copyIn({ schema: "public", name: "back" }, ["v"], Buffer.concat(pieces));
    expect((await c.query("TABLE back")).rows.flat()).toEqual(values);
  }));

test("a COPY that fails, or whose taker does, leaves the connection usable", () =>
  use(async (c) => {
    await expect(c.copyOut(many, () => Promise.reject(new Error("full")))).rejects.toThrow("full");
    const failing = many.replace("SELECT n", "SELECT 1 / (4000 - n)");
    await expect(c.copyOut(failing, () => delay(5))).rejects.toThrow("division by zero");
    await expect(c.copyOut(`${many}; SELECT 1`, () => {})).rejects.toThrow("multiple commands");
    expect(await c.count("SELECT 1")).toBe(1);
  }));

test("a COPY that is cancelled never passes for whole", async () => {
  const stop = new AbortController();
  await expect(use((c) => c.copyOut(many, () => stop.abort()), stop.signal)).rejects.toMatchObject({
    problems: [{ code: "cancelled" }],
  });
});

test("a sibling has its own session where the server has several, and closes alone", async () => {
  const sibling = siblingOf(db.warehouse);
  const session = await sibling.use("plan", neverAborted, async (c) => c.session);
  await sibling.close();
  expect((await use(async (c) => c.session)) !== session).toBe(realServer);
  expect(await use((c) => c.count("SELECT 1"))).toBe(1);
});
