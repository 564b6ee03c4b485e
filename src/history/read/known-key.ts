import type { HistoryOptions } from "../../definition/definition.ts";
import type { Target } from "../layout/history.ts";
import { indexedKeys } from "../layout/open-history.ts";

export function knownKey(target: Target, options: Pick<HistoryOptions, "keyColumns">): readonly string[] | undefined {
  return options.keyColumns ?? target.ledger.lastLoad?.keyColumns ?? indexedKeys(target)[0];
}
