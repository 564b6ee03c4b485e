import { readFileSync } from "node:fs";
import { reasonOf } from "../../text/system-reason.ts";
import { badConnection } from "./keywords.ts";

/** A service file, certificate or key. */
export function readConnectionFile(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw badConnection(`${path} cannot be read: ${reasonOf(error)}.`, "Check that it is a file, and who may read it.");
  }
}
