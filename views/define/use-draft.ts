import { useEffect, useRef, useState } from "react";
import { setOptions } from "../../src/definition/edit.ts";
import type { OptionValues } from "../../src/definition/options.ts";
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

/** What the data leaves no doubt about, unless a file or a person has settled the definition already. */
function withFindings(draft: Draft, { values, findings, habits }: Facts, ofSource: boolean, ofTarget: boolean): Draft {
  const found = ofSource ? findings.value : undefined;
  const isOpen = !draft.path && !values.key_columns;
  const options: OptionValues = Object.assign(
    { target: found?.target },
    isOpen && { key_columns: found?.key?.columns },
    ...(isOpen ? (found?.suggestions ?? []) : []).map(({ options, sure }) => sure && options),
    ofTarget && !draft.path && habits.value?.options,
  );
  const unset = Object.entries(options).filter(([name, value]) => value !== undefined && !(name in values));
  return { ...draft, yaml: setOptions(draft.yaml, Object.fromEntries(unset), draft.entry) };
}

/** A definition being edited, kept in the session store at every change. */
export function useDraft(opened: Draft): DraftState {
  const shell = useShell();
  const [draft, setDraft] = useState(opened);
  const facts = useFacts(draft);
  const [wasStored] = useState(() => shell.store.drafts().some(({ id }) => id === opened.id));
  const isWanted = useRef(false);
  const [seen, setSeen] = useState<readonly unknown[]>([]);
  const arrived = [facts.findings.value, facts.habits.value];
  // Once for each source and each target.
  if (arrived.some((one, at) => one && one !== seen[at])) {
    setSeen(arrived.map((one, at) => one ?? seen[at]));
    setDraft(withFindings(draft, facts, arrived[0] !== seen[0], arrived[1] !== seen[1]));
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
