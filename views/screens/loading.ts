import type { Context } from "../../src/commands/context.ts";
import type { HistoryOptions } from "../../src/definition/definition.ts";
import type { LoadOptions, Plan, Receipt } from "../../src/history/index.ts";
import type { Cell } from "../../src/warehouse/warehouse.ts";
import { Board } from "../board/board.tsx";
import { Browse } from "../browse/browse.tsx";
import type { Draft } from "../define/draft.ts";
import { Preview } from "../preview/preview.tsx";
import { ReceiptScreen } from "../preview/receipt.tsx";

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
  plan(context: Context): Promise<Plan>;
}

export type PlanRequest = LoadRequest | MendRequest;

export interface LoadingScreens {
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
}

export const loadingScreens = { board: Board, browse: Browse, preview: Preview, receipt: ReceiptScreen };
