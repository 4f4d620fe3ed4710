// Programs that were written against release 0.2 of the npm package, with what it added.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { AnyCompressionStream, AnyDecompressionStream, ZarrArray } from "zcodecs";

const release = `${process.env.ZCODECS_COMPAT}/0.2`;
const bytes = new Uint8Array(await readFile(`${release}/arrays/int16.bin`));

test("selections", async () => {
  for (const name of ["zstd", "lzw", "rectilinear"]) {
    const array = await ZarrArray.open({ get: (key) => readFile(`${release}/arrays/int16/${name}${key}`).catch(() => undefined) });
    assert.deepEqual((await array.read()).data, new Int16Array(bytes.buffer));
    assert.deepEqual([...(await array.read([[0, 24, 12], { indices: [4, 0] }])).data], [-38, -40, 46, 44]);
    assert.deepEqual((await array.read([null, 7])).shape, [24, 1]);
    assert.deepEqual([...(await array.readPoints([[0, 1], [0, 1]])).data], [-40, -32]);
  }
});

test("streams", async () => {
  const written = new Blob([bytes]).stream().pipeThrough(new AnyCompressionStream("xz", { level: 1 }));
  for (const packed of [written, new Blob([await readFile(`${release}/streams/snappy-frame`)]).stream()]) {
    const plain = packed.pipeThrough(new AnyDecompressionStream());
    assert.deepEqual(new Uint8Array(await new Response(plain).arrayBuffer()), bytes);
  }
});
