import { copyFileSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import type { SessionKind } from "../../sessions/model.ts";
import { openSessionStore } from "../../sessions/store.ts";
import { loadSqlite } from "../../src/sqlite.ts";

const root = process.env.YORE_HOME as string;
let home: string;
let path: string;
let warnings: string[];
beforeEach(({ task }) => {
  home = join(root, task.id);
  process.env.YORE_HOME = home;
  path = join(home, "sessions.db");
  warnings = [];
});

const open = (kind: SessionKind = "repl") => openSessionStore({ kind, warn: (message) => warnings.push(message) });
const onDisk = () =>
  readdirSync(home)
    .map((name) => readFileSync(join(home, name), "latin1"))
    .join();

function typeIn(kind: SessionKind, address: string, ...commands: string[]) {
  const store = open(kind);
  store.setConnection(address);
  for (const command of commands) store.recordCommand(command);
  store.close();
}

test("later sessions find what earlier ones typed, and where", () => {
  typeIn("repl", "postgresql://db/a", "select 1;", "select 100% ;", "select 1;");
  typeIn("command", "postgresql://db/b", "yore tables");
  const store = open();
  expect(store.history(10)).toEqual(["select 100% ;", "select 1;"]);
  expect(store.recentConnections().map(({ address }) => address)).toEqual(["postgresql://db/b", "postgresql://db/a"]);
  expect(store.sessions({ search: "0%" })).toMatchObject([{ id: 1, commands: 3, firstCommand: "select 100% ;" }]);
  store.close();
  expect(open().sessions()).toHaveLength(2);
});

test("a draft is replaced by its id, and can be dropped", () => {
  const store = open();
  for (const [id, yaml] of [
    ["a", "1"],
    ["b", "2"],
    ["c", "3"],
    ["a", "4"],
  ])
    store.saveDraft({ id, yaml });
  store.dropDraft("b");
  expect(
    open()
      .drafts()
      .map(({ yaml }) => yaml),
  ).toEqual(["4", "3"]);
});

test("only the owner can read it, and no password reaches the disk", () => {
  const store = open();
  store.setConnection("postgresql://ana:s3cret@db/dwh");
  store.recordCommand("alter role ana password 's3cret';");
  const yaml = "query: select * from dblink('host=db password=s3cret', 'x')";
  store.saveDraft({ id: "a", yaml });
  store.recordOutcome({ action: "plan", target: "t", definition: yaml, outcome: "planned", milliseconds: 1 });
  const modes = [".", "sessions.db", "sessions.db-wal", "sessions.db-shm"].map(
    (name) => statSync(join(home, name)).mode & 0o777,
  );
  expect(modes).toEqual([0o700, 0o600, 0o600, 0o600]);
  expect(onDisk()).toContain("alter role ana");
  expect(onDisk()).not.toContain("s3cret");
});

test("clearing erases the text from the disk, and an open session carries on", () => {
  const other = open();
  other.recordCommand("select 'confidential';");
  expect(open().clear()).toBe(true);
  expect(onDisk()).not.toContain("confidential");
  other.recordCommand("select 2;");
  expect([open().history(10), warnings]).toEqual([["select 2;"], []]);
});

test("a store of version 1 is read, and added to", () => {
  mkdirSync(home);
  copyFileSync(new URL("fixtures/version-1.db", import.meta.url), path);
  typeIn("repl", "demo", "select 2;");
  const store = open();
  expect(store.history(10)).toEqual(["select count(*) from stage.customer;", "\\apply customer", "select 2;"]);
  expect(store.drafts()).toMatchObject([
    { id: "product", yaml: "source: stage.product\n", path: "histories/product.yaml" },
  ]);
  expect(store.session(1)?.events.at(-1)).toMatchObject({ outcome: "applied", run: 7, counts: { updated: 5 } });
  expect(warnings).toEqual([]);
});

test("a store from a newer yore is left alone", () => {
  typeIn("repl", "demo", "select 1;");
  const db = new (loadSqlite())(path);
  db.pragma("user_version = 999");
  typeIn("repl", "demo", "select 2;");
  expect(warnings).toEqual([expect.stringContaining("newer yore")]);
  expect(db.prepare("SELECT text FROM commands").pluck().all()).toEqual(["select 1;"]);
});

test("what meets a passing lock is written after it", () => {
  typeIn("repl", "demo");
  const holder = new (loadSqlite())(path);
  const store = open();
  holder.exec("BEGIN IMMEDIATE");
  store.recordCommand("select 1;");
  holder.exec("COMMIT");
  store.close();
  expect(open().history(10)).toEqual(["select 1;"]);
});

test("a damaged store warns once, reads as empty, and is replaced by clear", () => {
  mkdirSync(home);
  writeFileSync(path, "not a database ".repeat(500));
  const store = open();
  store.recordCommand("select 1;");
  expect([store.history(10), store.sessions(), store.session(1)]).toEqual([[], [], undefined]);
  expect(store.clear()).toBe(true);
  store.recordCommand("select 2;");
  expect(store.history(10)).toEqual(["select 2;"]);
  expect(warnings).toEqual([expect.stringContaining("is damaged")]);
});
