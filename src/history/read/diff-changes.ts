import { connectionLost } from "../../warehouse/interruptions.ts";
import { queryRows } from "../../warehouse/query-rows.ts";
import { Scratch } from "../../warehouse/scratch.ts";
import { literal } from "../../warehouse/sql.ts";
import type { Access, Connection, Rows } from "../../warehouse/warehouse.ts";
import { changeKinds } from "../ledger/entries.ts";
import type { Change, ChangeFilter, ChangeList, ChangeSet } from "../patch/change.ts";
import { type ChangeHome, changeSet, matching, selectChanges } from "../patch/change-set.ts";
import { changeOrder, numbered, type StagedChanges } from "../patch/staged-changes.ts";
import { beginHistory } from "../table/settings.ts";
import type { History } from "../table/target.ts";
import { type Comparison, exportSql, isWide, stagedForm } from "./diff-sql.ts";
import { beginReading } from "./read-history.ts";

/**
 * The changes of a diff. They are read straight from the history, which works on a standby and through a pooler,
 * until a list of them is paged. Then they are staged, so that every page is quick.
 */
export class DiffChanges implements ChangeHome {
  private readonly temporary: Scratch = new Scratch();
  private changes: StagedChanges;
  /** The session that holds the staged changes. */
  private session: number | undefined;

  private readonly history: History;

  constructor(private readonly comparison: Comparison) {
    const { history, isCompared } = comparison;
    const { keyColumns, valueColumns } = history;
    this.history = history;
    this.changes = { relation: `(${stagedForm(comparison)})`, keyColumns, valueColumns, isCompared };
  }

  staged(): StagedChanges {
    return this.changes;
  }

  scratch(): Scratch {
    return this.temporary;
  }

  run<T>(access: Access, work: (db: Connection) => Promise<T>): Promise<T> {
    if (this.session === undefined) return this.read(access, work);
    return access.warehouse.use("read", access.signal, (db) => {
      if (this.session !== db.session) throw connectionLost("these changes were staged on it");
      return db.transaction(() => work(db), beginHistory(this.history.timeZone));
    });
  }

  /** For work on the history itself. */
  read<T>(access: Access, work: (db: Connection) => Promise<T>): Promise<T> {
    return access.warehouse.use("read", access.signal, (db) =>
      db.transaction(() => work(db), beginReading(this.history)),
    );
  }

  asChangeSet(): ChangeSet {
    const set = changeSet(this);
    const list = async (access: Access, filter: ChangeFilter = {}): Promise<ChangeList> =>
      (await this.stage(access)) ? set.list(access, filter) : this.listInPlace(access, set, filter);
    const rows = (filter: ChangeFilter = {}): Rows => {
      const general = set.rows(filter);
      if (this.session !== undefined || Object.keys(filter).length > 0 || isWide(this.history)) return general;
      const { fields, count } = general;
      return {
        ...queryRows({ lane: "read", fields, sql: exportSql(this.comparison), begin: beginReading(this.history) }),
        count,
      };
    };
    return { ...set, list, rows, sample: (access, perKind) => this.sample(access, perKind) };
  }

  async dispose(access: Access): Promise<void> {
    if (this.session === undefined) return;
    await access.warehouse.use("read", access.signal, (db) => this.temporary.drop(db));
  }

  /** False where this role or server allows no temporary tables. */
  private stage(access: Access): Promise<boolean> {
    const { history, comparison, changes, temporary } = this;
    return access.warehouse.use("read", access.signal, async (db) => {
      if (this.session !== undefined) return true;
      const { rowCount } = await db.query(
        "SELECT WHERE has_database_privilege(current_database(), 'TEMP') AND current_setting('transaction_read_only') = 'off'",
      );
      if (rowCount === 0) return false;
      const relation = temporary.sql("changes");
      const staging = `CREATE TABLE ${relation} AS ${numbered(stagedForm(comparison))}`;
      await db.transaction(() => db.query(staging), beginHistory(history.timeZone, undefined, history.workMem));
      this.changes = { ...changes, relation };
      this.session = db.session;
      return true;
    });
  }

  private async listInPlace(access: Access, set: ChangeSet, filter: ChangeFilter): Promise<ChangeList> {
    return {
      count: await set.rows(filter).count(access),
      page: (pageAccess, offset, limit) =>
        selectChanges(this, pageAccess, `${matching(this.changes, filter)} OFFSET ${offset} LIMIT ${limit}`),
    };
  }

  /** All kinds in one pass, since each pass over changes that are not staged compares the history again. */
  private sample(access: Access, perKind: number): Promise<Change[]> {
    const order = changeOrder(this.changes);
    return selectChanges(
      this,
      access,
      `SELECT * FROM (
         SELECT c.*, row_number() OVER (PARTITION BY c.kind ORDER BY ${order}) AS place FROM ${this.changes.relation} c
       ) c WHERE c.place <= ${perKind} ORDER BY array_position(ARRAY[${changeKinds.map(literal).join(", ")}], c.kind), c.place`,
    );
  }
}
