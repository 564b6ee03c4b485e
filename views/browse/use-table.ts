import { browseRows } from "../../src/commands/browse.ts";
import { describeTable, type TableDescription } from "../../src/commands/describe.ts";
import { clamp, textPane } from "../../src/format/layout.ts";
import type { Line, Size } from "../../src/format/line.ts";
import { displayName } from "../../src/warehouse/sql.ts";
import type { Command } from "../keys/commands.ts";
import { useScroll } from "../parts/use-scroll.ts";
import { useRows } from "../rows/use-rows.ts";
import { useDerived } from "../shell/hooks.ts";
import type { RowSource } from "../shell/routes.ts";
import { useLoad } from "../shell/use-load.ts";
import { structureLines, tableFacts } from "./browse-lines.ts";

export type BrowsePane = "list" | "rows" | "columns";

export interface TablePanes {
  readonly commands: Command[];
  readonly waiting: boolean;
  /** With `alone`, only the pane that has the keys. */
  draw(size: Size, alone: boolean): Line[];
}

const countedUnasked = 1_000_000;

function rowsOf(table: TableDescription): RowSource {
  const name = displayName(table);
  return {
    title: name,
    name,
    open: (context, options) => browseRows(context, table, options),
    large: (table.estimatedRows ?? (table.kind === "table" ? 0 : Number.POSITIVE_INFINITY)) > countedUnasked,
    keyColumns: table.historyKey ?? table.uniqueKeys[0]?.columns,
    history: table.layout && { target: name, keyColumns: table.historyKey },
  };
}

/** The columns, keys and rows of the selected table. */
export function useTable(name: string | undefined, focus: BrowsePane): TablePanes {
  const described = useLoad("Reading the table", name !== undefined && ((context) => describeTable(context, name)), [
    name,
  ]);
  const table = described.last && displayName(described.last) === name ? described.last : undefined;
  const source = useDerived(() => table && rowsOf(table), [table]);
  const rows = useRows(source, focus === "rows");
  const scroll = useScroll(name);
  return {
    commands: focus === "rows" ? rows.commands : scroll.commands,
    waiting: described.loading || (focus === "rows" && rows.waiting),
    draw({ width, height }, alone) {
      if (alone && focus === "rows") return rows.draw({ width, height }, true, described.error);
      const structure = table ? structureLines(table, width - 4) : [];
      const most = focus === "columns" ? height - 6 : Math.floor(height * 0.42);
      const upper = alone ? height : table ? clamp(structure.length + 2, 3, most) : most;
      const { lines, position } = scroll.show(structure, upper - 2);
      const frame = { title: "Columns", aside: table && tableFacts(table), position, focused: focus === "columns" };
      const columns = textPane(frame, { width, height: upper }, () => lines);
      return alone
        ? columns
        : [...columns, ...rows.draw({ width, height: height - upper }, focus === "rows", described.error)];
    },
  };
}
