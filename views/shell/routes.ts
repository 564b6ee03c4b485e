import type { Context } from "../../src/commands/context.ts";
import type { RowOptions } from "../../src/commands/select-rows.ts";
import type { HistoryOptions } from "../../src/definition/definition.ts";
import type { Blocker, Diff, LoadOptions, Receipt, Timeline } from "../../src/history/index.ts";
import type { Cell, Rows } from "../../src/warehouse/warehouse.ts";
import type { Draft } from "../define/draft.ts";

export interface Destination {
  /** As `--db` takes it. Without it, the environment says where. */
  readonly db?: string;
  readonly reset?: boolean;
}

/** What the preview can set besides the definition. */
export interface LoadChoices extends LoadOptions {
  /** In place of the definition's source. */
  readonly source?: string;
  readonly files?: readonly string[];
}

export interface LoadRequest {
  readonly kind: "load";
  readonly draft: Draft;
  readonly choices: LoadChoices;
  /** Hears when the preview changes or saves the definition. */
  onDraft?(draft: Draft): void;
}

export type PlanRequest = LoadRequest | { readonly kind: "undo"; readonly history: HistoryOptions };

/** Rows to look at, and what can be done with them. */
export interface RowSource {
  readonly title: string;
  /** For an export's file name. */
  readonly name: string;
  open(context: Context, options: RowOptions): Promise<Rows>;
  /** They cannot be filtered or sorted. */
  readonly fixed?: boolean;
  /** Counting them all may be slow, so it waits until the last row is asked for. */
  readonly large?: boolean;
  readonly keyColumns?: readonly string[];
  /** They are versions of this history, so each has a timeline. */
  readonly history?: HistoryOptions;
}

/** Each screen, and what it is opened with. Screens name each other through this, and so never import each other. */
export interface Screens {
  connect: { readonly start?: Destination };
  browse: Record<never, never>;
  define: {
    readonly draft: Draft;
    /** Those of the preview that it was opened from, which its own preview takes up again. */
    readonly choices?: LoadChoices;
  };
  preview: { readonly request: PlanRequest };
  receipt: {
    readonly receipt: Receipt;
    readonly history: HistoryOptions;
    readonly draft?: Draft;
    /** The key that the preview's cursor was on. */
    readonly lastKey?: readonly Cell[];
  };
  timeline: { readonly history: HistoryOptions; readonly timeline: Timeline; readonly before?: Timeline };
  runs: { readonly history: HistoryOptions; readonly draft?: Draft };
  changes: { readonly history: HistoryOptions; readonly subject: string; load(context: Context): Promise<Diff> };
  rows: { readonly source: RowSource };
  check: { readonly history: HistoryOptions };
  blockers: {
    readonly blockers: readonly Blocker[];
    readonly warnings: readonly Blocker[];
    readonly notices: readonly string[];
    suggest(options: LoadOptions): void;
  };
  sessions: Record<never, never>;
  repl: { readonly text?: string };
}

export type ScreenName = keyof Screens;
export type Route = { [Name in ScreenName]: { readonly screen: Name } & Screens[Name] }[ScreenName];
