import type { HistoryOptions } from "../../definition/definition.ts";
import type { LayoutName } from "./layouts.ts";
import type { EndStep, Target } from "./target.ts";

/** How a load read its target, so that later commands need only the table's name. Older entries lack the optional parts. */
export interface StoredShape {
  readonly layout: LayoutName;
  readonly columns: NonNullable<HistoryOptions["columns"]>;
  readonly flags: NonNullable<HistoryOptions["flags"]>;
  readonly endOfTime?: string | null;
  /** What that load wrote as the end of an open version, for when no open row is left to show the habit. */
  readonly openEnd: string | null;
  readonly periodEnd?: HistoryOptions["periodEnd"];
  readonly endStep?: EndStep;
  readonly timeZone: string;
  readonly dataColumns: readonly string[];
  readonly inplaceColumns: readonly string[];
  readonly ignoredColumns?: readonly string[];
  /** Those that the source had lost, and whose last values were kept. */
  readonly keptColumns?: readonly string[];
  /** All that this load or an earlier one excluded. */
  readonly excludedColumns?: readonly string[];
}

export function lastShape({ ledger }: Pick<Target, "ledger">): StoredShape | undefined {
  return ledger.lastLoad?.shape;
}

/** The columns that the last load took for the source's. */
export function loadedColumns(target: Pick<Target, "ledger">): string[] {
  const shape = lastShape(target);
  const { dataColumns, inplaceColumns, ignoredColumns, keptColumns } = shape ?? {};
  return [target.ledger.lastLoad?.keyColumns, dataColumns, inplaceColumns, ignoredColumns, keptColumns].flatMap(
    (names) => names ?? [],
  );
}
