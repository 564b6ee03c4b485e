/** What the readers of one snapshot and of a replay have in common. */

import type { Load } from "../../load/load.ts";
import type { KeyMatch } from "../../patch/steps.ts";
import { keyNames } from "../../patch/steps.ts";
import { either, stageAs, staged } from "../../table/comparing.ts";
import type { Claims } from "../claims.ts";
import type { Parted } from "./first-claims.ts";

export interface Read extends Pick<Claims, "complete"> {
  /** Selects of the keys that may change: k1 …, and whether the source has that spelling of the key. */
  readonly candidates: readonly string[];
  readonly sourceRows: readonly number[];
  readonly hasDuplicates: boolean;
  /** Where some keys need no planner, and are not among the candidates. */
  readonly parted?: Parted;
  /** Claims without their ids, and with the slot of their snapshot as `first`. */
  claimsOf(keys: string, key: KeyMatch): string;
}

export function keysOf({ keyColumns }: Load, relation: string, inSource: string): string {
  return `SELECT ${keyNames(keyColumns).join(", ")}, ${inSource} AS in_source FROM ${relation} c`;
}

/** The key in the spelling of the row `r`, where there is one, and that row's values. */
export function keyAndValues({ keyColumns, storedColumns }: Load): string {
  return [
    ...stageAs(keyColumns, either(staged("r", "k"), staged("k", "k")), "k"),
    ...storedColumns.map(staged("r", "v")),
  ].join(", ");
}
