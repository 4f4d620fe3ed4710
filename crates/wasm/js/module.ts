// Fetches the WebAssembly modules on first use, and calls them. src/exchange.rs has the other side.
import { type ErrorKind, MAX_BYTES, ZcodecsError } from "./error.js";

/** `decode` and `encode` hold the common codecs, `stream` zstd's streaming decoder, and `chain` every codec. */
export type ModuleName = "decode" | "encode" | "stream" | "chain";

/** Any view of bytes, or a whole buffer. */
export type Bytes = ArrayBufferView | ArrayBufferLike;

// Literals, so that bundlers find the files.
const FILES = {
  decode: () => new URL("../wasm/decode.wasm", import.meta.url),
  encode: () => new URL("../wasm/encode.wasm", import.meta.url),
  stream: () => new URL("../wasm/stream.wasm", import.meta.url),
  chain: () => new URL("../wasm/chain.wasm", import.meta.url),
  baseline: () => new URL("../wasm/baseline.wasm", import.meta.url),
};

/** A module with nothing but the type of a function that returns a vector. */
const SIMD_PROBE = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123];

/** WebAssembly's memory never shrinks, so an instance that has grown past this is left to the collector. */
const KEPT_MEMORY = 256 << 20;

export function asBytes(data: Bytes): Uint8Array {
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (typeof data?.byteLength === "number") return new Uint8Array(data);
  throw new ZcodecsError("Usage", "expected a typed array or an ArrayBuffer");
}

export class Instance {
  /** Whose metadata the instance has open. */
  opener?: symbol;
  #hasTrapped = false;
  readonly #exports: Record<string, (...numbers: number[]) => number>;
  readonly #memory: WebAssembly.Memory;

  constructor({ exports }: WebAssembly.Instance) {
    this.#exports = exports as Record<string, (...numbers: number[]) => number>;
    this.#memory = exports.memory as WebAssembly.Memory;
  }

  get isSpent(): boolean {
    return this.#hasTrapped || this.#memory.buffer.byteLength > KEPT_MEMORY;
  }

  /** Runs an operation on `parts`, joined. The result is a view that the next call overwrites. */
  call(operation: string, parts: Uint8Array[], ...numbers: number[]): Uint8Array {
    const total = parts.reduce((sum, part) => sum + part.length, 0);
    if (total > MAX_BYTES) throw new ZcodecsError("Limit", `${total} bytes are past the limit of ${MAX_BYTES}`);
    let address = this.#invoke("input", total) >>> 0;
    if (address === 0) throw new ZcodecsError("OutOfMemory", "out of memory");
    for (const part of parts) {
      new Uint8Array(this.#memory.buffer).set(part, address);
      address += part.length;
    }
    const outcome = this.#invoke(operation, ...numbers);
    const result = new Uint8Array(this.#memory.buffer, this.#invoke("output") >>> 0, Math.abs(outcome));
    if (outcome >= 0) return result;
    const text = new TextDecoder().decode(result);
    const colon = text.indexOf(":");
    throw new ZcodecsError(text.slice(0, colon) as ErrorKind, text.slice(colon + 1));
  }

  /** Runs an operation of the `chain` module that takes a request before its bytes. */
  request(operation: string, request: object, parts: Uint8Array[] = []): Uint8Array {
    const json = new TextEncoder().encode(JSON.stringify(request));
    return this.call(operation, [json, ...parts], json.length);
  }

  #invoke(name: string, ...numbers: number[]): number {
    if (this.#hasTrapped) throw new ZcodecsError("Internal", "the stream was lost to a trap in WebAssembly");
    try {
      return this.#exports[`zc_${name}`](...numbers);
    } catch (cause) {
      this.#hasTrapped = true;
      throw new ZcodecsError("Internal", `${name} trapped in WebAssembly: ${String(cause)}`, { cause });
    }
  }
}

/** A compiled module, which always has an instance that is fit for use. */
export class Module {
  readonly #compiled: WebAssembly.Module;
  #instance?: Instance;

  constructor({ module, instance }: WebAssembly.WebAssemblyInstantiatedSource) {
    this.#compiled = module;
    this.#instance = new Instance(instance);
  }

  /** Lends the instance for `work`, which must not wait. */
  use<T>(work: (instance: Instance) => T): T {
    const instance = (this.#instance ??= new Instance(new WebAssembly.Instance(this.#compiled)));
    try {
      return work(instance);
    } finally {
      if (instance.isSpent) this.#instance = undefined;
    }
  }
}

export function parseJson<T>(bytes: Uint8Array): T {
  return JSON.parse(new TextDecoder().decode(bytes)) as T;
}

async function download(url: URL): Promise<BufferSource> {
  // Not an import, which bundlers for browsers would try to follow.
  if (url.protocol === "file:") return process.getBuiltinModule("node:fs/promises").readFile(url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`cannot fetch ${url.href}: HTTP ${response.status}`);
  return response.arrayBuffer();
}

const loading = new Map<keyof typeof FILES, Promise<Module>>();
let hasSimd: boolean | undefined;

export function load(name: ModuleName): Promise<Module> {
  hasSimd ??= WebAssembly.validate(new Uint8Array(SIMD_PROBE));
  const file = hasSimd ? name : "baseline";
  let module = loading.get(file);
  if (!module) {
    module = download(FILES[file]()).then(async (bytes) => new Module(await WebAssembly.instantiate(bytes)));
    loading.set(file, module);
    // A failed download is tried again on the next call.
    module.catch(() => loading.delete(file));
  }
  return module;
}

/** Fetches modules ahead of their first use. */
export async function preload(...names: ModuleName[]): Promise<void> {
  await Promise.all(names.map(load));
}
