// Fetches the WebAssembly modules on first use, and runs calls in them, here or in a worker.
import { ZcodecsError } from "./error.js";
import { FILES, type FileName } from "./files.js";
import { type Bytes, type Call, Module, asBytes } from "./instance.js";

const GROUPS = {
  decode: ["blosc", "crc32c", "deflate", "lz4", "zstd"],
  encode: ["blosc-encode", "crc32c", "deflate-encode", "lz4-encode", "zstd-encode"],
} as const;

/** A module, or `decode` or `encode` for those of all the common codecs. */
export type ModuleName = Exclude<FileName, "baseline"> | keyof typeof GROUPS;

/** Gives a module's URL or bytes. An engine without simd128 asks for `baseline` in place of all the others. */
export type ModuleSource = (name: FileName) => string | URL | Bytes | Promise<string | URL | Bytes>;

/** Calls that go to one instance, in order. */
export interface Session {
  call(...call: Call): Promise<Uint8Array>;
  end(): void;
}

/** What js/pool.ts offers. A program that asks for no workers does not hold it. */
export interface Workers {
  readonly count: number;
  session(module: Module): Session;
  close(): void;
}

export const DEFAULTS: { source: ModuleSource; workers?: Workers } = { source: (name) => FILES[name]() };

/** A module with nothing but the type of a function that returns a vector. */
const SIMD_PROBE = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123];

const loading = new Map<FileName, Promise<Module>>();
const loaded = new Map<FileName, Module>();
let ownSource: ModuleSource | undefined;
let simd: boolean | undefined;

/** Says where the modules are that have not been loaded yet. Without an argument, they are the package's own. */
export function setModuleSource(source?: ModuleSource): void {
  ownSource = source;
}

export function hasSimd(): boolean {
  return (simd ??= WebAssembly.validate(new Uint8Array(SIMD_PROBE)));
}

function fileOf(name: FileName): FileName {
  return hasSimd() ? name : "baseline";
}

/** Gives a URL that is left to fetch, or else the bytes. */
function resolve(found: string | URL | Bytes): URL | Uint8Array {
  if (typeof found !== "string" && !(found instanceof URL)) return asBytes(found);
  const url = new URL(found, globalThis.location?.href);
  // Not an import, which bundlers for browsers would try to follow.
  return url.protocol === "file:" ? process.getBuiltinModule("node:fs").readFileSync(url) : url;
}

function checkAnswer(url: URL, status: number, contentType: string | null): void {
  if (status === 200 && !contentType?.startsWith("text/html")) return;
  const why = status === 200 ? "the answer is a page of HTML" : `HTTP ${status}`;
  throw new Error(`cannot fetch ${url.href}: ${why}. If the file is elsewhere, say where with setModuleSource`);
}

async function download(url: URL): Promise<ArrayBuffer> {
  const response = await fetch(url);
  checkAnswer(url, response.status, response.headers.get("Content-Type"));
  return response.arrayBuffer();
}

/** A page may wait only for text, so this asks for a character for each byte (Encoding Standard, 14.5). */
function downloadNow(url: URL): Uint8Array {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.overrideMimeType("text/plain; charset=x-user-defined");
  request.send();
  checkAnswer(url, request.status, request.getResponseHeader("Content-Type"));
  return Uint8Array.from(request.responseText, (character) => character.charCodeAt(0));
}

function keep(file: FileName, compiled: WebAssembly.Module): Module {
  if (!loaded.has(file)) loaded.set(file, new Module(compiled));
  return loaded.get(file) as Module;
}

async function compile(file: FileName): Promise<Module> {
  const found = resolve(await (ownSource ?? DEFAULTS.source)(file));
  return keep(file, await WebAssembly.compile((found instanceof URL ? await download(found) : found) as BufferSource));
}

export async function load(name: FileName): Promise<Module> {
  const file = fileOf(name);
  if (!loaded.has(file) && !loading.has(file)) {
    // A failed download is tried again on the next call.
    loading.set(
      file,
      compile(file).finally(() => loading.delete(file)),
    );
  }
  return loaded.get(file) ?? (loading.get(file) as Promise<Module>);
}

/** For a method that cannot be async. If the module has not been loaded, the thread waits for it. */
export function loadNow(name: FileName): Module {
  const file = fileOf(name);
  if (loaded.has(file)) return loaded.get(file) as Module;
  const source = (ownSource ?? DEFAULTS.source)(file);
  const found = source instanceof Promise ? void source.catch(() => {}) : resolve(source);
  if (!found || (found instanceof URL && !globalThis.XMLHttpRequest)) {
    throw new ZcodecsError("Usage", `this call cannot wait for its module: first await preload("${name}")`);
  }
  return keep(file, new WebAssembly.Module((found instanceof URL ? downloadNow(found) : found) as BufferSource));
}

/** Fetches modules ahead of their first use. */
export async function preload(...names: ModuleName[]): Promise<void> {
  await Promise.all(names.flatMap((name) => (name === "decode" || name === "encode" ? GROUPS[name] : name)).map(load));
}

/** Runs a call that leaves no state, in a worker if there are any. Unless `isOwn`, the result lasts only for `take`. */
export async function run<T>(name: FileName, call: Call, take: (result: Uint8Array, isOwn: boolean) => T): Promise<T> {
  const module = loaded.get(fileOf(name)) ?? (await load(name));
  const session = DEFAULTS.workers?.session(module);
  if (!session) return module.use((wasm) => take(wasm.call(...call), false));
  return take(await session.call(...call).finally(session.end), true);
}

/** A `take` for `run`, whose result lasts. */
export function owned(result: Uint8Array, isOwn: boolean): Uint8Array {
  return isOwn ? result : result.slice();
}
