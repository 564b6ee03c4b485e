import { Define } from "../define/define.tsx";
import type { Draft } from "../define/draft.ts";
import type { LoadChoices } from "./loading.ts";

export interface DefiningScreens {
  define: {
    readonly draft: Draft;
    /** Those of the preview that it was opened from, which its own preview takes up again. */
    readonly choices?: LoadChoices;
  };
}

export const definingScreens = { define: Define };
