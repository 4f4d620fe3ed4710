// Calls into WebAssembly. src/exchange.rs has the other side.
import { KINDS, MAX_BYTES, ZcodecsError } from "./error.js";

/** Any view of bytes, or a whole buffer. */
export type Bytes = ArrayBufferView | ArrayBufferLike;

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

/** The error that `fail` in src/exchange.rs has written. */
function errorOf(bytes: Uint8Array, options?: ErrorOptions): ZcodecsError {
  const [kind, first, second, byte] = new BigUint64Array(bytes.slice(0, 32).buffer);
  const [[detail, ...message], numbers] = [new TextDecoder().decode(bytes.subarray(32)).split("\0"), [first, second]];
  const figures = detail.replace(/{(x?)}/g, (_, isHex) => {
    const number = numbers.shift() ?? 0n;
    return isHex ? `0x${number.toString(16).padStart(8, "0")}` : `${number}`;
  });
  const place = BigInt.asIntN(64, byte) === -1n ? "" : ` (at byte ${byte})`;
  return new ZcodecsError(KINDS[Number(kind)], message.join("\0") + figures + place, options);
}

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
    throw errorOf(result, this.#failure);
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
  #instances: Instance[] = [];

  constructor(readonly compiled: WebAssembly.Module) {}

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
    if (!instance) this.#instances.push((instance = new Instance(new WebAssembly.Instance(this.compiled, IMPORTS))));
    return instance;
  }
}

/** An operation, the parts of its input, and its arguments. */
export type Call = [operation: string, parts: Uint8Array[], ...numbers: number[]];

/** A call whose input is a JSON request, and then bytes. */
export function request(operation: string, members: object, parts: Uint8Array[] = []): Call {
  const json = new TextEncoder().encode(JSON.stringify(members));
  return [operation, [json, ...parts], json.length];
}

export function parseJson<T>(bytes: Uint8Array): T {
  return JSON.parse(new TextDecoder().decode(bytes)) as T;
}
