// The entry for bundlers that copy no files, such as esbuild. Each module is then text in a script of its own.
import { DEFAULTS } from "./module.js";

export * from "./index.js";

const SCRIPTS = {
  blosc: () => import("../wasm/blosc.wasm.js"),
  crc32c: () => import("../wasm/crc32c.wasm.js"),
  deflate: () => import("../wasm/deflate.wasm.js"),
  fletcher32: () => import("../wasm/fletcher32.wasm.js"),
  lz4: () => import("../wasm/lz4.wasm.js"),
  shuffle: () => import("../wasm/shuffle.wasm.js"),
  zstd: () => import("../wasm/zstd.wasm.js"),
  "blosc-encode": () => import("../wasm/blosc-encode.wasm.js"),
  "deflate-encode": () => import("../wasm/deflate-encode.wasm.js"),
  "lz4-encode": () => import("../wasm/lz4-encode.wasm.js"),
  "zstd-encode": () => import("../wasm/zstd-encode.wasm.js"),
  stream: () => import("../wasm/stream.wasm.js"),
  formats: () => import("../wasm/formats.wasm.js"),
  bz2: () => import("../wasm/bz2.wasm.js"),
  "cast-value": () => import("../wasm/cast-value.wasm.js"),
  filters: () => import("../wasm/filters.wasm.js"),
  hdf5: () => import("../wasm/hdf5.wasm.js"),
  lz: () => import("../wasm/lz.wasm.js"),
  lzma: () => import("../wasm/lzma.wasm.js"),
  misc: () => import("../wasm/misc.wasm.js"),
  pcodec: () => import("../wasm/pcodec.wasm.js"),
  tiff: () => import("../wasm/tiff.wasm.js"),
  zfp: () => import("../wasm/zfp.wasm.js"),
  chain: () => import("../wasm/chain.wasm.js"),
  baseline: () => import("../wasm/baseline.wasm.js"),
};

DEFAULTS.source = async (name) => Uint8Array.from(atob((await SCRIPTS[name]()).default), (byte) => byte.charCodeAt(0));
