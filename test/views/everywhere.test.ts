import { describe, expect, onTestFinished, test } from "vitest";
import { useDatabase } from "../support/database.ts";
import { startProxy } from "../support/proxy.ts";
import { desk } from "./desk.ts";
import { keys, pasted, type Workbench, without } from "./terminal.ts";

const db = useDatabase();
const { enter, esc, ctrlC } = keys;

/** A saved definition whose first load is waiting. */
async function waitingLoad(source?: string) {
  const user = desk(db.url);
  const s = await db.schema();
  await db.exec(`CREATE TABLE ${s}.item AS SELECT n AS id, 'item ' || n AS name FROM generate_series(1, 20) n`);
  user.define("item", `target: ${s}.item_history\n${source ?? `source: ${s}.item`}\nkey_columns: [id]\n`);
  const versions = async () => (await db.rows(`SELECT count(*) FROM ${s}.item_history`))[0]?.[0];
  const isWritten = async () => (await db.rows(`SELECT to_regclass('${s}.item_history')`))[0]?.[0] !== null;
  return { user, s, versions, isWritten };
}

function expectRestored({ terminal, state }: Workbench) {
  expect(terminal.buffer.active.type).toBe("normal");
  expect(terminal.modes.bracketedPasteMode).toBe(false);
  expect(terminal.modes.wraparoundMode).toBe(true);
  expect(state.raw).toBe(false);
  expect(state.output.lastIndexOf("\u001b[?25h")).toBeGreaterThan(state.output.lastIndexOf("\u001b[?25l"));
}

const sleepers = () =>
  db.rows("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()");
const dropConnections = () =>
  db.rows("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'dropped'");

describe("keys", () => {
  test("keys typed ahead are kept while screens load, but never answer the question before a write", async () => {
    const { user, versions, isWritten } = await waitingLoad();
    const yore = user.open();
    await yore.press(`${enter}jj  ay`, "Apply this load?", "+ 18 new", "were not taken as an answer");
    expect(await isWritten()).toBe(false);
    await yore.press("y", "Run 1 applied");
    expect(await versions()).toBe("18");
  });

  test("a paste neither confirms nor runs anything", async () => {
    const { user, isWritten } = await waitingLoad();
    const yore = user.open();
    await yore.press(`${pasted("q\r")}${enter}a`, "Apply this load?");
    await yore.press(`${pasted("y\r")}n`, without("Apply this load?"));
    expect(await isWritten()).toBe(false);
    await yore.press(`:${pasted("SELECT 1111 * 1111;\n")}SELECT 1 + 1;`, "SELECT 1 + 1;", without("1234321"));
    await yore.press(enter, "1234321");
  });

  test("the help lists what works here, and runs it", async () => {
    const yore = (await waitingLoad()).user.open();
    await yore.press(`?/in the past${enter}`, "Time and scope");
  });

  test("a disabled key says why, and y copies", async () => {
    const { user, s } = await waitingLoad("query: SELECT 1 AS id UNION ALL SELECT 1");
    const yore = user.open();
    await yore.press(`${enter}a`, "1 blocker must be mended first");
    await yore.press("b", "1 blocker: nothing can be applied yet", "The rows concerned");
    await yore.press(`${esc}${esc}${keys.tab}/${s}.item${enter}${enter}jly`, "Copied");
    expect(yore.state.clipboard).toBe("item 2");
  });

  test("a guard asks for the table's name", async () => {
    const { user, s } = await waitingLoad();
    await user.apply("item");
    await db.exec(`DELETE FROM ${s}.item`);
    const yore = user.open();
    await yore.press(`${enter}a`, "Type item_history to go ahead");
    await yore.press(`y${enter}`, "not the table's name");
    await yore.press(`${keys.ctrlU}item_history${enter}`, "Run 2 applied", "- 20 deleted");
  });
});

describe("slow and lost connections", () => {
  test("slow work shows its step and time, and Ctrl-C cancels it on the server without quitting", async () => {
    const yore = (await waitingLoad("query: SELECT 1 AS id FROM pg_sleep(600)")).user.open();
    await yore.press(enter, /\d s · ctrl\+c cancels/);
    await expect.poll(sleepers).toHaveLength(1);
    await yore.press(ctrlC, /cancelled/i, "try again");
    await expect.poll(sleepers).toHaveLength(0);
    await yore.press(ctrlC, "again to quit");
    yore.type(ctrlC);
    expect(await yore.exited).toBe(0);
  });

  test("the first frame does not wait for the server", async () => {
    const proxy = await startProxy(db.url);
    onTestFinished(() => proxy.stop());
    proxy.onSend = () => "freeze";
    const yore = desk(proxy.url).open();
    await yore.sees("Connecting", "ctrl+c cancels");
    await yore.press(ctrlC, "Connect to your own warehouse");
  });

  test("a lost plan is made again with the same keys left out, and a write is asked for again", async () => {
    const { user, versions } = await waitingLoad();
    const yore = user.open({ env: { PGAPPNAME: "dropped" } });
    await yore.press(`${enter} `, "1 left out", "+✗");
    await dropConnections();
    await yore.press(" ", "planned again", "2 left out");
    await yore.press("a", "Apply this load?");
    await dropConnections();
    await yore.press("y", "has been made again", "+ 18 new");
    await yore.press("y", "Run 1 applied");
    expect(await versions()).toBe("18");
  });
});

describe("drawing", () => {
  async function oddRows() {
    const s = await db.schema();
    await db.exec(`CREATE TABLE ${s}.odd (id int PRIMARY KEY, value text, mark text, doc jsonb);
      INSERT INTO ${s}.odd VALUES (1, NULL, '|', '{"price": 12345678901234567890.10, "tags": ["a", "b"]}'), (2, '', '|', NULL),
        (3, 'NULL', '|', NULL), (4, 'a ', '|', NULL), (5, '東京タワー 🎁', '|', NULL), (6, E'\\x1b[2J\\x1b[31mred', '|', NULL)`);
    return `/${s}.odd${enter}${enter}`;
  }

  test("values are told apart, line up, and never reach the terminal as escapes", async () => {
    const open = await oddRows();
    const yore = desk(db.url).open();
    await yore.press(open, /1 +NULL +\|/, /2 +'' +\|/, /3 +'NULL' +\|/, /4 +'a ' +\|/, "␛[2J␛[31mred", "1 of 6");
    const buffer = yore.terminal.buffer.active;
    const marks = [3, 4, 5, 6, 7, 8].map((y) =>
      [...Array(80).keys()].find((x) => buffer.getLine(y)?.getCell(x)?.getChars() === "|"),
    );
    expect(new Set(marks).size).toBe(1);
    expect(marks[0]).toBeGreaterThan(0);
    await yore.press(enter, '  "price": 12345678901234567890.10');
  });

  test("key columns stay put while wide rows scroll, and the last row is one key away", async () => {
    const s = await db.schema();
    const columns = Array.from({ length: 40 }, (_, n) => `n * ${n} AS column_${n}`);
    await db.exec(`CREATE TABLE ${s}.wide AS SELECT ${columns}, n AS id FROM generate_series(1, 5000) n;
      ALTER TABLE ${s}.wide ADD PRIMARY KEY (id)`);
    const yore = desk(db.url).open();
    await yore.press(
      `/${s}.wide${enter}${enter}${"l".repeat(40)}G`,
      /┃ +id .*column_39/,
      /▸ *5000 .*195000/,
      without("column_0"),
    );
    await yore.press("ss", "column_39 ▼", /▸ *5000 /, "1 of 5,000");
  });

  test("every size is filled exactly, also after a resize, and NO_COLOR sends no colour", async () => {
    const yore = (await waitingLoad()).user.open({ env: { NO_COLOR: "1" } });
    await yore.press(enter, "1 of 20");
    for (const [width, height] of [
      [250, 70],
      [40, 12],
      [80, 24],
    ] as const) {
      yore.resize(width, height);
      await yore.sees(() => {
        const lines = yore.lines();
        return (
          lines.length === height &&
          lines[0]?.includes("yore") === true &&
          lines.at(-1)?.length === width - 1 &&
          /^┗.*[┛╯]$/.test(lines.at(-2) ?? "")
        );
      });
    }
    const codes = yore.state.output.split("\u001b[").flatMap((piece) => /^([\d;]+)m/.exec(piece)?.[1] ?? []);
    expect(codes.filter((code) => /^(3|4|9|10)\d/.test(code))).toEqual([]);
    expect(codes).toContain("7");
  });
});

describe("the terminal", () => {
  test.each([
    ["a quit", 0, (yore: Workbench) => yore.type("q")],
    ["a signal", 143, (yore: Workbench) => yore.child.kill("SIGTERM")],
    ["a crash", 1, (yore: Workbench) => yore.child.send({ crash: "Out of the blue." })],
  ])("is restored after %s, with the receipt in its scrollback", async (_, code, end) => {
    const yore = (await waitingLoad()).user.open();
    await yore.press(`:\\apply item${enter}`, "Apply this load?");
    await yore.press("y", "Run 1 applied");
    await yore.press(esc, without("REPL"));
    end(yore);
    expect(await yore.exited).toBe(code);
    expectRestored(yore);
    expect(yore.lines()[0]).toContain("Run 1 applied");
    expect(yore.screen()).not.toMatch(/Board|^\s+at /m);
    expect(yore.screen().includes("Out of the blue.")).toBe(code === 1);
  });

  test("is given back on a suspend, and drawn afresh afterwards", async () => {
    const yore = (await waitingLoad()).user.open();
    await yore.press(enter, "1 of 20");
    // With no shell to wait for it, the system lets the process go on at once.
    await yore.press("\u001a", () => yore.state.output.includes("\u001b[?1049l"), "1 of 20");
    await yore.press("j", "2 of 20");
    expect(yore.terminal.modes.bracketedPasteMode).toBe(true);
  });

  test("is lent to an editor and taken back", async () => {
    const yore = (await waitingLoad()).user.open({ env: { VISUAL: "echo 'with_delete: false' >>" } });
    await yore.press("dE", "› Define", "with_delete: false", "not saved");
    expect(yore.terminal.buffer.active.type).toBe("alternate");
    await yore.press("p", "+ 20 new");
  });
});
