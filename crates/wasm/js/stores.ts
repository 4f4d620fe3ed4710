// Where an array's bytes come from. The stores of zarrita fit too.

export type ByteRange = { offset: number; length: number } | { suffixLength: number };

export interface RequestOptions {
  signal?: AbortSignal;
}

/** The bytes of a range or of all of an object, and what else the store knows of the object. */
export interface Reply {
  bytes: Uint8Array;
  /** The object's length. If `bytes` has that length, it stands for every range. */
  size?: number;
  /** Something that changes whenever the object does, such as an ETag. With it, shard indexes are kept. */
  version?: string;
  /** Whether the object might change and keep this version. Its index is then not kept. */
  isVersionWeak?: boolean;
}

type Found<T> = Promise<T | undefined> | T | undefined;

/** Keys start with a slash. A key that is not stored gives `undefined`, and any other failure must throw. */
export interface Store {
  get(key: `/${string}`, options?: RequestOptions): Found<Uint8Array>;
  /** Without it, whole objects are read. */
  getRange?(key: `/${string}`, range: ByteRange, options?: RequestOptions): Found<Uint8Array>;
  /** If there is one, it is called in place of the others. */
  request?(key: `/${string}`, range?: ByteRange, options?: RequestOptions): Found<Reply>;
}

/** Gets a key below one array or group. */
export type Fetch = (key: string, range?: ByteRange, signal?: AbortSignal) => Promise<Reply | undefined>;

export function fetchFrom(store: Store): Fetch {
  return async (key, range, signal) => {
    signal?.throwIfAborted();
    if (store.request) return store.request(`/${key}`, range, { signal });
    const part = range && store.getRange;
    const bytes = await (part ? part.call(store, `/${key}`, range, { signal }) : store.get(`/${key}`, { signal }));
    return bytes && { bytes, size: part ? undefined : bytes.length };
  };
}

/** The start and the end of `range` in an object of `size` bytes. */
export function boundsOf(range: ByteRange, size: number): [number, number] {
  return "suffixLength" in range ? [Math.max(0, size - range.suffixLength), size] : [range.offset, range.offset + range.length];
}
