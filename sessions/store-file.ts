import { chmodSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Database } from "better-sqlite3";
import { loadSqlite } from "../src/sqlite.ts";
import { migrate, NewerStore } from "./migrations.ts";

type Write = (db: Database) => void;

/** Milliseconds that one try waits for another process's lock, and that all tries may take before yore says so. */
const oneTry = 25;
const patience = 750;

function codeOf(error: unknown): string {
  return String((error as { code?: unknown }).code);
}

const isLocked = (error: unknown): boolean => /^SQLITE_(BUSY|LOCKED|PROTOCOL)/.test(codeOf(error));
const isDamaged = (error: unknown): boolean => /^SQLITE_(CORRUPT|NOTADB|ERROR)/.test(codeOf(error));

function trouble(error: unknown): string {
  if (error instanceof NewerStore)
    return "was written by a newer yore. Upgrade yore, or set YORE_HOME to another folder";
  if (isLocked(error)) return "is locked by another process. End that process, or set YORE_HOME to another folder";
  if (isDamaged(error)) return "is damaged. `yore sessions --clear` starts a new one";
  if (/^(SQLITE_FULL|SQLITE_IOERR_(WRITE|SHMSIZE)|ENOSPC|EDQUOT)/.test(codeOf(error))) {
    return "is full. Make room on its disk, or set YORE_HOME to another folder";
  }
  const reason = (error as Error).message.split("\n")[0] ?? "";
  if (/DLOPEN|MODULE_NOT_FOUND/.test(codeOf(error)) || reason.includes("bindings file")) {
    return `needs a SQLite driver for Node ${process.versions.node}. Install yore again with this Node`;
  }
  return `cannot be used (${reason}). Check the folder's rights, or set YORE_HOME to another folder`;
}

/** The SQLite file, opened on first use. It never throws, and never keeps its caller waiting for long. */
export class StoreFile {
  private db: Database | undefined;
  /** Writes that found the file locked. They go in with the next one. */
  private waiting: Write[] = [];
  private lockedSince: number | undefined;
  private warned = false;

  constructor(
    private readonly path: string,
    private readonly warn: (message: string) => void,
  ) {}

  write(write: Write): void {
    this.waiting.push(write);
    this.flush();
  }

  read<T>(read: (db: Database) => T): T | undefined {
    this.flush();
    try {
      return this.patiently(read);
    } catch (error) {
      this.report(error);
      return undefined;
    }
  }

  /** Runs `erase`; a damaged file is removed instead. */
  reset(erase: Write): boolean {
    this.waiting = [];
    try {
      try {
        this.patiently(erase);
      } catch (error) {
        if (!isDamaged(error)) throw error;
        this.close();
        for (const suffix of ["", "-wal", "-shm"]) rmSync(this.path + suffix, { force: true });
      }
      return true;
    } catch (error) {
      this.report(error);
      return false;
    }
  }

  close(): void {
    try {
      if (this.waiting.length > 0) this.patiently((db) => this.writeWaiting(db));
    } catch (error) {
      this.report(error);
    }
    this.waiting = [];
    this.db?.close();
    this.db = undefined;
  }

  private flush(): void {
    if (this.waiting.length === 0) return;
    try {
      this.writeWaiting(this.open());
      this.lockedSince = undefined;
    } catch (error) {
      if (isLocked(error)) {
        this.lockedSince ??= Date.now();
        if (Date.now() - this.lockedSince < patience) return;
      } else this.waiting = [];
      this.report(error);
    }
  }

  private writeWaiting(db: Database): void {
    db.transaction(() => {
      for (const write of this.waiting) write(db);
    }).immediate();
    this.waiting = [];
  }

  private patiently<T>(work: (db: Database) => T): T {
    const deadline = Date.now() + (this.warned ? 0 : patience);
    for (;;) {
      try {
        return work(this.open());
      } catch (error) {
        if (!isLocked(error) || Date.now() >= deadline) throw error;
      }
    }
  }

  private open(): Database {
    if (this.db) return this.db;
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    // SQLite gives its side files the mode of this one.
    if (!existsSync(this.path)) writeFileSync(this.path, "", { flag: "a", mode: 0o600 });
    chmodSync(this.path, 0o600);
    const db = new (loadSqlite())(this.path, { timeout: oneTry });
    try {
      db.pragma("journal_mode = WAL");
      db.pragma("synchronous = NORMAL");
      migrate(db);
    } catch (error) {
      db.close();
      throw error;
    }
    this.db = db;
    return db;
  }

  private report(error: unknown): void {
    if (this.warned) return;
    this.warned = true;
    this.warn(`The session history at ${this.path} ${trouble(error)}. yore carries on without it.`);
  }
}
