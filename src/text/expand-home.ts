import { homeFolder } from "./home.ts";

/** For a path that was typed where no shell reads `~/`. */
export function expandHome(path: string): string {
  return path.startsWith("~/") ? homeFolder() + path.slice(1) : path;
}
