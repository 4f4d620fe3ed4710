// Reads the part of a selection that lies in one stored chunk, from only the bytes that it needs.
import { MAX_BYTES, ZcodecsError, within } from "../error.js";
import { DEFAULTS } from "../module.js";
import { RANGES_AT_ONCE, atOnce } from "../tasks.js";
import { dot, product, regular, stridesOf } from "./grid.js";
import type { Layout } from "./layout.js";
import { PADDING_BYTES, type Pipeline } from "./pipeline.js";
import { type Selection, spanOf } from "./selection.js";
import { type Identity, MAX_GAP, type Piece, Replaced, Stored, coalesce } from "./stored.js";
import { type Decoded, inOrder } from "./values.js";

/** As in Rust: a busier writer makes a read an error, not a hang. */
const MOST_RESTARTS = 3;
/** For all arrays together: the indexes of 64 shards of 32^3 inner chunks. */
const INDEX_BYTES = 32 << 20;
/** A shard that decodes to more is fetched in parts even if all is wanted, so that it is not held in memory at once. */
const WHOLE_SHARD_BYTES = 128 << 20;
/** The offset and the length of an inner chunk that is not stored (`sharding_indexed`, "Binary shard format"). */
const EMPTY = 2n ** 64n - 1n;

interface Index {
  entries: BigUint64Array;
  identity: Identity;
}

/** The least recently used comes first. */
const indexes = new Map<string, Index>();
let indexBytes = 0;

function keepIndex(key: string, index?: Index): void {
  // An entry's key and objects are counted as 256 bytes.
  const cost = (kept?: Index): number => (kept ? kept.entries.byteLength + 256 : 0);
  indexBytes += cost(index) - cost(indexes.get(key));
  indexes.delete(key);
  if (index) indexes.set(key, index);
  while (indexBytes > INDEX_BYTES) keepIndex(indexes.keys().next().value as string);
}

export interface ChunkTask {
  layout: Layout;
  selection: Selection;
  /** What errors call the chunk. */
  place: string;
  /** Sets its index apart from those of all other chunks and arrays. */
  indexKey: string;
  fetch: Stored["fetch"];
  /** Puts elements among the values. Without any, it puts the fill value. */
  put(selection: Selection, decoded?: Decoded): void;
}

/** One try at a chunk, which ends if the object is replaced. */
class Attempt {
  readonly #task: ChunkTask;
  readonly #pipeline: Pipeline;
  readonly #stored: Stored;

  constructor(task: ChunkTask) {
    [this.#task, this.#pipeline, this.#stored] = [task, task.layout.pipeline, new Stored(task.fetch)];
  }

  /** Says whether the chunk is stored. */
  async read(): Promise<boolean> {
    const [{ selection, layout }, pipeline, stored] = [this.#task, this.#pipeline, this.#stored];
    if (layout.index) return this.#readShard(layout.index);
    if (pipeline.isRaw && selection.count < product(pipeline.chunk.shape)) {
      const isStored = await this.#fetchPieces(this.#rawPieces(selection, 0));
      if (stored.identity.size !== undefined) pipeline.checkSize(stored.identity.size);
      return isStored;
    }
    const bytes = await stored.get();
    if (bytes) await pipeline.decode(bytes, selection, (decoded) => this.#put(selection, decoded));
    return !!bytes;
  }

  #put(selection: Selection, decoded?: Decoded): void {
    this.#stored.checkCurrent();
    this.#task.put(selection, decoded);
  }

  /** Cuts an uncompressed chunk into contiguous blocks that are no longer than the gaps which a request may span. */
  #rawPieces(selection: Selection, offset: number): Piece[] {
    const [pipeline, strides] = [this.#pipeline, this.#pipeline.strides as number[]];
    const [{ shape }, itemSize] = [pipeline.chunk, pipeline.chunk.itemSize as number];
    const block = shape.map((length, axis) => Math.max(1, Math.min(length, Math.floor(MAX_GAP / itemSize / strides[axis]))));
    return Array.from(selection.split(regular(block)), ([cell, part]) => {
      const corner = cell.map((number, axis) => number * block[axis]);
      const [origin, [first, end]] = [dot(corner, strides), spanOf(part, strides)];
      const use: Piece["use"] = async (bytes) => this.#put(part, pipeline.elementsFrom(first, bytes));
      return { offset: offset + (origin + first) * itemSize, length: (end - first) * itemSize, use };
    });
  }

  async #readShard(index: Pipeline): Promise<boolean> {
    const [{ selection, indexKey }, { shape, itemSize }, stored] = [this.#task, this.#pipeline.chunk, this.#stored];
    const [parts, counts] = [[...selection.split(regular(shape))], index.chunk.shape.slice(0, -1)];
    const wantsAll = parts.length === product(counts) && parts.length * product(shape) * (itemSize ?? 16) <= WHOLE_SHARD_BYTES;
    const kept = wantsAll ? undefined : indexes.get(indexKey);
    if (wantsAll && !(await stored.get())) return false;

    if (kept) [stored.state, stored.identity] = ["assumed", kept.identity];
    const entries = kept?.entries ?? (await this.#fetchIndex(index));
    if (!entries) return false;
    const pieces = this.#innerPieces(parts, entries, stridesOf(counts));
    // A kept index that needs no bytes would never be checked, and the shard may have gained inner chunks.
    if (kept && pieces.length === 0) throw new Replaced();
    await this.#fetchPieces(pieces);
    keepIndex(indexKey, stored.isVersioned ? { entries, identity: stored.identity } : undefined);
    return true;
  }

  async #fetchIndex(index: Pipeline): Promise<BigUint64Array | undefined> {
    const length = index.size as number;
    const bytes = await this.#stored.get(this.#task.layout.isIndexFirst ? { offset: 0, length } : { suffixLength: length });
    const entriesOf = (decoded: Decoded): BigUint64Array =>
      new BigUint64Array(inOrder(decoded, index.chunk.shape, 8).slice().buffer);
    return bytes && index.decode(bytes, undefined, entriesOf).catch(within("index"));
  }

  /** Fills the inner chunks that are not stored, and says what the others need. */
  #innerPieces(parts: [number[], Selection][], entries: BigUint64Array, strides: number[]): Piece[] {
    const [pipeline, { size = Number.MAX_SAFE_INTEGER }] = [this.#pipeline, this.#stored.identity];
    const { shape, itemSize } = pipeline.chunk;
    // Entries may share bytes, so a small shard could otherwise have one long range read without end.
    const usual = 2 * product(shape) * (itemSize ?? 0) + 1024;
    let allowance = itemSize === null ? MAX_BYTES : PADDING_BYTES;
    return parts.flatMap(([cell, part]) => {
      const at = 2 * dot(cell, strides);
      const place = (error: unknown): never => within(`inner chunk [${cell.join(", ")}]`)(error);
      if (entries[at] === EMPTY && entries[at + 1] === EMPTY) return this.#put(part) ?? [];
      const [offset, length] = [Number(entries[at]), Number(entries[at + 1])];
      try {
        if (offset + length > size) {
          throw new ZcodecsError("Corrupt", `the index gives ${entries[at + 1]} bytes at ${entries[at]}, past the shard's end`);
        }
        if ((allowance -= Math.max(0, length - usual)) < 0) {
          throw new ZcodecsError("Limit", "the lengths in the index go past the limit on padding");
        }
        pipeline.checkSize(length);
      } catch (error) {
        place(error);
      }
      if (pipeline.isRaw) return this.#rawPieces(part, offset);
      return { offset, length, use: (bytes) => pipeline.decode(bytes, part, (decoded) => this.#put(part, decoded)).catch(place) };
    });
  }

  /** Says whether the object is stored. */
  async #fetchPieces(pieces: Piece[]): Promise<boolean> {
    const fetch = async ({ offset, length, pieces }: ReturnType<typeof coalesce>[0]): Promise<boolean> => {
      // No store can be asked for no bytes.
      const bytes = await this.#stored.get({ offset, length: Math.max(length, 1) });
      if (bytes && bytes.length < length) {
        throw new ZcodecsError("Truncated", `ends before the ${length} bytes at ${offset} that the read needs`);
      }
      const use = (piece: Piece): Promise<void> =>
        piece.use((bytes as Uint8Array).subarray(piece.offset - offset).subarray(0, piece.length));
      // Two for each worker, so that none waits for this thread.
      if (bytes) await atOnce(pieces, Math.max(1, 2 * (DEFAULTS.workers?.count ?? 0)), use);
      return !!bytes;
    };
    const requests = coalesce(pieces);
    // A first request goes alone, since its reply may be all of the chunk, or that there is none.
    if (this.#stored.state !== "stored" && !(await fetch(requests.shift() as (typeof requests)[0]))) return false;
    await atOnce(requests, RANGES_AT_ONCE, fetch);
    return true;
  }
}

export async function readChunk(task: ChunkTask): Promise<void> {
  for (let restarts = 0; restarts <= MOST_RESTARTS; restarts++) {
    try {
      if (!(await new Attempt(task).read())) task.put(task.selection);
      return;
    } catch (error) {
      if (!(error instanceof Replaced)) within(task.place)(error);
      keepIndex(task.indexKey);
    }
  }
  throw new ZcodecsError("Changed", `${task.place}: keeps changing while it is read`);
}
