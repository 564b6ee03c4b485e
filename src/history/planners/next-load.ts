/** A correction lasts only while the source agrees with it, or says nothing of its time. */

import type { Definition } from "../../definition/definition.ts";
import { Refusal } from "../../refusal.ts";
import { openSource } from "../../source/open-source.ts";
import { counted, formatCount } from "../../text/count.ts";
import { allOf, anyOf } from "../../warehouse/sql.ts";
import { remembered } from "../ledger/memory.ts";
import { isReadAs } from "../load/load.ts";
import { loadOf, sourceRequest, withDefinedTimes } from "../load/open-load.ts";
import { convertOrFail, sourceSide } from "../load/source-side.ts";
import type { StagingOptions } from "../patch/patch.ts";
import { keyNames, matchKey } from "../patch/steps.ts";
import { differs, staged } from "../table/comparing.ts";
import { cutToPeriod, forever } from "../table/periods.ts";
import { repeatsCorrected } from "./claims/corrected-events.ts";
import type { Claims } from "./claims.ts";
import type { Mending } from "./mending.ts";
import type { Planned } from "./planner.ts";

interface Corrected {
  readonly claims: Claims;
  readonly planned: Planned;
  /** The names of the columns that it speaks for. */
  readonly compared: readonly string[];
}

/** Whether the next load would change the present back; nothing where the present stays as it is, unless the source has the past too. */
export async function nextLoadNotice(
  mending: Mending,
  corrected: Corrected,
  definition: Definition | undefined,
  staging: StagingOptions,
): Promise<string[]> {
  const { stage } = mending;
  const { atColumn, atFilename } = definition ? withDefinedTimes(definition, {}) : {};
  const { changes, present } = corrected.planned;
  const hasPast = Boolean(definition?.eventTime || atColumn || atFilename);
  const keys = await stage.db.count(`SELECT count(DISTINCT key_id) FROM ${hasPast ? changes : present} c`);
  if (keys === 0) return [];
  const unless = "The next load would change it back unless the source is mended too";
  if (!definition) return [`${unless}. Given a definition, yore looks at its source.`];
  if (atColumn || atFilename) return ["The next load would change it back if it replays the same snapshots."];
  stage.progress("Asking the source");
  try {
    const { reverted, label } = await stage.attempt(() => askSource(mending, corrected, definition, staging));
    const nextEvent = definition.eventTime ? " A later event brings all of its key's values anew." : "";
    if (reverted === 0) return [`The next load would not change it back.${nextEvent}`];
    const which = reverted === keys ? "" : ` for ${formatCount(reverted)} of ${counted(keys, "key")}`;
    return [`The next load would change it back${which}: ${label} says otherwise. Mend the source too.`];
  } catch (error) {
    if (!(error instanceof Refusal) || error.has("cancelled") || error.has("connection_lost")) throw error;
    return [`${unless}. The source could not be read: ${error.problems[0]?.cause}`];
  }
}

async function askSource(
  { stage, history, shape }: Mending,
  { claims, planned, compared }: Corrected,
  definition: Definition,
  { sourceScratch }: StagingOptions,
): Promise<{ reverted: number; label: string }> {
  const request = sourceRequest(definition, {}, history, sourceScratch, stage.progress);
  const source = await openSource(stage.db, definition, request);
  if (source.skipped) return { reverted: 0, label: source.label };
  const load = loadOf(definition, {}, history, source);
  const disagrees = load.valueColumns.map((column, index) => {
    const own = shape.valueColumns.findIndex(({ name }) => name === column.name);
    const counts = isReadAs("data", "inplace")(column) && compared.includes(column.name);
    return counts && differs(column, `s.v${index + 1}`, `c.v${own + 1}`);
  });
  const eventAt = cutToPeriod(history, "s.timed");
  const sameKey = matchKey(claims.key, staged("c", "k"), staged("s", "k"));
  const isNoRepeat = (memory: string): string =>
    `NOT EXISTS (SELECT FROM ${memory} m WHERE ${matchKey(claims.key, staged("m", "k"), staged("s", "k"))}
         AND m.at = ${eventAt} AND m.kind = 'corrected' AND ${repeatsCorrected(load, "s")})`;
  // With statistics, so that the server knows whether to look each key up or to read the source once.
  const { name: asked } = await stage.withoutNestedLoops(() =>
    stage.table(
      "asked",
      `SELECT * FROM ${claims.relation} c WHERE ${definition.eventTime ? "true" : `bound = ${forever(history)} AND key_id IN (SELECT key_id FROM ${planned.present} p)`}`,
      keyNames(claims.key.columns),
    ),
  );
  const reverted = await stage.db.count(
    definition.eventTime
      ? `SELECT count(DISTINCT c.key_id) FROM ${asked} c JOIN ${sourceSide(load, convertOrFail, "both")} s ON ${sameKey}
     WHERE ${eventAt} >= c.start AND ${eventAt} < c.bound AND (s.live <> c.live OR s.live AND ${anyOf(disagrees)})
       AND ${allOf([planned.memory, remembered(history.ledger)].map((memory) => memory && isNoRepeat(memory)))}`
      : `SELECT count(DISTINCT c.key_id) FROM ${asked} c
     LEFT JOIN (SELECT *, true AS listed FROM ${sourceSide(load, convertOrFail)} s) s ON ${sameKey}
     WHERE CASE WHEN s.listed THEN NOT c.live OR ${anyOf(disagrees)} ELSE c.live AND ${load.withDelete} END`,
  );
  return { reverted, label: source.label };
}
