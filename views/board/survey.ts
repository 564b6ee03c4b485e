/** What the board knows of each history, and the background work that finds it out. */
import { statSync } from "node:fs";
import type { Context } from "../../src/commands/context.ts";
import { type Lineage, lineagesOf } from "../../src/commands/lineage.ts";
import { recentRuns, type Standing, standingOf } from "../../src/commands/status.ts";
import { DEFAULT_JOBS, workThrough } from "../../src/commands/workers.ts";
import type { Definition } from "../../src/definition/definition.ts";
import { markOf, standingMarks } from "../../src/format/status-text.ts";
import { totalChanges } from "../../src/format/values.ts";
import type { Run } from "../../src/history/index.ts";
import { siblingOf } from "../../src/warehouse/warehouse.ts";
import { roughCount } from "../browse/browse-lines.ts";
import { type DefinitionItem, elsewhere } from "../browse/items.ts";

export interface Row {
  item: DefinitionItem;
  /** Newest first. */
  runs?: readonly Run[];
  /** It stays on show after a refresh, until the next one is there. */
  standing?: Standing;
  /** It has been looked at since the last refresh. */
  fresh: boolean;
  /** When the plan that is under way began. */
  planningSince?: number;
  /** Why it is planned only when asked. */
  held?: string;
  asked?: boolean;
}

const mostRowsUnasked = 500_000;
const mostBytesUnasked = 50_000_000;
const runsKept = 24;

function fileBytes(paths: readonly string[]): number {
  try {
    return paths.reduce((sum, path) => sum + statSync(path).size, 0);
  } catch {
    // Planning says what is wrong with the file.
    return 0;
  }
}

function reasonToHold(
  { source, sourceDb }: Definition,
  lineage: Lineage | undefined,
  runs: readonly Run[],
): string | undefined {
  if (source.kind === "files" && source.paths.includes("-")) return "reads standard input";
  const bytes = source.kind === "files" ? fileBytes(source.paths) : 0;
  if (bytes > mostBytesUnasked) return `${roughCount(bytes)}B of files`;
  const rows = Math.max(lineage?.rows ?? 0, ...runs.map(({ counts }) => totalChanges(counts) + counts.unchanged));
  if (rows > mostRowsUnasked) return `${roughCount(rows)} rows`;
  // Only a run tells the size of what is in another database.
  return runs.length === 0 && (sourceDb !== undefined || lineage?.foreign) ? "in another database" : undefined;
}

const marks = Object.keys(standingMarks);

/** What is not known yet comes between what is pending and what is up to date. */
function rank({ item, standing }: Row): number {
  if (item.group === elsewhere) return marks.length;
  return standing ? marks.indexOf(markOf(standing)) : marks.indexOf("current") - 0.5;
}

export class Survey {
  /** The row under the cursor, which is planned first. */
  wanted: Row | undefined;
  /** While another screen is in front, nothing new is started. */
  paused = false;
  #rows = new Map<string, Row>();

  /** In order of need for attention, then as listed. */
  rows(): Row[] {
    return [...this.#rows.values()].sort((a, b) => rank(a) - rank(b));
  }

  /** After a refresh, all is looked at again. */
  reset(items: readonly DefinitionItem[]): void {
    this.#rows = new Map(
      items.map((item) => {
        const known = this.#rows.get(item.id);
        const { runs, standing } = known?.item.draft.yaml === item.draft.yaml ? known : ({} as Partial<Row>);
        return [item.id, { item, runs, standing, fresh: item.group === elsewhere }];
      }),
    );
  }

  /** Whether a sweep has anything to do. */
  get isBehind(): boolean {
    return this.rows().some(({ fresh }) => !fresh);
  }

  ask(row: Row): void {
    Object.assign(row, { asked: true, fresh: false, held: undefined });
  }

  /** Plans on connections of its own, so that a preview never waits for it. */
  async sweep(context: Context): Promise<void> {
    const [known, rows] = [this.#rows, this.rows()];
    const own = { ...context, warehouse: siblingOf(context.warehouse), progress() {} };
    const taken = new Set<Row>();
    const isDue = (row: Row | undefined): row is Row => row !== undefined && !row.fresh && !taken.has(row);
    const next = (): Row | undefined => {
      if (this.paused || this.#rows !== known || context.signal.aborted) return undefined;
      const row = [this.wanted, ...rows.filter(({ asked }) => asked), ...rows].find(isDue);
      if (row) taken.add(row);
      context.progress(`Planning ${rows.filter(({ fresh }) => fresh).length + 1} of ${rows.length}`);
      return row;
    };
    try {
      const lineages = await lineagesOf(
        own,
        rows.map(({ item }) => (item.definition ? [item.definition] : [])),
      );
      await workThrough(own, DEFAULT_JOBS, next, async (row, worker) => {
        await look(context, worker, row, lineages[rows.indexOf(row)]);
        taken.delete(row);
      });
    } finally {
      await own.warehouse.close();
    }
  }
}

async function look(context: Context, worker: Context, row: Row, lineage: Lineage | undefined): Promise<void> {
  const { item } = row;
  const runs = await recentRuns(context, item, runsKept);
  if (context.signal.aborted) return;
  if (runs?.[0]?.run !== row.runs?.[0]?.run) row.standing = undefined;
  row.runs = runs;
  row.held = row.asked || !item.definition ? undefined : reasonToHold(item.definition, lineage, runs ?? []);
  if (!row.held) {
    row.planningSince = performance.now();
    row.standing = await standingOf(worker, item).finally(() => {
      row.planningSince = undefined;
    });
  }
  row.fresh = true;
}
