import { byName } from "../format/history-json.ts";
import type { Page } from "../format/output.ts";
import type { ShownProblem } from "../format/problem.ts";
import type { Blocker } from "../history/index.ts";
import { formatCount } from "../text/count.ts";
import type { Access } from "../warehouse/warehouse.ts";

const shownRows = 5;

/** Fetches a few of each blocker's rows, while they are still there. */
export async function withEvidence(access: Access, blockers: readonly Blocker[], page: Page): Promise<ShownProblem[]> {
  const shown: ShownProblem[] = [];
  for (const { rows: source, ...problem } of blockers) {
    const rows = (await source?.page(access, 0, shownRows)) ?? [];
    if (!source || rows.length === 0) {
      shown.push(problem);
      continue;
    }
    const { rowListLines } = await import("../format/row-text.ts");
    const { fields } = source;
    const more = rows.length < shownRows ? 0 : (await source.count(access)) - shownRows;
    const lines = rowListLines({ fields, rows }, { style: page.style, width: page.width - 4 });
    if (more > 0) lines.push(page.style.dim(`and ${formatCount(more)} more`));
    const names = fields.map(({ name }) => name);
    shown.push({ ...problem, evidence: { lines, rows: rows.map((row) => byName(names, row)) } });
  }
  return shown;
}
