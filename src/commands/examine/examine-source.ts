import type { Definition } from "../../definition/definition.ts";
import { historySettings } from "../../history/index.ts";
import { describeSource, openSource } from "../../source/open-source.ts";
import { readOnly } from "../../source/read-only.ts";
import type { Source } from "../../source/source.ts";
import { resolveTableName } from "../../warehouse/catalog/table-name.ts";
import { Scratch } from "../../warehouse/scratch.ts";
import type { Access, Connection } from "../../warehouse/warehouse.ts";

/** A definition's source, before there is a plan. */
export interface ExaminedSource {
  readonly described: Source;
  /** Runs work read-only on the source's rows. A file is loaded for it, and `header` names columns of its header. */
  read<T>(header: readonly string[], work: (relation: string) => Promise<T>): Promise<T>;
}

export function examineSource<T>(
  db: Connection,
  access: Access,
  definition: Definition,
  work: (source: ExaminedSource) => Promise<T>,
): Promise<T> {
  const [describing, reading] = [new Scratch(), new Scratch()];
  const isWhole = definition.source.kind !== "files" && !definition.loopQuery;
  return db.transaction(
    async () => {
      const target = await resolveTableName(db, definition.target);
      const progress = (step: string): void => access.progress(step);
      const request = { target, targetColumns: [], keyColumns: definition.keyColumns, atFilename: false, progress };
      const described = await describeSource(db, definition, { ...request, scratch: describing });
      const result = await work({
        described,
        async read<R>(keyColumns: readonly string[], use: (relation: string) => Promise<R>): Promise<R> {
          const opened = isWhole
            ? described
            : await openSource(db, definition, { ...request, keyColumns, scratch: reading });
          return readOnly(db, () =>
            use(opened.skipped ? `(SELECT * FROM ${described.relation} s LIMIT 0)` : opened.relation),
          );
        },
      });
      await reading.drop(db);
      await describing.drop(db);
      return result;
    },
    `BEGIN; ${historySettings("UTC")}`,
  );
}
