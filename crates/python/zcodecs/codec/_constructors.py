"""The common codecs, from their settings. An invalid one raises `PluginCreateError`, which is a `ValueError`."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from ._codecs import ArrayToArrayCodec, BytesToBytesCodec
from ._values import JSONValue

BloscCompressor: TypeAlias = Literal["blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd"]
BloscShuffle: TypeAlias = Literal["noshuffle", "shuffle", "bitshuffle"]


def _named(name: str, **configuration: JSONValue) -> JSONValue:
    return {"name": name, "configuration": configuration}


def bitround(keepbits: int) -> ArrayToArrayCodec:
    """Rounds numbers to `keepbits` bits of mantissa."""
    return ArrayToArrayCodec(_named("bitround", keepbits=keepbits))


def blosc(
    cname: BloscCompressor, clevel: int, shuffle_mode: BloscShuffle, *, blocksize: int | None = None, typesize: int | None = None
) -> BytesToBytesCodec:
    """`clevel` goes from 0 to 9. Shuffling needs `typesize`, the bytes in an element."""
    sizes = {"blocksize": blocksize or 0} | ({"typesize": typesize} if typesize else {})
    return BytesToBytesCodec(_named("blosc", cname=cname, clevel=clevel, shuffle=shuffle_mode, **sizes))


def crc32c() -> BytesToBytesCodec:
    """Appends a CRC-32C."""
    return BytesToBytesCodec("crc32c")


def gzip(level: int) -> BytesToBytesCodec:
    """`level` goes from 0 to 9."""
    return BytesToBytesCodec(_named("gzip", level=level))


def transpose(order: Sequence[int]) -> ArrayToArrayCodec:
    """Axis `i` of the encoded chunk is axis `order[i]` of the decoded one."""
    return ArrayToArrayCodec(_named("transpose", order=list(order)))


def zstd(level: int, checksum: bool) -> BytesToBytesCodec:
    """A `level` outside -131072 to 22 becomes the nearest of those, and 0 means 3."""
    return BytesToBytesCodec(_named("zstd", level=min(max(level, -131072), 22), checksum=checksum))
