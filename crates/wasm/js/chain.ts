// A whole chain of codecs, bound to chunks of one shape and data type.
import { Binding } from "./binding.js";
import type { ArrayDescription, Opened } from "./description.js";
import { type Chunk, type DataType, type Elements, readElements, writeElements } from "./elements.js";
import { type Bytes, asBytes, request } from "./instance.js";
import { load } from "./module.js";
import type { Registry } from "./own-codecs.js";
import type { CodecMetadata } from "./rare.js";
import type { ByteRange, Fetch } from "./stores.js";
import { abortable } from "./tasks.js";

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

export class Chain {
  /** The shape of a chunk. */
  readonly shape: number[];
  readonly dataType: DataType;
  /** The bytes in one element, or null if elements vary in length. */
  readonly itemSize: number | null;
  /** The codecs in Zarr v3's spelling. */
  readonly codecs: CodecMetadata[];
  readonly #binding: () => Binding;
  readonly #chunk: { coordinates: number[] };

  /** Use `Chain.create`, or the `chain` of a `ZarrArray`. */
  constructor(opened: Opened, binding: () => Binding, coordinates?: number[]) {
    const array = opened.description.array as ArrayDescription;
    ({ dataType: this.dataType, itemSize: this.itemSize, codecs: this.codecs } = array);
    this.#binding = binding;
    this.#chunk = { coordinates: coordinates?.slice() ?? array.shape.map(() => 0) };
    this.shape = opened.describeChunk(this.#chunk.coordinates).shape;
  }

  static async create({ fillValue, registry, ...options }: ChainOptions): Promise<Chain> {
    // JSON.stringify refuses a bigint, and turns NaN and the infinities into null.
    const isSpecial = typeof fillValue === "number" && !Number.isFinite(fillValue);
    const fill = typeof fillValue === "bigint" ? `${fillValue}` : JSON.stringify(isSpecial ? `${fillValue}` : fillValue);
    const json = JSON.stringify(options).replace(/}$/, () => (fill ? `,"fillValue":${fill}}` : "}"));
    const binding = new Binding(await load("chain"), "open_chain", [new TextEncoder().encode(json)], registry);
    return new Chain(binding, () => binding);
  }

  decode(encoded: Bytes): Chunk {
    const call = request("chunk_decode", this.#chunk, [asBytes(encoded)]);
    return { data: this.#binding().use((wasm) => readElements(wasm.call(...call), this)), shape: [...this.shape] };
  }

  encode(data: Elements): Uint8Array {
    const call = request("chunk_encode", this.#chunk, writeElements(data, this));
    return this.#binding().use((wasm) => wasm.call(...call).slice());
  }

  /** Reads a region of one chunk from only the bytes that it needs: of a shard, its index and some inner chunks. */
  async readRegion(region: Region, source: ChunkSource): Promise<Chunk> {
    const fetch: Fetch = async (_, range) => {
      const bytes = await source(range);
      return bytes && { bytes };
    };
    await load("chain");
    return abortable(undefined, (ended) => this.#binding().read({ ...this.#chunk, axes: region }, fetch, ended));
  }
}
