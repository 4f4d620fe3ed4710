"""Zarr v3 codecs and chains, for single chunks. Elements are little-endian and in C order."""

from ..exceptions import CodecError, PluginCreateError
from ._chain import CodecChain, CodecOptions, EncodedChunk
from ._codecs import ArrayToArrayCodec, ArrayToBytesCodec, BytesToBytesCodec
from ._constructors import BloscCompressor, BloscShuffle, bitround, blosc, crc32c, gzip, transpose, zstd
from ._values import ArrayBytes, DataType, FillValue, JSONValue

__all__ = [
    "ArrayBytes", "ArrayToArrayCodec", "ArrayToBytesCodec", "BloscCompressor", "BloscShuffle", "BytesToBytesCodec",
    "CodecChain", "CodecError", "CodecOptions", "DataType", "EncodedChunk", "FillValue", "JSONValue", "PluginCreateError",
    "bitround", "blosc", "crc32c", "gzip", "transpose", "zstd",
]  # fmt: skip
