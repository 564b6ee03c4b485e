import type { Horizon } from "../load/horizon.ts";
import type { LoadColumn } from "../load/load.ts";
import { isUsedAs } from "../load/load.ts";
import { fenced } from "../patch/stage.ts";
import type { KeyMatch } from "../patch/steps.ts";
import { planAppend } from "./append.ts";
import { planOverwrite } from "./overwrite.ts";
import type { Planned, Work } from "./planner.ts";

/**
 * What a source says, in the form that the planners of the past take. `relation` has a row for each claim:
 *
 *   id, key_id  `id` rises with time within a key
 *   k1 …, v1 …  the key, and its values
 *   live        false where it claims the key's absence; the values then mean nothing
 *   start       its time, of the period type
 *
 * and, as `reach` needs them:
 *
 *   through     the last time at which it is known to hold
 *   bound       the time at which it stops
 */
export interface Claims {
  readonly key: KeyMatch;
  /** A table of the keys that may change: `key_id`, k1 …. */
  readonly keys: string;
  readonly relation: string;
  /** A claim holds until its key's next one, and at most until what is known of a later time, or its stated `bound`. */
  readonly reach: Horizon | "stated";
  /** In a replay: a claim is made anew at each of these times up to `through`. */
  readonly renewals?: { readonly times: string; readonly spans: readonly number[] };
  /** Where some claims lack a column: the condition under which the claim `c` does. */
  lacks?(column: LoadColumn): string | undefined;
  /** Where `relation` leaves out the values that are never compared: stages some claims with those as of their `start`. */
  complete?(select: string, joinedBy: readonly string[]): Promise<string>;
  /** The claims carry on an earlier state, so of merged rows the earliest survives, with the latest's in-place values. */
  readonly resumes?: boolean;
  /** Nothing is known from the first claim's time on, and each key's last claim holds until this time, as SQL. */
  readonly appendsUntil?: string;
}

export async function planClaims(work: Work, claims: Claims): Promise<Planned> {
  const takesOver = claims.lacks !== undefined || (work.hasRows && work.shape.storedColumns.some(isUsedAs("carried")));
  if (!claims.appendsUntil || takesOver) return planOverwrite(work, claims);
  const relation = (await claims.complete?.(`SELECT * FROM ${claims.relation} c`, ["key_id"])) ?? claims.relation;
  return planAppend(work, { ...claims, relation }, claims.appendsUntil);
}

/** Gives `id` and `key_id` to a select that is sorted by key and time, and counts each key's rows from 1 as `place`. */
export function inSequence(sorted: string): string {
  return `SELECT row_number() OVER () AS id, row_number() OVER () - place + 1 AS key_id, * FROM ${fenced(sorted)} s`;
}
