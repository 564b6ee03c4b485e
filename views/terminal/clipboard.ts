import { spawn } from "node:child_process";

function localCopier(): readonly string[] {
  const { SSH_CONNECTION, WAYLAND_DISPLAY, DISPLAY, TMUX } = process.env;
  if (TMUX) return ["tmux", "load-buffer", "-w", "-"];
  if (SSH_CONNECTION) return [];
  if (process.platform === "darwin") return ["pbcopy"];
  if (WAYLAND_DISPLAY) return ["wl-copy"];
  return DISPLAY ? ["xclip", "-selection", "clipboard"] : [];
}

/** Asks the terminal (OSC 52), which works over SSH, and the desktop too, since some terminals ignore the request. */
export function copyToClipboard(text: string): void {
  process.stdout.write(`\u001b]52;c;${Buffer.from(text).toString("base64")}\u0007`);
  const [program, ...args] = localCopier();
  if (!program) return;
  const child = spawn(program, args, { stdio: ["pipe", "ignore", "ignore"] }).on("error", () => {});
  child.stdin.on("error", () => {}).end(text);
  child.unref();
}
