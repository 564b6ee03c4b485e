import { stringify } from "yaml";
import { suggestNearest } from "../text/nearest.ts";
import { checkEncoding, checkEntry, checkFit, unfitOptions } from "./check-entry.ts";
import type { Definition, DefinitionSource, HistoryOptions } from "./definition.ts";
import { type Entry, nodeOf, readEntries } from "./entries.ts";
import { absolutePath, expandPaths } from "./file-paths.ts";
import { type OptionValues, options, sourceOptions } from "./options.ts";
import { YamlFile } from "./yaml-file.ts";

export interface DefinitionFile {
  readonly definitions: Definition[];
  /** The entries with another `do:`, each as `sql (job.yaml:4)`. */
  readonly otherActions: string[];
}

/** What `--target`, `--source`, `--file` and `--encoding` say. */
export interface Overrides {
  readonly target?: string;
  readonly source?: string;
  readonly files?: readonly string[];
  readonly encoding?: string;
}

export interface ParseOptions {
  readonly path?: string;
  readonly overrides?: Overrides;
}

/** Refuses with every problem of the file at once. */
export function parseDefinitions(yamlText: string, { path, overrides = {} }: ParseOptions = {}): DefinitionFile {
  const file = new YamlFile(yamlText, path);
  const { entries, otherActions } = checkedEntries(file, overrides, path);
  for (const entry of entries) {
    const fix = "Add source, query or file to it, or give --source or --file.";
    if (sourceOptions.some((name) => entry.values[name] || entry.stated.has(name))) checkFit(file, entry);
    else file.complain(entry.map, "missing_option", "This definition has no source.", fix);
  }
  file.refuseProblems();
  return { definitions: entries.map((entry) => toDefinition(file, entry)), otherActions };
}

/** The same for reading a history, which needs no source. */
export function parseHistories(yamlText: string, { path, overrides = {} }: ParseOptions = {}): HistoryOptions[] {
  const file = new YamlFile(yamlText, path);
  const { entries } = checkedEntries(file, overrides, path);
  file.refuseProblems();
  return entries.map((entry) => toHistory(file, entry));
}

function checkedEntries(
  file: YamlFile,
  overrides: Overrides,
  path: string | undefined,
): { entries: Entry[]; otherActions: string[] } {
  const { entries: written, others } = readEntries(file);
  for (const entry of written) checkEntry(file, entry);
  if (written.length === 0) {
    const nearest = others[0] && suggestNearest(others[0].action, options.do.choices ?? []);
    const fix = nearest || "A definition needs at least a target and a source.";
    file.complain(others[0]?.node, "no_definition", "There is no definition here.", fix);
  }
  const aimed = override(file, written, overrides).map((entry) => withAbsolutePaths(entry, path));
  const entries = overrides.encoding === undefined ? aimed : withEncoding(file, aimed, overrides.encoding);
  for (const { map } of entries.filter(({ values, stated }) => !values.target && !stated.has("target"))) {
    file.complain(map, "missing_option", "This definition has no target.", "Add target to it, or give --target.");
  }
  return { entries, otherActions: others.map(({ action, node }) => `${action} (${file.where(node)})`) };
}

/** A lone definition gives way to the command line. In a list, it only fills what a definition leaves out. */
function override(file: YamlFile, entries: Entry[], { target, source, files = [] }: Overrides): Entry[] {
  const complain = (cause: string, fix: string): void => file.complain(undefined, "bad_override", cause, fix);
  const replace = (all: Entry[], flag: string, names: readonly string[], values: OptionValues): Entry[] => {
    const givesWay = (entry: Entry): boolean => all.length === 1 || !names.some((name) => entry.stated.has(name));
    if (all.length > 1 && !all.some(givesWay)) {
      complain(`${flag} fits none of these definitions, as each states its own.`, "Use it with a single definition.");
    }
    const kept = <Value>(pairs: Iterable<[string, Value]>): [string, Value][] =>
      [...pairs].filter(([name]) => !names.includes(name));
    return all.map((entry) => {
      if (!givesWay(entry)) return entry;
      const others = Object.fromEntries(kept(Object.entries(entry.values)));
      // What told how to read the replaced source goes with it, where the new one has no use for it.
      const replacesSource = names === sourceOptions && names.some((name) => entry.stated.has(name));
      const unfitBefore = unfitOptions(entry.values);
      for (const name of replacesSource ? unfitOptions({ ...others, ...values }) : []) {
        if (!unfitBefore.includes(name)) delete others[name];
      }
      const overridden = { ...entry.overridden, ...Object.fromEntries(names.map((name) => [name, flag])) };
      return { map: entry.map, values: { ...others, ...values }, stated: new Map(kept(entry.stated)), overridden };
    });
  };

  if (target === "" || source === "") complain("--target or --source is empty.", "Give it a table's name.");
  if (source && files.length > 0) complain("A load cannot have both --source and --file.", "Remove one.");
  const aimed = target ? replace(entries, "--target", ["target"], { target }) : entries;
  if (source) return replace(aimed, "--source", sourceOptions, { source });
  if (files.length > 0)
    return replace(aimed, "--file", sourceOptions, { file: files.map((name) => absolutePath(name)) });
  return aimed;
}

/** `--encoding` is for each definition that reads text files. Where none does, it is refused as unfit. */
function withEncoding(file: YamlFile, entries: Entry[], encoding: string): Entry[] {
  checkEncoding(file, undefined, encoding);
  const fits = ({ values }: Entry): boolean => !unfitOptions({ ...values, encoding }).includes("encoding");
  const chosen = entries.some(fits) ? entries.filter(fits) : entries.slice(0, 1);
  return entries.map((entry) => {
    const overridden = { ...entry.overridden, encoding: "--encoding" };
    return chosen.includes(entry) ? { ...entry, values: { ...entry.values, encoding }, overridden } : entry;
  });
}

function withAbsolutePaths(entry: Entry, definitionPath: string | undefined): Entry {
  const file = entry.values.file?.map((name) => absolutePath(name, definitionPath));
  return file ? { ...entry, values: { ...entry.values, file } } : entry;
}

function toHistory(file: YamlFile, entry: Entry): HistoryOptions {
  const { values } = entry;
  return {
    target: values.target ?? "",
    keyColumns: values.key_columns,
    layout: values.layout,
    columns: values.columns,
    flags: values.flags,
    endOfTime: values.end_of_time,
    periodEnd: values.period_end,
    timeZone: values.time_zone,
    workMem: values.work_mem,
    ledgerSchema: values.ledger_schema,
    locate: (option, value) => entry.overridden?.[option] ?? file.where(nodeOf(file, entry, option, value)),
  };
}

function toDefinition(file: YamlFile, entry: Entry): Definition {
  const { values } = entry;
  return {
    ...toHistory(file, entry),
    source: toSource(values),
    sourceDb: values.source_db,
    dataColumns: values.data_columns,
    ignoreColumns: values.ignore_columns ?? [],
    inplaceColumns: values.inplace_columns ?? [],
    excludeColumns: values.exclude_columns ?? [],
    onNewColumn: values.on_new_column,
    onMissingColumn: values.on_missing_column,
    updatedAt: values.updated_at,
    eventTime: values.event_time,
    eventOrder: values.event_order ?? [],
    deletedWhen: values.deleted_when,
    atColumn: values.at_column,
    atFilename: values.at_filename,
    distributeBy: values.distribute_by,
    withDelete: values.with_delete,
    skipIfEmpty: values.skip_if_empty ?? false,
    errorIfEmpty: values.error_if_empty ?? false,
    maxDeletePercent: values.max_delete_percent ?? Number(options.max_delete_percent.default),
    maxUpdatePercent: values.max_update_percent ?? Number(options.max_update_percent.default),
    loopQuery: values.loop_query,
    duplicates: values.duplicates,
    csv: {
      rename: values.rename ?? {},
      types: values.types ?? {},
      format: values.format,
      sheet: values.sheet,
      rowsAt: values.rows_at,
      nullValues: values.null_values ?? [],
      raggedRows: values.ragged_rows,
      doubtfulRows: values.doubtful_rows ?? {},
      quotedEmpty: values.quoted_empty,
      formulaGuard: values.formula_guard,
      encoding: values.encoding,
      dateOrder: values.date_order,
      decimal: values.decimal,
    },
    // On demand, so that aliases of a long text cannot multiply it while the file is parsed.
    get yaml(): string {
      return stringify({ target: values.target, ...values }, { lineWidth: 0 });
    },
  };
}

function toSource({ source, query, file }: OptionValues): DefinitionSource {
  if (source) return { kind: "table", name: source };
  return query ? { kind: "query", sql: query } : { kind: "files", paths: expandPaths(file ?? []) };
}
