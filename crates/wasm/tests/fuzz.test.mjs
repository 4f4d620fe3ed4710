// Seeded fuzzing of all that crosses into WebAssembly, and of the reader in JavaScript against the one in Rust. Nothing
// may trap or throw another error than ours. FUZZ_ROUNDS and FUZZ_SEED give longer and other runs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { AnyDecompressionStream, AnyCompressionStream, ZarrArray, ZcodecsError, getCodec } from "zcodecs";
import { Binding } from "../dist/js/binding.js";
import { load } from "../dist/js/module.js";
import { rareCodecs } from "../dist/js/rare.js";
import { fetchFrom } from "../dist/js/stores.js";
import { generator, randomAxis, sample } from "./support.mjs";

const ROUNDS = Number(process.env.FUZZ_ROUNDS ?? 400);
const random = generator(Number(process.env.FUZZ_SEED ?? 1));
const pick = (...choices) => choices[random(choices.length)];
const named = (name, configuration) => ({ name, configuration });
const chain = await load("chain");

/** The result, or else the word "refused". */
function outcomeOf(work) {
  return (async () => work())().catch((error) => {
    assert(error instanceof ZcodecsError && error.kind !== "Internal", error);
    return "refused";
  });
}

function damaged(bytes) {
  const [copy, at] = [Uint8Array.from(bytes), random(bytes.length || 1)];
  if (random(4) === 0) return pick(copy.subarray(0, at), Uint8Array.of(...copy, 0));
  // Headers and indexes lie at the ends.
  copy[pick(at, at % 24, copy.length - 1 - (at % 40))] = pick(0, 1, 0x80, 0xff, random(256));
  return copy;
}

/** A v3 type, NumPy's name, and a fill value. */
const TYPES = [
  ["bool", "b1", true],
  ["int8", "i1", -3],
  ["uint16", "u2", 513],
  ["int32", "i4", 0],
  ["uint64", "u8", 7],
  ["float16", "f2", 0.5],
  ["float32", "f4", "NaN"],
  ["float64", "f8", 0.1],
  ["complex64", "c8", [1, "-Infinity"]],
  [named("numpy.datetime64", { unit: "s", scale_factor: 1 }), "M8[s]", "NaT"],
  [named("null_terminated_bytes", { length_bytes: 3 }), "S3", "YQ=="],
  [named("fixed_length_utf32", { length_bytes: 8 }), "U2", "é"],
  ["string", "O", "none"],
  ["bytes", "O", "AQI="],
];
const COMPRESSORS = [
  { id: "zstd", level: 1 },
  { id: "blosc", cname: "lz4", clevel: 5, shuffle: 1, blocksize: 0 },
  { id: "zlib", level: 1 },
  { id: "lz4" },
  { id: "shuffle", elementsize: 2 },
  { id: "fletcher32" },
  { id: "crc32" },
  { id: "imagecodecs_lzw" },
];

function randomMetadata() {
  const [[dataType, numpy, fill], rank] = [pick(...TYPES), random(4)];
  const axes = (length) => Array.from({ length: rank }, length);
  const [shape, inner, isBig] = [axes(() => 1 + random(9)), axes(() => 1 + random(4)), random(3) === 0];
  const vlen = numpy === "O" && (dataType === "string" ? "vlen-utf8" : "vlen-bytes");
  const dtype = vlen ? "|O" : `${isBig ? ">" : "<"}${numpy}`;
  const filters = /^[iu]/.test(numpy) && random(3) === 0 ? [{ id: "delta", dtype }] : [];
  const compressors = Array.from({ length: random(3) }, () => pick(...COMPRESSORS));
  if (random(3) === 0) {
    const [compressor = null, ...others] = compressors;
    const all = [...(vlen ? [{ id: vlen }] : filters), ...others];
    return {
      zarr_format: 2,
      shape,
      chunks: inner,
      dtype,
      fill_value: pick(fill, null),
      order: pick("C", "F"),
      filters: all,
      compressor,
    };
  }
  const fromV2 = ({ id, ...settings }) => named(`numcodecs.${id}`, settings);
  const transposes = () =>
    Array.from({ length: random(2) }, () => named("transpose", { order: [...shape.keys()].sort(() => random(3) - 1) }));
  const bytes = () => named("bytes", { endian: pick("little", "big") });
  let [codecs, chunkShape] = [
    [...transposes(), ...filters.map(fromV2), ...transposes(), vlen || bytes(), ...compressors.map(fromV2)],
    inner,
  ];
  if (random(2)) {
    const index = { index_codecs: [bytes(), ...pick([], ["crc32c"])], index_location: pick("start", "end") };
    [codecs, chunkShape] = [
      [named("sharding_indexed", { chunk_shape: inner, codecs, ...index })],
      inner.map((length) => length * (1 + random(3))),
    ];
  }
  const edges = () => ({ kind: "inline", chunk_shapes: chunkShape.map((length) => pick(length, [2 * length, [length, 9]])) });
  const grid = random(4) ? named("regular", { chunk_shape: chunkShape }) : named("rectilinear", edges());
  const keys = named(pick("default", "v2"), pick({}, { separator: "." }, { separator: "/" }));
  return {
    zarr_format: 3,
    node_type: "array",
    shape,
    data_type: dataType,
    chunk_grid: grid,
    chunk_key_encoding: keys,
    fill_value: fill,
    codecs,
  };
}

/** Has the Rust library encode some of the chunks. */
function fill(array, objects) {
  for (let round = 0; round < 6; round++) {
    const coordinates = array.shape.map(() => random(2));
    const chunk = array.chainAt(coordinates);
    const count = chunk.shape.reduce((a, b) => a * b, 1);
    const variable = () => (array.dataType === "string" ? "é".repeat(random(3)) : new Uint8Array(random(3)).fill(9));
    // Zeros, so that some inner chunks are not stored.
    const bytes = () => Uint8Array.from({ length: count * chunk.itemSize }, () => (round % 3 ? random(2) : 0));
    objects.set(
      `/${array.chunkKey(coordinates)}`,
      chunk.encode(chunk.itemSize ? bytes() : Array.from({ length: count }, variable)),
    );
  }
}

function storeOf(objects) {
  const cut = (bytes, { offset, length, suffixLength }) =>
    suffixLength ? bytes?.subarray(-suffixLength) : bytes?.subarray(offset, offset + length);
  const get = (key) => objects.get(key);
  const request = (key, range) => get(key) && { bytes: range ? cut(get(key), range) : get(key), size: get(key).length };
  return pick({ get }, { get, getRange: (key, range) => cut(get(key), range) }, { get, request });
}

/** Reads one selection in both ways. */
async function readTwice(array, text, store) {
  const rust = new Binding(chain, "open_node", [new TextEncoder().encode(text)]);
  const lengths = array.shape.map((length) => Math.max(1, Math.min(length, 9)));
  const axes = lengths
    .map((length) => randomAxis(random, length))
    .map(([axis, indices]) => (axis === null || axis.indices ? { indices } : axis));
  const points = lengths.length > 0 && random(4) === 0 && lengths.map((length) => [random(length), random(length), 0]);
  const plain = ({ data, shape }) => [data.constructor.name, shape, Array.isArray(data) ? data : new Uint8Array(data.buffer)];
  const signal = new AbortController().signal;
  return [
    await outcomeOf(async () => plain(await (points ? array.readPoints(points) : array.read(axes)))),
    await outcomeOf(async () => plain(await rust.read(points ? { points } : { axes }, fetchFrom(store), signal))),
  ];
}

const SPELLINGS =
  `null true 0 1 2 -1 1.0 0.1 -0.0 255 65536 1e30 1e400 4294967296 18446744073709551615 NaN "" "1" "NaN" "0x01" "big"
  "F" "/" "<i2" "|u1" ">f4" "|S0" "int4" "bytes" "crc32c" "\\ud800" [] [0] [1,1] [[1,2]] {} {"name":"bytes"} {"id":"gzip"}`.split(
    /\s+/,
  );

/** The text of `value` with one member, at any depth, replaced, left out or added. */
function mutated(value) {
  const [copy, places] = [structuredClone(value), []];
  const visit = (parent) => {
    for (const [key, child] of Object.entries(parent)) {
      places.push([parent, key]);
      if (typeof child === "object" && child) visit(child);
    }
  };
  visit(copy);
  const [parent, key] = pick(...places, [copy, "fill_value"], [copy, "fill_value"]);
  parent[random(8) ? key : pick("extra", "id", "attributes", "dimension_names", "storage_transformers")] = random(8)
    ? "HERE"
    : undefined;
  return JSON.stringify(copy).replace('"HERE"', pick(...SPELLINGS));
}

test("both readers agree on random arrays, and on their damaged chunks and metadata", async (context) => {
  const counts = { read: 0, refused: 0, mutants: 0 };
  for (let round = 0; round < ROUNDS; round++) {
    const [metadata, objects] = [randomMetadata(), new Map()];
    const [text, store] = [JSON.stringify(metadata), storeOf(objects)];
    const array = await ZarrArray.fromMetadata(text, store);
    if ((await outcomeOf(() => fill(array, objects))) === "refused") continue;
    for (let read = 0; read < 3; read++, counts.read++) {
      const [ours, rust] = await readTwice(array, text, store);
      assert.deepEqual([ours === "refused", ours], [false, rust], text);
    }

    for (let mutant = 0; mutant < 4; mutant++) {
      const other = mutated(metadata);
      const opened = await outcomeOf(() => ZarrArray.fromMetadata(other, store));
      const rust = await outcomeOf(() => new Binding(chain, "open_node", [new TextEncoder().encode(other)]).description.array);
      // Only Rust refuses a shard past 2 GiB, and a lone surrogate or a number past float64 in a setting that is ignored.
      const mayDiffer = /ud800|1e400|(4294967296|65536).*sharding_indexed/.test(other);
      if (opened === "refused" || (rust === "refused" && mayDiffer)) continue;
      assert.deepEqual(
        [opened.shape, opened.dataType, opened.dimensionNames],
        [rust.shape, rust.dataType, rust.dimensionNames],
        other,
      );
      const outcomes = await readTwice(opened, other, store);
      if (!outcomes.includes("refused")) assert.deepEqual(...outcomes, other);
      counts.mutants++;
    }

    for (const [key, bytes] of objects) objects.set(key, damaged(bytes));
    // They fetch and decode different spans, so one may meet damage that the other does not.
    const outcomes = await readTwice(array, text, store);
    if (outcomes.includes("refused")) counts.refused++;
    else assert.deepEqual(...outcomes, text);
  }
  context.diagnostic(JSON.stringify(counts));
  assert(counts.read > 2 * ROUNDS && counts.refused > ROUNDS / 10 && counts.mutants > ROUNDS / 4);
});

test("every codec on bytes survives damaged streams", async () => {
  const data = sample(2000);
  let tried = 0;
  for (const name of ["blosc", "zstd", "gzip", "crc32c", "numcodecs.lz4", ...rareCodecs().keys()]) {
    const codec = Object.assign(getCodec(name), { limit: 1 << 20 });
    const encoded = name.startsWith("numcodecs.imagecodecs") ? "refused" : await outcomeOf(() => codec.encode(data));
    if (encoded === "refused") continue;
    for (let round = 0; round < ROUNDS / 8; round++) await outcomeOf(() => codec.decode(damaged(encoded)));
    assert.deepEqual((await codec.decode(encoded)).subarray(0, data.length), data, name);
    tried++;
  }
  assert(tried >= 25);
});

test("every stream format survives damage", async () => {
  const through = async (stream, bytes) => {
    const blocks = [];
    for await (const block of new Blob([bytes]).stream().pipeThrough(stream)) blocks.push(block);
    return Buffer.concat(blocks);
  };
  for (const format of ["gzip", "deflate", "deflate-raw", "zstd", "lz4-frame", "snappy-frame", "bz2", "xz", "lzma-alone"]) {
    const encoded = await through(new AnyCompressionStream(format), sample(2000));
    for (let round = 0; round < ROUNDS / 20; round++) {
      await outcomeOf(() => through(new AnyDecompressionStream(pick(format, undefined)), damaged(encoded)));
    }
    assert.deepEqual(await through(new AnyDecompressionStream(format), encoded), Buffer.from(sample(2000)));
  }
});
