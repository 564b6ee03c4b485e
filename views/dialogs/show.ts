import { highlightSql } from "../../src/format/highlight.ts";
import { type Part, wrapped } from "../../src/format/line.ts";
import { type RecordField, recordLines, recordText } from "../../src/format/record.ts";
import { styledLines } from "../../src/format/styled.ts";
import { formatStyle } from "../../src/format/theme.ts";
import type { Shell } from "../shell/shell.ts";
import { showText } from "./reader.tsx";

export function showRecord(shell: Shell, title: Part, fields: readonly RecordField[]): Promise<void> {
  return showText(shell, { title, width: 100, lines: (width) => recordLines(fields, width), text: recordText(fields) });
}

export function showSql(shell: Shell, title: string, sql: string): Promise<void> {
  const rows = styledLines(highlightSql(sql, formatStyle));
  return showText(shell, {
    title,
    width: 160,
    lines: (width) => rows.flatMap((row) => wrapped(row, width)),
    text: sql,
  });
}
