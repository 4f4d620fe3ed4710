// Decoders for the formats that zarrita reads with no download, so that ours need none either.
import { ZcodecsError } from "./error.js";

/** Castagnoli's polynomial, with its bits reversed (RFC 3720, 12.1). */
const POLYNOMIAL = 0x82f63b78;

let crcTable: Int32Array | undefined;

function crcOfByte(byte: number): number {
  let crc = byte;
  for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? POLYNOMIAL : 0);
  return crc;
}

/** Verifies the CRC-32C at the end, which zarrita's own codec does not, and gives the bytes before it. */
export function checkCrc32c(bytes: Uint8Array): Uint8Array {
  const [table, end] = [(crcTable ??= new Int32Array(256).map((_, byte) => crcOfByte(byte))), bytes.length - 4];
  if (end < 0) throw new ZcodecsError("Truncated", `crc32c: ${bytes.length} bytes cannot hold a checksum`);
  let crc = ~0;
  for (let at = 0; at < end; at++) crc = (crc >>> 8) ^ table[(crc ^ bytes[at]) & 255];
  if (~crc === new DataView(bytes.buffer, bytes.byteOffset).getInt32(end, true)) return bytes.subarray(0, end);
  throw new ZcodecsError("Checksum", `crc32c: the checksum does not match (at byte ${end})`);
}

/** As in HDF5, a tail that is shorter than an element stays as it is. */
export function unshuffle(bytes: Uint8Array, size: number): Uint8Array {
  const [result, count] = [new Uint8Array(bytes), Math.floor(bytes.length / size)];
  for (let byte = 0; byte < size && count > 0; byte++) {
    for (let element = 0; element < count; element++) result[element * size + byte] = bytes[byte * count + element];
  }
  return result;
}

/** Undoes `delta` in place. The typed array wraps or rounds each sum as NumPy does. */
export function accumulate(values: { length: number; [index: number]: number }): void {
  for (let at = 1; at < values.length; at++) values[at] += values[at - 1];
}

/** With the engine's own decoder. */
export async function inflate(bytes: Uint8Array, format: "gzip" | "deflate"): Promise<Uint8Array> {
  const stream = new Blob([bytes as Uint8Array<ArrayBuffer>]).stream().pipeThrough(new DecompressionStream(format));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}
