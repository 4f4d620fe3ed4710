// A whole chain of codecs, bound to chunks of one shape and data type.
import type { CodecMetadata } from "./any-codec.js";
import { type Chunk, type DataType, type Elements, readElements, writeElements } from "./elements.js";
import { type Bytes, type Instance, type Module, asBytes, load, parseJson } from "./module.js";
import type { ByteRange } from "./stores.js";

/** A start and an end for each axis. */
export type Region = [start: number, end: number][];

export interface ChainOptions {
  /** As in Zarr v3 metadata. */
  codecs: CodecMetadata[];
  shape: number[];
  dataType: DataType;
  /** As in Zarr v3 metadata. The default has all its bytes zero. */
  fillValue?: unknown;
}

/** Gives bytes of one stored chunk, all of them if there is no range, or nothing if it is not stored. */
export type ChunkSource = (range?: ByteRange) => Promise<Uint8Array | undefined>;

/** What src/chain/array.rs says of an array. */
export interface Description {
  zarrFormat: 2 | 3;
  shape: number[];
  chunkShape: number[];
  dataType: DataType;
  itemSize: number | null;
  codecs: CodecMetadata[];
  dimensionNames: (string | null)[] | null;
  attributes: string;
}

/** How many requests of one kind are under way at once. */
const CONCURRENCY = 16;

/** Runs `work` on each item, a few at a time, and starts no more after a failure. */
export async function forEachConcurrently<T>(items: Iterable<T>, work: (item: T) => Promise<void>): Promise<void> {
  // Leaving a loop closes the generator that all the loops share.
  const shared = (function* () {
    yield* items;
  })();
  const worker = async (): Promise<void> => {
    for (const item of shared) await work(item);
  };
  await Promise.all(Array.from({ length: CONCURRENCY }, worker));
}

/** Metadata that is opened again whenever the instance has had other metadata open since. */
export class Binding {
  readonly description: Description;
  readonly #token = Symbol();
  readonly #module: Module;
  readonly #open: (wasm: Instance) => Uint8Array;

  constructor(module: Module, opener: "open_array" | "open_chain", json: Uint8Array) {
    this.#module = module;
    this.#open = (wasm) => {
      wasm.opener = undefined;
      const description = wasm.call(opener, [json]);
      wasm.opener = this.#token;
      return description;
    };
    this.description = module.use((wasm) => parseJson(this.#open(wasm)));
  }

  use<T>(work: (wasm: Instance) => T): T {
    return this.#module.use((wasm) => {
      if (wasm.opener !== this.#token) this.#open(wasm);
      return work(wasm);
    });
  }
}

export function bindChain(module: Module, { fillValue, ...options }: ChainOptions): Chain {
  // JSON.stringify refuses a bigint, and turns NaN and the infinities into null.
  const isSpecial = typeof fillValue === "number" && !Number.isFinite(fillValue);
  const fill = typeof fillValue === "bigint" ? `${fillValue}` : JSON.stringify(isSpecial ? `${fillValue}` : fillValue);
  const json = JSON.stringify(options).replace(/}$/, () => (fill ? `,"fillValue":${fill}}` : "}"));
  return new Chain(new Binding(module, "open_chain", new TextEncoder().encode(json)));
}

export class Chain {
  /** The shape of a chunk. */
  readonly shape: number[];
  readonly dataType: DataType;
  /** The bytes in one element, or null if elements vary in length. */
  readonly itemSize: number | null;
  /** The codecs in Zarr v3's spelling. */
  readonly codecs: CodecMetadata[];
  readonly #binding: Binding;

  /** Use `Chain.create`, or the `chain` of a `ZarrArray`. */
  constructor(binding: Binding) {
    this.#binding = binding;
    ({
      chunkShape: this.shape,
      dataType: this.dataType,
      itemSize: this.itemSize,
      codecs: this.codecs,
    } = binding.description);
  }

  static async create(options: ChainOptions): Promise<Chain> {
    return bindChain(await load("chain"), options);
  }

  decode(encoded: Bytes): Chunk {
    const data = this.#binding.use((wasm) => readElements(wasm.call("chunk_decode", [asBytes(encoded)]), this));
    return { data, shape: [...this.shape] };
  }

  encode(data: Elements): Uint8Array {
    const parts = writeElements(data, this);
    return this.#binding.use((wasm) => wasm.call("chunk_encode", parts).slice());
  }

  /** Reads a region of one chunk from only the bytes that it needs: of a shard, its index and some inner chunks. */
  async readRegion(region: Region, source: ChunkSource): Promise<Chunk> {
    const shape = region.map(([start, end]) => end - start);
    const rounds: Uint8Array[][] = [];
    for (;;) {
      const request = { region, rounds: rounds.map((replies) => replies.map((reply) => reply.length)) };
      const step = this.#binding.use((wasm) => {
        const result = wasm.request("region_read", request, rounds.flat());
        const body = result.subarray(0, -1);
        return result.at(-1) ? { data: readElements(body, this) } : { needs: parseJson<(ByteRange | null)[]>(body) };
      });
      if (step.data) return { data: step.data, shape };

      const replies: (Uint8Array | undefined)[] = [];
      await forEachConcurrently(step.needs.entries(), async ([index, range]) => {
        replies[index] = await source(range ?? undefined);
      });
      if (replies.every((reply) => reply !== undefined)) {
        rounds.push(replies);
      } else if (rounds.length === 0) {
        return {
          data: this.#binding.use((wasm) => readElements(wasm.request("region_fill", { region }), this)),
          shape,
        };
      } else {
        throw new Error("the chunk was removed while it was being read");
      }
    }
  }
}
