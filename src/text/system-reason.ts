import { getSystemErrorMap } from "node:util";

/** "no such file or directory", without the code, call and path of Node's message. Undefined for any other error. */
export function systemReason(error: unknown): string | undefined {
  return getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1];
}

export function reasonOf(error: unknown): string {
  return systemReason(error) ?? (error as Error).message;
}
