// A Zarr v2 or v3 array in a store.
import { Chain } from "./chain.js";
import type { ArrayDescription, ChunkGrid, Opened, Request } from "./description.js";
import type { Chunk, DataType } from "./elements.js";
import { ZcodecsError } from "./error.js";
import { type Bytes, asBytes } from "./instance.js";
import { type Node, type OpenOptions, ZarrNode, documentsIn, openNode, readDocuments } from "./node.js";
import { type Fetch, type RequestOptions, type Store, fetchFrom } from "./stores.js";
import { abortable } from "./tasks.js";

/** Along one axis: a range with or without a step, one index, any indices in any order, or null for all. */
export type Indices = [start: number, end: number, step?: number] | number | { indices: ArrayLike<number> } | null;

export class ZarrArray extends ZarrNode {
  readonly nodeType = "array";
  readonly shape: number[];
  readonly chunkGrid: ChunkGrid;
  readonly dataType: DataType;
  /** In Zarr v2 they are those of the attribute `_ARRAY_DIMENSIONS`. */
  readonly dimensionNames: (string | null)[] | null;
  /** The codecs, bound to the first chunk. Only in a rectilinear grid do others differ. */
  readonly chain: Chain;
  readonly #opened: Opened;
  readonly #binding: Node["binding"];
  readonly #fetch: Fetch;

  /** Use `ZarrArray.open`. */
  constructor(node: Node, fetch: Fetch) {
    super(node);
    if (!node.array) throw new ZcodecsError("Config", "the metadata describes a group, not an array: use ZarrGroup.open");
    const array = node.description.array as ArrayDescription;
    this.shape = array.shape;
    this.chunkGrid = array.chunkGrid;
    this.dataType = array.dataType;
    this.dimensionNames = array.dimensionNames;
    this.chain = new Chain(node.array, node.binding);
    this.#opened = node.array;
    this.#binding = node.binding;
    this.#fetch = fetch;
  }

  /** Opens the array at the root of `store`. */
  static async open(store: Store, { registry, signal }: OpenOptions = {}): Promise<ZarrArray> {
    const fetch = fetchFrom(store);
    return new ZarrArray(await openNode(await readDocuments(documentsIn(fetch, signal)), registry), fetch);
  }

  /** Takes the text of a `zarr.json` or a `.zarray`. Without a store, no chunk is stored. */
  static async fromMetadata(json: string | Bytes, store: Store = new Map(), { registry }: OpenOptions = {}): Promise<ZarrArray> {
    const bytes = typeof json === "string" ? new TextEncoder().encode(json) : asBytes(json).slice();
    return new ZarrArray(await openNode([bytes], registry), fetchFrom(store));
  }

  /** The key of a chunk, such as `c/1/2`. */
  chunkKey(coordinates: number[]): string {
    return this.#opened.describeChunk(coordinates).key;
  }

  /** The codecs, bound to the shape of one chunk. */
  chainAt(coordinates: number[]): Chain {
    return new Chain(this.#opened, this.#binding, coordinates);
  }

  /** Reads every combination of the axes' indices, or everything. Chunks that are not stored give the fill value. */
  async read(selection: Indices[] = this.shape.map(() => null), { signal }: RequestOptions = {}): Promise<Chunk> {
    const axes = selection.map((axis, number) => {
      if (axis === null) return [0, this.shape[number] ?? 0];
      if (Array.isArray(axis)) return axis.length === 3 && axis[2] === undefined ? axis.slice(0, 2) : axis;
      return typeof axis === "object" && axis.indices ? { indices: Array.from(axis.indices) } : axis;
    });
    return this.#read({ axes }, signal);
  }

  /** Reads single elements. Each axis has a list, with one index for each point. */
  async readPoints(axes: ArrayLike<number>[], { signal }: RequestOptions = {}): Promise<Chunk> {
    return this.#read({ points: axes.map((indices) => Array.from(indices)) }, signal);
  }

  #read(request: Request, signal?: AbortSignal): Promise<Chunk> {
    return abortable(signal, (ended) => this.#opened.read(request, this.#fetch, ended));
  }
}
