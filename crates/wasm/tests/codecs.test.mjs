// Single codecs against numcodecs.js, both ways.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as peer from "numcodecs";
import * as ours from "zcodecs";
import { sample } from "./support.mjs";

const DATA = sample(300_001);
const CODECS = [
  ...[-3, 1, 3, 7, 19].map((level) => ["Zstd", { level }]),
  ...[0, 1, 6].flatMap((level) => ["GZip", "Zlib"].map((name) => [name, { level }])),
  ["LZ4", { acceleration: 2 }],
  ...peer.Blosc.COMPRESSORS.map((cname, index) => ["Blosc", { cname, clevel: 5, shuffle: index % 3 }]),
];

const same = (actual, expected) => assert(Buffer.compare(actual, expected) === 0, "the bytes differ");

for (const [name, config] of CODECS) {
  test(`${name} ${JSON.stringify(config)} agrees with numcodecs.js both ways`, async () => {
    const [mine, theirs] = [ours, peer].map((library) => library[name].fromConfig({ id: "any", ...config }));
    assert.equal(ours[name].codecId, peer[name].codecId);
    for (const data of [DATA, DATA.subarray(5, 1300)]) {
      same(await theirs.decode(await mine.encode(data)), data);
      same(await mine.decode(await theirs.encode(data)), data);
    }
    assert.equal((await mine.decode(await mine.encode(new Uint8Array()))).length, 0);
  });

  test(`${name} ${JSON.stringify(config)} throws on bad data and stays usable`, async () => {
    const codec = ours[name].fromConfig(config);
    const data = DATA.subarray(0, 3000);
    const encoded = await codec.encode(data);
    await assert.rejects(codec.decode(encoded.subarray(0, encoded.length >> 1)), ours.ZcodecsError);
    codec.limit = 1 << 20;
    for (let at = 0; at < encoded.length; at += at < 40 ? 1 : 7) {
      await codec.decode(encoded.with(at, ~encoded[at])).catch((error) => {
        assert(error instanceof ours.ZcodecsError && error.kind !== "Internal", error);
      });
    }
    same(await codec.decode(encoded), data);
  });
}

test("crc32c follows its definition, and is verified", async () => {
  const codec = new ours.Crc32c();
  let crc = ~0;
  for (const [index, byte] of DATA.subarray(0, 5500).entries()) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0x82f63b78 : 0);
    assert.equal(Buffer.from(await codec.encode(DATA.subarray(0, index + 1))).readInt32LE(index + 1), ~crc);
  }
  const encoded = await codec.encode(DATA);
  same(await codec.decode(encoded), DATA);
  await assert.rejects(codec.decode(encoded.with(9, 99)), { kind: "Checksum", message: /crc32c/ });
});

test("decoding fills `out`, and keeps to its limit", async () => {
  for (const codec of [new ours.Zstd(), new ours.GZip(), ours.getCodec({ id: "bz2" })]) {
    const [encoded, out] = [await codec.encode(DATA), new Uint8Array(DATA.length)];
    assert.equal(await codec.decode(encoded, out), out);
    same(out, DATA);
    await assert.rejects(codec.decode(encoded, out.subarray(1)), { kind: "Limit" });
    codec.limit = 1000;
    await assert.rejects(codec.decode(encoded), { kind: "Limit", message: /1000/ });
  }
});

test("bad arguments are named", async () => {
  assert.throws(() => new ours.GZip(256), /level is 256/);
  assert.throws(() => new ours.Blosc(5, "brotli"), /cname is brotli/);
  await assert.rejects(new ours.Zstd().encode("text"), { kind: "Usage" });
  await assert.rejects(ours.getCodec("nothing").decode(DATA), /unknown codec "nothing"/);
  await assert.rejects(ours.getCodec({ id: "delta", dtype: "<i2" }).decode(DATA), /put it in a Chain/);
});

test("odd settings in metadata stop encoding, but not decoding", async () => {
  const [codec, encoded] = [{ name: "gzip", configuration: { level: 12 } }, await new ours.GZip().encode(DATA)];
  same(await ours.getCodec(codec).decode(encoded), DATA);
  await assert.rejects(ours.getCodec(codec).encode(DATA), /level/);
  const chain = await ours.Chain.create({ codecs: ["bytes", codec], shape: [DATA.length], dataType: "uint8" });
  same(chain.decode(encoded).data, DATA);
  assert.throws(() => chain.encode(DATA), /level/);
});

test("blosc takes the item size that it is given", async () => {
  assert.equal((await ours.getCodec({ id: "blosc" }, 8).encode(DATA))[3], 8);
});

test("a trap costs only its call", async () => {
  const codec = new ours.Blosc();
  codec.settings = () => [99, 5, 1, 0, 4];
  await assert.rejects(codec.encode(DATA), { kind: "Internal" });
  same(await codec.decode(await new ours.Blosc().encode(DATA)), DATA);
});
