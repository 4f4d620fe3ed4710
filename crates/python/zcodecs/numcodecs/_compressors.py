"""The codecs from bytes to bytes."""

from functools import lru_cache
from typing import Any, Literal

import numpy as np

from .. import _native, _settings
from .._buffers import Array, Buffer, as_array, as_bytes, layout
from .._chains import to_json
from ._base import Codec, Verbatim


@lru_cache(256)
def _configured(config: str, strict: bool = True) -> _native.Codec:
    return _native.Codec(config, strict)


class _BytesCodec(Codec):
    max_buffer_size: int | None = None
    _serves_zarr = False
    """Whether `register` has been called. zarr keeps to its own limit only with numcodecs' very classes."""

    def _input(self, buf: Buffer) -> Buffer:
        data = as_bytes(buf)
        if self.max_buffer_size is not None and as_array(data).nbytes > self.max_buffer_size:
            raise ValueError(f"{self.codec_id} takes at most {self.max_buffer_size} bytes")
        return data

    def _item_size(self, buf: Buffer) -> int:
        return 1

    def encode(self, buf: Buffer) -> Any:
        return _configured(to_json(self.get_config())).encode(self._input(buf), self._item_size(buf), layout(buf))

    def decode(self, buf: Buffer, out: Any = None) -> Any:
        # Settings that only an encoder uses cannot be a reason to refuse stored bytes.
        codec, data = _configured(to_json(self.get_config()), False), self._input(buf)
        if out is None:
            guards = _settings.Guards(_settings.zarr_guard() if self._serves_zarr else None, _settings.numcodecs_guard())
            return codec.decode(data, guards)
        codec.decode_into(data, as_array(as_bytes(out)))
        return out


class _GivesArrays(_BytesCodec):
    """numcodecs returns arrays from these, and its callers may rely on that."""

    def encode(self, buf: Buffer) -> Array:
        return np.frombuffer(super().encode(buf), np.uint8)

    def decode(self, buf: Buffer, out: Any = None) -> Array:
        return as_array(super().decode(buf, out))


class Blosc(_BytesCodec):
    """Blosc. Without a `typesize`, it shuffles by the buffer's item size."""

    codec_id = "blosc"
    max_buffer_size = 2**31 - 1
    AUTOSHUFFLE, NOSHUFFLE, SHUFFLE, BITSHUFFLE = -1, 0, 1, 2

    def __init__(
        self, cname: str | bytes = "lz4", clevel: int = 5, shuffle: int = 1, blocksize: int = 0, typesize: int | None = None
    ) -> None:
        self.cname = cname.decode() if isinstance(cname, bytes) else cname
        self.clevel, self.shuffle, self.blocksize, self._typesize = clevel, shuffle, blocksize, typesize
        self._item_size(b"")

    def _item_size(self, buf: Buffer) -> int:
        if self._typesize is not None and self._typesize < 1:
            raise ValueError(f"typesize is {self._typesize}, but must be at least 1")
        return self._typesize or as_array(buf).itemsize

    def _shown(self) -> dict[str, object]:
        names = {-1: "AUTOSHUFFLE", 0: "NOSHUFFLE", 1: "SHUFFLE", 2: "BITSHUFFLE"}
        return super()._shown() | {"shuffle": Verbatim(names.get(self.shuffle, self.shuffle))}


class Zstd(_BytesCodec):
    """Zstandard. Level 0 means 3."""

    codec_id = "zstd"

    def __init__(self, level: int = 0, checksum: bool = False) -> None:
        self.level, self.checksum = level, checksum

    def _shown(self) -> dict[str, object]:
        return super()._shown() if self.checksum else {"level": self.level}

    @classmethod
    def default_level(cls) -> int:
        return 3

    @classmethod
    def min_level(cls) -> int:
        return -131072

    @classmethod
    def max_level(cls) -> int:
        return 22


class LZ4(_BytesCodec):
    """An LZ4 block, after its decoded length."""

    codec_id = "lz4"
    max_buffer_size = 0x7E000000

    def __init__(self, acceleration: int = 1) -> None:
        self.acceleration = acceleration


class _Levelled(_BytesCodec):
    def __init__(self, level: int = 1) -> None:
        self.level = level


class Zlib(_Levelled):
    """Deflate in zlib's framing."""

    codec_id = "zlib"


class GZip(_Levelled):
    """Deflate in gzip's framing."""

    codec_id = "gzip"


class BZ2(_Levelled):
    """bzip2."""

    codec_id = "bz2"


class LZMA(_BytesCodec):
    """xz and LZMA, with the constants of Python's `lzma` module."""

    codec_id = "lzma"

    def __init__(
        self, format: int = 1, check: int = -1, preset: int | None = None, filters: list[dict[str, int]] | None = None
    ) -> None:
        self.format, self.check, self.preset, self.filters = format, check, preset, filters


class Shuffle(_GivesArrays):
    """Puts the first byte of every element first, then the second, and so on."""

    codec_id = "shuffle"

    def __init__(self, elementsize: int = 4) -> None:
        self.elementsize = elementsize

    def encode(self, buf: Buffer, out: Any = None) -> Array:
        # numcodecs could not read the result.
        if (length := as_array(buf).nbytes) % max(self.elementsize, 1):
            raise ValueError(f"{length} bytes are not whole elements of {self.elementsize}")
        if out is None:
            return super().encode(buf)
        if (target := as_array(as_bytes(out))).size < length:
            raise ValueError(f"`out` has {target.size} bytes, which is too small for {length}")
        target[:length] = super().encode(buf)
        return target


class _Located(_GivesArrays):
    location: Literal["start", "end"] = "start"

    def __init__(self, location: Literal["start", "end"] | None = None) -> None:
        # The configuration has a location only if one was given.
        if location is not None:
            self.location = location
        _configured(to_json(self.get_config()))


class CRC32(_Located):
    """A CRC-32, by default at the start."""

    codec_id = "crc32"


class Adler32(_Located):
    """An Adler-32, by default at the start."""

    codec_id = "adler32"


class CRC32C(_Located):
    """A CRC-32C, by default at the end."""

    codec_id = "crc32c"
    location = "end"


class Fletcher32(_BytesCodec):
    """HDF5's Fletcher-32, at the end."""

    codec_id = "fletcher32"

    def decode(self, buf: Buffer, out: Any = None) -> Any:
        if out is not None and (room := as_array(out).nbytes) != (length := as_array(buf).nbytes - 4) >= 0:
            raise ValueError(f"out has {room} bytes, but the decoded data has {length}")
        return super().decode(buf, out)


class JenkinsLookup3(_BytesCodec):
    """Bob Jenkins' lookup3 of `prefix` and the bytes, at the end."""

    codec_id = "jenkins_lookup3"

    def __init__(self, initval: int = 0, prefix: Any = None) -> None:
        self.initval, self.prefix = initval, None if prefix is None else list(bytes(prefix))
