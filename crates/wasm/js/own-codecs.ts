// Codecs that users write in JavaScript. src/chain/own has the other side.
import { type DataType, type ElementType, type Elements, readElements, writeElements } from "./elements.js";
import { type Bytes, type Host, asBytes, parseJson } from "./instance.js";

export interface CodecContext {
  /** The settings in the metadata, without Zarr v2's `id`. */
  configuration: Record<string, unknown>;
}

/** Describes the decoded chunk. */
export interface ChunkContext extends CodecContext {
  shape: number[];
  dataType: DataType;
}

/** A compressor or a checksum. */
export interface OwnCompressor {
  kind: "bytes_to_bytes";
  decode(encoded: Uint8Array, context: CodecContext): Bytes;
  encode?(decoded: Uint8Array, context: CodecContext): Bytes;
}

/** A filter on elements of a fixed size, which keeps the chunk's shape. */
export interface OwnFilter {
  kind: "array_to_array";
  /** The type that `encode` gives, in Zarr v3's spelling or NumPy's. By default it is the decoded type. */
  encodedDataType?(context: CodecContext & { dataType: DataType }): DataType;
  decode(encoded: Elements, context: ChunkContext): Elements;
  encode?(decoded: Elements, context: ChunkContext): Elements;
}

export interface OwnSerializer {
  kind: "array_to_bytes";
  decode(encoded: Uint8Array, context: ChunkContext): Elements;
  encode?(decoded: Elements, context: ChunkContext): Bytes;
}

export type OwnCodec = OwnCompressor | OwnFilter | OwnSerializer;

/** Codecs by their Zarr v3 name or Zarr v2 id. They take the place of built-in ones of the same name. */
export type Registry = Record<string, OwnCodec>;

/** An array on one side of a codec. */
export type Side = ElementType & { shape: number[] };

interface Request {
  name: string;
  configuration: Record<string, unknown> | null;
  method: "decode" | "encode" | "encodedDataType";
  /** A side that is bytes is absent. */
  chunks: { decoded?: Side; encoded?: Side };
}

/** The Rust library looks a Zarr v2 id up with this in front. */
const V2_PREFIX = "numcodecs.";

/** Each name that metadata may use, with its kind. */
export function namesOf(registry: Registry): [string, string][] {
  const entries = Object.entries(registry);
  const ids = entries.map(([name, codec]) => [V2_PREFIX + name, codec] as const);
  return [...ids, ...entries].map(([name, codec]) => [name, String(codec?.kind)]);
}

/** The codec that takes the place of `name`, if there is one. */
export function ownCodec(registry: Registry, name: string): OwnCodec | undefined {
  const names = name.startsWith(V2_PREFIX) ? [name, name.slice(V2_PREFIX.length)] : [name];
  return names.map((key) => (Object.hasOwn(registry, key) ? registry[key] : undefined)).find(Boolean);
}

function contextOf({ configuration, chunks: { decoded } }: Omit<Request, "method">): ChunkContext {
  return { configuration: configuration ?? {}, shape: decoded?.shape.slice(), dataType: decoded?.dataType } as ChunkContext;
}

export function encodedTypeOf(codec: OwnFilter, request: Omit<Request, "method">): DataType {
  const context = contextOf(request);
  return codec.encodedDataType?.(context) ?? context.dataType;
}

/** Runs a method on bytes, or on elements in the form that WebAssembly has them in. */
export function runOwn(codec: OwnCodec, request: Request, input: Uint8Array): Uint8Array[] {
  const { method, chunks } = request;
  if (method === "encodedDataType") {
    return [new TextEncoder().encode(JSON.stringify(encodedTypeOf(codec as OwnFilter, request)))];
  }
  const run = codec[method] as ((input: Elements, context: object) => unknown) | undefined;
  if (!run) throw new TypeError(`the codec has no method ${method}`);
  const [from, to] = method === "decode" ? [chunks.encoded, chunks.decoded] : [chunks.decoded, chunks.encoded];
  const result = run.call(codec, from ? readElements(input, from) : input, contextOf(request));
  if (result instanceof Promise) throw new TypeError(`${method} must give its result at once, not a promise`);
  return to ? writeElements(result as Elements, to) : [asBytes(result as Bytes)];
}

export function hostOf(registry: Registry): Host {
  return (json, input) => {
    const request = parseJson<Request>(json);
    return runOwn(ownCodec(registry, request.name) as OwnCodec, request, input);
  };
}
