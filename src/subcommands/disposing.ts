import type { Access } from "../warehouse/warehouse.ts";

/** Disposes of a plan or a diff after the work, even a cancelled one. Failing to must not hide how the work went. */
export async function disposing<T>(
  access: Access,
  handle: { dispose(access: Access): Promise<void> },
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work();
  } finally {
    await handle.dispose({ ...access, signal: new AbortController().signal }).catch(() => {});
  }
}
