// A user's codecs, of each kind, inside our chains.
import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Chain, ZarrArray } from "zcodecs";
import { ARRAYS, RAMP, expectedValues, folderStore, plain, temporaryFolder, zarrPython } from "./support.mjs";

const xor = (bytes, { configuration: { key, ...others } }) => {
  assert.deepEqual(others, {});
  return bytes.map((byte) => byte ^ key);
};

/** As in own_codecs.py. */
const registry = {
  "example.xor": { kind: "bytes_to_bytes", decode: xor, encode: xor },
  "example.scale": {
    kind: "array_to_array",
    encodedDataType: () => "int16",
    decode: (encoded, { configuration }) => Float64Array.from(encoded, (value) => value / configuration.factor),
    encode: (decoded, { configuration }) => Int16Array.from(decoded, (value) => value * configuration.factor),
  },
  "example.json": {
    kind: "array_to_bytes",
    decode(bytes, { dataType }) {
      const list = JSON.parse(new TextDecoder().decode(bytes));
      return dataType === "string" ? list : Int32Array.from(list);
    },
    encode: (decoded) => new TextEncoder().encode(JSON.stringify(Array.from(decoded))),
  },
};

test("codecs of each kind read what zarr-python wrote, and write what it reads", async () => {
  const [folder, names] = [temporaryFolder(), ["own-compressor", "own-filter", "own-serializer", "own-strings", "v2-own"]];
  for (const name of names) {
    await assert.rejects(ZarrArray.open(folderStore(name)), /unknown codec "example/);
    const array = await ZarrArray.open(folderStore(name), { registry });
    const expected = name === "own-strings" ? expectedValues().strings : RAMP;
    assert.deepEqual(plain((await array.read()).data), expected);
    assert.deepEqual(plain((await array.read([0, 1, [2, 9]])).data), expected.slice(36, 43));
    const { data } = await array.read(array.chain.shape.map((length) => [0, length]));
    cpSync(join(ARRAYS, name), join(folder, name), { recursive: true });
    writeFileSync(join(folder, name, array.chunkKey([0, 0, 0])), array.chain.encode(data));
  }
  assert.deepEqual(zarrPython("check", folder).trim().split("\n").sort(), names);
});

test("a serializer takes and gives strings", async () => {
  const chain = await Chain.create({ codecs: ["example.json"], shape: [3], dataType: "string", registry });
  const [strings, bytes] = [["é", "", "a".repeat(9000)], new TextEncoder().encode(`["é","","${"a".repeat(9000)}"]`)];
  assert.deepEqual([chain.encode(strings), chain.decode(bytes).data], [bytes, strings]);
  assert.throws(() => chain.decode(new TextEncoder().encode('["a"]')), /1 elements do not fill/);
});

const chainWith = (codec, codecs = ["bytes", "mine"]) =>
  Chain.create({ codecs, shape: [4], dataType: "uint8", registry: { mine: codec } });
const compressor = (methods) => chainWith({ kind: "bytes_to_bytes", ...methods });
const FOUR = Uint8Array.of(1, 2, 3, 4);

test("a codec's failure names its place, and keeps its cause", async () => {
  const cause = new RangeError("no such marker");
  const decode = () => {
    throw cause;
  };
  const array = await ZarrArray.open(folderStore("own-compressor"), {
    registry: { "example.xor": { kind: "bytes_to_bytes", decode } },
  });
  const message = /^chunk c\/0\/0\/0, inner chunk \[0, 0, 0\]: example\.xor: RangeError: no such marker/;
  await assert.rejects(array.read([0, 0, 0]), { kind: "Corrupt", message, cause });

  const refuses = (chain, method, expected) => assert.throws(() => chain[method](FOUR), expected);
  refuses(await compressor({ decode }), "encode", /has no method encode/);
  refuses(await compressor({ decode: async (bytes) => bytes }), "decode", /not a promise/);
  refuses(await compressor({ decode: () => new Uint8Array(3) }), "decode", /3 bytes instead of 4/);
  refuses(await compressor({ encode: () => new Uint8Array(2000) }), "encode", /past the limit of 1032/);
  refuses(await chainWith({ kind: "array_to_bytes", decode: () => FOUR.slice(1) }, ["mine"]), "decode", /3 bytes instead/);
  const filter = { kind: "array_to_array", decode: () => new Int8Array(4) };
  refuses(await chainWith(filter, ["mine", "bytes"]), "decode", /must be in a Uint8Array/);
  await assert.rejects(chainWith({ decode }), /the kind of the codec/);
});

test("a codec may use the package, and chains with one name keep their own codecs", async () => {
  const inner = await Chain.create({ codecs: ["bytes", "crc32c"], shape: [4], dataType: "uint8" });
  const nesting = await compressor({ encode: (bytes) => inner.encode(bytes), decode: (bytes) => inner.decode(bytes).data });
  const reversing = await compressor({ encode: (bytes) => bytes.reverse() });
  assert.deepEqual(nesting.encode(FOUR), inner.encode(FOUR));
  assert.deepEqual(plain(reversing.encode(FOUR)), [4, 3, 2, 1]);
  assert.deepEqual(nesting.decode(inner.encode(FOUR)).data, FOUR);
});
