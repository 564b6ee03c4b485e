/** The simplest history that could be right: snapshots applied one by one, in time order, in memory. */

export type Row = { id: string | null; a: string | null; b: string | null; note: string; tag: string };
export type Version = Row & { from: number; to: number | null };
export type Rules = { withDelete: boolean; ignore: boolean; inplace: boolean };

export function dataOf(row: Row, rules: Rules) {
  return JSON.stringify([row.a, row.b, rules.ignore || row.note, rules.inplace || row.tag]);
}

export function load(history: Version[], rows: Row[], at: number, rules: Rules) {
  const counts = { inserted: 0, updated: 0, deleted: 0, inplace: 0, unchanged: 0 };
  const open = history.filter((version) => version.to === null);
  for (const row of rows) {
    const current = open.find((version) => version.id === row.id);
    if (!current || dataOf(current, rules) !== dataOf(row, rules)) {
      if (current) current.to = at;
      history.push({ ...row, from: at, to: null });
      counts[current ? "updated" : "inserted"] += 1;
    } else if (current.tag !== row.tag) {
      current.tag = row.tag;
      counts.inplace += 1;
    } else counts.unchanged += 1;
  }
  for (const version of rules.withDelete ? open : []) {
    if (rows.some((row) => row.id === version.id)) continue;
    version.to = at;
    counts.deleted += 1;
  }
  return counts;
}

/** The versions with all that follows from their periods: reasons, flags and, if asked for, tombstones. */
export function tableRows(history: Version[], tombstones: boolean) {
  return history.flatMap((version) => {
    const others = history.filter((other) => other.id === version.id);
    const later = others.filter((other) => other.from > version.from).map((other) => other.from);
    const next = later.length > 0 ? Math.min(...later) : null;
    const deleted = version.to !== null && next !== version.to;
    const live = {
      ...version,
      reason_start: others.some((other) => other.to === version.from) ? "U" : "I",
      reason_end: version.to === null ? null : deleted ? "D" : "U",
      is_current: version.to === null,
      is_latest: next === null && !(deleted && tombstones),
      is_deleted: false,
    };
    if (!deleted || !tombstones) return [live];
    const marks = {
      reason_start: null,
      reason_end: null,
      is_current: false,
      is_latest: next === null,
      is_deleted: true,
    };
    return [live, { ...version, from: version.to, to: next, ...marks }];
  });
}
