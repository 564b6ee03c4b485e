import type { RowOptions } from "../../src/commands/select-rows.ts";
import { accent, dim, type Line, line, type Size } from "../../src/format/line.ts";
import { cellLine } from "../../src/format/values.ts";
import type { Refusal } from "../../src/refusal.ts";
import type { Cell, Field, Rows } from "../../src/warehouse/warehouse.ts";
import { askExport } from "../dialogs/export.ts";
import { askForm } from "../dialogs/form.tsx";
import { showRecord } from "../dialogs/show.ts";
import { openTimeline } from "../history/open-timeline.ts";
import { bind, type Command } from "../keys/commands.ts";
import { useGrid } from "../parts/use-grid.ts";
import type { RowSource } from "../screens/asking.ts";
import { useDerived, useShell, useStateOf } from "../shell/hooks.ts";
import { performRead } from "../shell/perform.ts";
import { useLoad } from "../shell/use-load.ts";
import { columnSuggester } from "./suggest-columns.ts";

export interface RowsPane {
  readonly commands: Command[];
  readonly waiting: boolean;
  draw(size: Size, focused: boolean, error?: Refusal): Line[];
}

/** The indexes of the fields, with the key's first so that it can stay put. */
function keyFirst(fields: readonly Field[], keyColumns: readonly string[]): { order: number[]; keys: number[] } {
  const keys = keyColumns.map((name) => fields.findIndex((field) => field.name === name)).filter((index) => index >= 0);
  return { keys, order: [...keys, ...[...fields.keys()].filter((index) => !keys.includes(index))] };
}

function nextSort(sort: RowOptions["sort"], column: string): RowOptions["sort"] {
  if (sort?.column !== column) return { column, descending: false };
  return sort.descending ? undefined : { column, descending: true };
}

/** Any rows, paged, with a filter, a sort, a record view and export. They are counted only once `active`. */
export function useRows(source: RowSource | undefined, active: boolean): RowsPane {
  const shell = useShell();
  const title = source?.title;
  const [options, setOptions] = useStateOf<RowOptions>(title, {});
  const { where, sort } = options;
  const opened = useLoad("Reading rows", source && ((context) => source.open(context, options)), [source, where, sort]);
  const rows = opened.value;
  const total = useLoad("Counting rows", active && !source?.large && rows && ((context) => rows.count(context)), [
    rows,
  ]);
  const [askedCount, setAskedCount] = useStateOf<number | undefined>(rows, undefined);
  const fields = rows?.fields ?? [];
  const { order, keys, columns } = useDerived(() => {
    const placed = keyFirst(fields, source?.keyColumns ?? []);
    const arrow = (name: string): Line => accent(sort?.column === name && (sort.descending ? " ▼" : " ▲"));
    const shown = placed.order.flatMap((index) => fields[index] ?? []);
    return {
      ...placed,
      columns: shown.map(({ name, numeric }) => ({ name, numeric, title: line(name, arrow(name)) })),
    };
  }, [rows]);
  const grid = useGrid<Cell[]>({
    source: rows,
    subject: `${title} ${JSON.stringify(options)}`,
    table: title,
    count: total.value ?? askedCount,
    async countNow() {
      const count = rows && (await performRead(shell, "Counting rows", (context) => rows.count(context)));
      setAskedCount(count);
      return count;
    },
    columns,
    pinned: keys.length,
    cell: (row, column) => cellLine(row[order[column] ?? 0]),
  });

  async function askWhere({ open }: RowSource): Promise<void> {
    const suggest = columnSuggester(fields);
    const chosen = await askForm(shell, {
      title: "Filter the rows",
      fields: [
        { label: "WHERE", kind: "sql", value: where, placeholder: "any SQL condition; empty shows all", suggest },
      ],
      verb: "filter",
      step: "Filtering",
      async submit([text], handle) {
        const next = { sort, where: text || undefined };
        const context = shell.context(handle);
        // A mistake shows here, where it can be mended.
        const tried: Rows = await open(context, next);
        await tried.page(context, 0, 0);
        return next;
      },
    });
    if (chosen) setOptions(chosen);
  }

  const { row } = grid;
  const column = columns[grid.column]?.name;
  const history = source?.history;
  const record = row && fields.map(({ name }, index) => ({ name, value: row[index] ?? null }));
  const canChoose = source !== undefined && !source.fixed;
  const commands = bind("rows", {
    timeline: history && row && (() => openTimeline(shell, history, record ?? [])),
    record: record && (() => showRecord(shell, title, record)),
    where: canChoose && (() => askWhere(source)),
    sort:
      canChoose &&
      (sort || column !== undefined) &&
      (() => setOptions({ where, sort: column === undefined ? undefined : nextSort(sort, column) })),
    export: source && rows && (() => askExport(shell, source.name, rows)),
    copy: row && (() => shell.copy(row[order[grid.column] ?? 0] ?? "", `the value of ${column}`)),
    copyRow: row && (() => shell.copy(row.map((cell) => cell ?? "").join("\t"), "the row")),
  });
  return {
    commands: [...commands, ...grid.commands],
    waiting: opened.loading || grid.waiting,
    draw(size, focused, error = opened.error) {
      const frame = { title: title ?? "Rows", focused, aside: where && line(accent("WHERE "), where) };
      return grid.draw(frame, size, { error, empty: where !== undefined && [dim("No row matches.")] });
    },
  };
}
