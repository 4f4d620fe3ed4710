// Any codec from bytes to bytes, from its metadata.
import { Blosc, BytesCodec, Crc32c, GZip, LZ4, Zlib, Zstd, keep } from "./codecs.js";
import { integer } from "./error.js";
import { type Bytes, asBytes, load } from "./module.js";

/** A name, a Zarr v3 object, or a Zarr v2 object with an `id`. */
export type CodecMetadata = string | { name: string; configuration?: object } | { id: string; [key: string]: unknown };

/** The codecs of the small modules, by their Zarr v3 names. */
export const COMMON_CODECS = new Map<string, { fromConfig(config: object): BytesCodec }>([
  ["blosc", Blosc],
  ["crc32c", Crc32c],
  ["gzip", GZip],
  ["zstd", Zstd],
  ["numcodecs.blosc", Blosc],
  ["numcodecs.gzip", GZip],
  ["numcodecs.lz4", LZ4],
  ["numcodecs.zlib", Zlib],
  ["numcodecs.zstd", Zstd],
]);

class RareCodec extends BytesCodec {
  constructor(
    readonly codec: CodecMetadata,
    readonly itemSize: number,
  ) {
    super();
  }

  async encode(data: Bytes): Promise<Uint8Array> {
    const request = { codec: this.codec, itemSize: this.itemSize };
    return (await load("chain")).use((wasm) => keep(wasm.request("codec_encode", request, [asBytes(data)])));
  }

  async decode(data: Bytes, out?: Uint8Array): Promise<Uint8Array> {
    const request = { codec: this.codec, itemSize: this.itemSize, limit: this.limitFor(out) };
    return (await load("chain")).use((wasm) => keep(wasm.request("codec_decode", request, [asBytes(data)]), out));
  }
}

/**
 * The compressor or checksum that `metadata` describes. `itemSize` serves those that shuffle, unless their
 * settings give one. Codecs that work on arrays need a `Chain`.
 */
export function getCodec(metadata: CodecMetadata, itemSize = 1): BytesCodec {
  const entry = typeof metadata === "string" ? { name: metadata } : metadata;
  const [name, config] = "id" in entry ? [`numcodecs.${entry.id}`, entry] : [entry.name, entry.configuration];
  const { typesize } = (config ?? {}) as { typesize?: number };
  integer("itemSize", itemSize, 1);
  const rare = new RareCodec(metadata, itemSize);
  try {
    return COMMON_CODECS.get(name)?.fromConfig({ ...config, typesize: typesize || itemSize }) ?? rare;
  } catch {
    // Odd settings need not stop decoding. The full parser knows which of them real writers produce.
    return rare;
  }
}
