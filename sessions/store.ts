import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Database } from "better-sqlite3";
import { yoreHome } from "../src/text/home.ts";
import { redactPasswords } from "../src/text/redact.ts";
import type { SessionKind, SessionStore } from "./model.ts";
import { listDrafts, listSessions, promptHistory, readSession, recentConnections } from "./queries.ts";
import { StoreFile } from "./store-file.ts";

interface StoreOptions {
  readonly kind: SessionKind;
  warn(message: string): void;
}

const now = (): string => new Date().toISOString();

/** The file is opened, and this session entered in it, when there is first something to read or record. */
export function openSessionStore({ kind, warn }: StoreOptions): SessionStore {
  const path = join(yoreHome(), "sessions.db");
  const file = new StoreFile(path, warn);
  const session = { id: null as number | null, kind, startedAt: now(), connection: null as string | null };
  let entered = false;

  /** Also enters it again after a failed write, or after another process has cleared the store. */
  function enter(db: Database): number {
    const own = "UPDATE sessions SET connection = @connection WHERE id = @id AND started_at = @startedAt";
    if (session.id !== null && db.prepare(own).run(session).changes > 0) return session.id;
    const add = "INSERT INTO sessions (kind, started_at, connection) VALUES (@kind, @startedAt, @connection)";
    session.id = Number(db.prepare(add).run(session).lastInsertRowid);
    return session.id;
  }

  /** The statement's parameters are the session, the time, and then the values. */
  function record(sql: string, ...values: (string | number | null)[]): void {
    const at = now();
    entered = true;
    file.write((db) => db.prepare(sql).run(enter(db), at, ...values));
  }

  return {
    setConnection(address) {
      // Another warehouse is another session.
      if (session.connection !== null && session.connection !== address) {
        Object.assign(session, { id: null, startedAt: now() });
      }
      session.connection = redactPasswords(address);
      entered = true;
      file.write(enter);
    },
    recordCommand(text) {
      record("INSERT INTO commands (session, at, text) VALUES (?, ?, ?)", withoutErasedKey(redactPasswords(text)));
    },
    recordOutcome({ action, target, definition, outcome, run, counts, milliseconds }) {
      record(
        `INSERT INTO outcomes (session, at, action, target, definition, outcome, run, counts, milliseconds)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
        action,
        target,
        redactPasswords(definition),
        outcome,
        run ?? null,
        counts ? JSON.stringify(counts) : null,
        Math.round(milliseconds),
      );
    },
    saveDraft({ id, yaml, path: edited }) {
      const sql = "INSERT OR REPLACE INTO drafts (id, yaml, path, saved_at) VALUES (?, ?, ?, ?)";
      file.write((db) => db.prepare(sql).run(id, redactPasswords(yaml), edited ?? null, now()));
    },
    dropDraft: (id) => file.write((db) => db.prepare("DELETE FROM drafts WHERE id = ?").run(id)),
    drafts: () => file.read(listDrafts) ?? [],
    history: (limit) => file.read((db) => promptHistory(db, limit)) ?? [],
    recentConnections: () => file.read(recentConnections) ?? [],
    sessions: ({ search = "", limit = 500 } = {}) => file.read((db) => listSessions(db, search, limit)) ?? [],
    session: (id) => file.read((db) => readSession(db, id)),
    scrub: (scrubberFor) => file.read((db) => scrub(db, scrubberFor)) ?? !existsSync(path),
    clear() {
      entered = false;
      return file.reset(erase);
    },
    close() {
      if (entered)
        file.write((db) => db.prepare("UPDATE sessions SET ended_at = ? WHERE id = ?").run(now(), enter(db)));
      entered = false;
      file.close();
    },
  };
}

/** An erase is recorded, but not for whom, even if it is refused. */
function withoutErasedKey(command: string): string {
  return command.replace(/(^yore (?:.*? )?erase|\\erase)(?!\S).*/gs, "$1 …");
}

/** Takes deleted text off the disk too. False if another process's reading keeps it in the write-ahead log. */
function wipe(db: Database): boolean {
  db.exec("VACUUM");
  const [checkpoint] = db.pragma("wal_checkpoint(TRUNCATE)") as { busy: number }[];
  return checkpoint?.busy === 0;
}

/** A command that names a person may hold other values of theirs, which the history never had. */
function nameOf(command: string): string {
  return `${/^(yore [a-z]+ |\\[a-z]+ )?/.exec(command)?.[0]}ERASED`;
}

const TEXTS = { commands: "text", outcomes: "definition", drafts: "yaml" } as const;

function scrub(
  db: Database,
  scrubberFor: (texts: readonly string[], isProse: boolean) => (text: string) => string,
): boolean {
  db.transaction(() => {
    for (const [table, column] of Object.entries(TEXTS)) {
      const scrubbed = scrubberFor(
        db.prepare(`SELECT DISTINCT ${column} FROM ${table}`).pluck().all() as string[],
        table === "commands",
      );
      db.function(
        "scrubbed",
        table === "commands" ? (text: string) => (scrubbed(text) === text ? text : nameOf(text)) : scrubbed,
      );
      db.exec(`UPDATE ${table} SET ${column} = scrubbed(${column}) WHERE ${column} <> scrubbed(${column})`);
    }
  }).immediate();
  return wipe(db);
}

function erase(db: Database): void {
  db.transaction(() =>
    db.exec("DELETE FROM commands; DELETE FROM outcomes; DELETE FROM drafts; DELETE FROM sessions"),
  ).immediate();
  wipe(db);
}
