import type { Expanded } from "../format/row-text.ts";

/** What the backslash commands switch. */
export interface Settings {
  write: boolean;
  expanded: Expanded;
  timing: boolean;
  /** The most rows of one result that a terminal is shown. */
  rowLimit: number;
}

export function initialSettings(): Settings {
  return { write: false, expanded: "auto", timing: false, rowLimit: 1000 };
}
