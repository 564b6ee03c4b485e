import type { TableDescription } from "../../src/commands/describe.ts";
import { aligned } from "../../src/format/layout.ts";
import {
  accent,
  bad,
  bold,
  dim,
  joined,
  type Line,
  line,
  type Part,
  spread,
  warning,
  widthOf,
  wrapped,
} from "../../src/format/line.ts";
import { shortType } from "../../src/format/values.ts";
import type { Run } from "../../src/history/index.ts";
import { formatCount } from "../../src/text/count.ts";
import { timeAgo } from "../../src/text/time.ts";
import type { Item } from "./items.ts";

/** `3.2k` */
export function roughCount(count: number): string {
  const units = ["", "k", "M", "G"];
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, count * 1.0005)) / 3));
  const scaled = count / 1000 ** power;
  return `${scaled.toFixed(power > 0 && scaled < 9.95 ? 1 : 0)}${units[power]}`;
}

function aside(item: Item, recent: readonly Run[] | undefined, room: number): Part {
  if (item.kind === "draft") return dim(timeAgo(item.savedAt));
  if (item.kind === "definition") {
    if (item.problem) return bad("✗ broken");
    const [last] = recent ?? [];
    const whole = last ? `#${last.run} ${timeAgo(last.recordedAt)}` : "never run";
    return recent && dim(whole.length < room || !last ? whole : `#${last.run}`);
  }
  const { kind, estimatedRows } = item.table;
  return dim(kind === "view" ? "view" : estimatedRows === null ? "" : roughCount(estimatedRows));
}

export function itemLine(item: Item, recent: readonly Run[] | undefined, width: number): Line {
  if (item.kind !== "table")
    return spread(
      item.kind === "draft" ? warning(item.name) : item.name,
      aside(item, recent, width - widthOf(item.name)),
      width,
    );
  return spread(
    item.table.name,
    line(item.table.layout && accent("◷ "), aside(item, recent, width - widthOf(item.name))),
    width,
  );
}

/** `history · bis · ~3,200 rows` */
export function tableFacts({ kind, layout, estimatedRows }: TableDescription): Line {
  const rows = estimatedRows !== null && `~${formatCount(estimatedRows)} rows`;
  return joined([layout ? accent(`◷ history, ${layout}`) : dim(kind), rows && dim(rows)], dim(" · "));
}

/** The comment and columns, then the keys and indexes. */
export function structureLines(table: TableDescription, width: number): Line[] {
  const { columns, uniqueKeys, historyKey, indexes, comment } = table;
  const key = historyKey ?? uniqueKeys.find(({ primary }) => primary)?.columns ?? [];
  const isUnique = (name: string): boolean => uniqueKeys.some((one) => !one.partial && one.columns.join() === name);
  const rows = columns.map((column) => [
    key.includes(column.name) ? bold(column.name) : column.name,
    dim(shortType(column.type)),
    key.includes(column.name)
      ? accent("key")
      : isUnique(column.name)
        ? accent("unique")
        : dim(column.notNull && "not null"),
    dim(column.comment ?? (column.defaultSql && `default ${column.defaultSql}`) ?? ""),
  ]);
  const indexRows = indexes.flatMap(({ name, definition }) => {
    const shape = `${definition.startsWith("CREATE UNIQUE") ? "unique " : ""}${definition.replace(/^.*? USING /, "")}`;
    return wrapped(line(name, "  ", dim(shape)), width);
  });
  return [
    ...(comment ? wrapped(dim(comment), width) : []),
    ...aligned(rows),
    ...(indexRows.length > 0 ? [[], bold(dim("Indexes")), ...indexRows] : []),
  ];
}
