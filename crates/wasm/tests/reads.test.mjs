// Steps, index lists and points, and what they fetch.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { HttpStore, ZarrArray } from "zcodecs";
import { serve } from "../scripts/serve.mjs";
import { ARRAYS, RAMP, SHAPE, expectedValues, folderStore, generator, plain, randomAxis, temporaryFolder, zarrPython } from "./support.mjs";

const server = await serve(ARRAYS);
after(server.close);
const open = (name) => ZarrArray.open(folderStore(name));
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const CORNER = [0, 0, [0, 2]];

const random = generator();
const randomList = (length, count) => Array.from({ length: count }, () => random(length));

for (const name of ["rectilinear", "rectilinear-shards", "sharded", "sharded-blosc", "raw", "v2-lz4-fortran", "strings"]) {
  test(`steps, index lists and points of ${name}`, async () => {
    const [array, values] = [await open(name), expectedValues()[name] ?? RAMP];
    const at = (z, y, x) => values[(z * SHAPE[1] + y) * SHAPE[2] + x];
    assert.deepEqual(plain((await array.read()).data), values);
    for (let round = 0; round < 40; round++) {
      const axes = SHAPE.map((length) => randomAxis(random, length));
      const [zs, ys, xs] = axes.map(([, indices]) => indices);
      const { data, shape } = await array.read(axes.map(([axis]) => axis));
      assert.deepEqual(shape, [zs.length, ys.length, xs.length]);
      assert.deepEqual(
        plain(data),
        zs.flatMap((z) => ys.flatMap((y) => xs.map((x) => at(z, y, x)))),
      );
    }
    const points = SHAPE.map((length) => randomList(length, 50));
    const expected = points[0].map((z, number) => at(z, points[1][number], points[2][number]));
    assert.deepEqual(plain((await array.readPoints(points)).data), expected);
  });
}

test("a selection that means nothing is refused", async () => {
  const array = await open("sharded");
  for (const axis of [[2, 1], [-1, 2], [0, 1.5], [0, 2, 0], [0, 2, -1], [0], NaN, undefined, "1", 3, { indices: [3] }]) {
    await assert.rejects(array.read([axis, 0, 0]), { kind: "Usage", message: /axis 0/ });
  }
  await assert.rejects(array.read([0, 0]), /2 axes instead of 3/);
  await assert.rejects(array.readPoints([[0], [0], [0, 1]]), /1 points, but 2/);
  assert.throws(() => array.chunkKey([0]), /3 coordinates, not 1/);
  const huge = { ...JSON.parse(folderStore("sparse").get("/zarr.json")), shape: [2 ** 15, 2 ** 15] };
  await assert.rejects((await ZarrArray.fromMetadata(JSON.stringify(huge))).read(), { kind: "Limit" });
});

test("zarr-python reads the chunks and shards of a rectilinear grid that we encode", async () => {
  const folder = temporaryFolder();
  for (const [name, shape, region] of [
    ["rectilinear", [2, 4, 1], [[1, 3], [4, 8], 20]],
    ["rectilinear-shards", [1, 15, 20], [2, [6, 21], [4, 24]]],
  ]) {
    const array = await open(name);
    const chain = array.chainAt([1, 1, 1]);
    assert.deepEqual([array.chunkGrid.name, chain.shape], ["rectilinear", shape]);
    const encoded = chain.encode((await array.read(region)).data);
    cpSync(join(ARRAYS, name), join(folder, name), { recursive: true });
    writeFileSync(join(folder, name, array.chunkKey([1, 1, 1])), encoded);
    const source = async (range) => (range ? folderStore(name).getRange("/c/1/1/1", range) : encoded);
    const first = await chain.readRegion([[0, 1], [0, 1], [0, 1]], source);
    assert.equal(first.data[0], chain.decode(encoded).data[0]);
  }
  assert.deepEqual(zarrPython("check", folder).trim().split("\n").sort(), ["rectilinear", "rectilinear-shards"]);
});

test("a series through shards takes no more requests or bytes than zarr-python's", async (context) => {
  const theirs = JSON.parse(readFileSync(join(ARRAYS, "series.json")));
  const array = await ZarrArray.open(new HttpStore(`${server.url}/data/series`));
  server.log.length = 0;
  assert.deepEqual(plain((await array.read([null, 17, 30])).data), theirs.values);
  const ours = server.log.map(({ length }) => length);
  context.diagnostic(`${ours.length} for ${sum(ours)} bytes, against ${theirs.lengths.length} for ${sum(theirs.lengths)}`);
  assert(ours.length > 0 && ours.length <= theirs.lengths.length && sum(ours) <= sum(theirs.lengths));
});

test("of an uncompressed chunk, only what lies near the selection is fetched", async () => {
  const shape = [6, 1000, 600];
  const values = Uint32Array.from({ length: 6 * 600_000 }, (_, at) => at);
  const metadata = { zarr_format: 2, shape, chunks: shape, dtype: "<u4", order: "C", compressor: null, fill_value: 0 };
  const lengths = [];
  const getRange = (_, { offset, length }) => new Uint8Array(values.buffer, offset, lengths[lengths.push(length) - 1]);
  const array = await ZarrArray.fromMetadata(JSON.stringify(metadata), { get: assert.fail, getRange });
  assert.deepEqual(plain((await array.read([[1, 4], 999, [5, 7]])).data), [1, 2, 3].flatMap((z) => [5, 6].map((x) => z * 600_000 + 599_400 + x)));
  assert.deepEqual(lengths, [8, 8, 8]);
});

test("a shard that vanishes between two requests is an error", async () => {
  const store = folderStore("sharded");
  const getRange = (key, range) => (range.suffixLength ? store.getRange(key, range) : undefined);
  const array = await ZarrArray.open({ ...store, getRange });
  await assert.rejects(array.read(CORNER), { kind: "Changed", message: /^chunk c\/0\/0\/0: was deleted/ });
  const region = [[0, 1], [0, 1], [0, 2]];
  await assert.rejects(array.chain.readRegion(region, async (range) => getRange("/c/0/0/0", range)), { kind: "Changed" });
});

test("a read that is aborted, or whose store fails, asks for no more, and disturbs no other", async () => {
  const store = folderStore("rectilinear");
  const held = [];
  const get = (key, { signal }) =>
    key === "/zarr.json" ? store.get(key) : new Promise((resolve, reject) => held.push({ key, signal, resolve, reject }));
  const [array, other] = [await ZarrArray.open({ get }), await open("sharded")];
  for (const stop of [(controller, reason) => controller.abort(reason), (_, reason) => held[3].reject(reason)]) {
    const [controller, reason] = [new AbortController(), new Error("stopped")];
    const reading = array.read(undefined, { signal: controller.signal });
    while (held.length < 4) await setImmediate();
    stop(controller, reason);
    await assert.rejects(reading, reason);
    assert(held.every(({ signal }) => signal.aborted));
    const later = other.read();
    for (const { key, resolve } of held.splice(0)) resolve(store.get(key));
    assert.deepEqual([plain((await later).data), held], [RAMP, []]);
  }
});
