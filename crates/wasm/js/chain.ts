// A whole chain of codecs, bound to chunks of one shape and data type.
import type { CodecMetadata } from "./any-codec.js";
import { type ArrayDescription, Binding } from "./binding.js";
import { type Chunk, type DataType, type Elements, readElements, writeElements } from "./elements.js";
import { type Bytes, type Module, asBytes, load, parseJson } from "./module.js";
import type { Registry } from "./own-codecs.js";
import { read } from "./read.js";
import type { ByteRange, Fetch } from "./stores.js";

/** A start and an end for each axis. */
export type Region = [start: number, end: number][];

export interface ChainOptions {
  /** As in Zarr v3 metadata. */
  codecs: CodecMetadata[];
  shape: number[];
  dataType: DataType;
  /** As in Zarr v3 metadata. The default has all its bytes zero. */
  fillValue?: unknown;
  /** Codecs of your own. */
  registry?: Registry;
}

/** Gives bytes of one stored chunk, all of them if there is no range, or nothing if it is not stored. */
export type ChunkSource = (range?: ByteRange) => Promise<Uint8Array | undefined>;

export function bindChain(module: Module, { fillValue, registry, ...options }: ChainOptions): Chain {
  // JSON.stringify refuses a bigint, and turns NaN and the infinities into null.
  const isSpecial = typeof fillValue === "number" && !Number.isFinite(fillValue);
  const fill = typeof fillValue === "bigint" ? `${fillValue}` : JSON.stringify(isSpecial ? `${fillValue}` : fillValue);
  const json = JSON.stringify(options).replace(/}$/, () => (fill ? `,"fillValue":${fill}}` : "}"));
  return new Chain(new Binding(module, "open_chain", [new TextEncoder().encode(json)], registry));
}

export function describeChunk(binding: Binding, coordinates: number[]): { key: string; shape: number[] } {
  return binding.use((wasm) => parseJson(wasm.request("chunk_describe", { coordinates })));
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
  readonly #chunk: { coordinates: number[] };

  /** Use `Chain.create`, or the `chain` of a `ZarrArray`. */
  constructor(binding: Binding, coordinates?: number[]) {
    const array = binding.description.array as ArrayDescription;
    ({ dataType: this.dataType, itemSize: this.itemSize, codecs: this.codecs } = array);
    this.#binding = binding;
    this.#chunk = { coordinates: coordinates?.slice() ?? array.shape.map(() => 0) };
    this.shape = describeChunk(binding, this.#chunk.coordinates).shape;
  }

  static async create(options: ChainOptions): Promise<Chain> {
    return bindChain(await load("chain"), options);
  }

  decode(encoded: Bytes): Chunk {
    const parts = [asBytes(encoded)];
    const data = this.#binding.use((wasm) => readElements(wasm.request("chunk_decode", this.#chunk, parts), this));
    return { data, shape: [...this.shape] };
  }

  encode(data: Elements): Uint8Array {
    const parts = writeElements(data, this);
    return this.#binding.use((wasm) => wasm.request("chunk_encode", this.#chunk, parts).slice());
  }

  /** Reads a region of one chunk from only the bytes that it needs: of a shard, its index and some inner chunks. */
  readRegion(region: Region, source: ChunkSource): Promise<Chunk> {
    const fetch: Fetch = async (_, range) => {
      const bytes = await source(range);
      return bytes && { bytes };
    };
    return read(this.#binding, { ...this.#chunk, axes: region }, fetch);
  }
}
