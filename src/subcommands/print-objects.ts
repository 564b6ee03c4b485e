import { jsonLine } from "../format/json-lines.ts";
import type { Cell } from "../warehouse/warehouse.ts";
import { printList } from "./print-rows.ts";
import type { Printing } from "./row-printer.ts";

const asCell = (value: unknown): Cell => (value === null || value === undefined ? null : String(value));

/** yore's own facts: as JSON, whole and typed; as CSV, the named fields. */
export async function printObjects(
  printing: Printing,
  names: readonly string[],
  objects: readonly Readonly<Record<string, unknown>>[],
): Promise<void> {
  if (printing.flags.json) return printing.output.write(objects.map(jsonLine).join(""));
  const rows = objects.map((object) => names.map((name) => asCell(object[name])));
  await printList(printing, { fields: names.map((name) => ({ name, numeric: false })), rows });
}
