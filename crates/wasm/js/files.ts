// Where the modules are. These are literals, so that bundlers find the files.

export const FILES = {
  blosc: () => new URL("../wasm/blosc.wasm", import.meta.url),
  crc32c: () => new URL("../wasm/crc32c.wasm", import.meta.url),
  deflate: () => new URL("../wasm/deflate.wasm", import.meta.url),
  fletcher32: () => new URL("../wasm/fletcher32.wasm", import.meta.url),
  lz4: () => new URL("../wasm/lz4.wasm", import.meta.url),
  shuffle: () => new URL("../wasm/shuffle.wasm", import.meta.url),
  zstd: () => new URL("../wasm/zstd.wasm", import.meta.url),
  "blosc-encode": () => new URL("../wasm/blosc-encode.wasm", import.meta.url),
  "deflate-encode": () => new URL("../wasm/deflate-encode.wasm", import.meta.url),
  "lz4-encode": () => new URL("../wasm/lz4-encode.wasm", import.meta.url),
  "zstd-encode": () => new URL("../wasm/zstd-encode.wasm", import.meta.url),
  stream: () => new URL("../wasm/stream.wasm", import.meta.url),
  formats: () => new URL("../wasm/formats.wasm", import.meta.url),
  bz2: () => new URL("../wasm/bz2.wasm", import.meta.url),
  "cast-value": () => new URL("../wasm/cast-value.wasm", import.meta.url),
  filters: () => new URL("../wasm/filters.wasm", import.meta.url),
  hdf5: () => new URL("../wasm/hdf5.wasm", import.meta.url),
  lz: () => new URL("../wasm/lz.wasm", import.meta.url),
  lzma: () => new URL("../wasm/lzma.wasm", import.meta.url),
  misc: () => new URL("../wasm/misc.wasm", import.meta.url),
  pcodec: () => new URL("../wasm/pcodec.wasm", import.meta.url),
  tiff: () => new URL("../wasm/tiff.wasm", import.meta.url),
  zfp: () => new URL("../wasm/zfp.wasm", import.meta.url),
  chain: () => new URL("../wasm/chain.wasm", import.meta.url),
  baseline: () => new URL("../wasm/baseline.wasm", import.meta.url),
};

/** A file of the package's `dist/wasm`, without its ending. */
export type FileName = keyof typeof FILES;
