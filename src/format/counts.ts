import type { Counts } from "../history/index.ts";
import { formatCount } from "../text/count.ts";
import { kindsIn } from "./count-columns.ts";
import { kindMarks, plain, type Style } from "./style.ts";

/** `+ 120 new   ~ 4,031 changed   - 17 deleted   995,829 unchanged` */
export function countsText(counts: Counts, style: Style = plain): string {
  const parts = kindsIn([counts]).map((kind) => {
    const { sign, word, colour } = kindMarks[kind];
    return style[counts[kind] > 0 ? colour : "dim"](`${sign} ${formatCount(counts[kind])} ${word}`);
  });
  return [...parts, style.dim(`${formatCount(counts.unchanged)} unchanged`)].join("   ");
}
