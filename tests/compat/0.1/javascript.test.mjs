// Programs that were written against release 0.1 of the npm package.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import * as zcodecs from "zcodecs";

const arrays = `${process.env.ZCODECS_COMPAT}/0.1/arrays`;
const bytes = new Uint8Array(await readFile(`${arrays}/int16.bin`));
const values = new Int16Array(bytes.buffer);

test("arrays and chains", async () => {
  await zcodecs.preload("decode", "encode", "stream", "chain");
  const store = { get: (key) => readFile(`${arrays}/int16/sharding${key}`).catch(() => undefined) };
  const array = await zcodecs.ZarrArray.open(store);
  assert.deepEqual([array.zarrFormat, array.shape, array.dataType], [3, [24, 32], "int16"]);
  assert.deepEqual([array.dimensionNames, array.attributesJson, array.chunkKey([0, 0])], [null, "{}", "c.0.0"]);
  assert.deepEqual((await array.read()).data, values);
  assert.deepEqual((await array.read([[0, 1], [0, 4]])).shape, [1, 4]);

  const { codecs, shape, dataType } = array.chain;
  const chain = await zcodecs.Chain.create({ codecs, shape, dataType, fillValue: 0 });
  assert.deepEqual([chain.itemSize, chain.decode(chain.encode(values)).data], [2, values]);
  assert.throws(() => chain.decode(bytes), (error) => error instanceof zcodecs.ZcodecsError && error.kind === "Checksum");
  assert.equal(typeof new zcodecs.HttpStore("http://localhost/array", {}).getRange, "function");
});

test("single codecs", async () => {
  const { Blosc, Crc32c, GZip, LZ4, Zlib, Zstd } = zcodecs;
  for (const codec of [
    Blosc.fromConfig({ cname: "zstd", clevel: 3, shuffle: Blosc.BITSHUFFLE, typesize: 2 }),
    new Blosc(5, "lz4", Blosc.SHUFFLE, 0),
    Zstd.fromConfig({ level: 3, checksum: true }),
    LZ4.fromConfig({ acceleration: 2 }),
    new GZip(5),
    Zlib.fromConfig({ level: 5 }),
    Crc32c.fromConfig(),
    zcodecs.getCodec({ id: "bz2", level: 9 }),
  ]) {
    codec.limit = 1 << 20;
    assert.deepEqual(await codec.decode(await codec.encode(values), new Uint8Array(bytes.length)), bytes);
  }
  const registry = new Map();
  zcodecs.registerWithZarrita(registry, ["zstd"]);
  assert.deepEqual([...registry.keys()], ["zstd"]);
});

test("zstd streams", async () => {
  const stream = new Blob([bytes])
    .stream()
    .pipeThrough(new zcodecs.ZstdCompressionStream({ level: 3, checksum: true }))
    .pipeThrough(new zcodecs.ZstdDecompressionStream({ windowLimit: 8 << 20 }));
  assert.deepEqual(new Uint8Array(await new Response(stream).arrayBuffer()), bytes);
});
