/** Runs the manual: `sql` blocks on the server, named `yaml` blocks as files, and `console` blocks against their output. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parseDefinitions } from "../../src/definition/parse.ts";
import { splitWords } from "../../src/text/words.ts";
import { yore } from "../support/cli.ts";
import { realServer, useDatabase } from "../support/database.ts";
import { readPage } from "../support/manual.ts";

const db = useDatabase();

function blocksOf(page: string) {
  return [...readPage(page).matchAll(/```(\w+)\n(.*?)```/gs)].map(([, language, body]) => ({ language, body }));
}

function emptyFolder() {
  const cwd = mkdtempSync(join(tmpdir(), "yore-manual-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  mkdirSync(join(cwd, "histories"));
  return cwd;
}

/** The shown lines must be printed in that order. The manual may skip lines, and end one with `…`. */
function expectShown(printed: string, shown: string[]) {
  const lines = printed.split(/\r?\n/).map((line) => line.trimEnd());
  for (const line of shown) {
    const start = line.endsWith(" …") ? line.slice(0, -2) : undefined;
    const found = start ? lines.findIndex((each) => each.startsWith(start)) : lines.indexOf(line);
    expect(found, `${line}\nis not in\n${printed}`).toBeGreaterThanOrEqual(0);
    lines.splice(0, found + 1);
  }
}

test
  .skipIf(!realServer)
  .each(["first-history.md", "backfills.md", "dated-rows.md", "layouts.md", "repairing.md", "mending.md"])(
  "%s works as written",
  async (page) => {
    const cwd = emptyFolder();
    await db.exec("DROP SCHEMA IF EXISTS stage, dwh CASCADE");
    for (const { language, body } of blocksOf(page)) {
      if (language === "sql") await db.exec(body);
      if (language === "yaml") {
        const path = /^# (histories\/\S+)/.exec(body)?.[1];
        if (path) writeFileSync(join(cwd, path), body);
        else expect(parseDefinitions(body).definitions).toHaveLength(1);
      }
      for (const example of language === "console" ? body.split(/^\$ yore /m).slice(1) : []) {
        const [command, ...shown] = example.trimEnd().split("\n");
        const { code, stdout, stderr } = await yore(splitWords(command), { cwd, env: { DATABASE_URL: db.url } });
        expect(code, stderr).toBe(0);
        expectShown(stdout, shown);
      }
    }
  },
);

test("reading.md works on the practice warehouse", { timeout: 180_000 }, async () => {
  const cwd = emptyFolder();
  const commands = blocksOf("reading.md").flatMap(({ language, body }) =>
    language === "sh" ? body.trim().split("\n") : [],
  );
  expect(commands).not.toHaveLength(0);
  for (const command of commands) {
    const { code, stdout, stderr } = await yore(splitWords(command).slice(1), { cwd, env: { YORE_HOME: cwd } });
    expect([command, code, stdout !== ""], stderr).toEqual([command, 0, true]);
  }
});
