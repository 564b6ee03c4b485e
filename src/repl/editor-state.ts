export interface Candidate {
  readonly text: string;
  readonly kind: "keyword" | "command" | "option" | "schema" | "table" | "column" | "definition" | "file";
}

/** What could replace `text` from `start` to the cursor. */
export interface Completion {
  readonly text: string;
  readonly start: number;
  readonly candidates: readonly Candidate[];
}

/** Text, which may have several lines, and a place in it. */
export interface TextBuffer {
  readonly text: string;
  readonly cursor: number;
}

export interface EditorState extends TextBuffer {
  /** Oldest first. */
  readonly history: readonly string[];
  /** The history entry being shown, and what had been typed before the walk began. */
  readonly recalled?: { readonly index: number; readonly typed: string };
  /** Ctrl-R: `index` is the history entry that matched last. */
  readonly search?: {
    readonly query: string;
    readonly index: number;
    readonly failed: boolean;
    readonly before: TextBuffer;
  };
  /** `selected` is -1 until Tab is pressed again. */
  readonly menu?: { readonly start: number; readonly candidates: readonly Candidate[]; readonly selected: number };
  /** What Ctrl-Y puts back. */
  readonly killed: string;
  /** For Ctrl-_, the latest last. */
  readonly earlier: readonly TextBuffer[];
}

/** `text` and `paste` carry text. Other names are like `enter`, `left`, `ctrl+a`, `alt+b` and `shift+tab`. */
export interface EditorKey {
  readonly name: string;
  readonly text?: string;
}

/** What the editor asks of whoever shows it. */
export type EditorAction =
  | { readonly kind: "submit"; readonly text: string }
  | { readonly kind: "complete" | "interrupt" | "exit" | "escape" | "clear" };

export interface Edit {
  readonly state: EditorState;
  readonly action?: EditorAction;
}
