// The rarer codecs, which read their own metadata in WebAssembly. src/rare.rs and src/stage.rs have the other side.
import type { DataType } from "./elements.js";
import type { FileName } from "./files.js";
import { type Call, type Module, parseJson } from "./instance.js";
import { stringifyExactly } from "./json.js";

/** A name, a Zarr v3 object, or a Zarr v2 object with an `id`. */
export type CodecMetadata = string | { name: string; configuration?: object } | { id: string; [key: string]: unknown };

/** What a codec is handed to encode, or what it hands on: an array, or bytes. */
export interface Handed {
  shape?: number[];
  dataType?: DataType;
  /** Whether a stream may state integers for these floats, as after numcodecs' `bitround`. */
  floatsAsIntegers?: boolean;
  /** The number of bytes, if it is always the same. */
  size?: number | null;
  itemSize?: number | null;
}

export interface Description extends Handed {
  kind: "array_to_array" | "array_to_bytes" | "bytes_to_bytes";
  /** The bytes that a checksum or the like adds. */
  overhead?: number | null;
  /** The decoded and the encoded type that a filter of numcodecs names. */
  numpyTypes?: [string, string] | null;
}

/**
 * Zarr v3 names by module. A name after `+` is a Zarr v2 id, and so has `numcodecs.` in front. One after `*` is
 * imagecodecs', which is both.
 */
const HOMES: Partial<Record<FileName, string>> = {
  bz2: "+bz2",
  "cast-value": "cast_value scale_offset",
  chain: "conditional n5_default *blosc *blosc2 *bz2 *deflate *lzma *pcodec *zfp *zlib *zlibng *zstd",
  filters: "+astype +delta +fixedscaleoffset +quantize",
  hdf5: "*aec *bitshuffle *lz4h5 *lzf *szip +bshuf",
  lz: "*lz4 *lz4f *snappy",
  lzma: "+lzma",
  misc: `bitround packbits reshape vlen-bytes vlen-utf8 +adler32 +base64 +bitround +categorize +crc32 +crc32c +fletcher32
    +jenkins_lookup3 +packbits +shuffle +vlen-bytes +vlen-utf8`,
  pcodec: "+pcodec",
  tiff: `*delta *floatpred *lzw *packbits ChunkyCodec +ChunkyCodec virtual_tiff.ChunkyCodec HorizontalDeltaCodec
    +HorizontalDeltaCodec virtual_tiff.HorizontalDeltaCodec`,
  zfp: "zfp +zfpy",
};

let homes: Map<string, FileName> | undefined;

function spellingsOf(name: string): string[] {
  if (name[0] !== "*") return [name.replace("+", "numcodecs.")];
  return ["imagecodecs_", "numcodecs.imagecodecs_"].map((prefix) => prefix + name.slice(1));
}

/** Each rare codec's module, by its name. */
export function rareCodecs(): Map<string, FileName> {
  const entriesOf = ([home, names]: [string, string]): [string, FileName][] =>
    names
      .split(/\s+/)
      .flatMap(spellingsOf)
      .map((name) => [name, home as FileName]);
  return (homes ??= new Map(Object.entries(HOMES).flatMap(entriesOf)));
}

/** The name that a codec is looked up by, and its settings. */
export function partsOf(codec: CodecMetadata): [string, Record<string, unknown> | undefined] {
  if (typeof codec === "string") return [codec, undefined];
  if (!("id" in codec)) return [codec.name, codec.configuration as Record<string, unknown>];
  const { id, ...settings } = codec;
  return [`numcodecs.${id}`, settings];
}

/** For imagecodecs' name for a format of numcodecs', that codec. It decodes alike, but would not keep to the settings. */
export function decodingAlike(codec: CodecMetadata): CodecMetadata {
  const [name, settings] = partsOf(codec);
  const [, format] = /^(?:numcodecs\.)?imagecodecs_(blosc2?|bz2|deflate|lzma|pcodec|zfp|zlib|zlibng|zstd)$/.exec(name) ?? [];
  const { raw = false, header = true } = settings ?? {};
  if (!format || raw !== false || header !== true) return codec;
  return `numcodecs.${{ blosc2: "blosc", deflate: "zlib", zlibng: "zlib", zfp: "zfpy" }[format] ?? format}`;
}

/** The smallest module that has the codec. */
export function homeOf(codec: CodecMetadata): FileName {
  return rareCodecs().get(partsOf(codec)[0]) ?? "chain";
}

/** Makes calls of one method, for the module `homeOf(codec)`. Only the decoding of bytes to bytes takes a limit. */
export function stageCall(
  method: "describe" | "decode" | "encode",
  codec: CodecMetadata,
  handed: Handed,
): (input: Uint8Array[], limit?: number, isExpected?: boolean) => Call {
  const operation = `${homeOf(codec).replace("-", "_")}_stage`;
  const request = new TextEncoder().encode(stringifyExactly({ ...handed, method, codec }));
  return (input, limit = 0, isExpected) => [operation, [request, ...input], limit, isExpected ? 1 : 0, request.length];
}

/** Checks a codec's settings against what it is handed, and says what it hands on. */
export function describe(home: Module, codec: CodecMetadata, handed: Handed): Description {
  return home.use((wasm) => parseJson(wasm.call(...stageCall("describe", codec, handed)([]))));
}
