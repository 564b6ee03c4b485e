import { readOptions, setOption } from "../../src/definition/edit.ts";
import { absolutePath, expandPaths } from "../../src/definition/file-paths.ts";
import { paragraph } from "../../src/format/line.ts";
import { Refusal } from "../../src/refusal.ts";
import { hasDateInName } from "../../src/source/files/file-date.ts";
import { joinWords, splitWords } from "../../src/text/words.ts";
import { type Draft, draftTitle } from "../define/draft.ts";
import { askForm } from "../dialogs/form.tsx";
import type { FormField } from "../dialogs/form-state.ts";
import { suggestFiles, tableSuggester } from "../parts/suggestions.ts";
import type { LoadChoices, LoadRequest } from "../shell/routes.ts";
import type { Shell } from "../shell/shell.ts";

type Texts = Partial<Record<keyof LoadChoices, string>>;

const fields: Readonly<Record<keyof LoadChoices, FormField>> = {
  at: {
    label: "At",
    placeholder: "now",
    help: "The time that the source shows, such as 2026-01-31 or 2026-01-31 08:00. A time before the last load makes a backfill.",
  },
  source: {
    label: "Source",
    placeholder: "the definition's",
    help: "Another table or view for this load alone, such as a dated copy.",
  },
  files: {
    label: "Files",
    placeholder: "none",
    help: "Files in place of the source, separated by spaces. A * matches several.",
    suggest: suggestFiles,
  },
  until: {
    label: "Until",
    placeholder: "the next full load",
    help: "How long the source holds: a time; open, for up to the present; or next, for each key's own next change.",
  },
  where: {
    label: "Where",
    kind: "sql",
    placeholder: "every key",
    help: "Limits the load, on both sides, to some keys. It may name key columns only.",
  },
  leaveOut: {
    label: "Leave out",
    kind: "sql",
    placeholder: "nothing",
    help: "Keys whose new values meet this condition stay as they are, such as: email IS NULL",
  },
  atColumn: {
    label: "Time column",
    placeholder: "none",
    help: "Replays a source that holds many snapshots: each value of this column is one load.",
  },
  atFilename: {
    label: "Times in names",
    toggle: true,
    help: "With yes, each file is one load, at the date in its name.",
  },
  restate: {
    label: "Restate run",
    placeholder: "none",
    help: "The number of a run whose load is to be done again, at its own time.",
  },
  note: { label: "Note", placeholder: "none", help: "Why, for the ledger. Runs and the timeline show it." },
  runId: {
    label: "Run id",
    placeholder: "the ledger's number",
    help: "An id of your own for the run columns, such as a scheduler's.",
  },
};

const names = Object.keys(fields) as (keyof LoadChoices)[];

/** Messages name these choices as the command line does. */
function flagOf(name: keyof LoadChoices): string {
  return `--${name === "files" ? "file" : name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

function toTexts(choices: LoadChoices): Texts {
  const { files, atFilename, restate } = choices;
  return {
    ...choices,
    files: files && joinWords(files),
    atFilename: atFilename ? "yes" : "",
    restate: restate?.toString(),
  };
}

function fromTexts({ files, atFilename, restate, ...rest }: Texts): LoadChoices {
  if (restate && !/^\d+$/.test(restate)) {
    throw new Refusal({
      code: "bad_option",
      cause: `${restate} is not a run's number.`,
      fix: "The Runs screen lists them.",
    });
  }
  return {
    ...rest,
    files: files ? splitWords(files) : undefined,
    atFilename: atFilename ? atFilename === "yes" : undefined,
    restate: restate ? Number(restate) : undefined,
  };
}

export async function askChoices(shell: Shell, draft: Draft, choices: LoadChoices): Promise<LoadChoices | undefined> {
  const byDefinition = readOptions(draft.yaml, draft.entry).at_filename ?? false;
  const atFilename = choices.atFilename ?? byDefinition;
  const texts = toTexts({ ...choices, atFilename });
  const tables = await tableSuggester(shell);
  return askForm(shell, {
    title: `Time and scope of the load into ${draftTitle(draft)}`,
    intro: (width) => (atFilename ? paragraph("Each file is one load, at the date in its name.", width) : []),
    fields: names.map((name) => ({
      ...fields[name],
      help: `${fields[name].help} (${flagOf(name)})`,
      value: texts[name],
      ...(name === "source" && { suggest: tables }),
    })),
    verb: "preview",
    submit(values) {
      const chosen = fromTexts(Object.fromEntries(names.map((name, at) => [name, values[at] || undefined])));
      // Left as the definition has it, the switch is no choice, and gives way to a time that is given.
      return { ...chosen, atFilename: chosen.atFilename === byDefinition ? undefined : chosen.atFilename };
    },
  });
}

/** Resolves with empty text where the note is taken away. */
export function askNote(shell: Shell, value: string | undefined): Promise<string | undefined> {
  return askForm(shell, { title: "A note on this run", fields: [{ ...fields.note, value }], submit: ([note]) => note });
}

/** Whether this text names any of the form's choices. */
export function namesChoice(text: string): boolean {
  return names.some((name) => text.includes(flagOf(name)));
}

/** What saving keeps: a replay of the definition's own source belongs to the definition. */
export function draftToSave({ draft, choices }: Pick<LoadRequest, "draft" | "choices">): Draft {
  const { atColumn, atFilename, source, files } = choices;
  if (source || files || !(atColumn || atFilename)) return draft;
  return {
    ...draft,
    yaml: setOption(draft.yaml, atColumn ? "at_column" : "at_filename", atColumn ?? true, draft.entry),
  };
}

/** A restatement says what the source was at that run's time, which today's source seldom does. So it asks for one. */
export async function openRestate(shell: Shell, draft: Draft, run: number): Promise<void> {
  const tables = await tableSuggester(shell);
  const intro = `Give the source as it should have been at the time of run ${run}. It replaces what that run loaded.`;
  const choices = await askForm(shell, {
    title: `Restate run ${run} of ${draftTitle(draft)}`,
    intro: (width) => paragraph(intro, width),
    fields: [{ ...fields.source, placeholder: "a table or view", suggest: tables }, fields.files, fields.note],
    verb: "preview",
    submit([source, files, note]): LoadChoices {
      if (!source && !files) {
        throw new Refusal({
          code: "missing_option",
          cause: "A restatement needs a source.",
          fix: "Give a table, or files.",
        });
      }
      return fromTexts({ restate: String(run), source: source || undefined, files, note: note || undefined });
    },
  });
  if (choices) openPreview(shell, { draft }, choices);
}

/** With `choices`, a preview has set them already. */
type Load = Pick<LoadRequest, "draft" | "onDraft"> & { readonly choices?: LoadChoices };

function openPreview(shell: Shell, load: Load, choices: LoadChoices): void {
  shell.layers.open({ screen: "preview", request: { ...load, kind: "load", choices } });
}

/** Files that each have a date in their name are likely to be meant as a replay. */
function hasDatedFiles({ yaml, entry, path }: Draft): boolean {
  const { file = [], at_filename } = readOptions(yaml, entry);
  // A definition that says how its files are dated needs no question.
  if (at_filename !== undefined) return false;
  const files = expandPaths(file.map((typed) => absolutePath(typed, path)));
  return files.length > 1 && files.every(hasDateInName);
}

/** Asks for the time first, which spares planning a load for now that nobody wants. */
export async function openBackfill(shell: Shell, load: Load): Promise<void> {
  const choices = await askChoices(
    shell,
    load.draft,
    load.choices ?? { atFilename: hasDatedFiles(load.draft) || undefined },
  );
  if (choices) openPreview(shell, load, choices);
}

/** A load for now, unless another time was chosen or the source looks like a replay's. */
export function openLoad(shell: Shell, load: Load): unknown {
  if (load.choices && Object.values(load.choices).some(Boolean)) return openPreview(shell, load, load.choices);
  return hasDatedFiles(load.draft) ? openBackfill(shell, load) : openPreview(shell, load, {});
}
