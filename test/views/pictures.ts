/** Draws the manual's pictures from the real screens, on a fresh practice warehouse: npm run pictures */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { toSvg } from "./svg.ts";
import { keys, launch, without } from "./terminal.ts";

const { enter, esc, tab } = keys;
const folder = mkdtempSync(join(tmpdir(), "yore-pictures-"));
const program = resolve(process.argv[2] ?? "dist/yore.mjs");
const yore = launch({
  program,
  args: ["demo"],
  cwd: folder,
  env: { YORE_HOME: folder },
  columns: 110,
  rows: 30,
  timeoutMs: 90_000,
});

async function picture(name: string) {
  await yore.sees(without("ctrl+c cancels"));
  mkdirSync("docs/pictures", { recursive: true });
  writeFileSync(`docs/pictures/${name}.svg`, toSvg(yore.terminal, `The ${name} screen of yore`));
  console.log(`docs/pictures/${name}.svg`);
}

try {
  await yore.sees("7 histories · 6 pending", "up to date", without("planning…"));
  await picture("board");
  // The broken email feed is left out, and the rest is shown.
  await yore.press(`${enter}c${tab}x${esc}`, "left out", "space take back");
  await yore.press(`f/not left${enter}jjj`, "Changes · not left out", " 4 of ");
  await picture("preview");
  await yore.press(`${esc}${esc}t1042${enter}kk`, "Version 3");
  await picture("timeline");
  await yore.press(`${esc}T`, "live keys, each month");
  await yore.press(`b/tier${enter}`, "live keys by tier", "silver");
  await yore.press("jjh", "─ silver ─", /▲ 2\d{3}-/);
  await picture("trend");
} finally {
  await yore.stop();
  rmSync(folder, { recursive: true, force: true });
}
