import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { strFromU8, unzipSync } from "fflate";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { realServer, useDatabase } from "../support/database.ts";
import { newProject, type Project } from "./project.ts";

const db = useDatabase();
const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
const markup = `"></td></table><script>document.title="x"</script><b id=data>&amp;`;
const column = `<i id=data>"`;

describe.runIf(realServer)("exports of a history with markup in its data", () => {
  let project: Project;

  async function run(line: string) {
    const result = await project.run(line);
    expect(result, result.stderr).toMatchObject({ code: 0 });
    return result;
  }

  beforeAll(async () => {
    project = await newProject(db);
    const { source } = project;
    await db.exec(`ALTER TABLE ${source} ADD "${column.replace('"', '""')}" jsonb DEFAULT '{"city": "Bonn"}'`);
    await run("apply customer --at 2024-01-01 --yes");
    await project.change();
    await db.rows(`UPDATE ${source} SET tier = $1, "${column.replace('"', '""')}" = '{"city": "Kiel"}' WHERE id = 3`, [
      markup,
    ]);
    await run("plan customer --at 2024-02-01 --out plan.html");
    await run("apply customer --at 2024-02-01 --yes --note monthly");
  });

  test("--per-value gives a row for each changed value", async () => {
    const { json } = await run("diff customer 2024-01-01 2024-02-01 --per-value --json");
    expect(Object.keys(json[0])).toEqual(["id", "at", "change", "column", "old", "new"]);
    expect(json.filter((row) => row.column !== column).map(({ at, ...row }) => Object.values(row))).toEqual([
      ["-4", "inserted", "name", null, "=cmd\x1b[2J"],
      ["1", "updated", "tier", "silver", "gold"],
      ["2", "deleted", "name", "Jan Weber", null],
      ["3", "updated", "tier", "", markup],
    ]);
  });

  test("a run's note shows in runs and in each form of the timeline", async () => {
    for (const line of [
      "runs customer",
      "timeline customer 1",
      "timeline customer 1 --csv",
      "timeline customer 1 --json",
    ]) {
      expect((await run(line)).stdout).toContain("monthly");
    }
  });

  test("a workbook marks the cells that changed", async () => {
    await run("diff customer 2024-01-01 2024-02-01 --out diff.xlsx");
    const parts = unzipSync(readFileSync(join(project.cwd, "diff.xlsx")));
    const styles = /<cellXfs>(.*)<\/cellXfs>/s.exec(strFromU8(parts["xl/styles.xml"]))[1].split("/>");
    const cells = [...strFromU8(parts["xl/worksheets/sheet1.xml"]).matchAll(/<c r="[A-Z]3" s="(\d+)".*?>(.*?)<\/c>/g)];
    const marked = cells.filter(([, style]) => styles[style].includes("fillId"));
    expect(marked.map(([, , content]) => content.replace(/<.*?>/g, ""))).toEqual(["updated", "silver", "gold"]);
  });

  describe.runIf(executablePath)("in Chromium", () => {
    let browser: Browser;
    beforeAll(async () => {
      const quiet = ["gpu", "quic", "background-networking", "component-update", "sync"];
      browser = await chromium.launch({
        executablePath,
        args: ["--no-first-run", ...quiet.map((name) => `--disable-${name}`)],
      });
    });
    afterAll(() => browser.close());

    async function open(name: string, options = {}) {
      const page = await browser.newPage(options);
      const url = pathToFileURL(join(project.cwd, name)).href;
      const trouble: string[] = [];
      page.on("request", (request) => request.url() !== url && trouble.push(request.url()));
      page.on("console", (message) => trouble.push(message.text()));
      page.on("pageerror", ({ message }) => trouble.push(message));
      await page.goto(url);
      expect(trouble).toEqual([]);
      return { page, shown: () => page.locator("tbody tr:visible").allInnerTexts() };
    }

    test.each([
      ["plan.html", "", 4],
      ["diff.html", "diff customer 2024-01-01 2024-02-01", 4],
      ["changes.html", "changes customer --from 2023-12-01 --to 2024-03-01", 7],
      ["trend.html", "trend customer --by tier --every month --from 2024-01 --to 2024-02", 10],
      ["timeline.html", "timeline customer 3", 2],
      ["rows.html", "asof customer now", 3],
    ])("%s shows markup as text, and filters by it", async (name, command, rows) => {
      if (command) await run(`${command} --out ${name}`);
      const { page, shown } = await open(name);
      expect([await page.locator("#data").count(), await page.locator("script").count()]).toEqual([0, 1]);
      expect(await shown()).toHaveLength(rows);
      await page.getByLabel("Filter the rows").fill("</TABLE>");
      expect((await shown()).map((row) => row.includes(markup))).toEqual(name === "trend.html" ? [true, true] : [true]);
    });

    test("lists filter by kind and by column, and a print says what was chosen", async () => {
      const { page, shown } = await open("plan.html");
      await page.getByLabel("Every kind").selectOption("changed");
      expect(await shown()).toHaveLength(2);
      await page.getByLabel("Every column").selectOption(column);
      expect(await shown()).toEqual([expect.stringContaining(`${column}.city Bonn → Kiel`)]);
      await page.emulateMedia({ media: "print" });
      expect(await page.locator("select:visible, input:visible").count()).toBe(0);
      expect(await page.locator("output").innerText()).toBe(`1 of 4 rows: changed, ${column}`);
    });

    test("a timeline gives each JSON path that changed a lane, in which its values follow each other", async () => {
      await run("timeline customer 3 --out lanes.html");
      const { page } = await open("lanes.html");
      expect(await page.locator(".lanes > small").allInnerTexts()).toEqual(["", "version", "tier", `${column}.city`]);
      const pieces = page.locator(".lane").last().locator("> span");
      expect(await pieces.allInnerTexts()).toEqual(["Bonn", "Kiel"]);
      const [first, second] = await Promise.all([0, 1].map((at) => pieces.nth(at).boundingBox()));
      expect(second.x).toBeCloseTo(first.x + first.width, 0);
    });

    test("a page reads without its script, and states its limit", async () => {
      await db.exec(`INSERT INTO ${project.source} SELECT generate_series(10, 6009)`);
      expect((await run("plan customer --out many.html")).stderr).toContain("the first 5,000 of 6,000 rows");
      const { page } = await open("many.html", { javaScriptEnabled: false });
      expect([await page.locator("tbody tr").count(), await page.locator("input").isVisible()]).toEqual([5000, false]);
      expect(await page.locator("#rows .notes").innerText()).toContain("the first 5,000 rows of 6,000");
    });
  });
});
