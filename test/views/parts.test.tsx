import * as library from "@alcalzone/ansi-tokenize";
import fc from "fast-check";
import { render } from "ink-testing-library";
import stringWidth from "string-width";
import { describe, expect, onTestFinished, test } from "vitest";
import { openSessionStore } from "../../sessions/store.ts";
import { pane } from "../../src/format/layout.ts";
import { bad, bold, line, paint, plainText } from "../../src/format/line.ts";
import { barLine, laneLine, scaleOf } from "../../src/format/time-bar.ts";
import { changeLine, countsLines } from "../../src/format/values.ts";
import type { Timeline } from "../../src/history/read/timeline.ts";
import { Refusal } from "../../src/refusal.ts";
import { App } from "../../views/app.tsx";
import { askForm } from "../../views/dialogs/form.tsx";
import { choose } from "../../views/dialogs/menu.tsx";
import * as quick from "../../views/draw/ink-tokens.ts";
import { createShell } from "../../views/shell/create-shell.ts";

const seeded = { seed: 7, numRuns: 300 };
const pieces = ["a", "Ü", " ", "東", "🎁", "e\u0301", "→", "▸", "━", "⠋", "\n", "\u001b[2J"];
const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((parts) => parts.join(""));

describe("drawing", () => {
  test("a pane is exactly its size, whatever it holds", () => {
    const sizes = fc.record({ width: fc.integer({ min: 8, max: 60 }), height: fc.integer({ min: 2, max: 5 }) });
    const property = fc.property(texts, texts, sizes, (title, text, size) => {
      const rows = pane({ title, aside: text, position: title }, size, () => [line(bold(title), " ", text)]);
      expect(rows.map((row) => stringWidth(paint(row)))).toEqual(Array(size.height).fill(size.width));
      expect(rows.map(plainText).join("")).not.toMatch(/\p{Cc}/u);
    });
    fc.assert(property, seeded);
  });

  test("the quick tokenizer gives Ink what its own would", () => {
    const property = fc.property(texts, texts, (first, second) => {
      const row = paint(line(first, bold(second, bad(first)), second));
      expect(quick.styledCharsFromTokens(quick.tokenize(row))).toEqual(
        library.styledCharsFromTokens(library.tokenize(row)),
      );
    });
    fc.assert(property, seeded);
  });

  test("a change that does not fit still shows both sides, and where they differ", () => {
    const start = "https://example.org/a/very/long/path/to/";
    expect(plainText(changeLine(`${start}old.png`, `${start}new.png`, 33))).toBe("…h/to/old.png → …h/to/new.png");
    expect(plainText(changeLine(start, null, 20))).toBe("https://exam… → NULL");
  });

  test("counts that do not fit go on a second row, each with its word", () => {
    const counts = { inserted: 120, updated: 4031, deleted: 17, inplace: 3, unchanged: 995_829 };
    expect(countsLines(counts, 64).map(plainText)).toEqual([
      "+ 120 new  ~ 4,031 changed  - 17 deleted  = 3 in place",
      "995,829 unchanged",
    ]);
  });

  test("a version that has only just opened has room for its value", () => {
    const [then, now] = ["2024-01-01T00:00:00Z", "2025-01-01T00:00:00Z"];
    const versions = [
      { from: then, to: now, values: ["silver"] },
      { from: now, to: null, values: ["gold"] },
    ];
    const timeline = { versions, now } as unknown as Timeline;
    expect(plainText(laneLine(timeline, 0, scaleOf([timeline], 31), 1))).toBe("│silver ╌╌╌╌╌╌╌╌╌╌╌╌│gold ╌╌╌╌╌");
  });

  test("versions and gaps are drawn to scale, and a moment too short to see still shows", () => {
    const day = (n: number) => new Date(Date.UTC(2024, 0, 1) + n * 86_400_000).toISOString();
    const versions = [
      { from: day(0), to: day(10), values: ["bronze"] },
      { from: day(10), to: day(10.001), values: ["x"] },
      { from: day(20), to: null, values: ["gold"] },
    ];
    const timeline = { versions, now: day(30) } as unknown as Timeline;
    const scale = scaleOf([timeline], 31);
    expect(plainText(barLine(timeline, scale, 2))).toBe("┝━━━━━━━━━┿━━┥· · · ┝█████████▶");
    expect(plainText(laneLine(timeline, 0, scale, 2))).toBe("│bronze ╌╌│x        │gold ╌╌╌╌╌");
  });
});

describe("dialogs", () => {
  function mount() {
    const nothing = () => {};
    const host = {
      quit: nothing,
      suspend: nothing,
      toClipboard: nothing,
      keep: nothing,
      lend: async <T,>(work: () => T) => work(),
    };
    const shell = createShell(host, (warn) => openSessionStore({ kind: "screen", warn }));
    const { lastFrame, unmount } = render(<App shell={shell} />);
    onTestFinished(unmount);
    function press(...names: string[]) {
      for (const name of names) shell.keys.press(name.length === 1 ? { name: "text", text: name } : { name });
    }
    return { shell, press, frame: () => lastFrame() };
  }

  test("a menu narrows as a filter is typed", async () => {
    const { shell, press, frame } = mount();
    const fruit = ["apple", "banana", "cherry", "mango", "melon", "orange"];
    const chosen = choose(shell, { title: "Fruit", choices: fruit.map((value) => ({ value, label: value })) });
    press("/", "a", "n", "g", "down");
    await expect.poll(frame).toMatch(/▸ orange/);
    expect(frame()).not.toContain("banana");
    press("enter");
    expect(await chosen).toBe("orange");
  });

  test("a form hides a password, and typing replaces one that was refused", async () => {
    const { shell, press, frame } = mount();
    const answer = askForm(shell, {
      title: "Log in",
      fields: [{ label: "Password", kind: "password" }],
      submit([password = ""]) {
        if (password.length < 4) throw new Refusal({ code: "short", cause: "Too short.", fix: "" });
        return password;
      },
    });
    press("q", "z", "7", "enter");
    await expect.poll(frame).toContain("Too short.");
    expect(frame()).toContain("•••");
    expect(frame()).not.toContain("qz7");
    press(..."ab12", "enter");
    expect(await answer).toBe("ab12");
  });
});
