/** The frame and the parts of a page for someone with no terminal. It reads and prints without its script. */
import { createHash } from "node:crypto";
import { displayCell, printable, printableLines } from "../../text/cell.ts";
import { counted, formatCount } from "../../text/count.ts";
import { formatTime } from "../../text/time.ts";
import type { Cell } from "../../warehouse/warehouse.ts";
import { type PathChange, valueChanges } from "../json-paths.ts";
import { type Content, Markup, markup } from "../markup.ts";
import { script, styles } from "./assets.ts";

const longestValue = 2000;

export interface Figure {
  readonly name: string;
  readonly text: string;
  /** A class that gives it a colour. */
  readonly hue?: string;
}

export interface Note {
  readonly text: string;
  readonly hue?: string;
}

export interface TableRow {
  readonly cells: readonly Content[];
  /** For each of the table's lists, the choices that show this row. */
  readonly choices?: readonly (readonly string[])[];
}

export interface Table {
  readonly title: string;
  /** `style` is the class of the column's cells. */
  readonly columns: readonly { readonly name: string; readonly style?: "number" | "tight" | "rest" | false }[];
  readonly rows: readonly TableRow[];
  /** How many rows there are, of which `rows` are the first. */
  readonly count: number;
  /** What each list to filter by says while nothing is chosen. */
  readonly lists?: readonly string[];
}

export interface PageContent {
  readonly kind: string;
  readonly title: string;
  readonly subtitle?: string;
  readonly figures?: readonly Figure[];
  readonly notes?: readonly Note[];
  readonly panels?: readonly Content[];
  readonly table: Table;
}

export function value(cell: Cell): Markup {
  if (cell === null) return markup`<span class="null">NULL</span>`;
  const start = cell.slice(0, longestValue);
  const text = start.includes("\n") ? printableLines(start) : displayCell(start);
  const rest = cell.length > longestValue && markup`<small>… (${counted(cell.length, "character")})</small>`;
  return markup`<span class="value">${text}</span>${rest}`;
}

export function arrow({ path, old, new: now }: PathChange): Markup {
  const side = (cell: Cell | undefined): Markup => (cell === undefined ? markup`<i>any value</i>` : value(cell));
  return named(path, markup`<del>${side(old)}</del> → <ins>${side(now)}</ins>`);
}

export function named(name: string, content: Content): Markup {
  return markup`<span class="pair"><small>${printable(name)}</small> ${content}</span> `;
}

/** `tier gold → silver`, or each path of JSON that changed. */
export function change(name: string, old: Cell, now: Cell): Content {
  return valueChanges(name, old, now).map(arrow);
}

export function panel(title: string, content: Content, wide: boolean = false): Markup {
  return markup`<section class="${wide && "wide"}"><h2>${printable(title)}</h2>${content}</section>`;
}

function tableSection({ title, columns, rows, count, lists = [] }: Table): Markup {
  const offered = lists.map((_, at) => [...new Set(rows.flatMap(({ choices }) => choices?.[at] ?? []))]);
  const numbers = offered.map((names) => new Map(names.map((name, number) => [name, number])));
  const selects = offered.map((names, at) => {
    const options = names.map((name, number) => markup`<option value="${number}">${printable(name)}</option>`);
    const all = markup`<option value="">${lists[at]}</option>`;
    return (
      names.length > 1 && markup`<select name="list${at}" aria-label="${lists[at]}" hidden>${all}${options}</select>`
    );
  });
  const body = rows.map(({ cells, choices = [] }) => {
    const data = choices.map(
      (names, at) => markup` data-list${at}="${names.map((name) => numbers[at]?.get(name)).join(" ")}"`,
    );
    return markup`<tr${data}>${cells.map((cell, at) => markup`<td class="${columns[at]?.style}">${cell}</td>`)}</tr>\n`;
  });
  const titles = columns.map(({ name, style }) => markup`<th class="${style}">${printable(name)}</th>`);
  const held = count > rows.length ? `the first ${counted(rows.length, "row")}` : counted(count, "row");
  const limit = `This page holds ${held} of ${formatCount(count)}, and filters only those.`;
  return markup`<section id="rows"><div class="tools"><h2>${title}</h2><output>${held}</output>${selects}
    <input type="search" placeholder="Filter" aria-label="Filter the rows" hidden></div>
    ${count > rows.length && markup`<ul class="notes"><li class="updated">${limit}</li></ul>`}
    <div class="scroll"><table class="${columns.length > 8 && "wrap"}"><thead><tr>${titles}</tr></thead><tbody>\n${body}</tbody></table></div></section>`;
}

export function pageHtml({ kind, title, subtitle = "", figures = [], notes = [], panels, table }: PageContent): string {
  const hash = createHash("sha256").update(script).digest("base64");
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'; base-uri 'none'`;
  const cards = figures.map(({ name, text, hue }) => markup`<div class="${hue}"><b>${text}</b>${name}</div>`);
  const items = notes.map(({ text, hue }) => markup`<li class="${hue}">${printableLines(text)}</li>`);
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${kind}: ${printable(title)}</title><style>${new Markup(styles)}</style></head><body>
<header><p class="kind">${kind}</p><h1>${printable(title)}</h1><p class="soft">${printable(subtitle)}</p></header>
<div class="figures">${cards}</div><ul class="notes">${items}</ul><div class="panels">${panels}</div>
${tableSection(table)}
<footer>Written by yore on ${formatTime(new Date().toISOString(), "UTC").slice(0, 16)} UTC.</footer>
<script>${new Markup(script)}</script></body></html>\n`.text;
}
