import type { TimeStep } from "../../src/commands/asof.ts";
import type { Context } from "../../src/commands/context.ts";
import type { RowOptions, TableRows } from "../../src/commands/select-rows.ts";
import type { HistoryOptions } from "../../src/definition/definition.ts";
import type { ChangesQuery, Diff } from "../../src/history/index.ts";
import { ChangesScreen } from "../changes/changes-screen.tsx";
import { PeriodScreen } from "../history/period.tsx";
import { RowsScreen } from "../rows/rows-screen.tsx";
import { TrendScreen } from "../trend/trend.tsx";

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

export interface AskingScreens {
  changes: { readonly history: HistoryOptions; readonly subject: string; load(context: Context): Promise<Diff> };
  period: { readonly history: HistoryOptions; readonly query: ChangesQuery };
  trend: { readonly history: HistoryOptions };
  rows: { readonly source: RowSource };
}

export const askingScreens = { changes: ChangesScreen, rows: RowsScreen, period: PeriodScreen, trend: TrendScreen };
