import type { Definition } from "../../definition/definition.ts";
import { findTarget, knownKey } from "../../history/index.ts";
import { matchColumn, namesOf } from "../../warehouse/catalog/column-name.ts";
import type { Access } from "../../warehouse/warehouse.ts";
import { unlessRefused } from "../last-definition.ts";
import { columnsNamed, type ExaminedSource, examineSource } from "./examine-source.ts";
import { checkSourceKey, isLarge, type KeySuggestion, suggestSourceKey } from "./suggest-key.ts";
import { suggestIgnored, suggestRoleNames, suggestSoftDelete, suggestUpdatedAt } from "./suggest-marks.ts";
import { type Series, suggestDatedFiles, suggestLog, suggestSnapshots } from "./suggest-series.ts";
import { suggestTypes } from "./suggest-types.ts";
import { type Suggestion, whenOf } from "./suggestion.ts";

export interface Findings {
  /** What identifies a row, or with a sure suggestion of snapshots or a log, what they are about. */
  readonly key?: KeySuggestion;
  readonly suggestions: readonly Suggestion[];
  /** It was not read whole, so little is suggested. */
  readonly large: boolean;
}

/** What the source says of the options that its definition leaves open. */
export async function examineOptions(
  access: Access,
  stated: Definition,
  { scanLarge = false }: { readonly scanLarge?: boolean } = {},
): Promise<Findings> {
  access.progress("Looking at the rows");
  // A draft's target may not be a history at all; the plan says so, and the source can be examined all the same.
  const target = await access.warehouse.use("read", access.signal, (db) => unlessRefused(findTarget(db, stated)));
  const targetKey = (target && knownKey(target, {})) ?? [];
  const isNew = target !== undefined && !target.table;
  const isTooLarge = async (source: ExaminedSource): Promise<boolean> => !scanLarge && isLarge(source, stated);
  const untyped = stated.source.kind === "files" && Object.keys(stated.csv.types).length === 0;
  const typing = untyped
    ? await examineSource(access, "read", stated, async (source) =>
        (await isTooLarge(source)) ? undefined : source.read((rows) => suggestTypes(rows, source.described.columns)),
      )
    : undefined;
  const { types = stated.csv.types, decimal } = typing?.options ?? {};
  const fits = !stated.csv.decimal || !decimal || stated.csv.decimal === decimal;
  const definition = fits
    ? { ...stated, csv: { ...stated.csv, types, decimal: stated.csv.decimal ?? decimal } }
    : stated;

  return examineSource(access, "read", definition, async (source) => {
    const { columns } = source.described;
    const large = await isTooLarge(source);
    const rowKey = await suggestSourceKey(source, definition, targetKey, large);
    const inSource = targetKey.length > 0 && targetKey.every((name) => matchColumn(columns, name));
    const given = definition.keyColumns ?? (inSource ? targetKey : undefined);
    const [series, ...marks] = large
      ? []
      : await source.read(async (rows) => {
          const keys = {
            given: given && columnsNamed(source, given),
            rowKey: columnsNamed(source, rowKey?.columns ?? []),
          };
          const found = await suggestSeries({ ...rows, ...keys, source, definition });
          const isPlain = !found?.sure && !definition.updatedAt && !definition.eventTime && !definition.atColumn;
          return [
            found,
            isPlain && !definition.atFilename ? await suggestUpdatedAt(rows, columns) : undefined,
            found?.options.deleted_when ? undefined : await suggestSoftDelete(rows, columns),
          ];
        });
    const seriesKey = series?.sure ? series.options.key_columns : undefined;
    const key = seriesKey ? { columns: seriesKey, basis: "unique at each time", verified: true } : rowKey;
    const used = [...(given ?? key?.columns ?? []), ...definition.excludeColumns, ...definition.inplaceColumns];
    const timed = [definition.eventTime, definition.atColumn, definition.updatedAt, series?.options.at_column];
    const free = columns.filter((column) => ![...used, ...timed].some((name) => name && matchColumn([column], name)));
    // Where there may be many rows for a key, a mark may be an event's. An existing history keeps its habits.
    const isSettled = isNew && series?.sure !== false;
    const suggestions = [
      isNew && fits && typing,
      series,
      ...marks.map((mark) => mark && { ...mark, sure: mark.sure && isSettled }),
      isNew && suggestIgnored(free),
      isNew && target.layout.name === "standard" && suggestRoleNames(columns),
    ];
    return { key, large, suggestions: suggestions.filter((one): one is Suggestion => Boolean(one)) };
  });
}

async function suggestSeries(series: Series): Promise<Suggestion | undefined> {
  const { source, definition, given, file } = series;
  const { updatedAt: updated_at, eventTime: event_time, atColumn: at_column, atFilename: at_filename } = definition;
  const when = whenOf({ updated_at, event_time, at_column, at_filename });
  if (when === "log") return suggestLog(series);
  if (at_column) return suggestSnapshots(series);
  if (when !== "load") return undefined;
  const repeats = given && (await checkSourceKey(source, definition, namesOf(given))).duplicates > 0;
  const isOneRowEach = given && !repeats && file.length === 0;
  const found: Suggestion[] = [];
  for (const suggest of [suggestLog, suggestSnapshots, suggestDatedFiles]) {
    const suggestion = await suggest({ ...series, repeats });
    if (suggestion?.sure) return suggestion;
    if (suggestion && !isOneRowEach) found.push(suggestion);
  }
  return found[0];
}
