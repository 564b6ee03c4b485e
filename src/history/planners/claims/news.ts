/** A log is mostly read whole, again and again. Its events that the history holds already need no planner. */

import { qualified } from "../../../warehouse/sql.ts";
import type { LoadColumn } from "../../load/load.ts";
import { isReadAs } from "../../load/load.ts";
import { targetValue } from "../../load/source-side.ts";
import { fenced } from "../../patch/stage.ts";
import { keyNames, matchKey, rowsOfKeys } from "../../patch/steps.ts";
import { anyDiffers, named, staged } from "../../table/comparing.ts";
import { isLive } from "../../table/flags.ts";
import { endOf, isOpen, startOf } from "../../table/periods.ts";
import type { Claims } from "../claims.ts";
import type { Loading } from "../planner.ts";

type Some = Pick<Claims, "key" | "keys" | "relation">;

/**
 * Each key's claims from the first that says something new. Those after it stay, since it may merge their boundaries
 * away. `known` is a table of the `id`s at whose time an event is remembered, and whether each `repeats` that one.
 */
export async function onlyNews({ stage, load }: Loading, claims: Some, known: string | undefined): Promise<Some> {
  const { target, valueColumns } = load;
  const { key, keys, relation } = claims;
  const [start, end] = [startOf(target, "t"), endOf(target, "t")];
  const differ = (use: LoadColumn["use"]): string =>
    anyDiffers(valueColumns, staged("c", "v"), targetValue("t"), isReadAs(use));
  const agrees = `CASE WHEN c.live THEN c.start < ${end} AND NOT ${differ("data")} AND NOT (${isOpen(target, "t")} AND ${differ("inplace")})
    ELSE ${end} <= c.start END`;
  const isKnown = `(c.start IN (${start}, ${end}) OR c.repeats)`;
  // A search of the key's starts, since a range would set each of its events against each of its versions.
  const starts = `SELECT c.key_id, array_agg(${start} ORDER BY ${start}) AS starts FROM ${rowsOfKeys(target, key, keys)}
  WHERE ${start} IS NOT NULL AND ${isLive(target, "t")} GROUP BY c.key_id`;
  const placed = `SELECT c.*, s.starts[width_bucket(c.start, s.starts)] AS since, ${known ? "m.repeats" : "false"} AS repeats
  FROM ${relation} c LEFT JOIN (${starts}) s USING (key_id) ${known ? `LEFT JOIN ${known} m USING (id)` : ""}`;
  const { name: news } = await stage.table(
    "news",
    `SELECT c.key_id, min(c.id) AS first_id FROM ${fenced(placed)} c
  LEFT JOIN ${qualified(target.name)} t ON ${matchKey(key, staged("c", "k"), named("t"))} AND ${start} = c.since AND ${isLive(target, "t")}
  WHERE (${start} IS NOT NULL AND ${agrees} AND ${isKnown}) IS NOT TRUE GROUP BY c.key_id`,
    ["key_id"],
  );
  const ofNews = `SELECT * FROM ${keys} WHERE key_id IN (SELECT key_id FROM ${news})`;
  return {
    key,
    keys: (await stage.table("keys_with_news", ofNews, ["key_id", ...keyNames(key.columns)])).name,
    relation: `(SELECT c.* FROM ${relation} c JOIN ${news} n ON n.key_id = c.key_id AND c.id >= n.first_id)`,
  };
}
