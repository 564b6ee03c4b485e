import { type ReactElement, use, useEffect, useState } from "react";
import { correctionOf, rehearseCorrection } from "../../src/commands/correct.ts";
import type { Mend } from "../../src/commands/mend.ts";
import type { Correction, Version } from "../../src/history/index.ts";
import type { EditorKey } from "../../src/repl/editor-state.ts";
import { formKey, initialForm, moveFocus, suggestions, takeSuggestion } from "../dialogs/form-state.ts";
import { bind } from "../keys/commands.ts";
import { Screen } from "../parts/screen.tsx";
import { fieldWith } from "../parts/text-field.ts";
import { openMend } from "../preview/open-mend.ts";
import { LayerContext, useDerived, useShell } from "../shell/hooks.ts";
import type { Screens } from "../shell/routes.ts";
import { useLoad } from "../shell/use-load.ts";
import { correctLines } from "./correct-lines.ts";
import { FIRST_VALUE, typedCorrection, versionFields } from "./version-form.ts";

/** A burst of keys is planned once. */
const settleMs = 120;

function useSettled(text: string): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), settleMs);
    return () => clearTimeout(timer);
  }, [text]);
  return settled;
}

/** Edits one version. What is drawn as "after" is a real plan, so the preview holds no surprise. */
export function CorrectScreen({ history, timeline, index }: Screens["correct"]): ReactElement {
  const shell = useShell();
  const layer = use(LayerContext);
  const version = timeline.versions[index] as Version;
  const [form, setForm] = useState(() => {
    const likeliest = Math.max(0, timeline.columns.indexOf(version.changed[0] ?? ""));
    return moveFocus(initialForm(versionFields(timeline, version)), FIRST_VALUE + likeliest);
  });
  const { fields, editors, focus } = form;
  const texts = editors.map(({ text }) => text);
  const typed = typedCorrection(timeline, version, fields, texts);
  const asText = JSON.stringify(typed ?? null);
  const settled = useSettled(asText);
  const tried = useDerived(() => JSON.parse(settled) as Correction | null, [settled]);
  const { value, last, error } = useLoad(
    "Trying it",
    tried ? (context) => rehearseCorrection(context, history, timeline.key, tried) : undefined,
    [tried],
    { pinned: true },
  );
  const problem = settled === asText ? (error?.problems[0] ?? value?.blockers[0]) : undefined;
  // While a date is half typed, the last picture stays.
  const [kept, keep] = useState(last);
  if (last && last !== kept) keep(last);
  const rehearsal = typed && kept;

  function preview(correction: Correction): void {
    const afterwards = (): void => shell.layers.close(layer.id);
    const make = (note?: string): Mend => ({ ...correctionOf(history, { ...correction, note }), afterwards });
    openMend(shell, "Preview", history, make, texts.at(-1)?.trim() || undefined);
  }

  function onKey(key: EditorKey): boolean {
    const next = formKey(form, key);
    if (next) setForm(next);
    return next !== undefined;
  }

  const restored = editors.with(focus, fieldWith(fields[focus]?.value ?? ""));
  const commands = [
    ...bind("correct", {
      preview: !typed ? "Nothing is changed yet." : problem ? problem.cause : () => preview(typed),
    }),
    ...bind("dialog", {
      complete: suggestions(form).length > 0 && (() => setForm(takeSuggestion(form))),
      nextField: () => setForm(moveFocus(form, 1)),
      previousField: () => setForm(moveFocus(form, -1)),
    }),
    ...bind("correct", {
      restore: texts[focus] !== fields[focus]?.value && (() => setForm(moveFocus({ ...form, editors: restored }, 0))),
      cancel: () => shell.layers.close(layer.id),
    }),
  ];
  const after = rehearsal?.after;
  const current = rehearsal ? rehearsal.after.versions.findLastIndex(({ from }) => from <= rehearsal.from) : index;
  const view = { before: timeline, index, form, after, problem, current };
  return <Screen commands={commands} onKey={onKey} typing draw={(size) => correctLines(view, size)} />;
}
