import type { Line, Part } from "../../src/format/line.ts";
import type { EditorKey, EditorState } from "../../src/repl/editor-state.ts";
import { type FieldKind, fieldWith, typeInto } from "../parts/text-field.ts";
import type { TaskHandle } from "../shell/tasks.ts";

export interface FormField {
  readonly label: string;
  readonly value?: string;
  /** What an empty field means. */
  readonly placeholder?: string;
  readonly help?: string;
  readonly kind?: FieldKind;
  /** A switch, whose value is `yes` or `no`. */
  readonly toggle?: boolean;
  /** Other forms of what the field holds, which Tab steps through even while it is untouched. */
  variants?(text: string): readonly string[];
  /** Whole values for the field, given what is typed. */
  suggest?(typed: string): readonly string[];
}

export interface FormRequest<T> {
  readonly title: Part;
  intro?(width: number): readonly Line[];
  readonly fields: readonly FormField[];
  /** What Enter does, for the footer. */
  readonly verb?: string;
  /** Shown while `submit` runs. */
  readonly step?: string;
  /** Gets the fields' texts in order. What it throws is shown in the form. */
  submit(values: readonly string[], handle: TaskHandle): T | Promise<T>;
}

export interface FormState {
  readonly fields: readonly FormField[];
  readonly editors: readonly EditorState[];
  readonly focus: number;
  /** The field's text is selected, so typing replaces it. */
  readonly selected: boolean;
  /** While Tab steps through suggestions: those for what was typed, and the one taken. */
  readonly stepping?: { readonly among: readonly string[]; readonly index: number };
}

function focused(fields: readonly FormField[], editors: readonly EditorState[], focus: number): FormState {
  return { fields, editors, focus, selected: fields[focus]?.kind !== "sql" && editors[focus]?.text !== "" };
}

export function initialForm(fields: readonly FormField[]): FormState {
  return focused(
    fields,
    fields.map(({ value, toggle }) => fieldWith(value || (toggle ? "no" : ""))),
    0,
  );
}

export function moveFocus({ fields, editors, focus }: FormState, by: number): FormState {
  return focused(fields, editors, (focus + by + fields.length) % fields.length);
}

export function formValues({ fields, editors }: FormState): string[] {
  return editors.map(({ text }, index) => (fields[index]?.kind === "password" ? text : text.trim()));
}

function toggled(form: FormState, on: boolean = form.editors[form.focus]?.text !== "yes"): FormState {
  return { ...form, editors: form.editors.with(form.focus, fieldWith(on ? "yes" : "no")) };
}

/** A switch takes all text, so that someone who types "yes" in full neither runs a command nor switches it back. */
function toggleKey(form: FormState, { name, text = "" }: EditorKey): FormState | undefined {
  if (name === "left" || name === "right" || (name === "text" && text === " ")) return toggled(form);
  if (name !== "text") return undefined;
  return /^[yn]/i.test(text) ? toggled(form, /^y/i.test(text)) : form;
}

/** Undefined if the key is not for the field. */
export function formKey(form: FormState, key: EditorKey): FormState | undefined {
  const { fields, editors, focus, selected } = form;
  if (fields[focus]?.toggle) return toggleKey(form, key);
  const replaces = selected && ["text", "paste", "backspace", "delete"].includes(key.name);
  const typed = typeInto((!replaces && editors[focus]) || fieldWith(""), key, fields[focus]?.kind);
  return typed && { fields, focus, editors: editors.with(focus, typed), selected: false };
}

export function suggestions({ fields, editors, focus, stepping, selected }: FormState): readonly string[] {
  const typed = editors[focus]?.text ?? "";
  const variants = fields[focus]?.variants;
  if (variants) return stepping?.among ?? variants(typed);
  // In a form of several fields, Tab on an untouched one moves on.
  if (fields.length > 1 && (typed === "" || selected)) return [];
  return stepping?.among ?? fields[focus]?.suggest?.(selected ? "" : typed).filter((text) => text !== typed) ?? [];
}

export function takeSuggestion(form: FormState): FormState {
  const among = suggestions(form);
  const index = ((form.stepping?.index ?? -1) + 1) % among.length;
  const editors = form.editors.with(form.focus, fieldWith(among[index] ?? ""));
  return { ...form, editors, selected: false, stepping: among.length > 1 ? { among, index } : undefined };
}
