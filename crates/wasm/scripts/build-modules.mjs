// Builds the WebAssembly modules into dist/wasm. It needs `rustup target add wasm32-unknown-unknown`.
// Usage: node scripts/build-modules.mjs [MODULE...]
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { fileURLToPath } from "node:url";

const TARGET = "wasm32-unknown-unknown";
/** A second round of link-time optimisation drops the texts and places of panics, which nothing reads. */
const SECOND_ROUND = ["-Clinker-plugin-lto", "-Clink-arg=--lto-O2"];
/** The linker otherwise pads the index of every call and address to five bytes. */
const SHORT_INDEXES = "-Clink-arg=--compress-relocations";
const MODULES = {
  decode: { features: "decode", engine: "simd128", link: SECOND_ROUND },
  encode: { features: "encode", engine: "simd128", link: SECOND_ROUND },
  stream: { features: "stream", engine: "simd128", link: SECOND_ROUND },
  formats: { features: "formats", engine: "simd128" },
  chain: { features: "chain", engine: "simd128" },
  baseline: { features: "decode,encode,stream,formats,chain", engine: "baseline" },
};

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
mkdirSync("dist/wasm", { recursive: true });
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(MODULES)) {
  const { features, engine, link = [] } = MODULES[name];
  const flags = [
    `-Ctarget-feature=${engine === "simd128" ? "+" : "-"}simd128`,
    // The places of panics would otherwise put the builder's paths into the package.
    `--remap-path-prefix=${homedir()}=`,
    `--remap-path-prefix=${fileURLToPath(new URL("../..", import.meta.url))}=`,
  ];
  const options = {
    target: TARGET,
    "target-dir": `target/${engine}`,
    features,
    config: `target.'cfg(target_arch = "wasm32")'.rustflags = ${JSON.stringify(flags)}`,
  };
  const given = Object.entries(options).map(([option, value]) => `--${option}=${value}`);
  const command = ["rustc", "--quiet", "--release", "--no-default-features", ...given, "--", SHORT_INDEXES, ...link];
  execFileSync("cargo", command, { stdio: "inherit" });
  copyFileSync(`target/${engine}/${TARGET}/release/zcodecs_wasm.wasm`, `dist/wasm/${name}.wasm`);
  // For js/embedded.ts.
  writeFileSync(`dist/wasm/${name}.wasm.js`, `export default "${readFileSync(`dist/wasm/${name}.wasm`, "base64")}";\n`);
}
