"""Classes with the names, settings and interface of numcodecs'. Only `register` needs numcodecs itself."""

from collections.abc import Mapping
from typing import Any

from ..exceptions import PluginCreateError
from . import _compressors
from ._archives import IMAGECODECS, Bshuf
from ._base import Codec
from ._compressors import BZ2, CRC32, CRC32C, LZ4, LZMA, Adler32, Blosc, Fletcher32, GZip, JenkinsLookup3, Shuffle, Zlib, Zstd
from ._filters import AsType, BitRound, Delta, FixedScaleOffset, PackBits, Quantize
from ._numbers import ZFPY, PCodec
from ._objects import Categorize, VLenArray, VLenBytes, VLenUTF8
from ._syntaxes import JSON, Base64, MsgPack

__all__ = [
    "BZ2", "CRC32", "CRC32C", "JSON", "LZ4", "LZMA", "ZFPY", "Adler32", "AsType", "Base64", "BitRound", "Blosc", "Bshuf",
    "Categorize", "Codec", "Delta", "FixedScaleOffset", "Fletcher32", "GZip", "JenkinsLookup3", "MsgPack", "PCodec", "PackBits",
    "Quantize", "Shuffle", "VLenArray", "VLenBytes", "VLenUTF8", "Zlib", "Zstd", "get_codec", "register",
]  # fmt: skip

_CLASSES: dict[str, type[Codec]] = {
    value.codec_id: value for value in [*globals().values(), *IMAGECODECS] if isinstance(value, type) and hasattr(value, "codec_id")
}


def get_codec(config: Mapping[str, Any]) -> Codec:
    """The codec of a configuration such as `{"id": "zstd", "level": 3}`."""
    settings = dict(config)
    codec_id = settings.pop("id", None)
    if codec_id not in _CLASSES:
        raise PluginCreateError(f"unknown codec {codec_id!r}")
    return _CLASSES[codec_id].from_config(settings)


def register() -> None:
    """Has `numcodecs.get_codec` give these classes, in this process. So do the libraries that call it."""
    import numcodecs.abc

    numcodecs.abc.Codec.register(Codec)
    _compressors._BytesCodec._serves_zarr = True
    for codec in _CLASSES.values():
        # zarr works out what a chunk may decode to from the classes of its codecs.
        if theirs := getattr(numcodecs, codec.__name__, None):
            theirs.register(codec)
        numcodecs.register_codec(codec)
