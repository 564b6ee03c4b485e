import { randomBytes } from "node:crypto";
import { qualified, type TableName } from "./sql.ts";
import type { Connection } from "./warehouse.ts";

type Kind = "TABLE" | "INDEX" | "VIEW" | "SEQUENCE" | "FUNCTION" | "TYPE";

/** Names temporary objects that belong together, and drops them together. */
export class Scratch {
  private readonly prefix: string = `yore_${randomBytes(3).toString("hex")}`;
  private readonly objects = new Map<string, Kind>();

  /** A name in pg_temp. The same purpose gives the same name; creating the object is the caller's job. */
  name(purpose: string, kind: Kind = "TABLE"): TableName {
    const name = { schema: "pg_temp", name: `${this.prefix}_${purpose}` };
    this.objects.set(qualified(name), kind);
    return name;
  }

  /** `name`, as SQL. */
  sql(purpose: string, kind: Kind = "TABLE"): string {
    return qualified(this.name(purpose, kind));
  }

  async drop(db: Connection): Promise<void> {
    const drops = [...this.objects].reverse().map(([name, kind]) => `DROP ${kind} IF EXISTS ${name} CASCADE`);
    if (drops.length > 0) await db.script(drops.join(";"));
  }
}
