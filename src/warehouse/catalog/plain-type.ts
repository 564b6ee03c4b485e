import type { Column } from "./table.ts";

export const TEXT_COLUMN: Column = {
  name: "",
  type: "text",
  baseType: "text",
  domain: false,
  modifier: -1,
  category: "S",
  collatable: true,
  collation: null,
  equality: { kind: "operator", schema: "pg_catalog" },
  notNull: false,
  defaultSql: null,
  identity: false,
  generated: false,
  comment: null,
};

/** The column in a type and collation that no DROP … CASCADE beside the source can take away. */
export function withPlainType(column: Column): Column {
  const { plainType, name, comment, baseType } = column;
  const own = { ...column, collation: column.ownCollation ? null : column.collation, ownCollation: false };
  if (!plainType) return own;
  const isArray = plainType.endsWith("[]");
  const becomesText = /^text(\[\])?$/.test(plainType) && plainType !== baseType;
  const { collation } = own;
  const from = becomesText ? { ...TEXT_COLUMN, name, comment, collation, category: isArray ? "A" : "S" } : own;
  // The modifier of an array's domain is not kept.
  const base = becomesText || (isArray && !plainType.includes("(")) ? { baseType: plainType, modifier: -1 } : {};
  return { ...from, ...base, type: plainType, domain: false, plainType: null };
}
