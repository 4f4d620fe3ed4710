// Reading regions of a Zarr v2 or v3 array from a store.
import { Binding, Chain, type ChunkSource, type Region, forEachConcurrently } from "./chain.js";
import { type Chunk, type DataType, type Elements, type TypedArray, typed } from "./elements.js";
import { MAX_BYTES, ZcodecsError } from "./error.js";
import { type Bytes, asBytes, load, parseJson } from "./module.js";
import { type Store, boundsOf } from "./stores.js";

function product(lengths: number[]): number {
  return lengths.reduce((a, b) => a * b, 1);
}

/** Every index from the starts of `region` up to its ends, in C order. */
function* indexesOf(region: Region, prefix: number[] = []): Generator<number[]> {
  if (prefix.length === region.length) return yield prefix;
  const [start, end] = region[prefix.length];
  for (let index = start; index < end; index++) yield* indexesOf(region, [...prefix, index]);
}

/** Calls `copy` for each row of `window`, with its offsets there and in the enclosing `shape`. */
function forEachRow(window: Region, shape: number[], copy: (from: number, to: number, count: number) => void): void {
  const [first, end] = window.at(-1) ?? [0, 1];
  let from = 0;
  for (const index of indexesOf(window.slice(0, -1))) {
    copy(from, index.reduce((offset, step, axis) => (offset + step) * shape[axis + 1], 0) + first, end - first);
    from += end - first;
  }
}

function sourceOf(store: Store, key: `/${string}`): ChunkSource {
  let whole: ReturnType<Store["get"]>;
  return async (range) => {
    if (range && store.getRange) return store.getRange(key, range);
    const bytes = await (whole ??= store.get(key));
    return range ? bytes?.subarray(...boundsOf(range, bytes.length)) : bytes;
  };
}

export class ZarrArray {
  readonly zarrFormat: 2 | 3;
  readonly shape: number[];
  readonly dataType: DataType;
  readonly dimensionNames: (string | null)[] | null;
  /** The codecs, bound to a chunk. */
  readonly chain: Chain;
  readonly #binding: Binding;
  readonly #store: Store;

  private constructor(binding: Binding, store: Store) {
    this.#binding = binding;
    this.#store = store;
    this.chain = new Chain(binding);
    ({
      zarrFormat: this.zarrFormat,
      shape: this.shape,
      dataType: this.dataType,
      dimensionNames: this.dimensionNames,
    } = binding.description);
  }

  /** Opens the array at the root of `store`. */
  static async open(store: Store): Promise<ZarrArray> {
    const metadata = (await store.get("/zarr.json")) ?? (await store.get("/.zarray"));
    if (!metadata) throw new ZcodecsError("Config", "found neither a zarr.json nor a .zarray");
    return ZarrArray.fromMetadata(metadata, store);
  }

  /** Takes the text of a `zarr.json` or a `.zarray`. Without a store, no chunk is stored. */
  static async fromMetadata(json: string | Bytes, store: Store = new Map()): Promise<ZarrArray> {
    const bytes = typeof json === "string" ? new TextEncoder().encode(json) : asBytes(json).slice();
    return new ZarrArray(new Binding(await load("chain"), "open_array", bytes), store);
  }

  /** The attributes in `zarr.json`, as text: real ones hold `NaN` and integers that `JSON.parse` would round. */
  get attributesJson(): string {
    return this.#binding.description.attributes;
  }

  /** The key of a chunk, such as `c/1/2`. */
  chunkKey(coordinates: number[]): string {
    return this.#binding.use((wasm) => parseJson(wasm.request("chunk_key", { coordinates })));
  }

  /** Reads a region, or everything. Chunks that are not stored give the fill value. */
  async read(region: Region = this.shape.map((length) => [0, length])): Promise<Chunk> {
    const shape = this.#checkedShape(region);
    const { itemSize, shape: chunkShape } = this.chain;
    const bytes = new Uint8Array(product(shape) * (itemSize ?? 0));
    const list = new Array<string | Uint8Array>(itemSize === null ? product(shape) : 0);
    const chunks: Region = region.map(([start, end], axis) => [
      Math.floor(start / chunkShape[axis]),
      Math.ceil(end / chunkShape[axis]),
    ]);

    await forEachConcurrently(shape.includes(0) ? [] : indexesOf(chunks), async (coordinates) => {
      const origin = coordinates.map((coordinate, axis) => coordinate * chunkShape[axis]);
      const overlapFrom = (starts: number[]): Region =>
        region.map(([start, end], axis) => [
          Math.max(start, origin[axis]) - starts[axis],
          Math.min(end, origin[axis] + chunkShape[axis]) - starts[axis],
        ]);
      const data = await this.#readInChunk(coordinates, overlapFrom(origin));
      const window = overlapFrom(region.map(([start]) => start));
      if (itemSize === null) {
        forEachRow(window, shape, (from, to, count) => {
          for (let step = 0; step < count; step++) list[to + step] = data[from + step] as string | Uint8Array;
        });
      } else {
        const part = asBytes(data as TypedArray);
        forEachRow(window, shape, (from, to, count) =>
          bytes.set(part.subarray(from * itemSize, (from + count) * itemSize), to * itemSize),
        );
      }
    });
    return { data: itemSize === null ? (list as Elements) : typed(bytes.buffer, this.dataType), shape };
  }

  async #readInChunk(coordinates: number[], region: Region): Promise<Elements> {
    const key = this.chunkKey(coordinates);
    try {
      return (await this.chain.readRegion(region, sourceOf(this.#store, `/${key}`))).data;
    } catch (cause) {
      throw cause instanceof ZcodecsError ? new ZcodecsError(cause.kind, `chunk ${key}: ${cause.message}`) : cause;
    }
  }

  #checkedShape(region: Region): number[] {
    const fits = ([start, end]: Region[0], axis: number): boolean =>
      Number.isSafeInteger(start) && Number.isSafeInteger(end) && 0 <= start && start <= end && end <= this.shape[axis];
    const written = `the region ${JSON.stringify(region)}`;
    if (region.length !== this.shape.length || !region.every(fits)) {
      throw new ZcodecsError("Usage", `${written} does not lie in the shape ${JSON.stringify(this.shape)}`);
    }
    const shape = region.map(([start, end]) => end - start);
    if (product(shape) * (this.chain.itemSize ?? 8) > MAX_BYTES) {
      throw new ZcodecsError("Limit", `${written} is past the limit of ${MAX_BYTES} bytes: read it in parts`);
    }
    return shape;
  }
}
