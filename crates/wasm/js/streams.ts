// Streaming zstd, as web streams.
import { integer } from "./error.js";
import { type Bytes, type Instance, type ModuleName, asBytes, load } from "./module.js";

/** Input goes to WebAssembly in pieces of at most this size, since a call may take only a part of it. */
const PIECE = 1 << 17;

/** Frees the state of streams that were dropped before their end. */
const abandoned = new FinalizationRegistry<() => void>((close) => close());

function lastWord(bytes: Uint8Array): number {
  return new DataView(bytes.buffer, bytes.byteOffset + bytes.length - 4).getUint32(0, true);
}

/** The state of one stream inside an instance. */
class Coder {
  readonly #wasm: Instance;
  readonly #prefix: string;
  readonly #number: number;
  #isOpen = true;

  constructor(wasm: Instance, prefix: string, settings: number[]) {
    this.#wasm = wasm;
    this.#prefix = prefix;
    this.#number = lastWord(wasm.call(`${prefix}_open`, [], ...settings));
  }

  /** Returns at most one block, and how many bytes it took. */
  push(input: Uint8Array): [Uint8Array, number] {
    const result = this.#wasm.call(`${this.#prefix}_push`, [input.subarray(0, PIECE)], this.#number);
    return [result.slice(0, -4), lastWord(result)];
  }

  finish(): Uint8Array {
    return this.#wasm.call(`${this.#prefix}_finish`, [], this.#number).slice();
  }

  readonly close = (): void => {
    // A spent instance goes to the collector as a whole.
    if (this.#isOpen && !this.#wasm.isSpent) this.#wasm.call(`${this.#prefix}_close`, [], this.#number);
    this.#isOpen = false;
  };
}

/** Not a TransformStream, which would queue all that one small input expands to. This makes a block when asked. */
abstract class ZstdStream implements ReadableWritablePair<Uint8Array, Bytes> {
  readonly readable: ReadableStream<Uint8Array>;
  readonly writable: WritableStream<Bytes>;

  constructor(module: ModuleName, prefix: string, settings: number[]) {
    const pipe = new TransformStream<Bytes, Bytes>();
    const source = pipe.readable.getReader();
    let coder: Coder | undefined;
    let input: Uint8Array = new Uint8Array();

    const step = async (output: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
      if (!coder) {
        coder = (await load(module)).use((wasm) => new Coder(wasm, prefix, settings));
        abandoned.register(source, coder.close);
      }
      for (;;) {
        if (input.length === 0) {
          const next = await source.read();
          if (next.done) break;
          input = asBytes(next.value);
        }
        const [block, taken] = coder.push(input);
        input = input.subarray(taken);
        if (block.length > 0) return output.enqueue(block);
      }
      const last = coder.finish();
      coder.close();
      if (last.length > 0) output.enqueue(last);
      output.close();
    };
    const stop = async (reason: unknown): Promise<void> => {
      coder?.close();
      await source.cancel(reason);
    };

    this.writable = pipe.writable;
    this.readable = new ReadableStream({
      pull: (output) =>
        step(output).catch(async (error: unknown) => {
          await stop(error);
          throw error;
        }),
      cancel: stop,
    });
  }
}

/** Decompresses any number of zstd frames: `response.body.pipeThrough(new ZstdDecompressionStream())`. */
export class ZstdDecompressionStream extends ZstdStream {
  /** A frame whose window is larger than `windowLimit` bytes is refused. */
  constructor({ windowLimit = 128 << 20 }: { windowLimit?: number } = {}) {
    super("stream", "decoder", [integer("windowLimit", windowLimit, 0)]);
  }
}

/** Compresses to one zstd frame. */
export class ZstdCompressionStream extends ZstdStream {
  constructor({ level = 3, checksum = true }: { level?: number; checksum?: boolean } = {}) {
    super("encode", "encoder", [integer("level", level, -(2 ** 31)), checksum ? 1 : 0]);
  }
}
