// Which modules each use fetches, and what they weigh. package.test.mjs weighs all that a browser gets.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { getCodec } from "zcodecs";
import { FILES } from "../dist/js/files.js";
import { rareCodecs } from "../dist/js/rare.js";
import { ARRAYS, PACKAGE, expectedValues, inNewProcess } from "./support.mjs";

const gzipped = (path) => gzipSync(readFileSync(join(PACKAGE, path)), { level: 9 }).length;
const sizeOf = (name) => gzipped(`dist/wasm/${name}.wasm`);

/** Runs `work` on each array's store in one new process, and gives the modules that were fetched. */
function modulesFor(names, work, ...flags) {
  const program = `
    import * as zarr from "zarrita";
    import * as zcodecs from "zcodecs";
    import { folderStore } from "./tests/support.mjs";

    const fetched = [];
    zcodecs.setModuleSource((name) => (fetched.push(name), new URL(\`dist/wasm/\${name}.wasm\`, \`file://\${process.cwd()}/\`)));
    zcodecs.registerWithZarrita(zarr.registry);
    for (const store of ${JSON.stringify(names)}.map(folderStore)) ${work};
    console.log(JSON.stringify(fetched.sort()));`;
  return inNewProcess(program, ...flags);
}

const READ = "await (await zcodecs.open(store)).read?.()";
const READ_WITH_ZARRITA = 'await zarr.get(await zarr.open(store, { kind: "array" }))';

test("zstd's decoder is under 20 KB, and the list of modules is whole", (context) => {
  const names = readdirSync(join(PACKAGE, "dist/wasm")).flatMap((file) => /^(.*)\.wasm$/.exec(file)?.[1] ?? []);
  context.diagnostic(`gzipped bytes: ${names.map((name) => `${name} ${sizeOf(name)}`).join(", ")}`);
  assert.deepEqual(names.sort(), Object.keys(FILES).sort());
  assert(sizeOf("zstd") < 20_000);
});

test("an array fetches only the modules of the codecs that it names", () => {
  for (const [names, modules] of [
    [["raw", "group-v2-consolidated", "group-v3"], []],
    [
      ["sharded", "rectilinear-shards", "strings"],
      ["crc32c", "zstd"],
    ],
    [
      ["v2-shuffle-zlib", "v2-bitround-gzip"],
      ["deflate", "shuffle"],
    ],
    [["pcodec", "imagecodecs-pcodec"], ["pcodec"]],
    [["chunky-floats"], ["deflate", "tiff"]],
  ]) {
    assert.deepEqual(modulesFor(names, READ), modules);
  }
});

test("of all that zarr-python has written, only a few odd arrays need the module with every codec", () => {
  const odd = ["v2-delta-swapped", "v2-imagecodecs-raw-deflate"];
  const names = Object.keys({ ...expectedValues(), ...JSON.parse(readFileSync(join(ARRAYS, "types.json"))) });
  assert(
    !modulesFor(
      names.filter((name) => !odd.includes(name)),
      READ,
    ).includes("chain"),
  );
});

test("registering with zarrita never makes a download larger", () => {
  const free = ["gzip-big", "gzip-crc32c", "v2-zlib-delta", "v2-shuffle-zlib", "v2-bitround-gzip", "zlib-strings", "raw"];
  assert.deepEqual(modulesFor(free, READ_WITH_ZARRITA), []);
  const others = ["blosc-zstd", "sharded", "transpose-delta", "strings", "v2-lz4-fortran"];
  assert.deepEqual(modulesFor(others, READ_WITH_ZARRITA), ["blosc", "lz4", "zstd"]);
  for (const name of ["blosc", "lz4", "zstd"]) assert(sizeOf(name) < gzipped(`node_modules/numcodecs/dist/${name}.js`));
  assert.deepEqual(modulesFor([...free, ...others], READ_WITH_ZARRITA, "--import", "./tests/without-simd.mjs"), []);
});

test("each rare codec is in the module that it is looked for in", async () => {
  for (const name of rareCodecs().keys()) {
    await getCodec(name)
      .encode(new Uint8Array(8))
      .catch(({ kind, message }) => assert(kind !== "Internal" && !/unknown codec/.test(message), name));
  }
});
