// All that the package offers. docs/wasm.md is its manual.
export { getCodec } from "./any-codec.js";
export { type Indices, ZarrArray } from "./array.js";
export { Chain, type ChainOptions, type ChunkSource, type Region } from "./chain.js";
export { Blosc, type BloscShuffle, type BytesCodec, Crc32c, GZip, LZ4, Zlib, Zstd } from "./codecs.js";
export type { Chunk, DataType, Elements, TypedArray } from "./elements.js";
export { type ErrorKind, ZcodecsError } from "./error.js";
export { type Child, ZarrGroup, open } from "./group.js";
export { HttpError } from "./http-client.js";
export { type HttpOptions, HttpStore } from "./http.js";
export type { Bytes } from "./instance.js";
export { type ModuleName, type ModuleSource, preload, setModuleSource } from "./module.js";
export type { ChunkGrid } from "./description.js";
export type { OpenOptions } from "./node.js";
export type { ChunkContext, CodecContext, OwnCodec, Registry } from "./own-codecs.js";
export { useWorkers } from "./pool.js";
export type { CodecMetadata } from "./rare.js";
export type { ByteRange, Reply, RequestOptions, Store } from "./stores.js";
export {
  AnyCompressionStream,
  AnyDecompressionStream,
  type StreamFormat,
  ZstdCompressionStream,
  ZstdDecompressionStream,
} from "./streams.js";
export { registerWithZarrita } from "./zarrita.js";
