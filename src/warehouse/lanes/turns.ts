import { cancelled } from "../interruptions.ts";

/** Runs work one piece at a time, in order of arrival. Work that is aborted while it waits leaves at once. */
export class Turns {
  private last: Promise<unknown> = Promise.resolve();

  take<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      const leave = (): void => reject(cancelled());
      if (signal?.aborted) return leave();
      signal?.addEventListener("abort", leave);
      this.last = this.last
        .then(async () => {
          signal?.removeEventListener("abort", leave);
          if (!signal?.aborted) resolve(await work());
        })
        .catch(reject);
    });
  }
}
