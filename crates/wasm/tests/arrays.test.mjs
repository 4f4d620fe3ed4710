// Arrays and chains against zarr-python, both ways.
import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { Chain, HttpStore, ZarrArray } from "zcodecs";
import { serve } from "../scripts/serve.mjs";
import { ARRAYS, RAMP, SHAPE, expectedValues, folderStore, plain, temporaryFolder, zarrPython } from "./support.mjs";

const EXPECTED = expectedValues();
const server = await serve(ARRAYS);
after(server.close);
const open = (name) => ZarrArray.open(new HttpStore(`${server.url}/data/${name}`));

for (const [name, expected] of Object.entries(EXPECTED)) {
  test(`reads ${name}, whole and in part`, async () => {
    const array = await open(name);
    assert.deepEqual(array.shape, SHAPE);
    assert.deepEqual(plain((await array.read()).data), expected);
    const part = await array.read([
      [1, 3],
      [7, 9],
      [15, 33],
    ]);
    const row = (z, y) => expected.slice((z * 21 + y) * 34).slice(15, 33);
    assert.deepEqual(plain(part.data), [row(1, 7), row(1, 8), row(2, 7), row(2, 8)].flat());
    assert.deepEqual(part.shape, [2, 2, 18]);
  });
}

test("zarr-python reads the chunks that a chain encodes", async () => {
  const folder = temporaryFolder();
  for (const name of Object.keys(EXPECTED)) {
    cpSync(join(ARRAYS, name), join(folder, name), { recursive: true });
    const array = await open(name);
    const path = join(folder, name, array.chunkKey([0, 0, 0]));
    const { data } = await array.read(array.chain.shape.map((length) => [0, length]));
    assert.deepEqual(array.chain.decode(readFileSync(path)).data, data);
    rmSync(path);
    writeFileSync(path, array.chain.encode(data));
  }
  assert.deepEqual(zarrPython("check", folder).trim().split("\n").sort(), Object.keys(EXPECTED).sort());
});

test("a part of a shard costs its index and one inner chunk", async () => {
  const array = await open("waves");
  server.log.length = 0;
  assert.deepEqual(
    plain(
      (
        await array.read([
          [1, 2],
          [80, 81],
          [60, 61],
        ])
      ).data,
    ),
    [1900],
  );
  const [index, inner, ...others] = server.log;
  assert.deepEqual([index.range, others], [`bytes=-${64 * 16 + 4}`, []]);
  assert(inner.length < statSync(join(ARRAYS, "waves/c/0/0/0")).size / 32);
});

test("missing chunks, no axes and empty regions", async () => {
  const sparse = await open("sparse");
  assert.deepEqual(
    plain(
      (
        await sparse.read([
          [0, 1],
          [0, 4],
        ])
      ).data,
    ),
    [1, -7, -7, -7],
  );
  assert.deepEqual(
    await sparse.read([
      [1, 1],
      [0, 4],
    ]),
    { data: new Int16Array(), shape: [0, 4] },
  );
  assert.deepEqual(await (await open("scalar")).read(), { data: Float64Array.of(2.5), shape: [] });
});

test("arrays that are read at once, and a store without ranges", async () => {
  const get = (key) => new HttpStore(`${server.url}/data/sharded`).get(key);
  const arrays = [await ZarrArray.open({ get }), await open("strings")];
  const values = await Promise.all(arrays.map(async (array) => plain((await array.read()).data)));
  assert.deepEqual(values, [EXPECTED.sharded, EXPECTED.strings]);
});

test("errors name their place, and the array stays usable", async () => {
  const read = folderStore("zstd-crc32c").get;
  const array = await ZarrArray.open({ get: (key) => (key === "/c/1/2/0" ? read(key).fill(0, 9, 20) : read(key)) });
  await assert.rejects(array.read(), { kind: "Checksum", message: /^chunk c\/1\/2\/0: crc32c/ });
  await assert.rejects(
    array.read([
      [0, 4],
      [0, 1],
      [0, 1],
    ]),
    { kind: "Usage", message: /index 3 along axis 0, whose length is 3/ },
  );
  await assert.rejects(ZarrArray.fromMetadata(`${read("zarr.json")}`.replace('"zstd"', '"z"')), /codecs\[1\]/);
  await assert.rejects(open("absent"), /neither a zarr.json nor a .zarray/);
  assert.deepEqual(
    plain(
      (
        await array.read([
          [0, 1],
          [0, 1],
          [0, 2],
        ])
      ).data,
    ),
    [0, 7],
  );
});

test("a small chunk under metadata that promises a huge one is an error, and takes no such memory", async () => {
  const { metadata } = await open("sparse");
  const huge = { ...metadata, chunk_grid: { name: "regular", configuration: { chunk_shape: [2 ** 15, 2 ** 14] } } };
  const [array, before] = [await ZarrArray.fromMetadata(JSON.stringify(huge), folderStore("sparse")), process.memoryUsage.rss()];
  await assert.rejects(array.read(), { kind: "Corrupt", message: /^chunk c\/0\/0: zstd: decodes to 8 bytes instead of/ });
  assert(process.memoryUsage.rss() - before < 2 ** 29);
});

test("a chain from codecs alone", async () => {
  const codecs = [{ name: "bytes", configuration: { endian: "big" } }];
  const chain = await Chain.create({ codecs, shape: [1], dataType: "uint64", fillValue: 2n ** 64n - 1n });
  assert.deepEqual(plain(chain.encode(BigUint64Array.of(258n))), [0, 0, 0, 0, 0, 0, 1, 2]);
  assert.deepEqual((await chain.readRegion([[0, 1]], async () => undefined)).data, BigUint64Array.of(2n ** 64n - 1n));
  assert.throws(() => chain.encode(Float64Array.of(1)), /must be in a BigUint64Array/);
  assert.throws(() => chain.encode(new BigUint64Array(2)), { kind: "Usage" });
});

test("each ordinary type has zarr-python's bytes, stored and filled", async () => {
  for (const [name, expected] of Object.entries(JSON.parse(readFileSync(join(ARRAYS, "types.json"))))) {
    const array = await open(name);
    assert.equal(Buffer.from((await array.read()).data.buffer).toString("hex"), expected, JSON.stringify(array.metadata));
  }
});

test("TIFF's tiles, N5's blocks and objects", async () => {
  for (const name of ["chunky-differences", "chunky-floats", "n5"]) {
    assert.deepEqual(plain((await (await open(name)).read()).data), RAMP, name);
  }
  const objects = await open("json2");
  const { data } = await objects.read();
  assert.deepEqual(data.map((text) => JSON.parse(text)), [{ path: "/units" }, "é", null, [1.5, 2]]);
  assert.deepEqual(objects.chain.decode(objects.chain.encode(data)).data, data);
  assert.deepEqual((await (await open("msgpack2")).read([[1, 3]])).data.map(plain), [[0xa2, 0xc3, 0xa9], [0xc0]]);
  const jpeg = { ...(await open("raw")).metadata, codecs: ["bytes", "imagecodecs_jpeg"] };
  await assert.rejects(ZarrArray.fromMetadata(JSON.stringify(jpeg)), /is an image codec/);
});
