/** worker.ts, which the build puts beside the rest of the bundle. */
export const workerFile: URL = new URL("./embedded-worker.mjs", import.meta.url);
