// Our codecs under zarrita.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import * as zarr from "zarrita";
import { ZarrArray, registerWithZarrita } from "zcodecs";
import { serve } from "../scripts/serve.mjs";
import { ARRAYS, RAMP, SHAPE, expectedValues, folderStore, plain, temporaryFolder, zarrPython } from "./support.mjs";

const EXPECTED = expectedValues();
const server = await serve(ARRAYS);
after(server.close);
registerWithZarrita(zarr.registry);
const open = (name) => zarr.open(new zarr.FetchStore(`${server.url}/data/${name}`), { kind: "array" });

function inCOrder({ data, stride }) {
  const [, rows, columns] = SHAPE;
  const indexes = (at) => [Math.floor(at / columns / rows), Math.floor(at / columns) % rows, at % columns];
  return plain(data).map((_, at, all) => all[indexes(at).reduce((sum, index, axis) => sum + index * stride[axis], 0)]);
}

for (const [name, expected] of Object.entries(EXPECTED)) {
  test(`zarrita reads ${name}`, async () => assert.deepEqual(inCOrder(await zarr.get(await open(name))), expected));
}

test("zarr-python reads what zarrita writes", async () => {
  const folder = temporaryFolder();
  // zarrita cannot write shards.
  const names = Object.keys(EXPECTED).filter((name) => name !== "sharded");
  for (const name of names) {
    const key = name.startsWith("v2") ? "/.zarray" : "/zarr.json";
    const store = new Map([[key, readFileSync(join(ARRAYS, name, key))]]);
    await zarr.set(await zarr.open(store, { kind: "array" }), null, await zarr.get(await open(name)));
    for (const [key, bytes] of store) {
      mkdirSync(dirname(join(folder, name, key)), { recursive: true });
      writeFileSync(join(folder, name, key), bytes);
    }
  }
  assert.deepEqual(zarrPython("check", folder).trim().split("\n").sort(), names.sort());
});

test("what zarrita would read with wrong values is refused", async () => {
  for (const [name, cause] of [
    ...["v2-unsure-order", "unsure-astype", "v2-astype-big-little", "v2-delta-big-little", "v2-quantize-big-little"].map(
      (name) => [name, /other values in Zarr v2 than in v3/],
    ),
    ["v2-shuffle-delta", /cannot run numcodecs.delta and numcodecs.shuffle in the order/],
  ]) {
    await assert.rejects(zarr.get(await open(name)), cause);
    assert.deepEqual(plain((await (await ZarrArray.open(folderStore(name))).read()).data), RAMP);
  }
});

test("zarrita reads TIFF's tiles and N5's blocks", async () => {
  for (const name of ["chunky-differences", "chunky-floats", "n5"]) {
    assert.deepEqual(inCOrder(await zarr.get(await open(name))), RAMP, name);
  }
});

test("what is decoded without a module is still checked", async () => {
  const damaged = async (name, key, change) => {
    const { get } = folderStore(name);
    return zarr.get(await zarr.open({ get: (other) => (other === key ? change(get(key)) : get(other)) }, { kind: "array" }));
  };
  const failure = (kind) => ({ cause }) => cause.kind === kind;
  await assert.rejects(damaged("gzip-crc32c", "/c/0/0/0", (bytes) => bytes.fill(7, 4, 5)), failure("Checksum"));
  await assert.rejects(damaged("v2-zlib-delta", "/0.0.0", (bytes) => bytes.subarray(0, 30)), failure("Truncated"));
});

test("only the names that are asked for are registered", () => {
  const registry = new Map();
  registerWithZarrita(registry, ["zstd", "zfp"]);
  assert.deepEqual([...registry.keys()], ["zstd", "zfp"]);
});
