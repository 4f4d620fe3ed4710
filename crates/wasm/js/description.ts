// What is known of an array or a group once it is open, whether JavaScript or WebAssembly has read its metadata.
import type { Chunk, DataType } from "./elements.js";
import type { CodecMetadata } from "./rare.js";
import type { Fetch } from "./stores.js";

/** The `chunk_grid` of Zarr v3 metadata. */
export type ChunkGrid =
  | { name: "regular"; configuration: { chunk_shape: number[] } }
  | { name: "rectilinear"; configuration: { kind: "inline"; chunk_shapes: (number | (number | number[])[])[] } };

export interface ArrayDescription {
  shape: number[];
  chunkGrid: ChunkGrid;
  dataType: DataType;
  itemSize: number | null;
  codecs: CodecMetadata[];
  dimensionNames: (string | null)[] | null;
}

export interface Description {
  zarrFormat: 2 | 3;
  attributes: string;
  /** Null for a group. */
  array: ArrayDescription | null;
}

/** What `read` or `readPoints` is asked for. It has not been checked. */
export type Request = { axes: unknown[] } | { points: number[][] };

/** An array that is open. */
export interface Opened {
  readonly description: Description;
  describeChunk(coordinates: number[]): { key: string; shape: number[] };
  /** `ended` is aborted when the read has failed or is given up. */
  read(request: Request, fetch: Fetch, ended: AbortSignal): Promise<Chunk>;
}
