// How one stored chunk is laid out: as a pipeline's bytes, or as a shard of them.
import type { FileName } from "../files.js";
import { type Registry, type Side, ownCodec } from "../own-codecs.js";
import { product } from "./grid.js";
import { type Codec, Pipeline, moduleOf } from "./pipeline.js";
import { axesOf, expect, extensionOf, objectOf } from "./unusual.js";

export interface Layout {
  /** Of the chunk, or of a shard's inner chunks. */
  pipeline: Pipeline;
  /** A shard's index, which has an offset and a length for each inner chunk. */
  index?: Pipeline;
  isIndexFirst?: boolean;
}

/** The defaults of the limits `codecs`, halved for a shard's two lists, and `inner_chunks`. */
const MOST_CODECS = 31;
const MOST_INNER_CHUNKS = 1 << 24;

export function codecsOf(list: unknown): Codec[] {
  expect(Array.isArray(list) && list.length <= MOST_CODECS);
  return list.map(extensionOf).map(([name, configuration]) => ({ name, configuration }));
}

/** A shard is ordinary if it is the only codec, and holds no shards. */
function shardOf(codecs: Codec[], registry: Registry): Record<string, unknown> | undefined {
  if (codecs.length !== 1 || codecs[0].name !== "sharding_indexed" || ownCodec(registry, codecs[0].name)) return undefined;
  return objectOf(codecs[0].configuration, "chunk_shape", "codecs", "index_codecs", "index_location");
}

export function modulesOf(codecs: Codec[], registry: Registry): FileName[] {
  const shard = shardOf(codecs, registry);
  const all = shard ? [...codecsOf(shard.codecs), ...codecsOf(shard.index_codecs)] : codecs;
  return all.flatMap((codec) => moduleOf(codec, registry) ?? []);
}

function bind(codecs: Codec[], chunk: Side, registry: Registry): Pipeline {
  const pipeline = new Pipeline(chunk, registry);
  for (const codec of codecs) pipeline.add(codec);
  expect(pipeline.hasSerializer);
  return pipeline;
}

/** The codecs' modules must have been loaded. */
export function layoutOf(codecs: Codec[], chunk: Side, registry: Registry): Layout {
  const shard = shardOf(codecs, registry);
  if (!shard) return { pipeline: bind(codecs, chunk, registry) };
  const [shape, { index_location: location = "end" }] = [axesOf(shard.chunk_shape, 1, chunk.shape.length), shard];
  const counts = axesOf(
    chunk.shape.map((length, axis) => length / shape[axis]),
    1,
  );
  expect(product(counts) <= MOST_INNER_CHUNKS && (location === "start" || location === "end"));
  const index = bind(codecsOf(shard.index_codecs), { shape: [...counts, 2], dataType: "uint64", itemSize: 8 }, registry);
  expect(index.size);
  return { pipeline: bind(codecsOf(shard.codecs), { ...chunk, shape }, registry), index, isIndexFirst: location === "start" };
}

/**
 * Zarr v2's filters and compressor as a v3 list. `numpyType` is the array's, and `bytes` stores the last type that a
 * filter names. A filter that would take its bytes for another type than they have is not ordinary.
 */
export function fromV2(codecs: Codec[], chunk: Side, numpyType: string, registry: Registry): Codec[] {
  const [pipeline, list] = [new Pipeline(chunk, registry), [] as Codec[]];
  const add = (codec: Codec): void => pipeline.add(list[list.push(codec) - 1]);
  const endArray = (): void => {
    if (!pipeline.hasSerializer) add({ name: "bytes", configuration: { endian: numpyType[0] === ">" ? "big" : "little" } });
  };
  expect(!ownCodec(registry, "bytes") && !ownCodec(registry, "transpose"));
  for (const codec of codecs) {
    const { kind, numpyTypes } = pipeline.describe(codec);
    if (kind === "bytes_to_bytes") endArray();
    if (numpyTypes) {
      expect(numpyTypes[0] === numpyType && numpyTypes[1]);
      numpyType = numpyTypes[1];
    }
    add(codec);
  }
  endArray();
  return list;
}
