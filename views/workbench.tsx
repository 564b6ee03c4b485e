import { render } from "ink";
import { openSessionStore } from "../sessions/store.ts";
import { isConfigured } from "../src/commands/connect.ts";
import { Refusal } from "../src/refusal.ts";
import { App } from "./app.tsx";
import { createShell } from "./shell/create-shell.ts";
import type { Destination } from "./shell/routes.ts";
import type { Shell } from "./shell/shell.ts";
import { createProcessHost } from "./terminal/process-host.ts";
import { Terminal } from "./terminal/terminal.ts";

export interface WorkbenchOptions {
  readonly db?: string;
  readonly demo: boolean;
  readonly reset: boolean;
}

/** How long a quit waits for cancelled work to say how it ended. */
const windDownMs = 3000;

function firstConnection({ db, demo, reset }: WorkbenchOptions): Destination | undefined {
  if (demo) return { db: "demo", reset };
  if (isConfigured(db)) return { db };
  // Someone trying a fresh clone has nothing to connect to yet.
  return process.env.npm_lifecycle_event === "start" ? { db: "demo" } : undefined;
}

/** A commit that is under way may still succeed, and then its receipt belongs in the scrollback. */
async function windDown({ tasks, warehouse, store }: Shell): Promise<void> {
  tasks.cancel();
  await Promise.race([tasks.idle(), new Promise((resolve) => setTimeout(resolve, windDownMs).unref())]);
  const open = warehouse.get();
  warehouse.set(undefined);
  await open?.close();
  store.close();
}

/** Runs the screens until the user leaves, and gives the exit code. */
export async function runWorkbench(options: WorkbenchOptions): Promise<number> {
  if (!process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === "dumb") {
    const fix = "Run it in one, or use a subcommand: yore --help lists them.";
    throw new Refusal({ code: "no_terminal", cause: "The workbench needs a terminal.", fix });
  }
  const terminal = new Terminal((key) => shell.keys.press(key));
  const host = createProcessHost(terminal);
  const shell = createShell(host, (warn) => openSessionStore({ kind: "screen", warn }));
  shell.layers.start({ screen: "connect", start: firstConnection(options) });
  terminal.take();
  const ink = render(<App shell={shell} onSuspension={host.setSuspension} />, {
    interactive: true,
    incrementalRendering: true,
    exitOnCtrlC: false,
    patchConsole: false,
    maxFps: 60,
  });
  try {
    return await Promise.race([host.ended, ink.waitUntilExit().then(() => host.ended)]);
  } finally {
    shell.layers.dismissDialogs();
    ink.unmount();
    terminal.release();
    await windDown(shell);
    host.restore();
  }
}
