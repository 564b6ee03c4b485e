/** Runs a stream whose reader may call `enough` to end it early. Says whether it ran to its end. */
export async function untilEnough(stream: (enough: () => never) => Promise<void>): Promise<boolean> {
  const stop = new Error("No more rows are wanted.");
  try {
    await stream(() => {
      throw stop;
    });
    return true;
  } catch (error) {
    if (error === stop) return false;
    throw error;
  }
}
