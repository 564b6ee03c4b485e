/** The words that are coloured and completed. Those that often name a column, such as `name` or `date`, are left out. */
export const sqlKeywords: ReadonlySet<string> = new Set(
  `add all alter analyze and any array as asc begin between bigint boolean by cascade case cast check coalesce column
  comment commit conflict constraint count create cross current_date current_timestamp default delete desc distinct do
  drop else end except exists explain false fetch filter for foreign from full function grant group having if ilike in
  index inner insert integer intersect interval into is join jsonb key lateral left like limit materialized max merge
  min not nothing null nullif nulls numeric offset on only or order outer over partition primary recursive references
  refresh rename replace reset returning revoke right rollback savepoint schema select sequence set show sum table
  temporary then timestamp timestamptz to transaction true truncate union unique update using vacuum values varchar
  view when where window with`.split(/\s+/),
);
