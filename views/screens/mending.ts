import type { HistoryOptions } from "../../src/definition/definition.ts";
import type { Blocker, Timeline } from "../../src/history/index.ts";
import { CorrectScreen } from "../correct/correct.tsx";
import type { Draft } from "../define/draft.ts";
import { Blockers } from "../findings/blockers.tsx";
import { Check } from "../findings/check.tsx";
import type { Suggestion } from "../findings/use-findings.ts";
import { Runs } from "../runs/runs.tsx";
import { TimelineScreen } from "../timeline/timeline.tsx";

export interface MendingScreens {
  timeline: { readonly history: HistoryOptions; readonly timeline: Timeline; readonly before?: Timeline };
  correct: {
    readonly history: HistoryOptions;
    readonly timeline: Timeline;
    /** Of the version to edit. */
    readonly index: number;
  };
  runs: { readonly history: HistoryOptions; readonly draft?: Draft };
  check: { readonly history: HistoryOptions };
  blockers: {
    readonly blockers: readonly Blocker[];
    readonly warnings: readonly Blocker[];
    readonly notices: readonly string[];
    suggest(suggestion: Suggestion): void;
  };
}

export const mendingScreens = {
  timeline: TimelineScreen,
  correct: CorrectScreen,
  runs: Runs,
  check: Check,
  blockers: Blockers,
};
