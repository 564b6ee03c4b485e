/** Runs the built workbench in a headless xterm, for the tests, the pictures and the benchmark. */
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { resolve } from "node:path";
import unicode from "@xterm/addon-unicode11";
import xterm from "@xterm/headless";

export const keys = {
  enter: "\r",
  esc: "\u001b",
  tab: "\t",
  up: "\u001b[A",
  down: "\u001b[B",
  right: "\u001b[C",
  left: "\u001b[D",
  pageDown: "\u001b[6~",
  backspace: "\u007f",
  ctrlC: "\u0003",
  ctrlR: "\u0012",
  ctrlU: "\u0015",
};

export const pasted = (text: string) => `\u001b[200~${text}\u001b[201~`;

export interface Launch {
  /** The built yore.mjs. */
  program: string;
  args?: string[];
  cwd?: string;
  env?: Record<string, string | undefined>;
  columns?: number;
  rows?: number;
  timeoutMs?: number;
}

type Expectation = string | RegExp | ((screen: string) => boolean);

function meets(screen: string, expected: Expectation) {
  if (typeof expected === "function") return expected(screen);
  return typeof expected === "string" ? screen.includes(expected) : expected.test(screen);
}

/** It is started from the project's folder, as npm's scripts are. */
const preload = resolve("test/views/as-terminal.mjs");

export function launch({ program, args = [], cwd, env, columns = 80, rows = 24, timeoutMs = 60_000 }: Launch) {
  // A terminal's driver turns a line feed into a new line.
  const terminal = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true, convertEol: true });
  // Its own table of widths is older than emoji.
  terminal.loadAddon(new unicode.Unicode11Addon());
  terminal.unicode.activeVersion = "11";
  const colours = { TERM: "xterm-256color", FORCE_COLOR: "2", NO_COLOR: "" };
  const noDesktop = { TMUX: "", SSH_CONNECTION: "none", npm_lifecycle_event: "" };
  const child = spawn(process.execPath, ["--import", preload, program, ...args], {
    cwd,
    env: { ...process.env, ...colours, ...noDesktop, TERMINAL_SIZE: `${columns}x${rows}`, ...env },
    stdio: ["pipe", "pipe", "pipe", "ipc"],
    // A group of its own, since a suspend stops the whole group.
    detached: true,
  });
  const state = { raw: false, output: "", clipboard: "", ended: false };
  const changes = new EventEmitter();
  const settled = () => new Promise<void>((done) => terminal.write("", done));
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding("utf8").on("data", (text: string) => {
      state.output += text;
      terminal.write(text, () => changes.emit("change"));
    });
  }
  child.stdin?.on("error", () => {});
  child.on("message", (message: { raw?: boolean; peakMegabytes?: number }) => {
    if (message.raw !== undefined) state.raw = message.raw;
    else changes.emit("memory", message.peakMegabytes);
  });
  terminal.parser.registerOscHandler(52, (data) => {
    state.clipboard = Buffer.from(data.slice(2), "base64").toString();
    return true;
  });
  const exited = once(child, "close").then(async ([code]) => {
    await settled();
    state.ended = true;
    changes.emit("change");
    return code as number | null;
  });

  function lines() {
    const buffer = terminal.buffer.active;
    return Array.from({ length: buffer.length }, (_, y) => buffer.getLine(y)?.translateToString(true) ?? "");
  }
  const screen = () => lines().join("\n");

  /** Resolves with the screen once it shows everything expected, and a whole frame has arrived. */
  async function sees(...expected: Expectation[]) {
    const signal = AbortSignal.timeout(timeoutMs);
    const isThere = () => !terminal.modes.synchronizedOutputMode && expected.every((one) => meets(screen(), one));
    while (!isThere()) {
      const missing = () => new Error(`Never saw ${expected.map(String).join(" and ")} on this screen:\n${screen()}`);
      if (state.ended) throw missing();
      await once(changes, "change", { signal }).catch(() => Promise.reject(missing()));
    }
    return screen();
  }
  const type = (text: string) => void child.stdin?.write(text);

  return {
    terminal,
    child,
    state,
    exited,
    lines,
    screen,
    sees,
    /** Sends it all at once, as fast typing arrives. */
    type,
    /** Types, then waits. */
    press(text: string, ...expected: Expectation[]) {
      type(text);
      return sees(...expected);
    },
    resize(width: number, height: number) {
      terminal.resize(width, height);
      child.send({ size: { columns: width, rows: height } });
    },
    async peakMegabytes() {
      child.send({});
      return (await once(changes, "memory"))[0] as number;
    },
    stop() {
      child.kill();
      return exited;
    },
  };
}

export type Workbench = ReturnType<typeof launch>;

export const without = (text: string) => (screen: string) => !screen.includes(text);
