// Builds the WebAssembly modules into dist/wasm. It needs `rustup target add wasm32-unknown-unknown`.
// Usage: node scripts/build-modules.mjs [simd128] [baseline]
//
// The crate is compiled once for each engine. A module is then one run of the linker, which keeps only what the
// module's exports reach.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const TARGET = "wasm32-unknown-unknown";
const family = (prefix, names) => names.split(" ").map((name) => `${prefix}_${name}`);

/** Each module's exports. js/files.ts and js/embedded.ts list the modules too. */
const MODULES = {
  blosc: ["blosc_decode", "blosc_decode_range"],
  crc32c: ["crc32c_decode", "crc32c_encode"],
  deflate: ["gzip_decode", "zlib_decode"],
  fletcher32: ["fletcher32_decode"],
  lz4: ["lz4_decode"],
  shuffle: ["shuffle_decode"],
  zstd: ["zstd_decode"],
  "blosc-encode": ["blosc_encode"],
  "deflate-encode": ["gzip_encode", "zlib_encode"],
  "lz4-encode": ["lz4_encode"],
  "zstd-encode": ["zstd_encode", ...family("encoder", "open push finish close")],
  stream: family("decoder", "open push finish close"),
  formats: family("format", "decoder encoder push finish close"),
  bz2: ["bz2_stage"],
  "cast-value": ["cast_value_stage"],
  filters: ["filters_stage"],
  hdf5: ["hdf5_stage"],
  lz: ["lz_stage"],
  lzma: ["lzma_stage"],
  misc: ["misc_stage"],
  pcodec: ["pcodec_stage"],
  tiff: ["tiff_stage"],
  zfp: ["zfp_stage"],
  chain: [
    ...["chain_stage", "mailbox", "open_node", "open_chain"],
    ...family("chunk", "describe decode encode"),
    ...family("read", "open next step supply finish close"),
  ],
};
/**
 * zstd's decoder has a budget of its own, so it is optimised once more by itself. That drops what only other callers
 * need, such as dictionaries. The loops have been unrolled and inlined already, and doing so again adds a seventh.
 */
const ALONE = "unroll-threshold=0 unroll-partial-threshold=0 unroll-runtime=false inline-threshold=0 vectorize-loops=false";

/** Gives an archive in which the crate and all that it uses are one object, and the bitcode of that object. */
function compile(engine) {
  const flags = [
    `-Ctarget-feature=${engine === "simd128" ? "+" : "-"}simd128`,
    // The places of panics would otherwise put the builder's paths into the package.
    `--remap-path-prefix=${homedir()}=`,
    `--remap-path-prefix=${fileURLToPath(new URL("../../..", import.meta.url))}=`,
  ];
  const config = `--config=target.'cfg(target_arch = "wasm32")'.rustflags = ${JSON.stringify(flags)}`;
  const options = ["--quiet", "--release", `--target=${TARGET}`, `--target-dir=target/${engine}`, config];
  const folder = `target/${engine}/${TARGET}/release`;
  const bitcode = resolve(folder, "whole.bc");
  execFileSync("cargo", ["rustc", ...options, "--", `--emit=llvm-bc=${bitcode}`], { stdio: "inherit" });
  return { archive: `${folder}/libzcodecs_wasm.a`, bitcode };
}

function link(inputs, operations, output, ...options) {
  const libraries = execFileSync("rustc", ["--print", "target-libdir"], { encoding: "utf8" }).trim();
  const exports = ["input", "output", ...operations].map((name) => `--export=zc_${name}`);
  // The stack is rustc's own: first in memory, so that an overflow traps. Indexes are otherwise padded to five bytes.
  const layout = ["--no-entry", "-zstack-size=1048576", "--stack-first", "--strip-all", "--compress-relocations", "-O2"];
  const parameters = ["-flavor", "wasm", ...layout, ...options, ...exports, ...inputs, "-o", output];
  execFileSync(join(libraries, "../bin/rust-lld"), parameters, { stdio: "inherit" });
}

function makeModule(name, inputs, operations, ...options) {
  const path = `dist/wasm/${name}.wasm`;
  link(inputs, operations, path, ...options);
  // For js/embedded.ts.
  writeFileSync(`${path}.js`, `export default "${readFileSync(path, "base64")}";\n`);
}

const BUILDS = {
  simd128() {
    const { archive, bitcode } = compile("simd128");
    for (const [name, operations] of Object.entries(MODULES)) {
      if (name !== "zstd") makeModule(name, [archive], operations);
      else makeModule(name, [bitcode, archive], operations, ...ALONE.split(" ").flatMap((option) => ["-mllvm", `-${option}`]));
    }
  },
  baseline: () => makeModule("baseline", [compile("baseline").archive], Object.values(MODULES).flat()),
};

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
mkdirSync("dist/wasm", { recursive: true });
for (const engine of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BUILDS)) BUILDS[engine]();
