// Fetches what a read asks for. src/chain/read.rs says what that is, and decodes the replies.
import type { Binding } from "./binding.js";
import { type Chunk, type ElementType, readElements } from "./elements.js";
import { type Instance, parseJson } from "./module.js";
import type { ByteRange, Fetch } from "./stores.js";

/** So many chunks are on their way at once, with so many ranges each. More would only queue in the store. */
const CHUNKS_AT_ONCE = 16;
const RANGES_AT_ONCE = 16;

interface Started {
  chunk: number;
  key: string;
}

class Read {
  readonly shape: number[];
  readonly #binding: Binding;
  readonly #fetch: Fetch;
  readonly #instance: Instance;
  readonly #number: number;
  readonly #ended = new AbortController();

  constructor(binding: Binding, selection: object, fetch: Fetch) {
    this.#binding = binding;
    this.#fetch = fetch;
    [this.#instance, { number: this.#number, shape: this.shape }] = binding.use((wasm) => {
      const opened = wasm.request("read_open", { ...selection, array: binding.number });
      return [wasm, parseJson<{ number: number; shape: number[] }>(opened)] as const;
    });
  }

  /** Starts chunks while there is room for them, until all are finished. */
  fetchAll(finished: () => void, failed: (reason: unknown) => void): void {
    let running = 0;
    const next = (): Started | null => this.#ask((wasm) => wasm.call("read_next", [], this.#number));
    const startMore = (): void => {
      for (let started; running < CHUNKS_AT_ONCE && (started = next()); running++) {
        this.#fetchChunk(started).then(finishOne).catch(failed);
      }
      if (running === 0) finished();
    };
    const finishOne = (): void => {
      running--;
      startMore();
    };
    startMore();
  }

  async #fetchChunk({ chunk, key }: Started): Promise<void> {
    const supply = async (range: ByteRange | null): Promise<boolean> => {
      const found = await this.#fetch(key, range ?? undefined, this.#ended.signal);
      const reply = found && { size: found.size, version: found.version, isVersionWeak: found.isVersionWeak };
      const request = { number: this.#number, chunk, range, reply };
      return this.#ask((wasm) => wasm.request("read_supply", request, found ? [found.bytes] : []));
    };
    for (let isFirst = true; ; isFirst = false) {
      const ranges = this.#ask<(ByteRange | null)[]>((wasm) => wasm.call("read_step", [], this.#number, chunk));
      if (ranges.length === 0) return;
      const rest = ranges.values();
      // The first request goes alone, since its reply may be all of the chunk, or that there is none.
      let isWanted = !isFirst || (await supply(rest.next().value ?? null));
      const work = async (): Promise<void> => {
        for (const range of rest) if (isWanted && !(await supply(range))) isWanted = false;
      };
      await Promise.all(ranges.slice(0, RANGES_AT_ONCE).map(work));
    }
  }

  #ask<T>(call: (wasm: Instance) => Uint8Array): T {
    // After its end, a read's number may be another's.
    this.#ended.signal.throwIfAborted();
    return this.#binding.resume((wasm) => parseJson<T>(call(wasm)), this.#instance);
  }

  values(type: ElementType): Chunk {
    const finish = (wasm: Instance): Uint8Array => wasm.call("read_finish", [], this.#number);
    const data = this.#binding.resume((wasm) => readElements(finish(wasm), type), this.#instance);
    return { data, shape: this.shape };
  }

  /** Stops the requests that are still on their way, and frees the memory. */
  giveUp(): void {
    this.#ended.abort();
    if (this.#instance.hasTrapped) return;
    this.#binding.resume((wasm) => wasm.call("read_close", [], this.#number), this.#instance);
  }
}

/** Reads `selection`, which is a request for `read_open`. */
export async function read(binding: Binding, selection: object, fetch: Fetch, signal?: AbortSignal): Promise<Chunk> {
  signal?.throwIfAborted();
  const job = new Read(binding, selection, fetch);
  let abort = (): void => {};
  try {
    await new Promise<void>((resolve, reject) => {
      signal?.addEventListener("abort", (abort = () => reject(signal.reason)));
      job.fetchAll(resolve, reject);
    });
  } catch (error) {
    job.giveUp();
    throw error;
  } finally {
    signal?.removeEventListener("abort", abort);
  }
  return job.values(binding.description.array as ElementType);
}
