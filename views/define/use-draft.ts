import { useEffect, useRef, useState } from "react";
import { setOption } from "../../src/definition/edit.ts";
import { useShell } from "../shell/hooks.ts";
import { type Draft, isUnsaved } from "./draft.ts";
import { keepDraft } from "./save-draft.ts";
import { type Facts, useFacts } from "./use-facts.ts";

export interface DraftState {
  readonly draft: Draft;
  readonly facts: Facts;
  set(draft: Draft | undefined): void;
  edit(yaml: string | undefined): void;
  /** Marks it as wanted, as an edit does. */
  keep(): void;
  /** Forgets a draft that holds nothing but yore's own suggestions. */
  abandon(): void;
}

/** A definition being edited, kept in the session store at every change. */
export function useDraft(opened: Draft): DraftState {
  const shell = useShell();
  const [draft, setDraft] = useState(opened);
  const facts = useFacts(draft);
  const [wasStored] = useState(() => shell.store.drafts().some(({ id }) => id === opened.id));
  const isWanted = useRef(false);
  const [suggestedFor, setSuggestedFor] = useState<object>();
  const source = facts.source.value;
  // Once for each source, and only where no file has settled these already.
  if (source && source !== suggestedFor) {
    setSuggestedFor(source);
    let { yaml } = draft;
    if (!facts.values.target && source.target) yaml = setOption(yaml, "target", source.target, draft.entry);
    if (!facts.values.key_columns && source.key && !draft.path)
      yaml = setOption(yaml, "key_columns", source.key.columns, draft.entry);
    setDraft({ ...draft, yaml });
  }
  useEffect(() => {
    // Opening a file must not drop an earlier session's unsaved edits to it.
    if (isUnsaved(draft) || isWanted.current) keepDraft(shell, draft);
  }, [shell, draft]);
  useEffect(() => shell.refresh, [shell]);
  function set(next: Draft | undefined): void {
    if (!next) return;
    isWanted.current = true;
    setDraft(next);
  }
  return {
    draft,
    facts,
    set,
    edit: (yaml) => set(yaml === undefined ? undefined : { ...draft, yaml }),
    keep() {
      isWanted.current ||= isUnsaved(draft);
    },
    abandon() {
      if (!isWanted.current && !wasStored && !facts.values.query) shell.store.dropDraft(draft.id);
    },
  };
}
