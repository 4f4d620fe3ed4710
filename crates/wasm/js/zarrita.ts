// The codecs as zarrita takes them. It keeps its own sharding and its own typed arrays, so this imports none of it.
import { COMMON_CODECS, getCodec } from "./any-codec.js";
import { type Chain, bindChain } from "./chain.js";
import { type DataType, type Elements, type TypedArray, nameOf } from "./elements.js";
import { ZcodecsError } from "./error.js";
import { type Module, asBytes, load, parseJson } from "./module.js";
import { type ListedCodec, type Swaps, swapped, swapsOf } from "./zarrita-v2.js";

interface Meta {
  dataType: string;
  shape: number[];
  codecs: ListedCodec[];
}

interface ZarritaChunk {
  data: unknown;
  shape: number[];
  stride: number[];
}

interface Entry {
  fromConfig(config: object | undefined, meta: Meta): object;
}

type CodecDescription =
  | { kind: "array_to_array"; shape: number[]; dataType: DataType }
  | { kind: "array_to_bytes" }
  | { kind: "bytes_to_bytes"; overhead: number | null };

/** The names that need the `chain` module. */
const RARE_NAMES = [
  ...["bitround", "conditional", "packbits", "reshape", "vlen-bytes", "vlen-utf8", "zfp"],
  ...`adler32 astype bitround bz2 categorize crc32 crc32c delta fixedscaleoffset fletcher32 jenkins_lookup3 lzma
    packbits pcodec quantize shuffle vlen-bytes vlen-utf8 zfpy imagecodecs_blosc imagecodecs_blosc2 imagecodecs_bz2
    imagecodecs_deflate imagecodecs_lzma imagecodecs_zlib imagecodecs_zstd`
    .split(/\s+/)
    .map((id) => `numcodecs.${id}`),
];

/** Names that only zarrita has. */
const ALIASES = new Map([
  ["lz4", "numcodecs.lz4"],
  ["zlib", "numcodecs.zlib"],
]);

/** The built-in codecs with a Zarr v2 id that take and give bytes. */
const ON_BYTES = /^numcodecs\.(shuffle|adler32|crc32c?|fletcher32|jenkins_lookup3|blosc|bz2|gzip|lz4|lzma|zlib|zstd)$/;

const PLAIN_BYTES = { name: "bytes", configuration: { endian: "little" } };

function itemSizeOf(dataType: string): number {
  const [, kind, digits = "8"] = /^(v2:[SU])?(?:u?int|float)?(\d+)?$/.exec(dataType) ?? [];
  return Math.max(1, Number(digits) * (kind === "v2:U" ? 4 : kind ? 1 : 1 / 8));
}

function dataTypeOf({ dataType }: Meta, codecName: string): DataType {
  if (dataType === "v2:object") return codecName.endsWith("bytes") ? "bytes" : "string";
  if (!dataType.startsWith("v2:")) return dataType;
  const name = dataType.startsWith("v2:U") ? "fixed_length_utf32" : "null_terminated_bytes";
  return { name, configuration: { length_bytes: itemSizeOf(dataType) } };
}

function stridesOf(shape: number[]): number[] {
  return shape.map((_, axis) => shape.slice(axis + 1).reduce((a, b) => a * b, 1));
}

/** The bytes of a chunk's elements in C order. */
function gather({ data, shape, stride }: ZarritaChunk, itemSize: number): Uint8Array {
  const source = bytesOf(data);
  if (stridesOf(shape).every((step, axis) => step === stride[axis])) return source;
  const target = new Uint8Array(source.length);
  let at = 0;
  const walk = (axis: number, offset: number): void => {
    if (axis === shape.length) for (let byte = 0; byte < itemSize; byte++) target[at++] = source[offset + byte];
    else for (let step = 0; step < shape[axis]; step++) walk(axis + 1, offset + step * stride[axis] * itemSize);
  };
  walk(0, 0);
  return target;
}

/** zarrita's arrays of truth values and of strings are no typed arrays, but have their members. */
function bytesOf(data: unknown): Uint8Array {
  const { buffer, byteOffset, byteLength } = data as TypedArray;
  return new Uint8Array(buffer, byteOffset, byteLength);
}

function positionOf({ name, configuration }: ListedCodec, { codecs }: Meta): number {
  return codecs.findIndex((codec) => codec.name === name && codec.configuration === configuration);
}

/** zarrita runs all filters, then its last serializer, then all compressors. Zarr v2 runs codecs as they are listed. */
function checkOrder(codec: ListedCodec, kind: CodecDescription["kind"], meta: Meta): void {
  const position = positionOf(codec, meta);
  const [before, after] = [meta.codecs.slice(0, Math.max(0, position)), meta.codecs.slice(position + 1)];
  const rival = kind === "array_to_bytes" ? after.find(({ name }) => name === "bytes") : undefined;
  const other = before.find(({ name }) => ON_BYTES.test(name)) ?? rival;
  if (!other) return;
  const why = `zarrita cannot run ${codec.name} and ${other.name} in the order of this array`;
  throw new ZcodecsError("Unsupported", `${why}: read it with ZarrArray`);
}

/** A codec on arrays, as a chain of its own. */
class ArrayCodec {
  readonly #chain: Chain;
  readonly #meta: Meta;
  readonly #bytes: Entry;
  readonly #swaps: Swaps;
  /** zarrita's `transpose` changes only strides, so after one the memory is already in the order to encode. */
  readonly #followsTranspose: boolean;

  constructor(module: Module, bytes: Entry, codecs: Meta["codecs"], meta: Meta) {
    const own = positionOf(codecs[0], meta);
    const transposes = meta.codecs.slice(0, Math.max(0, own)).filter((codec) => codec.name === "transpose");
    const shape = transposes.reduce((lengths, codec) => {
      const { order = "C" } = codec.configuration as { order?: number[] | "C" | "F" };
      return order === "C" ? lengths : order === "F" ? [...lengths].reverse() : order.map((axis) => lengths[axis]);
    }, meta.shape);
    this.#chain = bindChain(module, { codecs, shape, dataType: dataTypeOf(meta, codecs[0].name) });
    this.#swaps = swapsOf(meta.codecs, own);
    this.#meta = meta;
    this.#bytes = bytes;
    this.#followsTranspose = transposes.length > 0;
  }

  inOrder(chunk: ZarritaChunk, { dataType }: Meta): Uint8Array {
    return this.#followsTranspose ? bytesOf(chunk.data) : gather(chunk, itemSizeOf(dataType));
  }

  toChunk(data: Elements, meta: Meta): ZarritaChunk {
    if (Array.isArray(data)) return { data, shape: meta.shape, stride: stridesOf(meta.shape) };
    const codec = this.#bytes.fromConfig(PLAIN_BYTES.configuration, meta) as {
      decode(bytes: Uint8Array): ZarritaChunk;
    };
    return codec.decode(asBytes(data));
  }

  encode(chunk: ZarritaChunk): Uint8Array {
    if (Array.isArray(chunk.data)) return this.#chain.encode(chunk.data as Elements);
    return this.#chain.encode(this.#swap("decoded", this.inOrder(chunk, this.#meta), this.#meta));
  }

  decode(bytes: Uint8Array): ZarritaChunk {
    const { data } = this.#chain.decode(bytes);
    return this.toChunk(Array.isArray(data) ? data : this.#swap("decoded", asBytes(data), this.#meta), this.#meta);
  }

  /** What a filter hands on has the strides of what it was handed, if a `transpose` set those. */
  encodeToChunk(chunk: ZarritaChunk, encoded: Meta): ZarritaChunk {
    const result = this.toChunk(this.#swap("encoded", this.encode(chunk), encoded), encoded);
    return this.#followsTranspose ? { ...result, stride: chunk.stride } : result;
  }

  decodeChunk(chunk: ZarritaChunk, encoded: Meta): ZarritaChunk {
    return this.decode(this.#swap("encoded", this.inOrder(chunk, encoded), encoded));
  }

  #swap(side: keyof Swaps, bytes: Uint8Array, { dataType }: Meta): Uint8Array {
    return this.#swaps[side] ? swapped(bytes, itemSizeOf(dataType)) : bytes;
  }
}

function rareCodec(module: Module, bytes: Entry, name: string, configuration: object | undefined, meta: Meta): object {
  const metadata = { name, configuration };
  const request = { codec: metadata, shape: meta.shape, dataType: dataTypeOf(meta, name) };
  const described = module.use((wasm) => parseJson<CodecDescription>(wasm.request("codec_describe", request)));
  if (described.kind === "bytes_to_bytes") {
    const { overhead } = described;
    const sized = overhead === null ? {} : { computeEncodedSize: (size: number) => size + overhead };
    return Object.assign(getCodec(metadata, itemSizeOf(meta.dataType)), sized);
  }
  checkOrder(metadata, described.kind, meta);
  if (described.kind === "array_to_bytes") {
    return Object.assign(new ArrayCodec(module, bytes, [metadata], meta), described);
  }
  const filter = new ArrayCodec(module, bytes, [metadata, PLAIN_BYTES], meta);
  const isSameType = nameOf(described.dataType) === nameOf(request.dataType);
  const changed = isSameType ? {} : { dataType: nameOf(described.dataType), fillValue: null };
  const encoded = { ...meta, shape: described.shape, ...changed };
  return {
    kind: described.kind,
    getEncodedMeta: () => encoded,
    encode: (chunk: ZarritaChunk) => filter.encodeToChunk(chunk, encoded),
    decode: (chunk: ZarritaChunk) => filter.decodeChunk(chunk, encoded),
  };
}

/**
 * Registers the codecs with zarrita: `registerWithZarrita(zarr.registry)`. With `names`, it registers only those.
 * Nothing is downloaded until an array needs it.
 */
export function registerWithZarrita(registry: Map<string, () => Promise<unknown>>, names?: string[]): void {
  const add = (name: string, entry: () => Promise<Entry>): void => {
    if (!names || names.includes(name)) registry.set(name, entry);
  };
  for (const name of [...COMMON_CODECS.keys(), ...ALIASES.keys()]) {
    add(name, async () => ({
      fromConfig: (configuration, meta) =>
        getCodec({ name: ALIASES.get(name) ?? name, configuration }, itemSizeOf(meta.dataType)),
    }));
  }
  for (const name of RARE_NAMES) {
    add(name, async () => {
      const [module, bytes] = await Promise.all([load("chain"), registry.get("bytes")?.()]);
      return { fromConfig: (configuration, meta) => rareCodec(module, bytes as Entry, name, configuration, meta) };
    });
  }
}
