import { type ReactElement, useState } from "react";
import { asRefusal, type Refusal } from "../../src/refusal.ts";
import type { EditorKey } from "../../src/repl/editor-state.ts";
import { bind } from "../keys/commands.ts";
import { useShell } from "../shell/hooks.ts";
import type { Shell } from "../shell/shell.ts";
import { Dialog } from "./dialog.tsx";
import { formLines } from "./form-lines.ts";
import {
  type FormRequest,
  formKey,
  formValues,
  initialForm,
  moveFocus,
  suggestions,
  takeSuggestion,
} from "./form-state.ts";

function Form<T>({ request, done }: { readonly request: FormRequest<T>; done(value?: T): void }): ReactElement {
  const shell = useShell();
  const { fields } = request;
  const [form, setForm] = useState(() => initialForm(fields));
  const [error, setError] = useState<Refusal>();
  async function submit(): Promise<void> {
    setError(undefined);
    try {
      const holds = shell.layers.topId;
      done(
        await shell.tasks.track(request.step ?? "Working", { holds }, async (handle) =>
          request.submit(formValues(form), handle),
        ),
      );
    } catch (thrown) {
      shell.keys.drop();
      setError(asRefusal(thrown));
      // What cannot be seen cannot be mended, so typing replaces it.
      if (fields[form.focus]?.kind === "password") setForm(moveFocus(form, 0));
    }
  }
  function onKey(key: EditorKey): boolean {
    const next = formKey(form, key);
    if (next) setForm(next);
    return next !== undefined;
  }
  const close = (): void => done();
  const isSeveral = fields.length > 1;
  const commands = bind("dialog", {
    accept: { run: submit, hint: request.verb ?? "ok" },
    complete: suggestions(form).length > 0 && {
      run: () => setForm(takeSuggestion(form)),
      hint: fields[form.focus]?.variants ? "format" : "complete",
    },
    nextField: isSeveral && (() => setForm(moveFocus(form, 1))),
    previousField: isSeveral && (() => setForm(moveFocus(form, -1))),
    // The field itself takes this key; the binding puts it in the footer.
    newLine: fields[form.focus]?.kind === "sql" && !isSeveral && (() => {}),
    close: { run: close, hint: "cancel" },
  });
  return (
    <Dialog
      title={request.title}
      width={84}
      close={close}
      onKey={onKey}
      commands={commands}
      draw={(room) => ({ lines: formLines(form, request.intro?.(room.width) ?? [], error, room) })}
    />
  );
}

/** Stays open, with what was typed, until `submit` succeeds or the user gives up. */
export function askForm<T>(shell: Shell, request: FormRequest<T>): Promise<T | undefined> {
  return shell.layers.ask<T>((done) => <Form request={request} done={done} />);
}
