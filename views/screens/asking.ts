import type { Context } from "../../src/commands/context.ts";
import type { RowOptions } from "../../src/commands/select-rows.ts";
import type { HistoryOptions } from "../../src/definition/definition.ts";
import type { Diff } from "../../src/history/index.ts";
import type { Rows } from "../../src/warehouse/warehouse.ts";
import { ChangesScreen } from "../changes/changes-screen.tsx";
import { RowsScreen } from "../rows/rows-screen.tsx";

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

export interface AskingScreens {
  changes: { readonly history: HistoryOptions; readonly subject: string; load(context: Context): Promise<Diff> };
  rows: { readonly source: RowSource };
}

export const askingScreens = { changes: ChangesScreen, rows: RowsScreen };
