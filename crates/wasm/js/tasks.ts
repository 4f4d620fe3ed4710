// Running the requests of one read side by side, and ending them together.

/** So many chunks are on their way at once, with so many ranges each. More would only queue in the store. */
export const CHUNKS_AT_ONCE = 16;
export const RANGES_AT_ONCE = 16;

/** Runs `work` on each item, on at most `limit` at a time. It fails as soon as one does, and then starts no more. */
export async function atOnce<T>(items: Iterable<T>, limit: number, work: (item: T) => Promise<unknown>): Promise<void> {
  // A loop that fails closes the generator, which ends the other loops.
  const rest = (function* (): Generator<T> {
    yield* items;
  })();
  const loop = async (): Promise<void> => {
    for (const item of rest) await work(item);
  };
  await Promise.all(Array.from({ length: limit }, loop));
}

/** Ends when `signal` does, even if `work` is stuck. The signal that `work` gets stops what is left after a failure. */
export async function abortable<T>(signal: AbortSignal | undefined, work: (ended: AbortSignal) => Promise<T>): Promise<T> {
  signal?.throwIfAborted();
  const ended = new AbortController();
  let abort = (): void => {};
  try {
    return await new Promise<T>((resolve, reject) => {
      signal?.addEventListener("abort", (abort = () => reject(signal.reason)));
      work(ended.signal).then(resolve, reject);
    });
  } catch (error) {
    ended.abort();
    throw error;
  } finally {
    signal?.removeEventListener("abort", abort);
  }
}
