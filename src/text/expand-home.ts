import { homedir } from "node:os";

/** For a path that was typed where no shell reads `~/`. */
export function expandHome(path: string): string {
  return path.startsWith("~/") ? homedir() + path.slice(1) : path;
}
