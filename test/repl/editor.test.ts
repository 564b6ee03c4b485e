import { PassThrough } from "node:stream";
import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { plain } from "../../src/format/style.ts";
import { applyCompletion, editKey, editorBindings, initialEditor } from "../../src/repl/editor.ts";
import type { EditorKey } from "../../src/repl/editor-state.ts";
import { editorView } from "../../src/repl/editor-view.ts";
import { readKeys } from "../../src/repl/keyboard.ts";
import { isComplete } from "../../src/repl/script.ts";

const history = ["select 1;", "select a\nfrom t;", "\\plan customer"];

/** `<name>` is a key; anything else is typed. */
function press(keys: string, from = initialEditor(history)) {
  let state = from;
  const submitted: string[] = [];
  for (const [, name, text] of keys.matchAll(/<([^>]+)>|([^<]+)/g)) {
    const edit = editKey(state, name ? { name } : { name: "text", text }, isComplete);
    state = edit.state;
    if (edit.action?.kind === "submit") submitted.push(edit.action.text);
  }
  return { state, submitted, shown: `${state.text.slice(0, state.cursor)}|${state.text.slice(state.cursor)}` };
}

test.each([
  ["select a.b<ctrl+w>", "select |"],
  ["select a.b<alt+backspace>", "select a.|"],
  ["one two<alt+b><ctrl+k><ctrl+a><ctrl+y>", "two|one "],
  ["one two<home><alt+d><ctrl+_>", "|one two"],
  ["ab<ctrl+t>", "ba|"],
  ["a👩‍🚀e\u0301<backspace><left>", "a|👩‍🚀"],
  ["select 1<enter>from<up>", "sele|ct 1\nfrom"],
  ["typed<up><up><up>", "select 1;|"],
  ["typed<up><up><down><down>", "typed|"],
  ["<up><up><left><up>", "select| a\nfrom t;"],
  ["<ctrl+r>SELECT<ctrl+r><enter>", "select 1;|"],
  ["typed<ctrl+r>plan<escape>", "typed|"],
  ["<ctrl+r>from<ctrl+k>", "select a\n|"],
  ["typed<ctrl+c>", "|"],
])("%s gives %j and runs nothing", (keys, shown) => {
  expect(press(keys)).toMatchObject({ shown, submitted: [] });
});

test("Enter runs SQL only once it has its semicolon, and a command at once", () => {
  const { submitted, state } = press("select ';<enter>'<enter>;<enter>\\dt<enter>");
  expect(submitted).toEqual(["select ';\n'\n;", "\\dt"]);
  expect(state.history.slice(-2)).toEqual(submitted);
});

test("a paste never runs, whatever it ends in", () => {
  const edit = editKey(initialEditor([]), { name: "paste", text: "drop table t;\r\n\\q\r" }, isComplete);
  expect([edit.action, edit.state.text]).toEqual([undefined, "drop table t;\n\\q\n"]);
});

test("Tab fills in what the candidates share, then steps through them; Enter takes one without running", () => {
  const candidates = ["\\timeline", "\\timing"].map((text) => ({ text, kind: "command" as const }));
  const completion = { text: "\\t", start: 0, candidates };
  const offered = applyCompletion(press("\\t").state, completion);
  expect(offered.text).toBe("\\tim");
  expect(press("<tab><tab><enter>", offered)).toMatchObject({ shown: "\\timing|", submitted: [] });
  expect(applyCompletion(press("\\ta").state, completion).text).toBe("\\ta");
});

test("the view wraps wide characters, shows escapes as symbols, and places the cursor", () => {
  const { state } = press("select '西安\u001b'<enter>;");
  expect(editorView(state, { prompt: "db> ", width: 16, height: 5, style: plain })).toEqual({
    lines: ["db> select ", "    '西安␛'", "  · ;"],
    cursor: { row: 2, column: 5 },
  });
});

test("after any keys, the cursor is in the text and the view is within its bounds", () => {
  const named = fc.constantFrom(...editorBindings.flatMap(({ keys }) => keys), "escape").map((name) => ({ name }));
  const typed = fc
    .constantFrom("a", " ", ";", "'", "\n", "\t", "漢", "👩‍🚀", "\\", "\u001b")
    .map((text) => ({ name: "text", text }));
  fc.assert(
    fc.property(fc.array(fc.oneof(named, typed), { maxLength: 60, size: "max" }), (keys) => {
      const state = keys.reduce((before, key) => editKey(before, key, isComplete).state, initialEditor(history));
      const { lines, cursor } = editorView(state, { prompt: "db> ", width: 12, height: 3, style: plain });
      expect(state.cursor >= 0 && state.cursor <= state.text.length).toBe(true);
      expect(cursor.row < lines.length && lines.length <= 3).toBe(true);
      expect(lines.filter((line) => stringWidth(line) >= 12 || /\p{Cc}|\p{Cs}/u.test(line))).toEqual([]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("one chunk of input becomes its keys, with a paste as one", async () => {
  const input = new PassThrough();
  const keys: EditorKey[] = [];
  readKeys(input, (key) => keys.push(key));
  input.end(
    "\u001b\u001b\ré\r\u001b[1;5D\u001bb\u001bG\u001b:\u001b\u001b[A\u001b[Z\u0012\u007f\u001b[200~a;\r\u0003\u001b[201~",
  );
  await new Promise((resolve) => input.on("end", resolve));
  expect(keys.map(({ name, text }) => text ?? name)).toEqual([
    ...["escape", "escape", "enter", "é", "enter", "ctrl+left", "alt+b", "escape", "G", "escape", ":", "escape", "up"],
    ...["shift+tab", "ctrl+r", "backspace", "a;\r\u0003"],
  ]);
});
