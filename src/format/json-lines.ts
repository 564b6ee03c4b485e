import type { Cell, Field } from "../warehouse/warehouse.ts";

/** JSON.stringify leaves the controls from DEL on as they are, and a terminal would act on them. */
function escaped(json: string): string {
  return json.replace(/[\u007f-\u009f]/g, (control) => `\\u00${control.charCodeAt(0).toString(16)}`);
}

export function jsonLine(value: unknown): string {
  return `${escaped(JSON.stringify(value))}\n`;
}

/** One object a row. Written as text, since an object would move columns with numbers for names to the front. */
export function jsonLines(fields: readonly Field[], rows: readonly (readonly Cell[])[]): string {
  const names = fields.map(({ name }) => `${JSON.stringify(name)}:`);
  return escaped(
    rows.map((row) => `{${names.map((name, at) => name + JSON.stringify(row[at])).join(",")}}\n`).join(""),
  );
}
