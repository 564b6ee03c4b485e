import { readFileSync } from "node:fs";
import { badConnection } from "./keywords.ts";

/** A service file, certificate or key. */
export function readConnectionFile(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw badConnection(`${path} cannot be read (${code}).`, "Check that it is a file, and who may read it.");
  }
}
