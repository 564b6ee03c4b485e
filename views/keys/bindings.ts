/** Every key of the workbench. This table feeds the keys themselves, the footer, the help and the manual. */

import { askingKeys, askingTitles } from "./bindings/asking.ts";
import { definingKeys, definingTitles } from "./bindings/defining.ts";
import { generalKeys, generalTitles } from "./bindings/general.ts";
import { loadingKeys, loadingTitles } from "./bindings/loading.ts";
import { mendingKeys, mendingTitles } from "./bindings/mending.ts";
import { repairingKeys, repairingTitles } from "./bindings/repairing.ts";
import { replKeys, replTitles } from "./bindings/repl.ts";

export type { Binding } from "./bindings/binding.ts";

export const bindings = {
  ...generalKeys,
  ...loadingKeys,
  ...definingKeys,
  ...askingKeys,
  ...mendingKeys,
  ...repairingKeys,
  ...replKeys,
} as const;

export type Scope = keyof typeof bindings;

export const scopeTitles: Readonly<Record<Scope, string>> = {
  ...generalTitles,
  ...loadingTitles,
  ...definingTitles,
  ...askingTitles,
  ...mendingTitles,
  ...repairingTitles,
  ...replTitles,
};
