// reads.test.mjs and http.test.mjs also run in workers, with unusual-in-workers.mjs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Zstd, useWorkers } from "zcodecs";
import { RAMP, inNewProcess, sample } from "./support.mjs";

test("with workers nothing is decoded on the calling thread, and they let the process end", () => {
  const program = `
    import { ZarrArray, useWorkers } from "zcodecs";
    import { Instance } from "./dist/js/instance.js";
    import { folderStore, plain } from "./tests/support.mjs";

    const names = ["sharded-blosc", "transpose-zfp", "v2-delta-swapped", "v2-shuffle-delta"];
    const arrays = await Promise.all(names.map((name) => ZarrArray.open(folderStore(name))));
    useWorkers(2);
    Instance.prototype.call = () => { throw new Error("WebAssembly ran here"); };
    console.log(JSON.stringify(await Promise.all(arrays.map(async (array) => plain((await array.read()).data)))));`;
  assert.deepEqual(inNewProcess(program), Array(4).fill(RAMP));
});

test("a worker's errors keep their kind, input stays the caller's, and work outlasts the pool's end", async () => {
  const [codec, data] = [new Zstd(), sample(100_000)];
  const encoded = await codec.encode(data);
  await codec.decode(encoded);
  useWorkers(2);
  await assert.rejects(codec.decode(encoded.subarray(0, 99)), { name: "ZcodecsError", kind: "Truncated" });
  const decoding = Array.from({ length: 9 }, () => codec.decode(encoded));
  await Promise.race(decoding);
  useWorkers(0);
  assert.deepEqual(await Promise.all([...decoding, codec.decode(encoded)]), Array(10).fill(data));
  assert.throws(() => useWorkers(-1), /count is -1/);
});
