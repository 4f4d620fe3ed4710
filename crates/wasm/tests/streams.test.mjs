// The streams of every format against other implementations.
import assert from "node:assert/strict";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import * as zlib from "node:zlib";
import { Zstd } from "numcodecs";
import { AnyCompressionStream, AnyDecompressionStream, ZstdCompressionStream, ZstdDecompressionStream } from "zcodecs";
import { python, sample } from "./support.mjs";

const DATA = sample(700_000);
const FRAME = await new Zstd(3).encode(DATA);

function inPieces(bytes, size) {
  const count = Math.ceil(bytes.length / size);
  return ReadableStream.from(Array.from({ length: count }, (_, at) => bytes.subarray(at * size, (at + 1) * size)));
}

const through = (stream, bytes, size = bytes.length) => buffer(inPieces(bytes, size).pipeThrough(stream));

test("streams that run side by side agree with numcodecs.js, however their input is cut", async () => {
  const roundTrip = async (size) => {
    const decoded = await through(new ZstdDecompressionStream(), Buffer.concat([FRAME, FRAME]), size);
    assert(decoded.equals(Buffer.concat([DATA, DATA])));
    const encoded = await through(new ZstdCompressionStream({ level: 2 }), DATA, size);
    assert(Buffer.from(await new Zstd().decode(encoded)).equals(DATA));
  };
  await Promise.all([997, 131_072, 1e7].map(roundTrip));
});

test("a cut, damaged or oversized frame fails the stream", async () => {
  await assert.rejects(through(new ZstdDecompressionStream(), FRAME.subarray(0, -1)), { kind: "Truncated" });
  await assert.rejects(through(new ZstdDecompressionStream(), FRAME.with(0, 0), 100), { kind: "Corrupt" });
  await assert.rejects(through(new ZstdDecompressionStream({ windowLimit: 1024 }), FRAME), { kind: "Limit" });
});

test("a small input expands only as fast as it is read", async () => {
  const runBlock = [0x02, 0x00, 0x10, 7];
  const eightGiB = Uint8Array.from([
    0x28,
    0xb5,
    0x2f,
    0xfd,
    0,
    0x40,
    ...Array(1 << 16)
      .fill(runBlock)
      .flat(),
  ]);
  const reader = inPieces(eightGiB, eightGiB.length).pipeThrough(new ZstdDecompressionStream()).getReader();
  assert.deepEqual((await reader.read()).value, new Uint8Array(1 << 17).fill(7));
  await reader.cancel();
  assert(process.memoryUsage().arrayBuffers < 1 << 28);
});

const inPython = (module, call) => (input) =>
  python(["-c", `import sys, ${module}; data = sys.stdin.buffer.read(); sys.stdout.buffer.write(${call})`], { input });

/** Each format's other implementation. */
const PEERS = {
  gzip: [zlib.gzipSync, zlib.gunzipSync],
  deflate: [zlib.deflateSync, zlib.inflateSync],
  "deflate-raw": [zlib.deflateRawSync, zlib.inflateRawSync],
  zstd: [(data) => new Zstd(3).encode(data), (data) => new Zstd().decode(data)],
  bz2: [inPython("bz2", "bz2.compress(data)"), inPython("bz2", "bz2.decompress(data)")],
  xz: [inPython("lzma", "lzma.compress(data, preset=1)"), inPython("lzma", "lzma.decompress(data, lzma.FORMAT_XZ)")],
  "lzma-alone": [
    inPython("lzma", "lzma.compress(data, lzma.FORMAT_ALONE, preset=1)"),
    inPython("lzma", "lzma.decompress(data, lzma.FORMAT_ALONE)"),
  ],
  "lz4-frame": [
    inPython("cramjam", "bytes(cramjam.lz4.compress(data))"),
    inPython("cramjam", "bytes(cramjam.lz4.decompress(data))"),
  ],
  "snappy-frame": [
    inPython("cramjam", "bytes(cramjam.snappy.compress(data))"),
    inPython("cramjam", "bytes(cramjam.snappy.decompress(data))"),
  ],
};

for (const [format, [compress, decompress]] of Object.entries(PEERS)) {
  test(`${format} streams agree with another implementation, and fail if they are cut or followed by junk`, async () => {
    const data = Buffer.from(DATA.subarray(0, 300_000));
    const theirs = await compress(data);
    assert(data.equals(await through(new AnyDecompressionStream(format), theirs)));
    if (format !== "deflate-raw") assert(data.equals(await through(new AnyDecompressionStream(), theirs, 997)));
    assert(data.equals(await decompress(await through(new AnyCompressionStream(format), data, 70_001))));
    await assert.rejects(through(new AnyDecompressionStream(format), theirs.subarray(0, -9)), { kind: "Truncated" });
    const followed = Buffer.concat([theirs, Buffer.from("junk that follows")]);
    await assert.rejects(through(new AnyDecompressionStream(format), followed), { name: "ZcodecsError" });
  });
}

test("a stream's format and level are checked, and it gives all that it can without more input", async () => {
  await assert.rejects(through(new AnyCompressionStream("zip"), DATA), /"zip" is not a format/);
  await assert.rejects(through(new AnyCompressionStream("bz2", { level: 10 }), DATA), /from 1 to 9/);
  const stream = new AnyDecompressionStream("gzip");
  void stream.writable.getWriter().write(zlib.gzipSync(new Uint8Array(1 << 20)));
  const reader = stream.readable.getReader();
  let length = 0;
  while (length < 1 << 20) length += (await reader.read()).value.length;
  assert.equal(length, 1 << 20);
  await reader.cancel();
});
