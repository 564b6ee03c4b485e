import type { TimeStep } from "../../src/commands/asof.ts";
import type { Context } from "../../src/commands/context.ts";
import type { RowOptions, TableRows } from "../../src/commands/select-rows.ts";
import type { HistoryOptions } from "../../src/definition/definition.ts";
import type { ChangesQuery, Diff, LoadOptions, Plan, Receipt, Timeline } from "../../src/history/index.ts";
import type { Cell } from "../../src/warehouse/warehouse.ts";
import type { Way } from "../define/advice.ts";
import type { Draft } from "../define/draft.ts";
import type { Remark } from "../draw/problems.ts";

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

/** Any other plan: an undo, a correction, a repair. */
export interface MendRequest {
  readonly kind: "mend";
  /** For the screen's heading: `Undo`. */
  readonly title: string;
  readonly history: HistoryOptions;
  readonly note?: string;
  plan(context: Context, note?: string): Promise<Plan>;
}

export type PlanRequest = LoadRequest | MendRequest;

/** Rows to look at, and what can be done with them. */
export interface RowSource {
  readonly title: string;
  /** For an export's file name. */
  readonly name: string;
  open(context: Context, options: RowOptions): Promise<TableRows>;
  /** How they are narrowed at first. */
  readonly initial?: RowOptions;
  /** The same rows at another time; null where there is none. */
  step?(context: Context, step: TimeStep, options: RowOptions): Promise<RowSource | null>;
  /** Why they take no condition in SQL. */
  readonly noWhere?: string;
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
  board: Record<never, never>;
  /** From the board, which has shown the definitions, the cursor starts past them. */
  browse: { readonly fromBoard?: boolean };
  preview: { readonly request: PlanRequest };
  receipt: {
    readonly receipt: Receipt;
    readonly history: HistoryOptions;
    readonly draft?: Draft;
    /** The key that the preview's cursor was on. */
    readonly lastKey?: readonly Cell[];
  };
  define: {
    readonly draft: Draft;
    /** Those of the preview that it was opened from, which its own preview takes up again. */
    readonly choices?: LoadChoices;
  };
  changes: {
    readonly history: HistoryOptions;
    readonly subject: string;
    load(context: Context): Promise<Diff>;
    /** For other times. */
    askAgain?(): unknown;
  };
  period: { readonly history: HistoryOptions; readonly query: ChangesQuery };
  trend: { readonly history: HistoryOptions };
  rows: { readonly source: RowSource };
  timeline: { readonly history: HistoryOptions; readonly timeline: Timeline; readonly before?: Timeline };
  correct: {
    readonly history: HistoryOptions;
    readonly timeline: Timeline;
    /** Of the version to edit. */
    readonly index: number;
  };
  runs: { readonly history: HistoryOptions; readonly draft?: Draft };
  check: { readonly history: HistoryOptions };
  blockers: { readonly remarks: readonly Remark[]; waysOf(remark: Remark): Way[] };
  sessions: Record<never, never>;
  repl: { readonly text?: string };
}

export type ScreenName = keyof Screens;
export type Route = { [Name in ScreenName]: { readonly screen: Name } & Screens[Name] }[ScreenName];
