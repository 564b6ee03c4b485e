import type { Counts } from "../src/history/index.ts";

/** What the session store keeps of a plan, run or undo: codes and counts, never rows. */
export interface Outcome {
  readonly action: "plan" | "apply" | "undo";
  readonly target: string;
  /** As YAML. */
  readonly definition: string;
  /** `planned`, `applied`, `skipped`, or the code of the refusal. */
  readonly outcome: string;
  readonly run?: number;
  readonly counts?: Counts;
  readonly milliseconds: number;
}

/** It never throws: a load works without its session store. */
export interface Recorder {
  recordOutcome(outcome: Outcome): void;
  /** Rewrites every stored text that may name a person, and takes the old text off the disk. False if it could not. */
  scrub?(scrubberFor: (texts: readonly string[], isProse: boolean) => (text: string) => string): boolean;
}

export type SessionKind = "screen" | "repl" | "command";

/** Times are ISO 8601 in UTC. */
export interface SessionSummary {
  readonly id: number;
  readonly kind: SessionKind;
  readonly startedAt: string;
  /** Null while it runs, and after a crash. */
  readonly endedAt: string | null;
  readonly connection: string | null;
  readonly commands: number;
  readonly runs: number;
  /** The first command; in a search, the first that matches. */
  readonly firstCommand: string | null;
}

export type SessionEvent =
  | { readonly kind: "command"; readonly at: string; readonly text: string }
  | ({ readonly kind: "outcome"; readonly at: string } & Outcome);

export interface Session extends SessionSummary {
  readonly events: readonly SessionEvent[];
}

export interface Draft {
  readonly id: string;
  readonly yaml: string;
  /** The file that it is an edit of. */
  readonly path?: string;
}

export interface SavedDraft extends Draft {
  readonly savedAt: string;
}

export interface RecentConnection {
  readonly address: string;
  readonly usedAt: string;
}

/** Nothing here throws. A store that cannot be used warns once, and reads as empty. */
export interface SessionStore extends Recorder {
  setConnection(address: string): void;
  recordCommand(text: string): void;
  /** What was last typed at a prompt, oldest first and without repeats. */
  history(limit: number): string[];
  /** The latest first, here and below. */
  recentConnections(): RecentConnection[];
  sessions(filter?: { readonly search?: string; readonly limit?: number }): SessionSummary[];
  session(id: number): Session | undefined;
  saveDraft(draft: Draft): void;
  drafts(): SavedDraft[];
  dropDraft(id: string): void;
  /** Erases everything, which also replaces a damaged store. False if it could not. */
  clear(): boolean;
  close(): void;
}
