import { use, useEffect, useState } from "react";
import type { Refusal } from "../../src/refusal.ts";
import type { Item } from "../browse/items.ts";
import { useItems } from "../browse/use-catalog.ts";
import { LayerContext, useDerived } from "../shell/hooks.ts";
import { useLoad } from "../shell/use-load.ts";
import { type Row, Survey } from "./survey.ts";

export interface LiveSurvey {
  readonly survey: Survey;
  readonly items: readonly Item[];
  /** The catalog is not there yet, so neither is the order of the rows. */
  readonly loading: boolean;
  readonly sweeping: boolean;
  readonly error?: Refusal;
  /** Plans a row that is held back, or plans it again. */
  ask(row: Row): void;
}

const redrawMs = 250;

/** Keeps a survey going while the board is in view. Its rows change in place, and are drawn on a timer meanwhile. */
export function useSurvey(): LiveSurvey {
  const { items, loading, settled, error } = useItems();
  const { visible } = use(LayerContext);
  const [survey] = useState(() => new Survey());
  const [round, setRound] = useState(0);
  const [, redraw] = useState(0);
  useDerived(() => survey.reset(items.filter((item) => item.kind === "definition")), [items]);
  survey.paused = !visible;
  const sweep = useLoad(
    "Planning",
    settled && visible && (async (context) => (survey.isBehind ? survey.sweep(context) : undefined)),
    [items, round],
  );
  useEffect(() => {
    if (!sweep.loading) return undefined;
    const timer = setInterval(() => redraw((count) => count + 1), redrawMs);
    return () => clearInterval(timer);
  }, [sweep.loading]);
  return {
    survey,
    items,
    loading,
    sweeping: sweep.loading,
    error: error ?? (sweep.error?.has("cancelled") ? undefined : sweep.error),
    ask(row) {
      survey.ask(row);
      // A sweep that is under way comes to it by itself.
      if (!sweep.loading) setRound(round + 1);
    },
  };
}
