import assert from "node:assert/strict";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { Zstd } from "numcodecs";
import { ZstdCompressionStream, ZstdDecompressionStream } from "zcodecs";
import { sample } from "./support.mjs";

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
