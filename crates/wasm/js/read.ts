// Fetches what a read in the module `chain` asks for. src/chain/read.rs says what that is, and decodes the replies.
import { type Chunk, type ElementType, readElements, typed } from "./elements.js";
import { type Call, parseJson, request } from "./instance.js";
import type { Session } from "./module.js";
import type { ByteRange, Fetch } from "./stores.js";
import { CHUNKS_AT_ONCE, RANGES_AT_ONCE, abortable, atOnce } from "./tasks.js";

interface Started {
  chunk: number;
  key: string;
}

class Read {
  constructor(
    readonly session: Session,
    readonly number: number,
    readonly fetch: Fetch,
    readonly ended: AbortSignal,
  ) {}

  /** Starts chunks while there is room for them, until all are finished. */
  async fetchAll(): Promise<void> {
    const running = new Set<Promise<unknown>>();
    for (;;) {
      const wasIdle = running.size === 0;
      const started = running.size < CHUNKS_AT_ONCE && (await this.#ask<Started | null>(["read_next", [], this.number]));
      if (started) {
        const chunk: Promise<unknown> = this.#fetchChunk(started).then(() => running.delete(chunk));
        // One that fails stays, and the race below passes its error on.
        chunk.catch(() => {});
        running.add(chunk);
      } else if (running.size > 0) await Promise.race(running);
      else if (wasIdle) return;
    }
  }

  async #fetchChunk({ chunk, key }: Started): Promise<void> {
    const supply = async (range: ByteRange | null): Promise<boolean> => {
      const found = await this.fetch(key, range ?? undefined, this.ended);
      const reply = found && { size: found.size, version: found.version, isVersionWeak: found.isVersionWeak };
      return this.#ask(request("read_supply", { number: this.number, chunk, range, reply }, found ? [found.bytes] : []));
    };
    for (let isFirst = true; ; isFirst = false) {
      const ranges = await this.#ask<(ByteRange | null)[]>(["read_step", [], this.number, chunk]);
      if (ranges.length === 0) return;
      // The first request goes alone, since its reply may be all of the chunk, or that there is none.
      let isWanted = !isFirst || (await supply(ranges.shift() ?? null));
      await atOnce(ranges, RANGES_AT_ONCE, async (range) => {
        if (isWanted && !(await supply(range))) isWanted = false;
      });
    }
  }

  async #ask<T>(call: Call): Promise<T> {
    // After its end, a read's number may be another's.
    this.ended.throwIfAborted();
    return parseJson<T>(await this.session.call(...call));
  }
}

/** Drives the read whose `read_open` gives `started`, and ends the session. */
export async function read(
  session: Session,
  started: Promise<Uint8Array>,
  type: ElementType,
  fetch: Fetch,
  signal: AbortSignal,
): Promise<Chunk> {
  try {
    const { number, shape } = parseJson<{ number: number; shape: number[] }>(await started);
    await abortable(signal, (ended) => new Read(session, number, fetch, ended).fetchAll()).catch(async (error: unknown) => {
      // This frees the memory, unless a trap has done so.
      await session.call("read_close", [], number).catch(() => {});
      throw error;
    });
    const bytes = await session.call("read_finish", [], number);
    return {
      data: type.itemSize === null ? readElements(bytes, type) : typed(bytes.buffer as ArrayBuffer, type.dataType),
      shape,
    };
  } finally {
    session.end();
  }
}
