/** The values that a retraction cannot put back, since a later load lacked or ignored their column and so took them over. */
import type { Problem } from "../../../refusal.ts";
import { counted } from "../../../text/count.ts";
import { formatTime } from "../../../text/time.ts";
import { allOf, arrayLiteral, literal, qualified } from "../../../warehouse/sql.ts";
import type { StoredLoad } from "../../ledger/entries.ts";
import { readFirst } from "../../patch/stage.ts";
import { matchKey, rowsOfKeys } from "../../patch/steps.ts";
import { differs, named, staged } from "../../table/comparing.ts";
import { isLive } from "../../table/flags.ts";
import { covers, endsAfter, forever, periodOfIso, startOf } from "../../table/periods.ts";
import type { Claims } from "../claims.ts";
import type { Mending } from "../mending.ts";
import type { Retraction } from "../retract.ts";
import type { Retracted } from "./retraction-ledger.ts";

/** A later snapshot, or a batch of events. */
interface Look {
  readonly run: number;
  readonly from: string;
  readonly to: string;
  /** It speaks for all keys of the retracted load. */
  readonly full: boolean;
  readonly unread: readonly string[];
  /** Its entry is too old to tell which columns it had. */
  readonly untold?: boolean;
}

/** The looks that did not read a column, between two full ones that did. */
interface Gap extends Pick<Look, "run" | "from" | "to" | "untold"> {
  readonly after: string;
  readonly before: string | undefined;
}

function looksOf({ laterLoads, sightings, dataColumns }: Retracted, until: Retraction["until"]): Look[] {
  const standing = new Map(sightings.map(({ run, at, saw }) => [`${run} ${at}`, saw]));
  const looks = laterLoads.flatMap(({ run, loads, details, ...entry }): Look[] => {
    const read = new Set([...entry.dataColumns, ...entry.inplaceColumns]);
    const unread = dataColumns.filter((name) => !read.has(name));
    if (loads.length === 0) return details.dated ? [{ run, ...details.dated, full: false, unread }] : [];
    return loads.flatMap((load) => {
      const saw = standing.get(`${run} ${load.at}`);
      const untold = !load.lacks && mayLack(load);
      const look = { run, from: load.at, to: load.at, full: saw === "all" || until === "load", untold };
      return saw ? { ...look, unread: untold ? dataColumns : [...unread, ...(load.lacks ?? [])] } : [];
    });
  });
  return looks.sort((a, b) => Number(a.from > b.from) - Number(a.from < b.from));
}

/** Any other snapshot is refused if it lacks a column that its run compares. */
function mayLack({ file, until }: StoredLoad): boolean {
  return file !== undefined || until !== null;
}

function gapsOf({ run }: Retracted, looks: readonly Look[], column: string): Gap[] {
  const blind = looks.filter(({ unread }) => unread.includes(column));
  if (blind.length === 0) return [];
  const read = looks.filter(({ full, unread }) => full && !unread.includes(column)).map(({ from }) => from);
  const last = run.times.at(-1) ?? run.at;
  return [run.at, ...read.filter((at) => at <= last)].flatMap((after, index) => {
    const before = read[index];
    const within = blind.filter(({ from, to }) => to > after && from < (before ?? "~"));
    const to = within
      .map((look) => look.to)
      .sort()
      .at(-1);
    const [first] = within;
    return first && to ? { run: first.run, untold: first.untold, from: first.from, to, after, before } : [];
  });
}

export async function outlivingValues(
  { stage, history, shape }: Mending,
  retracted: Retracted,
  until: Retraction["until"],
  { key, relation }: Claims,
): Promise<Problem[]> {
  const looks = looksOf(retracted, until);
  // Columns that go missing together are looked at together.
  const shared = new Map<string, { gap: Gap; columns: number[] }>();
  for (const [index, { name }] of shape.valueColumns.entries()) {
    for (const gap of gapsOf(retracted, looks, name)) {
      const id = JSON.stringify(gap);
      shared.set(id, { gap, columns: [...(shared.get(id)?.columns ?? []), index] });
    }
  }
  const gaps = [...shared.values()].sort((a, b) => Number(a.gap.from > b.gap.from) - Number(a.gap.from < b.gap.from));
  if (gaps.length === 0) return [];
  const time = (iso: string | undefined): string => (iso ? periodOfIso(history, literal(iso)) : forever(history));
  const listed = gaps.map(
    ({ gap, columns }, index) =>
      `(${index}, ${[gap.after, gap.from, gap.to, gap.before].map(time).join(", ")}, ${arrayLiteral(columns)}::int[])`,
  );
  const claims = `SELECT c.*, gap, greatest(first_unread, through) AS since, read_again, unread FROM ${relation} c
    JOIN (VALUES ${listed.join(", ")}) g(gap, last_read, first_unread, last_unread, read_again, unread)
    ON through >= last_read AND through < least(last_unread, read_again)`;
  // `c` is the state to resume, `t` a row in the gap, and `o` what the load left: where that is no row, NULL took its place.
  const outliving = shape.valueColumns.flatMap((column, index) => {
    if (!gaps.some(({ columns }) => columns.includes(index))) return [];
    const [resumed, kept, left] = [staged("c", "v"), named("t"), named("o")].map((side) => side(column, index));
    const outlives = `(${differs(column, `${kept}`, `${resumed}`)}) AND NOT (${differs(column, `${kept}`, `${left}`)})`;
    return `CASE WHEN ${index} = ANY (c.unread) AND ${outlives} THEN ${index} END`;
  });
  const rows = `SELECT c.key_id, c.gap, unnest(ARRAY[${outliving.join(", ")}]) AS place FROM ${rowsOfKeys(history, key, readFirst(claims))}
    LEFT JOIN ${qualified(history.name)} o ON ${allOf([matchKey(key, named("t"), named("o")), isLive(history, "o"), covers(history, "o", "c.start")])}
    WHERE ${allOf([isLive(history, "t"), endsAfter(history, "t", "c.since"), `${startOf(history, "t")} < c.read_again`])}`;
  const found = await stage.db.one<{ keys: number; gap: number; places: number[] }>(
    `SELECT count(DISTINCT key_id) AS keys, min(gap) AS gap, array_agg(DISTINCT place) AS places FROM (${rows}) r WHERE place IS NOT NULL`,
  );
  const gap = gaps[found.gap]?.gap;
  if (!gap) return [];
  const names = found.places.map((place) => shape.valueColumns[place]?.name).join(", ");
  const at = (iso: string): string => formatTime(iso, history.timeZone);
  return [
    {
      code: "partly_retracted",
      cause: `Run ${gap.run} ${gap.untold ? "may have lacked" : "lacked or ignored"} ${names}, so from its time on ${counted(found.keys, "key")} would keep run ${retracted.run.run}'s values there.`,
      fix: `Apply with --force, then set those values with \`yore correct\`, from ${at(gap.from)} ${gap.before ? `to ${at(gap.before)}, when a load read them again` : "on"}.`,
    },
  ];
}
