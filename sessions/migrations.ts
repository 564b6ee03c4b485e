import type { Database } from "better-sqlite3";

/** The store's version is the number of these that it has had. Add to the end; never edit one. */
const migrations: readonly string[] = [
  `CREATE TABLE sessions (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     kind TEXT NOT NULL,
     started_at TEXT NOT NULL,
     ended_at TEXT,
     connection TEXT
   );
   CREATE TABLE commands (
     id INTEGER PRIMARY KEY,
     session INTEGER NOT NULL REFERENCES sessions,
     at TEXT NOT NULL,
     text TEXT NOT NULL
   );
   CREATE INDEX commands_session ON commands (session);
   CREATE TABLE outcomes (
     id INTEGER PRIMARY KEY,
     session INTEGER NOT NULL REFERENCES sessions,
     at TEXT NOT NULL,
     action TEXT NOT NULL,
     target TEXT NOT NULL,
     definition TEXT NOT NULL,
     outcome TEXT NOT NULL,
     run INTEGER,
     counts TEXT,
     milliseconds INTEGER NOT NULL
   );
   CREATE INDEX outcomes_session ON outcomes (session);
   CREATE TABLE drafts (id TEXT PRIMARY KEY, yaml TEXT NOT NULL, path TEXT, saved_at TEXT NOT NULL);`,
];

export class NewerStore extends Error {}

export function migrate(db: Database): void {
  const pending = (): readonly string[] => {
    const version = db.pragma("user_version", { simple: true }) as number;
    if (version > migrations.length) throw new NewerStore();
    return migrations.slice(version);
  };
  if (pending().length === 0) return;
  // Asked again under the lock, since another process may have got there first.
  db.transaction(() => {
    for (const migration of pending()) db.exec(migration);
    db.pragma(`user_version = ${migrations.length}`);
  }).immediate();
}
