/** How quick the built workbench is, as seen from a terminal: each time runs from a key's byte to the drawn frame. */

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import pg from "pg";
import { formatCount } from "../../src/text/count.ts";
import { keys, launch, type Workbench, without } from "../views/terminal.ts";
import type { Figure } from "./rig.ts";

export interface Sizes {
  tables: number;
  changes: number;
  /** Each key gets ten versions. */
  historyRows: number;
}

const fullSizes: Sizes = { tables: 10_000, changes: 1_000_000, historyRows: 10_000_000 };
const { enter, esc } = keys;

async function execute(url: string, ...statements: string[]) {
  const client = new pg.Client({ connectionString: url });
  await client.connect();
  try {
    for (const sql of statements) await client.query(sql);
  } finally {
    await client.end();
  }
}

function spread(times: number[]) {
  const sorted = times.toSorted((a, b) => a - b).map(Math.round);
  return `${sorted[Math.floor(sorted.length / 2)]} ms (slowest of ${sorted.length}: ${sorted.at(-1)} ms)`;
}

/** A person leaves a moment between keys, and a frame that follows another at once is held back. */
async function timed(yore: Workbench, key: string, ...expected: Parameters<Workbench["sees"]>) {
  await pause(150);
  const start = performance.now();
  await yore.press(key, ...expected);
  return performance.now() - start;
}

async function repeat<T>(count: number, work: (round: number) => Promise<T>) {
  const results: T[] = [];
  for (let round = 0; round < count; round++) results.push(await work(round));
  return results;
}

/** The target is made by yore, and its closed versions are then added in bulk. */
async function prepare(url: string, sizes: Sizes, apply: (name: string) => void) {
  const rows = (count: number) =>
    `SELECT n AS id, 'Customer ' || n AS name, 'c' || n || '@example.org' AS email, 'bronze' AS tier, n % 977 AS visits
     FROM generate_series(1, ${count}) n`;
  await execute(
    url,
    `CREATE TABLE feed AS ${rows(sizes.changes)}`,
    `CREATE TABLE deep AS ${rows(sizes.historyRows / 10)}`,
  );
  apply("feed");
  apply("deep");
  const batches = Array.from({ length: Math.ceil(sizes.tables / 500) }, (_, batch) =>
    Array.from({ length: 500 }, (_, n) => `CREATE TABLE many.table_${batch * 500 + n} (id int)`).join(";"),
  );
  await execute(
    url,
    "UPDATE feed SET tier = 'gold'",
    `INSERT INTO deep_history (id, name, email, tier, visits, valid_from, valid_to, reason_start, reason_end)
     SELECT id, name, email, 'tier ' || age, visits, valid_from - age * interval '30 days',
       valid_from - (age - 1) * interval '30 days', CASE age WHEN 9 THEN 'I' ELSE 'U' END, 'U'
     FROM generate_series(1, 9) age, deep_history`,
    "CREATE SCHEMA many",
    ...batches,
    "VACUUM ANALYZE feed, feed_history, deep_history",
    "CHECKPOINT",
  );
}

/** With definitions in the folder, the workbench opens on the board. */
async function showTables(yore: Workbench) {
  await yore.sees("Histories");
  await yore.press("\t", "table_1");
}

async function measure(open: () => Workbench, sizes: Sizes): Promise<Figure[]> {
  const starts = await repeat(7, async () => {
    const start = performance.now();
    const yore = open();
    await yore.sees("yore");
    const frame = performance.now() - start;
    await showTables(yore);
    const usable = performance.now() - start;
    await yore.stop();
    return { frame, usable };
  });
  const yore = open();
  try {
    await showTables(yore);
    await yore.press("g", "▸ deep");
    const place = (row: number) => ` ${formatCount(row)} of ${formatCount(sizes.changes)}`;
    const timelines = await repeat(10, async (round) => {
      const id = 1 + Math.floor((round * sizes.historyRows) / 100);
      await yore.press(`t${id}`, `Key or value  ${id}`);
      return timed(yore, enter, `id = ${id} `, "10 versions");
    });
    await yore.press(`${esc}j${enter}`, place(1), without("ctrl+c cancels"));
    const presses = await repeat(100, (round) => timed(yore, "j", place(round + 2)));
    const pages = await repeat(20, (round) => {
      const row = round % 2 === 0 ? sizes.changes : 1;
      return timed(yore, row === 1 ? "g" : "G", place(row), `Customer ${row} `);
    });
    const tables = `${formatCount(sizes.tables)} tables`;
    return [
      { work: `first frame, with ${tables}`, figure: spread(starts.map(({ frame }) => frame)), goal: "300 ms" },
      { work: `a catalog of ${tables} usable`, figure: spread(starts.map(({ usable }) => usable)), goal: "1 s" },
      { work: "a key press drawn, at 120x40", figure: spread(presses), goal: "30 ms" },
      {
        work: `a far page of a preview of ${formatCount(sizes.changes)} changes`,
        figure: spread(pages),
        goal: "100 ms",
      },
      { work: `a timeline in ${formatCount(sizes.historyRows)} rows`, figure: spread(timelines), goal: "100 ms" },
      {
        work: "Node's peak memory through all of it",
        figure: `${Math.round(await yore.peakMegabytes())} MB`,
        goal: "200 MB",
      },
    ];
  } finally {
    await yore.stop();
  }
}

/** Works in a database of its own on the server at `url`, and drops it. */
export async function benchScreens(url: string, sizes = fullSizes, program = resolve("dist/yore.mjs")) {
  const database = `yore_screens_${process.pid}`;
  const db = Object.assign(new URL(url), { pathname: database }).href;
  const cwd = mkdtempSync(join(tmpdir(), "yore-bench-"));
  const env = { ...process.env, YORE_HOME: cwd };
  mkdirSync(join(cwd, "histories"));
  for (const name of ["feed", "deep"]) {
    writeFileSync(
      join(cwd, "histories", `${name}.yaml`),
      `target: ${name}_history\nsource: ${name}\nkey_columns: [id]\n`,
    );
  }
  await execute(url, `CREATE DATABASE ${database}`);
  try {
    await prepare(db, sizes, (name) =>
      execFileSync(process.execPath, [program, "apply", name, "--yes", "--db", db], { cwd, env }),
    );
    return await measure(
      () =>
        launch({
          program,
          args: ["--db", db],
          cwd,
          env: { YORE_HOME: cwd },
          columns: 120,
          rows: 40,
          timeoutMs: 180_000,
        }),
      sizes,
    );
  } finally {
    await execute(url, `DROP DATABASE ${database} WITH (FORCE)`);
    rmSync(cwd, { recursive: true, force: true });
  }
}
