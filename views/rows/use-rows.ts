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
import { useDerived, useIdentity, useShell, useStateOf } from "../shell/hooks.ts";
import { performRead } from "../shell/perform.ts";
import type { RowSource } from "../shell/routes.ts";
import { useLoad } from "../shell/use-load.ts";
import { chooseValue, narrowingLine } from "./choose-value.ts";
import { columnSuggester } from "./suggest-columns.ts";

export interface RowsPane {
  readonly commands: Command[];
  readonly waiting: boolean;
  readonly options: RowOptions;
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

const everyRow: RowOptions = {};

/**
 * Any rows, paged, with filters, a sort, a record view and export. They are counted only once `active`. The filters
 * and the cursor stay for as long as `subject` does.
 */
export function useRows(source: RowSource | undefined, active: boolean, subject: unknown = source?.title): RowsPane {
  const shell = useShell();
  const title = source?.title;
  const initial = source?.initial ?? everyRow;
  const [options, setOptions] = useStateOf(subject, initial);
  const { where, equal, sort } = options;
  const opened = useLoad("Reading rows", source && ((context) => source.open(context, options)), [source, options]);
  const rows = opened.value;
  const [total, setTotal] = useStateOf<number | undefined>(rows, undefined);
  const fields = rows?.fields ?? [];
  const { order, keys, columns } = useDerived(() => {
    const placed = keyFirst(fields, source?.keyColumns ?? rows?.keyColumns ?? []);
    const arrow = (name: string): Line => accent(sort?.column === name && (sort.descending ? " ▼" : " ▲"));
    const shown = placed.order.flatMap((index) => fields[index] ?? []);
    return {
      ...placed,
      columns: shown.map(({ name, numeric }) => ({ name, numeric, title: line(name, arrow(name)) })),
    };
  }, [rows]);
  const grid = useGrid<Cell[]>({
    source: rows,
    subject: useIdentity([subject, options]),
    table: subject,
    count: total,
    async countNow() {
      const count = rows && (await performRead(shell, "Counting rows", (context) => rows.count(context)));
      setTotal(count);
      return count;
    },
    columns,
    pinned: keys.length,
    cell: (row, column) => cellLine(row[order[column] ?? 0]),
  });

  // After the first rows, which would otherwise wait behind it.
  const mayCount = active && !source?.large && grid.count === undefined && grid.isRead;
  useLoad("Counting rows", mayCount && rows && (async (context) => setTotal(await rows.count(context))), [rows]);

  async function askValue(name: string): Promise<void> {
    const counts = await performRead(shell, "Counting values", async (context) => rows?.countValues?.(context, name));
    const chosen = counts && (await chooseValue(shell, name, counts));
    if (chosen) setOptions({ ...options, equal: [...(equal ?? []).filter((one) => one.column !== name), chosen] });
  }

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
        const next = { ...options, where: text || undefined };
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
  const record = fields.map(({ name }, index) => ({ name, value: row?.[index] ?? null }));
  const narrowing = narrowingLine(options);
  const noRow = !row && (rows ? "There is no row." : "The rows have not been read.");
  const fixed = source?.fixed && "These rows are shown as they were found. Export them to work on them.";
  const noColumn = column === undefined && "There is no column.";
  // Rows that were opened narrowed go back with one Esc, as they came with one key.
  const isOwnFilter = where !== initial.where || equal !== initial.equal;
  const commands = bind("rows", {
    clear: isOwnFilter && (() => setOptions({ ...initial, sort })),
    timeline: history && (noRow || (() => openTimeline(shell, history, record))),
    record: noRow || (() => showRecord(shell, title, record)),
    values: fixed || noColumn || noRow || (() => askValue(column ?? "")),
    where: fixed || source?.noWhere || (source && (() => askWhere(source))),
    export: source && rows ? () => askExport(shell, source.name, rows) : noRow,
    sort:
      fixed ||
      (!sort && noColumn) ||
      (() => setOptions({ ...options, sort: column === undefined ? undefined : nextSort(sort, column) })),
    copy: noRow || (() => shell.copy(row?.[order[grid.column] ?? 0] ?? "", `the value of ${column}`)),
    copyRow: noRow || (() => shell.copy(record.map(({ value }) => value ?? "").join("\t"), "the row")),
  });

  return {
    // After the others, so that Enter stays the record's.
    commands: [
      ...commands,
      ...bind("rows", { timeline: !history && "These are not a history's rows." }),
      ...grid.commands,
    ],
    options,
    waiting: opened.loading || grid.waiting,
    draw(size, focused, error = opened.error) {
      const frame = { title: title ?? "Rows", focused, aside: narrowing };
      return grid.draw(frame, size, { error, empty: narrowing !== undefined && [dim("No row matches.")] });
    },
  };
}
