// Fetches the WebAssembly modules on first use, and calls them. src/exchange.rs has the other side.
import { type ErrorKind, MAX_BYTES, ZcodecsError } from "./error.js";

/**
 * `decode` and `encode` hold the common codecs, `stream` zstd's streaming decoder, `formats` the streams of every
 * format, and `chain` every codec.
 */
export type ModuleName = "decode" | "encode" | "stream" | "formats" | "chain";

/** Any view of bytes, or a whole buffer. */
export type Bytes = ArrayBufferView | ArrayBufferLike;

// Literals, so that bundlers find the files.
const FILES = {
  decode: () => new URL("../wasm/decode.wasm", import.meta.url),
  encode: () => new URL("../wasm/encode.wasm", import.meta.url),
  stream: () => new URL("../wasm/stream.wasm", import.meta.url),
  formats: () => new URL("../wasm/formats.wasm", import.meta.url),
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

/** Answers WebAssembly's request to a codec that is written in JavaScript. */
export type Host = (request: Uint8Array, input: Uint8Array) => Uint8Array[];

/** The instances that are in a call, the innermost last. A user's codec may itself use the package. */
const running: Instance[] = [];
const IMPORTS = { host: { answer: (split: number, length: number) => running.at(-1)?.answer(split, length) } };

export class Instance {
  /** Whose metadata the instance has open. */
  opener?: symbol;
  host?: Host;
  /** What the host has thrown during this call. */
  #failure?: ErrorOptions;
  #hasTrapped = false;
  readonly #exports: Record<string, (...numbers: number[]) => number>;
  readonly #memory: WebAssembly.Memory;

  constructor({ exports }: WebAssembly.Instance) {
    this.#exports = exports as Record<string, (...numbers: number[]) => number>;
    this.#memory = exports.memory as WebAssembly.Memory;
  }

  get hasTrapped(): boolean {
    return this.#hasTrapped;
  }

  get isSpent(): boolean {
    return this.#hasTrapped || this.#memory.buffer.byteLength > KEPT_MEMORY;
  }

  /** Runs an operation on `parts`, joined. The result is a view that the next call overwrites. */
  call(operation: string, parts: Uint8Array[], ...numbers: number[]): Uint8Array {
    this.#failure = undefined;
    this.#write("input", parts);
    const outcome = this.#invoke(operation, ...numbers);
    const result = new Uint8Array(this.#memory.buffer, this.#invoke("output") >>> 0, Math.abs(outcome));
    if (outcome >= 0) return result;
    const text = new TextDecoder().decode(result);
    const colon = text.indexOf(":");
    throw new ZcodecsError(text.slice(0, colon) as ErrorKind, text.slice(colon + 1), this.#failure);
  }

  /** Runs an operation of the `chain` module that takes a request before its bytes. */
  request(operation: string, request: object, parts: Uint8Array[] = []): Uint8Array {
    const json = new TextEncoder().encode(JSON.stringify(request));
    return this.call(operation, [json, ...parts], json.length);
  }

  /** src/chain/own/mod.rs calls this. No exception may unwind through WebAssembly. */
  answer(split: number, length: number): number {
    try {
      const address = this.#invoke("mailbox", length) >>> 0;
      const copy = (start: number, end: number): Uint8Array =>
        new Uint8Array(this.#memory.buffer, address + start, end - start).slice();
      return this.#write("mailbox", this.host?.(copy(0, split), copy(split, length)) ?? []);
    } catch (cause) {
      this.#failure = { cause };
      return -this.#write("mailbox", [new TextEncoder().encode(String(cause) || "failed")]);
    }
  }

  /** Joins `parts` in one of the module's buffers, and returns their length. */
  #write(buffer: "input" | "mailbox", parts: Uint8Array[]): number {
    const total = parts.reduce((sum, part) => sum + part.length, 0);
    if (total > MAX_BYTES) throw new ZcodecsError("Limit", `${total} bytes are past the limit of ${MAX_BYTES}`);
    let address = this.#invoke(buffer, total) >>> 0;
    if (address === 0) throw new ZcodecsError("OutOfMemory", "out of memory");
    const memory = new Uint8Array(this.#memory.buffer);
    for (const part of parts) {
      memory.set(part, address);
      address += part.length;
    }
    return total;
  }

  #invoke(name: string, ...numbers: number[]): number {
    if (this.#hasTrapped) throw new ZcodecsError("Internal", "the work was lost to a trap in WebAssembly");
    running.push(this);
    try {
      return this.#exports[`zc_${name}`](...numbers);
    } catch (cause) {
      this.#hasTrapped = true;
      throw new ZcodecsError("Internal", `${name} trapped in WebAssembly: ${String(cause)}`, { cause });
    } finally {
      running.pop();
    }
  }
}

/** A compiled module, which always has an instance that is fit for use. */
export class Module {
  readonly #compiled: WebAssembly.Module;
  #instances: Instance[];

  constructor({ module, instance }: WebAssembly.WebAssemblyInstantiatedSource) {
    this.#compiled = module;
    this.#instances = [new Instance(instance)];
  }

  /** Lends an instance for `work`, which must not wait. Work that has left state in one names it. */
  use<T>(work: (instance: Instance) => T, instance = this.#idle()): T {
    try {
      return work(instance);
    } finally {
      this.#instances = this.#instances.filter((other) => !other.isSpent);
    }
  }

  #idle(): Instance {
    let instance = this.#instances.find((other) => !other.isSpent && !running.includes(other));
    if (!instance) this.#instances.push((instance = new Instance(new WebAssembly.Instance(this.#compiled, IMPORTS))));
    return instance;
  }
}

export function parseJson<T>(bytes: Uint8Array): T {
  return JSON.parse(new TextDecoder().decode(bytes)) as T;
}

/** Gives a module's URL or bytes. An engine without simd128 asks for `baseline` in place of all the others. */
export type ModuleSource = (name: ModuleName | "baseline") => string | URL | Bytes | Promise<string | URL | Bytes>;

export const DEFAULTS: { source: ModuleSource } = { source: (name) => FILES[name]() };
let ownSource: ModuleSource | undefined;

/** Says where the modules are that have not been loaded yet. Without an argument, they are the package's own. */
export function setModuleSource(source?: ModuleSource): void {
  ownSource = source;
}

async function download(name: keyof typeof FILES): Promise<Uint8Array> {
  const found = await (ownSource ?? DEFAULTS.source)(name);
  if (typeof found !== "string" && !(found instanceof URL)) return asBytes(found);
  const url = new URL(found, globalThis.location?.href);
  // Not an import, which bundlers for browsers would try to follow.
  if (url.protocol === "file:") return process.getBuiltinModule("node:fs/promises").readFile(url);
  const response = await fetch(url);
  if (response.ok && !response.headers.get("Content-Type")?.startsWith("text/html")) {
    return new Uint8Array(await response.arrayBuffer());
  }
  const why = response.ok ? "the answer is a page of HTML" : `HTTP ${response.status}`;
  throw new Error(`cannot fetch ${url.href}: ${why}. If the file is elsewhere, say where with setModuleSource`);
}

async function instantiate(name: keyof typeof FILES): Promise<Module> {
  return new Module(await WebAssembly.instantiate((await download(name)) as BufferSource, IMPORTS));
}

const loading = new Map<keyof typeof FILES, Promise<Module>>();
let hasSimd: boolean | undefined;

export function load(name: ModuleName): Promise<Module> {
  hasSimd ??= WebAssembly.validate(new Uint8Array(SIMD_PROBE));
  const file = hasSimd ? name : "baseline";
  let module = loading.get(file);
  if (!module) {
    module = instantiate(file);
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
