/** What columns are usually called. A name only nominates a column: the data decides. */

import type { Column, UniqueKey } from "../../warehouse/catalog/table.ts";
import { layouts } from "./layouts.ts";

const WHEN = "(_(at|on|ts|time|timestamp|date|datetime|dt|utc))?";
const AFFIX = "(_(at|on|ts|time|timestamp|date|dt|dttm))?";
const OWNER = "((dwh?|scd|etl|row|rec|record)_)?";

const usual = {
  /** Written anew by the tool that copies the rows. A bare loaded_at may be about a lorry. */
  stamp: new RegExp(
    `^(_(fivetran_(synced|index)|airbyte_.+|sdc_(?!deleted).+|dlt_(load_)?id|(loaded|load|inserted|updated|batch)${WHEN}|(batch|load|run)_id)` +
      `|_?(last_)?(synced|ingested|ingestion|extracted)${WHEN}|(etl|elt|dwh?)_(load|loaded|insert|inserted|batch|run)(_id)?${WHEN})$`,
  ),
  updated: new RegExp(
    `^(((row_|last_?)?(updated?|modified|changed?))${WHEN}|date_(updated|modified)|(last_?modified|modified)date|system_?modstamp|write_date|geaendert_am)$`,
  ),
  event:
    /^_*((event|changed?|occurred|op|operation|action|audit|audited|commit|cdc|logged|source)_(at|ts|time|tstamp|timestamp|date)(_tx)?|ab_cdc_updated_at|ts|stamp)(_(s|ms|us|ns|millis|micros|epoch))?$/,
  snapshot: new RegExp(`^_?((snapshot|snap|as_?of|load|extract|export|report|reporting|dump)${WHEN}|stichtag)$`),
  operation: /^_*(cdc_|dml_|audit_|tg_)?(op|operation|action|(op|operation|change|event|action)_type)$/,
  order:
    /^_*((ab_)?cdc_|source_|kafka_|event_)?(lsn|scn|seq|sequence|offset)(_(no|number))?$|^(audit|event|log|change)_id$/,
  deleted: /^_*(fivetran_|sdc_|ab_cdc_|peerdb_)?(is_?)?deleted(_(at|on|flag))?$/,
  log: /(^|[_.])(log|changelog|audit|events|changes|cdc)(_|\.|$)/,
  start: new RegExp(
    `^_*${OWNER}((valid|effective|eff|active)_?(from|start|since|begin)${AFFIX}|(start|begin|from|effective|eff)${AFFIX}|date_(from|start)|(gueltig|gültig)_(ab|von)|sys_start)$`,
  ),
  end: new RegExp(
    `^_*${OWNER}((valid|effective|eff|active)_?(to|end|until|till|thru)${AFFIX}|(end|to|expiry|expiration|exp)${AFFIX}|date_(to|end)|(gueltig|gültig)_bis|sys_end)$`,
  ),
  current: new RegExp(
    `^_*${OWNER}((is_?|ist_)?(current|aktuell)(_(flag|ind|indicator|row|record|version))?|curr_(flag|ind))$`,
  ),
  latest: new RegExp(
    `^_*${OWNER}(is_?)?(latest|newest|most_recent)(_(flag|ind|indicator|row|record|version|period))?$`,
  ),
  /** Less sure than `current` and `deleted`: these may be facts about the thing itself. */
  active: new RegExp(
    `^_*${OWNER}((is_|ist_|flag_)?(active|aktiv|valid|live|open|closed|expired|obsolete|current|curr?|gueltig|gültig)(_(flag|flg|fl|yn|ind|indicator|row|record|version))?)$`,
  ),
  removed: new RegExp(
    `^_*${OWNER}(is_|ist_|flag_|soft_)?(del|deleted?|removed|tombstone|geloescht|gelöscht)(_(flag|flg|fl|yn|ind|indicator|date|ts))?$`,
  ),
  hash: /^_*(row|record|rec|scd|data|change|dwh?)_?(hash|checksum|md5)$|^hash_?(diff|value)$/,
  surrogate: /(^|_)(sk|sid|surrogate(_(key|id))?)$|^(dwh?|scd|dim|row|version|hist|history)_(id|key)$/,
} as const;

export type UsualName = keyof typeof usual;

export function isNamedLike(kind: UsualName, name: string): boolean {
  return usual[kind].test(snakeCase(name));
}

export function namedLike(kind: UsualName, columns: readonly Column[]): Column[] {
  return columns.filter(({ name }) => isNamedLike(kind, name));
}

export function isTime({ baseType }: Column): boolean {
  return /^(date|timestamp with(out)? time zone)$/.test(baseType);
}

export function snakeCase(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/[\s-]+/g, "_")
    .toLowerCase();
}

type Index = Pick<UniqueKey, "columns" | "partial">;

export const technicalNames = new Set(
  Object.values(layouts).flatMap(({ columns }) =>
    Object.entries(columns).flatMap(([role, { name }]) => (/^(valid_|is_deleted)/.test(role) ? [] : name)),
  ),
);

/** A row has an identity apart from its period, so the period is a fact about it, as a contract's is. */
export function hasBusinessKey(columnNames: readonly string[], uniqueKeys: readonly Index[]): boolean {
  const isVersioned = ({ columns, partial }: Index): boolean =>
    partial || columns.some((name) => isNamedLike("start", name) || isNamedLike("end", name));
  if (uniqueKeys.some(isVersioned)) return false;
  if (columnNames.some((name) => technicalNames.has(name.toLowerCase()) || isNamedLike("current", name))) return false;
  return uniqueKeys.some(({ columns }) => !columns.some((name) => isNamedLike("surrogate", name)));
}
