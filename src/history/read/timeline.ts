import { namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Column } from "../../warehouse/catalog/table.ts";
import { anyOf, displayName, ident, isoTime, literal, qualified } from "../../warehouse/sql.ts";
import type { Cell, Connection, Field } from "../../warehouse/warehouse.ts";
import { listRuns, type Run, type RunKind } from "../ledger/entries.ts";
import { stands } from "../ledger/find-ledger.ts";
import { fieldOf } from "../patch/change-set.ts";
import { textArray } from "../patch/staged-changes.ts";
import { differs, keyIs, named, stageAs, staged } from "../table/comparing.ts";
import { isLive } from "../table/flags.ts";
import type { Role } from "../table/layouts.ts";
import { endOf, isOpen, periodIso, startOf } from "../table/periods.ts";
import type { History } from "../table/target.ts";
import { comparedColumns } from "./read-history.ts";

/** One live version. Times are ISO 8601 in UTC. */
export interface Version {
  readonly from: string;
  /** Null while open. */
  readonly to: string | null;
  readonly reasonStart: "I" | "U";
  readonly reasonEnd: "U" | "D" | null;
  /** The ledger's run that wrote it; null when another tool did, or the ledger cannot be read. */
  readonly run: number | null;
  /** What the row's own run column holds, which may be another tool's or an external id. */
  readonly runId: string | null;
  readonly recordedAt: string | null;
  readonly recordedBy: string | null;
  readonly backfilled: boolean;
  /** What kind of run that was, and the reason given for it. */
  readonly runKind: RunKind | null;
  readonly note: string | null;
  /** Lines up with the timeline's `columns`. */
  readonly values: readonly Cell[];
  /** The columns that differ from the version before; none for the first. */
  readonly changed: readonly string[];
}

/** One key's versions, oldest first. A gap lies wherever one's `to` is before the next one's `from`. */
export interface Timeline {
  readonly target: string;
  readonly timeZone: string;
  readonly keyColumns: readonly string[];
  readonly key: readonly Cell[];
  readonly columns: readonly string[];
  /** These line up with `keyColumns` and `columns`. */
  readonly keyFields: readonly Field[];
  readonly fields: readonly Field[];
  readonly versions: readonly Version[];
  /** The database's clock. */
  readonly now: string;
}

/** Another tool may have given the latest version an end that is still to come. */
export function isLiveNow({ versions, now }: Timeline): boolean {
  const end = versions.at(-1)?.to;
  return end === null || (end !== undefined && end > now);
}

interface StoredVersion extends Origin, Pick<Version, "to" | "values" | "changed"> {
  readonly key: Cell[];
  readonly reasonStart: Cell;
  readonly reasonEnd: Cell;
}

/**
 * One key's live versions; none for a key that the table never had. The history's settings must be in force.
 * `from` is a relation with the target's columns, to be read in its place.
 */
export async function readTimeline(
  db: Connection,
  history: History,
  key: readonly Cell[],
  { from = qualified(history.name) }: { readonly from?: string } = {},
): Promise<Timeline> {
  const isCompared = await comparedColumns(db, history);
  const stored = await db.records<StoredVersion>(versionsSql(history, key, from, isCompared));
  const runs = await attributeRuns(db, history, stored);
  const clock = await db.query(`SELECT ${isoTime("now()")}`);
  const versions = stored.map((version, index): Version => {
    const run = runs[index];
    return {
      from: version.from,
      to: version.to,
      ...reasons(version, stored[index - 1], stored[index + 1]),
      run: run?.run ?? null,
      runId: version.runId,
      recordedAt: run?.recordedAt ?? null,
      recordedBy: run?.recordedBy ?? null,
      backfilled: run?.backfill ?? false,
      runKind: run?.kind ?? null,
      note: run?.details.note ?? null,
      values: version.values,
      changed: index === 0 ? [] : version.changed,
    };
  });
  return {
    target: displayName(history.name),
    timeZone: history.timeZone,
    keyColumns: namesOf(history.keyColumns),
    key: stored.at(-1)?.key ?? key,
    columns: namesOf(history.valueColumns),
    keyFields: history.keyColumns.map(fieldOf),
    fields: history.valueColumns.map(fieldOf),
    versions,
    now: String(clock.rows[0]?.[0]),
  };
}

/** As stored; where the table holds none, as the neighbours tell. */
function reasons(
  version: StoredVersion,
  before: StoredVersion | undefined,
  after: StoredVersion | undefined,
): Pick<Version, "reasonStart" | "reasonEnd"> {
  const { reasonStart: start, reasonEnd: end } = version;
  const continues = before?.to === version.from;
  const isContinued = after?.from === version.to;
  return {
    reasonStart: start === "I" || start === "U" ? start : continues ? "U" : "I",
    reasonEnd: version.to === null ? null : end === "U" || end === "D" ? end : isContinued ? "U" : "D",
  };
}

/** The version before comes as one composite: column by column, a wide table would pass PostgreSQL's limit. */
function versionsSql(
  history: History,
  key: readonly Cell[],
  from: string,
  isCompared: (column: Column) => boolean,
): string {
  const { keyColumns, valueColumns, roles } = history;
  const role = (name: Role): string => `${roles[name] ? `t.${ident(roles[name].name)}` : "NULL"}::text`;
  const [before, now] = [named("(v.before)"), staged("v", "v")];
  const changed = valueColumns.flatMap((column, index) =>
    isCompared(column)
      ? `CASE WHEN ${differs(column, before(column, index), now(column, index))} THEN ${literal(column.name)} END`
      : [],
  );
  const inner = [
    `row_number() OVER w AS n, lag(t.*) OVER w AS before, ${startOf(history, "t")} AS start`,
    `CASE WHEN NOT ${isOpen(history, "t")} THEN ${endOf(history, "t")} END AS stop`,
    `${role("reason_start")} AS reason_start, ${role("reason_end")} AS reason_end, ${role("run_start")} AS run_id`,
    ...stageAs(keyColumns, named("t"), "k"),
    ...stageAs(valueColumns, named("t"), "v"),
  ];
  return `
    SELECT coalesce(${periodIso("v.start")}, '-infinity') AS "from", ${periodIso("v.stop")} AS "to",
      v.reason_start AS "reasonStart", v.reason_end AS "reasonEnd", v.run_id AS "runId",
      ${textArray(keyColumns, staged("v", "k"))} AS key, ${textArray(valueColumns, now)} AS "values",
      array_remove(ARRAY[${changed.join(", ")}]::text[], NULL) AS changed
    FROM (
      SELECT ${inner.join(", ")} FROM ${from} t
      WHERE ${keyIs(keyColumns, named("t"), key)} AND ${isLive(history, "t")}
      WINDOW w AS (ORDER BY ${startOf(history, "t")} NULLS FIRST, ${endOf(history, "t")})
    ) v ORDER BY v.n`;
}

/** What a row says of its own making. */
interface Origin {
  readonly from: string;
  readonly runId: string | null;
}

/** For each row, the ledger's run that wrote it, if one did. */
async function attributeRuns(
  db: Connection,
  history: History,
  origins: readonly Origin[],
): Promise<(Run | undefined)[]> {
  if (origins.length === 0) return [];
  const ids = `ARRAY[${origins.map(({ runId }) => literal(runId)).join(", ")}]::text[]`;
  const times = `ARRAY[${origins.map(({ from }) => literal(from)).join(", ")}]::text[]`;
  const concerned = anyOf([
    `coalesce(r.run_id, r.run::text) = ANY (${ids})`,
    `jsonb_path_query_array(r.loads, '$[*].at') ?| ${times}`,
    `ARRAY[r.at, r.until] && ${times}::timestamptz[]`,
    `EXISTS (SELECT FROM unnest(${times}) start, jsonb_to_record(r.shape #> '{details,dated}') d ("from" text, "to" text)
       WHERE start COLLATE "C" BETWEEN d."from" AND d."to")`,
  ]);
  const runs = await listRuns(db, history.ledger, { where: `${stands(history.ledger, "r")} AND ${concerned}` });
  const oldestFirst = runs.toReversed();
  return origins.map((origin) => writerOf(origin, oldestFirst, history));
}

/**
 * An id alone does not settle it: a scheduler may use one twice, and another tool's may equal a run's number.
 * A row of yore's starts at one of the ledger's times, though a merge may have given it another run's.
 * Of a run whose rows had their own times only the range is known, which tells nothing where two overlap.
 */
function writerOf({ from, runId }: Origin, runs: readonly Run[], history: History): Run | undefined {
  const writers = runs.filter((run) => run.rows.added > 0);
  const spanning = (candidates: readonly Run[]): Run[] =>
    candidates.filter(({ details: { dated } }) => dated && dated.from <= from && from <= dated.to);
  function beganThen(candidates: readonly Run[]): Run | undefined {
    const [dated, rival] = spanning(candidates);
    return (
      candidates.find((run) => run.times.includes(from) || (run.kind === "correct" && run.at === from)) ??
      candidates.find((run) => run.until === from) ??
      (rival ? undefined : dated)
    );
  }
  if (!history.roles.run_start) {
    return beganThen(writers) ?? beganThen(runs.filter((run) => run.rows.altered > 0 && !run.details.dated));
  }
  const namesakes = writers.filter((run) => (run.runId ?? String(run.run)) === runId);
  const isOwn = history.layout.name === "standard" || beganThen(runs) !== undefined || spanning(runs).length > 0;
  return beganThen(namesakes) ?? (isOwn ? namesakes[0] : undefined);
}
