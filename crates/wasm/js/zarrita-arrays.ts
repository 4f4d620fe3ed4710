// Filters and serializers between zarrita's chunks, whose axes may lie in any order, and ours.
import { rareDecoder } from "./decoders.js";
import {
  type DataType,
  type Elements,
  type TypedArray,
  nameOf,
  readElements,
  readVariable,
  swapped,
  writeElements,
} from "./elements.js";
import { ZcodecsError } from "./error.js";
import { accumulate } from "./light-decoders.js";
import { owned, run } from "./module.js";
import { fromNumpy } from "./ordinary/data-types.js";
import { product, stridesOf } from "./ordinary/grid.js";
import { inOrder } from "./ordinary/values.js";
import type { Side } from "./own-codecs.js";
import { type Description, type Handed, homeOf, stageCall } from "./rare.js";
import { type ListedCodec, type Swaps, predictorSwapsOf, swapsOf, typesOf } from "./zarrita-v2.js";

export interface Meta {
  dataType: string;
  shape: number[];
  codecs: ListedCodec[];
}

export interface Entry {
  fromConfig(config: object | undefined, meta: Meta): object;
}

interface ZarritaChunk {
  data: unknown;
  shape: number[];
  stride: number[];
}

/** The built-in codecs with a Zarr v2 id that take and give bytes. */
const ON_BYTES =
  /^numcodecs\.(shuffle|adler32|base64|crc32c?|fletcher32|jenkins_lookup3|blosc|bshuf|bz2|gzip|lz4|lzma|zlib|zstd|imagecodecs_(?!delta|floatpred|pcodec|zfp).*)$/;
/** The codecs after which there are as many bytes as the elements of the last filter have. */
const KEEPING_SIZE =
  /(^|[._])(bytes|transpose|scale_offset|cast_value|astype|bitround|delta|fixedscaleoffset|quantize|floatpred|(bit)?shuffle|(Chunky|HorizontalDelta)Codec)$/;

export function itemSizeOf(dataType: string): number {
  const [, kind, digits = "8"] = /^(v2:[SU])?(?:u?int|float)?(\d+)?$/.exec(dataType) ?? [];
  return Math.max(1, Number(digits) * (kind === "v2:U" ? 4 : kind ? 1 : 1 / 8));
}

function dataTypeOf({ dataType }: Meta, codecName: string): DataType {
  if (dataType === "v2:object") return codecName.endsWith("bytes") ? "bytes" : "string";
  return dataType.startsWith("v2:") ? (fromNumpy(dataType.slice(3)) ?? dataType) : dataType;
}

function positionOf({ name, configuration }: ListedCodec, { codecs }: Meta): number {
  return codecs.findIndex((codec) => codec.name === name && codec.configuration === configuration);
}

function codecsBefore(codec: ListedCodec, meta: Meta): ListedCodec[] {
  return meta.codecs.slice(0, Math.max(0, positionOf(codec, meta)));
}

/** What `codec` is handed. zarrita's `transpose` changes only strides, so its `meta` keeps the array's order of axes. */
export function chunkOf(codec: ListedCodec, meta: Meta): Side & Handed {
  let [shape, floatsAsIntegers, isPredicted] = [meta.shape, false, false];
  for (const { name, configuration } of codecsBefore(codec, meta)) {
    const { order = "C" } = (name === "transpose" ? configuration : {}) as { order?: number[] | "C" | "F" };
    shape = order === "C" ? shape : order === "F" ? [...shape].reverse() : order.map((axis) => shape[axis]);
    floatsAsIntegers = name === "numcodecs.bitround" || (name === "transpose" && floatsAsIntegers);
    isPredicted = name.endsWith("imagecodecs_floatpred") || (name === "transpose" && isPredicted);
  }
  const dataType = isPredicted ? `r${8 * itemSizeOf(meta.dataType)}` : dataTypeOf(meta, codec.name);
  const itemSize = dataType === "string" || dataType === "bytes" ? null : itemSizeOf(meta.dataType);
  return { shape, dataType, itemSize, floatsAsIntegers };
}

/** What `codec` is handed if it works on bytes. */
export function bytesHandedTo(codec: ListedCodec, meta: Meta): Handed {
  const itemSize = itemSizeOf(meta.dataType);
  const isKnown = !/string|object/.test(meta.dataType) && codecsBefore(codec, meta).every(({ name }) => KEEPING_SIZE.test(name));
  return { size: isKnown ? product(meta.shape) * itemSize : null, itemSize };
}

/** For `vlen-utf8`, `bitround` and `delta`. Their settings are checked if ever their module is needed. */
export function describeLightly(codec: ListedCodec, meta: Meta): Description {
  if (codec.name.endsWith("vlen-utf8")) return { kind: "array_to_bytes" };
  const [decoded, encoded] = typesOf(codec);
  const stated = encoded ?? decoded;
  return { kind: "array_to_array", dataType: stated ? (fromNumpy(stated) ?? stated) : meta.dataType };
}

/** zarrita runs all filters, then its last serializer, then all compressors. Zarr v2 runs codecs as they are listed. */
function checkOrder(codec: ListedCodec, { kind }: Description, meta: Meta): void {
  const after = meta.codecs.slice(positionOf(codec, meta) + 1);
  const rival = kind === "array_to_bytes" ? after.find(({ name }) => name === "bytes") : undefined;
  const other = codecsBefore(codec, meta).find(({ name }) => ON_BYTES.test(name)) ?? rival;
  if (!other) return;
  const why = `zarrita cannot run ${codec.name} and ${other.name} in the order of this array`;
  throw new ZcodecsError("Unsupported", `${why}: read it with ZarrArray`);
}

class ArrayCodec {
  readonly #handed: Side & Handed;
  readonly #swaps: Swaps;
  /** After a `transpose` the memory is already in the order to encode. */
  readonly #followsTranspose: boolean;

  constructor(
    readonly codec: ListedCodec,
    readonly meta: Meta,
    readonly bytes: Entry,
    described: Description,
  ) {
    this.#handed = chunkOf(codec, meta);
    this.#swaps = (/imagecodecs_/.test(codec.name) ? predictorSwapsOf : swapsOf)(meta.codecs, positionOf(codec, meta), described);
    this.#followsTranspose = codecsBefore(codec, meta).some(({ name }) => name === "transpose");
  }

  #bytesOf({ data, shape, stride }: ZarritaChunk, { dataType }: Meta): Uint8Array {
    // zarrita's arrays of truth values and of strings are no typed arrays, but have their members.
    const { buffer, byteOffset, byteLength } = data as TypedArray;
    const bytes = new Uint8Array(buffer, byteOffset, byteLength);
    return this.#followsTranspose ? bytes : inOrder({ data: bytes, strides: stride, first: 0 }, shape, itemSizeOf(dataType));
  }

  #toChunk(bytes: Uint8Array, meta: Meta): ZarritaChunk {
    return (this.bytes.fromConfig({ endian: "little" }, meta) as { decode(bytes: Uint8Array): ZarritaChunk }).decode(bytes);
  }

  #swap(side: keyof Swaps, bytes: Uint8Array, { dataType }: Meta): Uint8Array {
    const unit = itemSizeOf(dataType);
    return this.#swaps[side] && unit > 1 ? swapped(bytes, unit) : bytes;
  }

  encode(chunk: ZarritaChunk): Promise<Uint8Array> {
    const parts = Array.isArray(chunk.data)
      ? writeElements(chunk.data as Elements, this.#handed)
      : [this.#swap("decoded", this.#bytesOf(chunk, this.meta), this.meta)];
    return run(homeOf(this.codec), stageCall("encode", this.codec, this.#handed)(parts), owned);
  }

  async decode(encoded: Uint8Array): Promise<ZarritaChunk> {
    const [{ codec, meta }, handed] = [this, this.#handed];
    if (handed.itemSize !== null) return this.#toChunk(this.#swap("decoded", await this.#decodeFixed(encoded), meta), meta);
    const { module, call } = rareDecoder(codec, handed);
    const data = codec.name.endsWith("vlen-utf8")
      ? readVariable(encoded, product(meta.shape), true)
      : await run(module, call(encoded, 0), (result) => readElements(result, handed));
    return { data, shape: meta.shape, stride: stridesOf(meta.shape) };
  }

  async #decodeFixed(encoded: Uint8Array): Promise<Uint8Array> {
    const [{ codec, meta }, { shape, itemSize }] = [this, this.#handed];
    const keepsType = typesOf(codec).every((type) => !type || (fromNumpy(type) ?? type) === meta.dataType);
    const isWhole = encoded.length === product(shape) * (itemSize as number) && /^(u?int|float)/.test(meta.dataType);
    if (isWhole && codec.name.endsWith("bitround")) return encoded;
    if (isWhole && codec.name === "numcodecs.delta" && keepsType) {
      const decoded = new Uint8Array(encoded);
      accumulate(this.#toChunk(decoded, meta).data as Int32Array);
      return decoded;
    }
    const { module, call } = rareDecoder(codec, this.#handed);
    return run(module, call(encoded, 0), owned);
  }

  /** What a filter hands on has the strides of what it was handed, if a `transpose` set those. */
  async encodeToChunk(chunk: ZarritaChunk, encoded: Meta): Promise<ZarritaChunk> {
    const result = this.#toChunk(this.#swap("encoded", await this.encode(chunk), encoded), encoded);
    return this.#followsTranspose ? { ...result, stride: chunk.stride } : result;
  }

  decodeChunk(chunk: ZarritaChunk, encoded: Meta): Promise<ZarritaChunk> {
    return this.decode(this.#swap("encoded", this.#bytesOf(chunk, encoded), encoded));
  }
}

/** `bytes` is zarrita's codec of that name, which makes its typed arrays. */
export function arrayCodec(codec: ListedCodec, described: Description, meta: Meta, bytes: Entry): object {
  checkOrder(codec, described, meta);
  const [ours, { kind }] = [new ArrayCodec(codec, meta, bytes, described), described];
  if (kind === "array_to_bytes") return Object.assign(ours, { kind });
  const handed = chunkOf(codec, meta);
  // zarrita has no raw bytes, and integers keep all their bits.
  const dataType = nameOf(described.dataType as DataType).replace(/^r(?=\d)/, "uint");
  const shape = !described.shape || `${described.shape}` === `${handed.shape}` ? meta.shape : described.shape;
  const encoded = { ...meta, shape, ...(dataType !== nameOf(handed.dataType) && { dataType, fillValue: null }) };
  return {
    kind,
    getEncodedMeta: () => encoded,
    encode: (chunk: ZarritaChunk) => ours.encodeToChunk(chunk, encoded),
    decode: (chunk: ZarritaChunk) => ours.decodeChunk(chunk, encoded),
  };
}
