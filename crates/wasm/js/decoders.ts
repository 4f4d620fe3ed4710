// A codec's decoder as a module and a call. src/decode.rs has the common ones, whose modules hold nothing else.
import type { FileName } from "./files.js";
import type { Call } from "./instance.js";
import { type CodecMetadata, type Handed, decodingAlike, homeOf, partsOf, stageCall } from "./rare.js";

export interface Decoder {
  module: FileName;
  /** Decodes to at most `limit` bytes. If that many are expected, they are allocated at once. */
  call(encoded: Uint8Array, limit: number, isExpected?: boolean): Call;
}

export interface CommonDecoder extends Decoder {
  /** What the codec hands on when it encodes. */
  handsOn(handed: Handed): Handed;
}

/** A stream says all that decoding needs, so the settings of these do not matter here. */
const COMPRESSORS = /^(?:numcodecs\.)?(blosc|gzip|zstd)$|^numcodecs\.(lz4|zlib)$/;
const CHECKSUM_BYTES = 4;

function decoderOf(format: string, handsOn: CommonDecoder["handsOn"], ...settings: number[]): CommonDecoder {
  return {
    module: /gzip|zlib/.test(format) ? "deflate" : (format as FileName),
    call: (encoded, limit, isExpected) => [`${format}_decode`, [encoded], limit, isExpected ? 1 : 0, ...settings],
    handsOn,
  };
}

/** The size of the elements that a `shuffle` with plain settings works on. */
export function shuffleSizeOf(codec: CodecMetadata): number | undefined {
  const [name, settings] = partsOf(codec);
  const { elementsize: size = 4, ...others } = settings ?? {};
  const isPlain = name === "numcodecs.shuffle" && Object.keys(others).length === 0;
  return isPlain && typeof size === "number" && size > 0 && size === (size | 0) ? size : undefined;
}

/** Nothing, if the codec is another or has settings that only its full parser can judge. */
export function commonDecoder(codec: CodecMetadata): CommonDecoder | undefined {
  const [name, settings] = partsOf(decodingAlike(codec));
  const format = COMPRESSORS.exec(name)?.slice(1).join("");
  if (format) return decoderOf(format, () => ({ size: null, itemSize: 1 }));
  if ((name === "crc32c" || name === "numcodecs.fletcher32") && Object.keys(settings ?? {}).length === 0) {
    const handsOn = ({ size, itemSize }: Handed): Handed => ({
      size: typeof size === "number" ? size + CHECKSUM_BYTES : null,
      itemSize,
    });
    return decoderOf(name.replace("numcodecs.", ""), handsOn);
  }
  const elementSize = shuffleSizeOf(codec);
  return elementSize ? decoderOf("shuffle", ({ size }) => ({ size, itemSize: 1 }), elementSize) : undefined;
}

export function rareDecoder(given: CodecMetadata, handed: Handed): Decoder {
  const codec = decodingAlike(given);
  const call = stageCall("decode", codec, handed);
  return { module: homeOf(codec), call: (encoded, limit, isExpected) => call([encoded], limit, isExpected) };
}
