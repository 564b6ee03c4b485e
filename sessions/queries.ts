import type { Database } from "better-sqlite3";
import type { RecentConnection, SavedDraft, Session, SessionEvent, SessionSummary } from "./model.ts";

const matches = (column: string): string => `instr(lower(${column}), lower(@search)) > 0`;

const summaries = `
  SELECT id, kind, started_at AS startedAt, ended_at AS endedAt, connection,
    (SELECT count(*) FROM commands WHERE session = s.id) AS commands,
    (SELECT count(*) FROM outcomes WHERE session = s.id AND run IS NOT NULL) AS runs,
    coalesce((SELECT text FROM commands WHERE session = s.id AND ${matches("text")} ORDER BY id LIMIT 1),
             (SELECT text FROM commands WHERE session = s.id ORDER BY id LIMIT 1)) AS firstCommand
  FROM sessions s`;

export function listSessions(db: Database, search: string, limit: number): SessionSummary[] {
  const sql = `${summaries}
    WHERE @search = '' OR ${matches("connection")}
      OR EXISTS (SELECT 1 FROM commands WHERE session = s.id AND ${matches("text")})
      OR EXISTS (SELECT 1 FROM outcomes WHERE session = s.id AND ${matches("target")})
    ORDER BY id DESC LIMIT @limit`;
  return db.prepare(sql).all({ search, limit }) as SessionSummary[];
}

export function readSession(db: Database, id: number): Session | undefined {
  const summary = db.prepare(`${summaries} WHERE id = @id`).get({ id, search: "" }) as SessionSummary | undefined;
  if (!summary) return undefined;
  // json_patch drops the members that are null.
  const sql = `
    SELECT json_object('kind', 'command', 'at', at, 'text', text), at, 0 AS rank, id FROM commands WHERE session = @id
    UNION ALL
    SELECT json_patch('{}', json_object('kind', 'outcome', 'at', at, 'action', action, 'target', target,
      'definition', definition, 'outcome', outcome, 'run', run, 'counts', json(counts), 'milliseconds', milliseconds)),
      at, 1, id FROM outcomes WHERE session = @id
    ORDER BY at, rank, id`;
  const events = db.prepare(sql).pluck().all({ id }) as string[];
  return { ...summary, events: events.map((event) => JSON.parse(event) as SessionEvent) };
}

export function promptHistory(db: Database, limit: number): string[] {
  const sql = `
    SELECT text FROM commands c JOIN sessions s ON s.id = c.session WHERE s.kind <> 'command'
    GROUP BY text ORDER BY max(c.id) DESC LIMIT ?`;
  return (db.prepare(sql).pluck().all(limit) as string[]).reverse();
}

export function recentConnections(db: Database): RecentConnection[] {
  const sql = `
    SELECT connection AS address, max(started_at) AS usedAt FROM sessions WHERE connection IS NOT NULL
    GROUP BY connection ORDER BY max(id) DESC LIMIT 20`;
  return db.prepare(sql).all() as RecentConnection[];
}

export function listDrafts(db: Database): SavedDraft[] {
  const sql = "SELECT id, yaml, path, saved_at AS savedAt FROM drafts ORDER BY rowid DESC";
  const drafts = db.prepare(sql).all() as (Omit<SavedDraft, "path"> & { path: string | null })[];
  return drafts.map((draft) => ({ ...draft, path: draft.path ?? undefined }));
}
