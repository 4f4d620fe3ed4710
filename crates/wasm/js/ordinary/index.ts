// Opens and reads ordinary arrays in JavaScript, so that only their codecs are downloaded. The array layer of the Rust
// library does the same for all arrays, but with no codec and no parser it is already 140 KB, gzipped.
import type { ArrayDescription, Description, Opened, Request } from "../description.js";
import { type Chunk, typed } from "../elements.js";
import { MAX_BYTES, ZcodecsError } from "../error.js";
import { type JsonObject, membersOf, parseExactly, parseObject, stringifyExactly, textOf } from "../json.js";
import { load } from "../module.js";
import type { Registry } from "../own-codecs.js";
import type { Fetch } from "../stores.js";
import { CHUNKS_AT_ONCE, atOnce } from "../tasks.js";
import { cellAt, product } from "./grid.js";
import { type Layout, fromV2, layoutOf, modulesOf } from "./layout.js";
import { type ArrayMetadata, readMetadata } from "./metadata.js";
import { readChunk } from "./read.js";
import { type Selection, select } from "./selection.js";
import { expect } from "./unusual.js";
import { type Decoded, allocate, copy } from "./values.js";

/** What the chunks in hand may take together, stored and decoded. It is `DEFAULT_MEMORY` in Rust. */
const MEMORY = 512 << 20;

let arrays = 0;

class OrdinaryArray implements Opened {
  readonly #number = arrays++;
  readonly #metadata: ArrayMetadata;
  readonly #registry: Registry;
  /** By the chunk's shape. */
  readonly #layouts = new Map<string, Layout>();
  readonly #largest: Layout;

  constructor(
    readonly description: Description,
    metadata: ArrayMetadata,
    registry: Registry,
  ) {
    [this.#metadata, this.#registry] = [metadata, registry];
    const lengths = metadata.grid.map((edges) => [...new Set(edges.map(({ length }) => length))].sort((a, b) => b - a));
    const largest = lengths.map(([length]) => length);
    this.#largest = this.#layoutOf(largest);
    // As in Rust, the codecs must suit each length along each axis.
    lengths.forEach((all, axis) => all.forEach((length) => this.#layoutOf(largest.with(axis, length))));
  }

  #layoutOf(shape: number[]): Layout {
    const { codecs, dataType, itemSize } = this.#metadata;
    const layout = this.#layouts.get(`${shape}`) ?? layoutOf(codecs, { shape, dataType, itemSize }, this.#registry);
    this.#layouts.set(`${shape}`, layout);
    return layout;
  }

  describeChunk(coordinates: number[]): { key: string; shape: number[] } {
    const { grid, prefix, separator } = this.#metadata;
    if (coordinates.length !== grid.length) {
      throw new ZcodecsError("Usage", `a chunk has ${grid.length} coordinates, not ${coordinates.length}`);
    }
    if (!Array.from(coordinates).every((number) => Number.isSafeInteger(number) && number >= 0)) {
      throw new ZcodecsError("Usage", `a chunk's coordinates must be integers from 0, not [${coordinates.join(", ")}]`);
    }
    const shape = grid.map((edges, axis) => cellAt(edges, "number", coordinates[axis]).length);
    return { key: [...prefix, ...coordinates].join(separator) || "0", shape };
  }

  async read(request: Request, fetch: Fetch, ended: AbortSignal): Promise<Chunk> {
    const { shape: extents, grid, dataType, itemSize, fillValue } = this.#metadata;
    const [selection, shape] = select(request, extents);
    const size = selection.count * (itemSize ?? 8);
    if (size > MAX_BYTES) throw new ZcodecsError("Limit", `the selection's size is ${size}, past the limit of ${MAX_BYTES}`);

    const [values, fill] = [allocate(selection.count, itemSize), { data: fillValue, strides: grid.map(() => 0), first: 0 }];
    const put = (part: Selection, decoded: Decoded = fill): void => {
      ended.throwIfAborted();
      copy(decoded, part, values, itemSize);
    };
    const fitting = Math.floor(MEMORY / (2 * product(this.#largest.pipeline.chunk.shape) * (itemSize ?? 16)));
    await atOnce(selection.split(grid), Math.max(1, Math.min(fitting, CHUNKS_AT_ONCE)), ([coordinates, part]) => {
      const { key, shape } = this.describeChunk(coordinates);
      const [layout, indexKey] = [this.#layoutOf(shape), `${this.#number}/${key}`];
      return readChunk({
        layout,
        selection: part,
        place: `chunk ${key}`,
        indexKey,
        fetch: (range) => fetch(key, range, ended),
        put,
      });
    });
    return { data: Array.isArray(values) ? (values as string[]) : typed(values.buffer as ArrayBuffer, dataType), shape };
  }
}

/** As in Rust, names that do not fit the axes count as none. */
function namesOf(names: unknown, rank: number): (string | null)[] | null {
  const fit = Array.isArray(names) && names.length === rank && names.every((name) => name === null || typeof name === "string");
  return fit ? names : null;
}

/**
 * Takes a node's document, and its `.zattrs` if it has one. A group gives only its description. It throws a
 * `ZcodecsError` that is not for users if anything is wrong or unusual.
 */
export async function openOrdinary(documents: Uint8Array[], registry: Registry): Promise<Opened | Description> {
  const [members, v2Attributes] = [membersOf(textOf(documents[0])), documents[1]?.length ? textOf(documents[1]).trim() : "{}"];
  const zarrFormat = members.get("zarr_format") === "2" ? 2 : 3;
  const attributes = zarrFormat === 2 ? v2Attributes : (members.get("attributes")?.replace(/^null$/, "{}") ?? "{}");
  expect(zarrFormat === 2 || documents.length === 1);
  const { _ARRAY_DIMENSIONS: v2Names } = parseObject(attributes);
  // These two can be huge, and neither needs to be understood.
  members.delete("attributes");
  if (members.get("node_type") === '"group"') members.delete("consolidated_metadata");
  const metadata = readMetadata(parseExactly(`{${[...members].map(([key, text]) => `${JSON.stringify(key)}:${text}`)}}`));
  if (!metadata) return { zarrFormat, attributes, array: null };

  await Promise.all(modulesOf(metadata.codecs, registry).map(load));
  const { shape, chunkGrid, dataType, itemSize, numpyType } = metadata;
  const chunk = { shape: metadata.grid.map(([{ length }]) => length), dataType, itemSize };
  const codecs = numpyType ? fromV2(metadata.codecs, chunk, numpyType, registry) : metadata.codecs;
  const listed = codecs.map(({ name, configuration }) =>
    Object.keys(configuration).length > 0 ? { name, configuration } : { name },
  );
  const names = numpyType ? v2Names : metadata.dimensionNames;
  // A copy, which has plain numbers, and which users may change.
  const array = JSON.parse(stringifyExactly({ shape, chunkGrid, dataType, itemSize, codecs: listed, names })) as JsonObject;
  const { names: plainNames, ...facts } = array;
  const described = { ...facts, dimensionNames: namesOf(plainNames, shape.length) } as ArrayDescription;
  return new OrdinaryArray({ zarrFormat, attributes, array: described }, { ...metadata, codecs }, registry);
}
