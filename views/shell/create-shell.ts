import type { SessionStore } from "../../sessions/model.ts";
import { Refusal } from "../../src/refusal.ts";
import type { Warehouse } from "../../src/warehouse/warehouse.ts";
import { confirmWrite } from "../dialogs/confirm-write.ts";
import { KeyQueue } from "../keys/key-queue.ts";
import { Layers } from "./layers.ts";
import type { Host, Notice, Shell } from "./shell.ts";
import { Tasks } from "./tasks.ts";
import { Watched } from "./watched.ts";

export function createShell(host: Host, openStore: (warn: (text: string) => void) => SessionStore): Shell {
  const notice = new Watched<Notice | undefined>(undefined);
  const parts = { ...host, notice, layers: new Layers(), tasks: new Tasks() };
  const shell: Shell = {
    ...parts,
    keys: new KeyQueue(parts),
    // The store may first be used while a screen is being drawn, which is no time to change the status line.
    store: openStore((text) => queueMicrotask(() => notice.set({ kind: "warning", text }))),
    warehouse: new Watched<Warehouse | undefined>(undefined),
    revision: new Watched(0),
    refresh: () => shell.revision.set(shell.revision.get() + 1),
    copy(text, what) {
      host.toClipboard(text);
      notice.set({ kind: "done", text: `Copied ${what}.` });
    },
    context: (handle) => {
      const warehouse = shell.warehouse.get();
      if (!warehouse) throw new Refusal({ code: "not_connected", cause: "There is no connection.", fix: "Press C." });
      return {
        ...handle,
        warehouse,
        recorder: shell.store,
        confirm: (summary, replanned) =>
          confirmWrite(shell, summary, replanned).finally(() => shell.tasks.restartClocks()),
      };
    },
  };
  return shell;
}
