import { extname } from "node:path";
import { filled } from "../../src/format/layout.ts";
import {
  accent,
  bold,
  dim,
  hanging,
  highlighted,
  joined,
  type Line,
  line,
  padded,
  type Size,
  toned,
  widest,
  wrapped,
} from "../../src/format/line.ts";
import type { Refusal } from "../../src/refusal.ts";
import { problemsLines } from "../draw/problems.ts";
import { fieldLines } from "../parts/text-field.ts";
import { type FormState, suggestions } from "./form-state.ts";

function suggestionLine(form: FormState): Line {
  const typed = form.editors[form.focus]?.text;
  // Variants of a file's name differ only in their endings.
  if (form.fields[form.focus]?.variants)
    return joined(
      suggestions(form).map((name) => (name === typed ? bold : dim)(extname(name))),
      "  ",
    );
  const from = Math.max(0, form.stepping?.index ?? 0);
  const names = suggestions(form).slice(from, from + 12);
  return joined(
    names.map((name, index) => (form.stepping && index === 0 ? bold(accent(name)) : accent(name))),
    "  ",
  );
}

/** The cursor lies on its first letter, so that it stays in line with the other fields. */
function placeholderLine(placeholder: string | undefined, focused: boolean): Line {
  const text = placeholder || " ";
  return focused ? line(toned("inverse", text.slice(0, 1)), dim(text.slice(1))) : dim(text);
}

function toggleLine(text: string, focused: boolean): Line {
  const choices = ["no", "yes"].map((word) =>
    word === text ? (focused ? accent : line)(bold(`● ${word}`)) : dim(`○ ${word}`),
  );
  return line(joined(choices, "  "), focused && dim("    space switches"));
}

export function formLines(form: FormState, intro: readonly Line[], error: Refusal | undefined, room: Size): Line[] {
  const { fields, editors, focus } = form;
  const labelWidth = widest(fields.map(({ label }) => label));
  const width = room.width - labelWidth - 4;
  const offered = suggestionLine(form);
  const blocks = editors.map((editor, index) => {
    const { label = "", placeholder, kind, toggle } = fields[index] ?? {};
    const isFocused = index === focus;
    const isSelected = isFocused && form.selected;
    const height = fields.length === 1 ? 8 : 2;
    const typed = fieldLines(editor, { width, height }, isFocused && !isSelected, kind);
    const shown =
      editor.text === "" ? [placeholderLine(placeholder, isFocused)] : isSelected ? typed.map(highlighted) : typed;
    const name = padded(label, labelWidth);
    return hanging(isFocused ? line(accent("▸ "), bold(name), "  ") : line("  ", name, "  "), [
      ...(toggle ? [toggleLine(editor.text, isFocused)] : shown),
      ...(isFocused && offered.length > 0 ? [offered] : []),
    ]);
  });
  // Room is kept for the longest help, so the box does not jump as the focus moves.
  const helps = fields.map(({ help }) => (help ? wrapped(dim(help), room.width) : []));
  const help = filled(helps[focus] ?? [], Math.max(...helps.map(({ length }) => length)));
  const below = error ? problemsLines(error.problems, room.width) : help;
  // On a short screen the fields scroll, and leave room for an error.
  const [rows, own] = [blocks.flat(), blocks[focus]?.length ?? 1];
  const height = Math.max(own, room.height - (below.length > 0 ? below.length + 1 : 0));
  const top = Math.max(0, blocks.slice(0, focus).flat().length + own - height);
  const rest = [...rows.slice(top, top + height), ...(below.length > 0 ? [[]] : []), ...below];
  const above = intro.slice(0, Math.max(0, room.height - rest.length - 1));
  return [...above, ...(above.length > 0 ? [[]] : []), ...rest];
}
