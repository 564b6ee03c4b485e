import { type ChangeKind, type Counts, changeKinds } from "../history/index.ts";
import { formatCount } from "../text/count.ts";
import { kindMarks, plain, type Style } from "./style.ts";

/** The changes of a period have no count of keys that stayed as they were. */
export type ShownCounts = Omit<Counts, "unchanged"> & { readonly unchanged?: number };

/** Few histories have in-place columns, so that count shows only where there is one. */
export function kindsIn(all: readonly ShownCounts[]): ChangeKind[] {
  return changeKinds.filter((kind) => kind !== "inplace" || all.some(({ inplace }) => inplace > 0));
}

/** `+ 120 new   ~ 4,031 changed   - 17 deleted   995,829 unchanged` */
export function countsText(counts: ShownCounts, style: Style = plain): string {
  const parts = kindsIn([counts]).map((kind) => {
    const { sign, word, colour } = kindMarks[kind];
    return style[counts[kind] > 0 ? colour : "dim"](`${sign} ${formatCount(counts[kind])} ${word}`);
  });
  const rest = counts.unchanged === undefined ? [] : [style.dim(`${formatCount(counts.unchanged)} unchanged`)];
  return [...parts, ...rest].join("   ");
}
