import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";

const pathOf = (page: string) => fileURLToPath(new URL(`../../docs/${page}`, import.meta.url));

export const readPage = (page: string) => readFileSync(pathOf(page), "utf8");

export function table(titles: string[], rows: string[][]) {
  const lines = [titles, titles.map(() => "---"), ...rows];
  return lines.map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`).join("\n");
}

/** A page with its table of these titles written anew. */
export function withTable(page: string, titles: string[], rows: string[][]) {
  const old = new RegExp(`^\\| ${titles[0]} +\\|.*(\\n\\|.*)+`, "m");
  expect(readPage(page)).toMatch(old);
  return readPage(page).replace(old, () => table(titles, rows));
}

/** The page must be this text, as the formatter would leave it. Vitest's --update writes it. */
export async function expectPage(page: string, text: string) {
  const format = [
    createRequire(import.meta.url).resolve("@biomejs/biome/bin/biome"),
    "format",
    `--stdin-file-path=${page}`,
  ];
  await expect(execFileSync(process.execPath, format, { input: text, encoding: "utf8" })).toMatchFileSnapshot(
    pathOf(page),
  );
}
