/** Every key of the workbench. This table feeds the keys themselves, the footer, the help and the manual. */

import { askingKeys } from "./bindings/asking.ts";
import { generalKeys } from "./bindings/general.ts";
import { loadingKeys } from "./bindings/loading.ts";
import { mendingKeys } from "./bindings/mending.ts";

export type { Binding } from "./bindings/binding.ts";

export const bindings = { ...loadingKeys, ...askingKeys, ...mendingKeys, ...generalKeys } as const;

export type Scope = keyof typeof bindings;

/** In the manual's order. */
export const scopeTitles: Readonly<Record<Scope, string>> = {
  everywhere: "Everywhere",
  move: "Moving",
  connect: "Connect",
  board: "Board",
  browse: "Browse",
  history: "Any history",
  practice: "Practice warehouse",
  define: "Define",
  preview: "Preview",
  changes: "Changes",
  receipt: "Receipt",
  rows: "Rows",
  period: "Changes in a period",
  trend: "Trend",
  timeline: "Timeline",
  runs: "Runs",
  correct: "Correcting a version",
  findings: "Blockers and findings",
  dispute: "Rows of one start that disagree",
  sessions: "Sessions",
  repl: "REPL",
  dialog: "Dialogs",
};
