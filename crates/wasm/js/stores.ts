// Where an array's bytes come from. The stores of zarrita fit too.

export type ByteRange = { offset: number; length: number } | { suffixLength: number };

/** Keys start with a slash. A key that is not stored gives `undefined`. */
export interface Store {
  get(key: `/${string}`): Promise<Uint8Array | undefined> | Uint8Array | undefined;
  /** Without it, whole objects are read. */
  getRange?(key: `/${string}`, range: ByteRange): Promise<Uint8Array | undefined> | Uint8Array | undefined;
}

/** The start and the end of `range` in an object of `size` bytes. */
export function boundsOf(range: ByteRange, size: number): [number, number] {
  return "suffixLength" in range
    ? [Math.max(0, size - range.suffixLength), size]
    : [range.offset, range.offset + range.length];
}

/** An array below a URL. Parts of shards are fetched with `Range` headers. */
export class HttpStore implements Store {
  readonly #base: URL;
  readonly #init: RequestInit;

  /** `init` goes to every `fetch`, as does the query of `url`. */
  constructor(url: string | URL, init: RequestInit = {}) {
    this.#base = new URL(url, globalThis.location?.href);
    this.#init = init;
  }

  get(key: `/${string}`): Promise<Uint8Array | undefined> {
    return this.#fetch(key);
  }

  getRange(key: `/${string}`, range: ByteRange): Promise<Uint8Array | undefined> {
    return this.#fetch(key, range);
  }

  async #fetch(key: string, range?: ByteRange): Promise<Uint8Array | undefined> {
    const url = new URL(this.#base);
    url.pathname = url.pathname.replace(/\/$/, "") + key;
    const headers = new Headers(this.#init.headers);
    if (range) {
      const span = "offset" in range ? `${range.offset}-${range.offset + range.length - 1}` : `-${range.suffixLength}`;
      headers.set("Range", `bytes=${span}`);
    }
    const response = await fetch(url, { ...this.#init, headers });
    const bytes = new Uint8Array(await response.arrayBuffer());
    if (response.status === 404) return undefined;
    // The object ends before the range, which the decoder will report with its place.
    if (response.status === 416) return new Uint8Array();
    if (!response.ok) throw new Error(`cannot fetch ${url.origin}${url.pathname}: HTTP ${response.status}`);
    // A server may ignore the header, and send everything.
    return range && response.status !== 206 ? bytes.slice(...boundsOf(range, bytes.length)) : bytes;
  }
}
