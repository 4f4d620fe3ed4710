// Runs the fuzzer's corpora through the simd128 modules and the scalar one, which must agree in every byte and error.
// What decodes is then encoded by both. The modules must be built, and `fuzz/run` must have left a corpus.
// Usage: node scripts/replay-corpus.mjs [CORPUS]
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { FILES } from "../dist/js/files.js";
import { Module } from "../dist/js/instance.js";
import { stageCall } from "../dist/js/rare.js";

const corpus = process.argv[2] ?? process.env.FUZZ_CORPUS ?? fileURLToPath(new URL("../../../fuzz/corpus", import.meta.url));
/** An input has its settings, and a quarter of the output's room in two bytes, before its stream (fuzz/src/compressors.rs). */
const SETTINGS_BYTES = 16;
/** A zlib header for a window of 32 KiB (RFC 1950, 2.2). */
const ZLIB = Uint8Array.of(0x78, 0x01);

const modules = new Map();

function outcomeIn(name, call) {
  if (!modules.has(name)) modules.set(name, new Module(new WebAssembly.Module(readFileSync(FILES[name]()))));
  try {
    return modules.get(name).use((wasm) => wasm.call(...call).slice());
  } catch (error) {
    if (error.kind === "Internal") throw error;
    return error.message;
  }
}

function inBoth(name, ...call) {
  const outcome = outcomeIn(name, call);
  assert.deepEqual(outcome, outcomeIn("baseline", call));
  return outcome;
}

const stage = (codec, ...rest) => stageCall("decode", codec, {})(...rest);
const lengthOf = (number) => new Uint8Array(Uint32Array.of(number).buffer);

/** For each target, the ways to decode a stream, and a way to encode that `number` varies. */
const TARGETS = {
  zstd: {
    decode: (stream, room) => [0, 1].map((isExpected) => inBoth("zstd", "zstd_decode", [stream], room, isExpected)),
    encode: (data, number) => inBoth("zstd-encode", "zstd_encode", [data], (number % 16) - 2, 1),
  },
  deflate: {
    // A raw stream fails at the missing checksum, once it has been decoded.
    decode: (stream, room) => [[stream], [ZLIB, stream]].map((parts) => inBoth("deflate", "gzip_decode", parts, room, 1)),
    encode: (data, number) => inBoth("deflate-encode", "zlib_encode", [data], number % 10),
  },
  lz4: {
    decode: (stream, room) => [
      inBoth("lz", ...stage("imagecodecs_lz4", [stream], room, true)),
      inBoth("lz4", "lz4_decode", [lengthOf(room), stream], room, 1),
    ],
    encode: (data, number) => inBoth("lz4-encode", "lz4_encode", [data], 1 + (number % 4)),
  },
  blosc: {
    decode: (stream, room) => [inBoth("blosc", "blosc_decode", [stream], room, 1)],
    encode: (data, number) =>
      inBoth("blosc-encode", "blosc_encode", [data], number % 6, 5, Math.floor(number / 6) % 3, 0, 1 + (number % 17)),
  },
  bz2: { decode: (stream, room) => [inBoth("bz2", ...stage({ id: "bz2" }, [stream], room, true))] },
  lzma: {
    decode: (stream, room) => [1, 2].map((format) => inBoth("lzma", ...stage({ id: "lzma", format }, [stream], room, true))),
  },
};

for (const [target, { decode, encode }] of Object.entries(TARGETS)) {
  const files = readdirSync(`${corpus}/${target}`);
  let decoded = 0;
  for (const file of files) {
    const input = readFileSync(`${corpus}/${target}/${file}`);
    if (input.length < SETTINGS_BYTES + 2) continue;
    try {
      const outcomes = decode(input.subarray(SETTINGS_BYTES + 2), 4 * input.readUInt16LE(SETTINGS_BYTES));
      const data = outcomes.find((outcome) => typeof outcome !== "string");
      if (data) encode?.(data, decoded);
      if (data) decoded++;
    } catch (cause) {
      throw new Error(`${corpus}/${target}/${file}`, { cause });
    }
  }
  console.log(`${target}: ${files.length} inputs, of which ${decoded} decode`);
  assert(decoded > 0, "no input decodes: has the layout of the inputs changed?");
}
