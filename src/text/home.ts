import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** A container's user id may have no home. It then gets Debian's name for none, where nothing is found or kept. */
export function homeFolder(): string {
  try {
    return homedir() || "/nonexistent";
  } catch {
    return "/nonexistent";
  }
}

/** The folder of the session store and the practice warehouse. It may not exist yet. */
export function yoreHome(): string {
  return resolve(process.env.YORE_HOME || usualFolder(homeFolder()));
}

function usualFolder(home: string): string {
  const { env, platform } = process;
  if (platform === "darwin") return join(home, "Library", "Application Support", "yore");
  if (platform === "win32") return join(env.LOCALAPPDATA || join(home, "AppData", "Local"), "yore", "Data");
  if (platform === "linux") return join(env.XDG_STATE_HOME || join(home, ".local", "state"), "yore");
  return join(env.XDG_DATA_HOME || join(home, ".local", "share"), "yore");
}
