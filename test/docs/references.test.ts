import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { errorCodes } from "../../src/error-codes.ts";
import { layoutNames, layouts, roleMeanings, roles } from "../../src/history/table/layouts.ts";
import { expectPage, table, withTable } from "../support/manual.ts";

const code = (word?: string) => (word ? `\`${word}\`` : "");

test("the manual lists every error code", async () => {
  const topics = Object.entries(errorCodes).map(
    ([topic, codes]) =>
      `## ${topic}\n\n${table(
        ["Code", "Means"],
        Object.entries(codes).map(([name, meaning]) => [code(name), meaning]),
      )}\n`,
  );
  const head = `# Error codes

A command that stops prints the cause and the fix, and exits 1. With \`--json\`, each error also has one of these codes,
and says whether it is worth retrying. Match on the code, since messages may be reworded.
`;
  await expectPage("errors.md", [head, ...topics].join("\n"));
});

test("the manual lists every role of every layout", async () => {
  const rows = roles.map((role) => [
    code(role),
    roleMeanings[role],
    ...layoutNames.map((name) => code(layouts[name].columns[role]?.name)),
  ]);
  await expectPage("layouts.md", withTable("layouts.md", ["Role", "Holds", ...layoutNames.map(code)], rows));
});

test("every link in the manual leads to a page and heading that exist, and the README lists every page", () => {
  const root = new URL("../../", import.meta.url);
  const pages = readdirSync(new URL("docs", root)).filter((name) => name.endsWith(".md"));
  for (const path of ["README.md", ...pages.map((name) => `docs/${name}`)]) {
    const page = new URL(path, root);
    for (const [, link] of readFileSync(page, "utf8").matchAll(/\]\((?!https?:)([^)]+)\)/g)) {
      const target = new URL(link, page);
      expect(existsSync(target), `${link} in ${path}`).toBe(true);
      const headings = [...readFileSync(target, "utf8").matchAll(/^#+ (.*)/gm)];
      const anchors = headings.map(
        ([, title]) =>
          `#${title
            .toLowerCase()
            .replace(/[^\w -]/g, "")
            .replaceAll(" ", "-")}`,
      );
      expect(["", ...anchors], `${link} in ${path}`).toContain(target.hash);
    }
  }
  for (const name of pages) expect(readFileSync(new URL("README.md", root), "utf8")).toContain(`(docs/${name})`);
});
