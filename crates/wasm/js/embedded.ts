// The entry for bundlers that copy no files, such as esbuild. Each module is then text in a script of its own.
import { DEFAULTS } from "./module.js";

export * from "./index.js";

const SCRIPTS = {
  decode: () => import("../wasm/decode.wasm.js"),
  encode: () => import("../wasm/encode.wasm.js"),
  stream: () => import("../wasm/stream.wasm.js"),
  formats: () => import("../wasm/formats.wasm.js"),
  chain: () => import("../wasm/chain.wasm.js"),
  baseline: () => import("../wasm/baseline.wasm.js"),
};

DEFAULTS.source = async (name) => Uint8Array.from(atob((await SCRIPTS[name]()).default), (byte) => byte.charCodeAt(0));
