// Any codec from bytes to bytes, from its metadata.
import { Blosc, BytesCodec, Crc32c, GZip, LZ4, Zlib, Zstd, into } from "./codecs.js";
import { commonDecoder, rareDecoder } from "./decoders.js";
import { integer } from "./error.js";
import { type Bytes, asBytes } from "./instance.js";
import { owned, run } from "./module.js";
import { type CodecMetadata, homeOf, partsOf, stageCall } from "./rare.js";

/** The codecs that have classes, by their Zarr v3 names. */
export const COMMON_CODECS: Record<string, { fromConfig(config: object): BytesCodec }> = {
  blosc: Blosc,
  crc32c: Crc32c,
  gzip: GZip,
  zstd: Zstd,
  "numcodecs.blosc": Blosc,
  "numcodecs.gzip": GZip,
  "numcodecs.lz4": LZ4,
  "numcodecs.zlib": Zlib,
  "numcodecs.zstd": Zstd,
};

class RareCodec extends BytesCodec {
  constructor(
    readonly codec: CodecMetadata,
    readonly itemSize: number,
  ) {
    super();
  }

  async encode(data: Bytes): Promise<Uint8Array> {
    const [{ codec, itemSize }, bytes] = [this, asBytes(data)];
    return run(homeOf(codec), stageCall("encode", codec, { itemSize, size: bytes.length })([bytes]), owned);
  }

  async decode(data: Bytes, out?: Uint8Array): Promise<Uint8Array> {
    const { module, call } = commonDecoder(this.codec) ?? rareDecoder(this.codec, { itemSize: this.itemSize });
    return run(module, call(asBytes(data), this.limitFor(out)), into(out));
  }
}

/**
 * The compressor or checksum that `metadata` describes. `itemSize` serves those that shuffle, unless their
 * settings give one. Codecs that work on arrays need a `Chain`.
 */
export function getCodec(metadata: CodecMetadata, itemSize = 1): BytesCodec {
  const [name, config] = partsOf(metadata);
  const rare = new RareCodec(metadata, integer("itemSize", itemSize, 1));
  try {
    return COMMON_CODECS[name]?.fromConfig({ ...config, typesize: config?.typesize || itemSize }) ?? rare;
  } catch {
    // Odd settings need not stop decoding. The full parser knows which of them real writers produce.
    return rare;
  }
}
