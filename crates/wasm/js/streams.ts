// Compression as web streams.
import { integer } from "./error.js";
import type { FileName } from "./files.js";
import { type Bytes, type Instance, asBytes } from "./instance.js";
import { load } from "./module.js";

/** Input goes to WebAssembly in pieces of at most this size, since a call may take only a part of it. */
const PIECE = 1 << 17;

/** Frees the state of streams that were dropped before their end. */
const abandoned = /* @__PURE__ */ new FinalizationRegistry<() => void>((close) => close());

function lastWord(bytes: Uint8Array): number {
  return new DataView(bytes.buffer, bytes.byteOffset + bytes.length - 4).getUint32(0, true);
}

/** Opens a stream. The result ends in its number. */
type Opener = (wasm: Instance) => Uint8Array;

/** The state of one stream inside an instance. */
class Coder {
  readonly #wasm: Instance;
  readonly #prefix: string;
  readonly #number: number;
  #isOpen = true;

  constructor(wasm: Instance, prefix: string, open: Opener) {
    this.#wasm = wasm;
    this.#prefix = prefix;
    this.#number = lastWord(open(wasm));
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
    if (this.#isOpen && !this.#wasm.hasTrapped) this.#wasm.call(`${this.#prefix}_close`, [], this.#number);
    this.#isOpen = false;
  };
}

/** Not a TransformStream, which would queue all that one small input expands to. This makes a block when asked. */
abstract class CodingStream implements ReadableWritablePair<Uint8Array, Bytes> {
  readonly readable: ReadableStream<Uint8Array>;
  readonly writable: WritableStream<Bytes>;

  constructor(module: FileName, prefix: string, open: Opener) {
    const pipe = new TransformStream<Bytes, Bytes>();
    const source = pipe.readable.getReader();
    let coder: Coder | undefined;
    let input: Uint8Array = new Uint8Array();

    const step = async (output: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
      if (!coder) {
        coder = (await load(module)).use((wasm) => new Coder(wasm, prefix, open));
        abandoned.register(source, coder.close);
      }
      for (;;) {
        // Also with no input, since the coder may hold more than the block that it gave last.
        const [block, taken] = coder.push(input);
        input = input.subarray(taken);
        if (block.length > 0) return output.enqueue(block);
        if (input.length > 0) continue;
        const next = await source.read();
        if (next.done) break;
        input = asBytes(next.value);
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
export class ZstdDecompressionStream extends CodingStream {
  /** A frame whose window is larger than `windowLimit` bytes is refused. */
  constructor({ windowLimit = 128 << 20 }: { windowLimit?: number } = {}) {
    integer("windowLimit", windowLimit, 0);
    super("stream", "decoder", (wasm) => wasm.call("decoder_open", [], windowLimit));
  }
}

/** Compresses to one zstd frame. */
export class ZstdCompressionStream extends CodingStream {
  constructor({ level = 3, checksum = true }: { level?: number; checksum?: boolean } = {}) {
    integer("level", level, -(2 ** 31));
    super("zstd-encode", "encoder", (wasm) => wasm.call("encoder_open", [], level, checksum ? 1 : 0));
  }
}

/** As in the web's own streams, `deflate` has zlib's wrapper, and `deflate-raw` has none. */
export type StreamFormat =
  "gzip" | "deflate" | "deflate-raw" | "zstd" | "lz4-frame" | "snappy-frame" | "bz2" | "xz" | "lzma-alone";

function rustName(format: StreamFormat): Uint8Array {
  const name = String(format).trim().toLowerCase();
  return new TextEncoder().encode(name === "deflate" ? "zlib" : name === "deflate-raw" ? "deflate" : name);
}

/** Decompresses a stream of `format`, or else of the format that its magic number shows. */
export class AnyDecompressionStream extends CodingStream {
  /** A stream whose window is larger than `windowLimit` bytes is refused. */
  constructor(format?: StreamFormat, { windowLimit = 128 << 20 }: { windowLimit?: number } = {}) {
    integer("windowLimit", windowLimit, 0);
    super("formats", "format", (wasm) => wasm.call("format_decoder", format ? [rustName(format)] : [], windowLimit));
  }
}

/** Compresses to any format. The default level is that of the format's own command. */
export class AnyCompressionStream extends CodingStream {
  constructor(format: StreamFormat, { level }: { level?: number } = {}) {
    const settings = level === undefined ? [0, 0] : [1, integer("level", level, -(2 ** 31))];
    super("formats", "format", (wasm) => wasm.call("format_encoder", [rustName(format)], ...settings));
  }
}
