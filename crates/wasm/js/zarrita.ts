// The codecs as zarrita takes them. It keeps its own sharding and its own typed arrays, so this imports none of it.
// What zarrita decodes with no download is decoded here with none.
import { COMMON_CODECS, getCodec } from "./any-codec.js";
import { commonDecoder, rareDecoder, shuffleSizeOf } from "./decoders.js";
import { MAX_BYTES } from "./error.js";
import { asBytes } from "./instance.js";
import { checkCrc32c, inflate, unshuffle } from "./light-decoders.js";
import { hasSimd, load, owned, run } from "./module.js";
import { type Description, decodingAlike, describe, homeOf, rareCodecs } from "./rare.js";
import { type Entry, type Meta, arrayCodec, bytesHandedTo, chunkOf, describeLightly, itemSizeOf } from "./zarrita-arrays.js";
import type { ListedCodec } from "./zarrita-v2.js";

/** Names that only zarrita has. */
const ALIASES: Record<string, string> = { lz4: "numcodecs.lz4", zlib: "numcodecs.zlib" };
/** zarrita's own stay. */
const LEFT = /^(cast_value|scale_offset)$/;
/** These are bound with no module. */
const LIGHT = /^(numcodecs\.)?(bitround|delta|vlen-utf8)$/;
/** zarrita downloads these, but less than the one module of an engine without simd128. */
const DOWNLOADED = /^(numcodecs\.)?(blosc|lz4|zstd)$/;

function bytesCodec(codec: ListedCodec, meta: Meta, overhead?: number | null): object {
  const [ours, shuffleSize] = [getCodec(codec, itemSizeOf(meta.dataType)), shuffleSizeOf(codec)];
  const decode = (bytes: Uint8Array): Uint8Array | Promise<Uint8Array> => {
    if (codec.name === "crc32c") return checkCrc32c(asBytes(bytes));
    if (shuffleSize) return unshuffle(bytes, shuffleSize);
    if (/^(numcodecs\.)?(gzip|zlib)$/.test(codec.name)) {
      // Ours takes what the engine refuses, such as several members, and else says what is wrong.
      return inflate(bytes, codec.name.endsWith("gzip") ? "gzip" : "deflate").catch(() => ours.decode(bytes));
    }
    if (commonDecoder(codec)) return ours.decode(bytes);
    // Some streams, such as AEC's, do not state their length.
    const handed = bytesHandedTo(codec, meta);
    const { module, call } = rareDecoder(codec, handed);
    return run(module, call(bytes, handed.size ?? MAX_BYTES, !!handed.size), owned);
  };
  const sized = typeof overhead === "number" && { computeEncodedSize: (size: number) => size + overhead };
  return { kind: ours.kind, encode: (bytes: Uint8Array) => ours.encode(bytes), decode, ...sized };
}

async function entryOf(name: string, registry: Map<string, () => Promise<unknown>>): Promise<Entry> {
  if (commonDecoder(name)) {
    const overhead = { crc32c: 4, "numcodecs.fletcher32": 4, "numcodecs.shuffle": 0 }[name];
    return { fromConfig: (configuration, meta) => bytesCodec({ name, configuration }, meta, overhead) };
  }
  const [home, bytes] = await Promise.all([
    LIGHT.test(name) ? undefined : load(homeOf(decodingAlike(name))),
    registry.get("bytes")?.(),
  ]);
  return {
    fromConfig(configuration, meta) {
      const codec = { name, configuration };
      const handed = { ...bytesHandedTo(codec, meta), ...chunkOf(codec, meta) };
      const described: Description = home ? describe(home, decodingAlike(codec), handed) : describeLightly(codec, meta);
      if (described.kind === "bytes_to_bytes") return bytesCodec(codec, meta, described.overhead);
      return arrayCodec(codec, described, meta, bytes as Entry);
    },
  };
}

/**
 * Registers the codecs with zarrita: `registerWithZarrita(zarr.registry)`. With `names`, it registers only those.
 * Nothing is downloaded until an array needs it.
 */
export function registerWithZarrita(registry: Map<string, () => Promise<unknown>>, names?: string[]): void {
  for (const name of [...Object.keys({ ...COMMON_CODECS, ...ALIASES }), ...rareCodecs().keys()]) {
    const isLeft = LEFT.test(name) || (DOWNLOADED.test(name) && registry.has(name) && !hasSimd());
    if (!isLeft && (!names || names.includes(name))) registry.set(name, () => entryOf(ALIASES[name] ?? name, registry));
  }
}
