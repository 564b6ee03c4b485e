import type { Problem } from "../../refusal.ts";
import { withPlainType } from "../../warehouse/catalog/plain-type.ts";
import { alterColumn, printedIdent } from "../../warehouse/catalog/printed-name.ts";
import { displayIdent, displayName } from "../../warehouse/sql.ts";
import type { Connection } from "../../warehouse/warehouse.ts";
import { withCollation } from "./comparing.ts";
import type { History } from "./target.ts";

/** The columns that would go, with all of their history, if another schema were dropped. Each `fix` ends with the cure. */
export async function borrowedTypes(db: Connection, history: Pick<History, "name" | "table">): Promise<Problem[]> {
  const suspects = history.table.columns.filter((column) => column.plainType || column.ownCollation);
  if (suspects.length === 0) return [];
  const { rows } = await db.query(
    `SELECT attname FROM pg_attribute a JOIN pg_class c ON c.oid = attrelid JOIN pg_type t ON t.oid = atttypid
     LEFT JOIN pg_collation o ON o.oid = attcollation
     WHERE attrelid = $1 AND NOT ARRAY[typnamespace, coalesce(collnamespace, typnamespace)]
       <@ ARRAY[relnamespace, 'pg_catalog'::regnamespace::oid, 'information_schema'::regnamespace::oid]`,
    [history.table.oid],
  );
  const abroad = rows.flat();
  return suspects
    .filter(({ name }) => abroad.includes(name))
    .map((column) => {
      const plain = withPlainType(column);
      const using = `${printedIdent(column.name)}::${plain.type}`;
      return {
        code: "borrowed_type",
        cause: `${displayIdent(column.name)} is ${withCollation(column.type, column)}, from another schema. A DROP … CASCADE there would take the column out of ${displayName(history.name)}.`,
        fix: `Free it with: ${alterColumn(history.name, column.name)} TYPE ${withCollation(plain.type, plain)} USING ${using};`,
      };
    });
}
