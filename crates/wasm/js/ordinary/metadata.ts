// Ordinary `zarr.json`, `.zarray` and `.zgroup` documents. They come from `parseExactly`, without their attributes.
import type { ChunkGrid } from "../description.js";
import type { ElementType } from "../elements.js";
import { type JsonObject, isObject } from "../json.js";
import { elementTypeOf, fillValueOf, fromNumpy, unitOf } from "./data-types.js";
import { type Edges, regular } from "./grid.js";
import { codecsOf } from "./layout.js";
import type { Codec } from "./pipeline.js";
import { axesOf, expect, extensionOf, isCount, objectOf } from "./unusual.js";
import type { Storage } from "./values.js";

export interface ArrayMetadata extends ElementType {
  shape: number[];
  chunkGrid: ChunkGrid;
  grid: Edges[];
  /** What a chunk's key has before its coordinates, and between its parts. */
  prefix: string[];
  separator: string;
  fillValue: Storage;
  codecs: Codec[];
  /** In Zarr v2, the type string. The `codecs` then lack their `bytes`. */
  numpyType?: string;
  dimensionNames: unknown;
}

/** One axis of a `rectilinear` grid: a length, or a list of lengths and of pairs of a length and a count. */
function edgesOf(value: unknown, extent: number): Edges {
  if (isCount(value, 1)) return regular([value])[0];
  expect(Array.isArray(value) && value.length > 0);
  let [number, start] = [0, 0];
  const edges = value.map((item) => {
    const [length, count] = axesOf(Array.isArray(item) ? item : [item, 1], 1, 2);
    const cell = { number, start, length };
    [number, start] = [number + count, start + count * length];
    return cell;
  });
  expect(isCount(start, extent));
  return edges;
}

function gridOf(value: unknown, shape: number[]): Pick<ArrayMetadata, "chunkGrid" | "grid"> {
  const [name, configuration] = extensionOf(value);
  const chunkGrid = { name, configuration } as ChunkGrid;
  if (name === "regular") {
    return { chunkGrid, grid: regular(axesOf(objectOf(configuration, "chunk_shape").chunk_shape, 1, shape.length)) };
  }
  const { kind, chunk_shapes: axes } = objectOf(configuration, "kind", "chunk_shapes");
  expect(name === "rectilinear" && kind === "inline" && Array.isArray(axes) && axes.length === shape.length);
  return { chunkGrid, grid: axes.map((axis, number) => edgesOf(axis, shape[number])) };
}

function separatorOf(value: unknown): string {
  expect(value === "." || value === "/");
  return value;
}

/** Zarr v3 core specification, "Array metadata". */
function readV3(document: JsonObject): ArrayMetadata {
  const keys = ["shape", "data_type", "chunk_grid", "chunk_key_encoding", "fill_value", "codecs", "dimension_names"];
  objectOf(document, "zarr_format", "node_type", "storage_transformers", ...keys);
  expect(document.node_type === "array" && JSON.stringify(document.storage_transformers ?? []) === "[]");
  const [shape, type] = [axesOf(document.shape, 0), elementTypeOf(document.data_type)];
  const [encoding, settings] = extensionOf(document.chunk_key_encoding);
  expect(encoding === "default" || encoding === "v2");
  const { separator = encoding === "v2" ? "." : "/" } = objectOf(settings, "separator");
  return {
    ...type,
    ...gridOf(document.chunk_grid, shape),
    shape,
    prefix: encoding === "v2" ? [] : ["c"],
    separator: separatorOf(separator),
    fillValue: fillValueOf(document.fill_value, type),
    codecs: codecsOf(document.codecs),
    dimensionNames: document.dimension_names,
  };
}

function v2CodecOf(value: unknown): Codec {
  expect(isObject(value));
  const { id, ...configuration } = value;
  expect(typeof id === "string");
  return { name: `numcodecs.${id}`, configuration };
}

/** Zarr v2 specification, "Metadata". It has readers ignore the keys that they do not know. */
function readV2(document: JsonObject): ArrayMetadata {
  const [{ dtype, order, compressor }, filters] = [document, document.filters ?? []];
  expect(typeof dtype === "string" && /^[<>|]/.test(dtype) && (order === "C" || order === "F") && Array.isArray(filters));
  const shape = axesOf(document.shape, 0);
  const codecs = codecsOf([...filters, ...((compressor ?? null) === null ? [] : [compressor])].map(v2CodecOf));
  // Of objects, the first codec says what they are.
  const objects = /^numcodecs\.vlen-(utf8|bytes)$/.exec(codecs[0]?.name)?.[1].replace("utf8", "string");
  const type = elementTypeOf(dtype === "|O" ? objects : fromNumpy(dtype));
  if (order === "F" && shape.length > 1)
    codecs.unshift({ name: "transpose", configuration: { order: [...shape.keys()].reverse() } });
  return {
    ...type,
    ...gridOf({ name: "regular", configuration: { chunk_shape: document.chunks } }, shape),
    shape,
    prefix: [],
    separator: separatorOf(document.dimension_separator ?? "."),
    fillValue: fillValueOf(document.fill_value ?? 0, type),
    codecs,
    numpyType: unitOf(type) === 1 ? `|${dtype.slice(1)}` : dtype,
    dimensionNames: undefined,
  };
}

/** Gives nothing for a group. */
export function readMetadata(document: JsonObject): ArrayMetadata | undefined {
  if (document.zarr_format === 2) {
    return ["shape", "chunks", "dtype"].some((key) => key in document) ? readV2(document) : undefined;
  }
  expect(document.zarr_format === 3);
  return document.node_type === "group" ? void objectOf(document, "zarr_format", "node_type") : readV3(document);
}
