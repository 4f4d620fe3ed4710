"""The codecs of TIFF and HDF5, under imagecodecs' ids and with its settings."""

from typing import Any

import numpy as np

from .. import _chains, _native
from .._buffers import Array, Buffer, as_array, as_bytes, elements, little_endian, readable
from ._base import Codec, deliver
from ._compressors import _BytesCodec
from ._numbers import ZFPY, PCodec


class _AnySettings(Codec):
    """The library knows the settings and their defaults, so a class keeps just those that it is given."""

    def __init__(self, **settings: Any) -> None:
        if settings.get("dtype") is not None:
            settings["dtype"] = np.dtype(settings["dtype"]).str
        vars(self).update(settings)


class _Compressor(_AnySettings, _BytesCodec):
    def _item_size(self, buf: Buffer) -> int:
        return as_array(buf).itemsize


class Bshuf(_Compressor):
    """HDF5's bitshuffle filter, with `itemsize`, and hdf5plugin's `nelems`, `cname` and `clevel`."""

    codec_id = "bshuf"


class _Predictor(_AnySettings):
    """Without `shape` and `dtype`, it goes by the buffer's own."""

    def _layout(self, buf: Buffer) -> tuple[tuple[int, ...], np.dtype[Any]]:
        array, settings = as_array(buf), vars(self)
        dtype = np.dtype(settings.get("dtype") or array.dtype)
        own = array.shape if array.dtype == dtype else (array.nbytes // dtype.itemsize,)
        return tuple(settings.get("shape") or own), dtype

    def encode(self, buf: Buffer) -> bytes:
        shape, dtype = self._layout(buf)
        values = np.ascontiguousarray(as_array(buf)).reshape(-1).view(dtype).reshape(shape)
        return _native.encode(self._chain(shape, dtype), readable(values, little_endian(dtype)))

    def decode(self, buf: Buffer, out: Any = None) -> Array:
        shape, dtype = self._layout(buf)
        values = np.empty(shape, little_endian(dtype))
        _native.decode_into(_chains.Part(self._chain(shape, dtype), as_bytes(buf), _chains.whole(shape)), elements(values), {})
        return deliver(values.astype(dtype, copy=False), out)


class _Pcodec(_AnySettings, PCodec):
    def decode(self, buf: Buffer, out: Any = None) -> Any:
        values = super().decode(buf, out)
        return values if out is not None else values.reshape(vars(self).get("shape") or -1)


class _Zfp(_AnySettings, ZFPY):
    def get_config(self) -> dict[str, Any]:
        return Codec.get_config(self)


_COMPRESSORS = "aec bitshuffle blosc bz2 deflate lz4 lz4f lz4h5 lzf lzma lzw packbits snappy szip zlib zlibng zstd"
_BASES = dict.fromkeys(_COMPRESSORS.split(), _Compressor) | dict.fromkeys(["delta", "floatpred"], _Predictor)
IMAGECODECS: list[type[Codec]] = [
    type(f"Imagecodecs{name.title()}", (base,), {"codec_id": f"imagecodecs_{name}", "__module__": __name__})
    for name, base in (_BASES | {"pcodec": _Pcodec, "zfp": _Zfp}).items()
]
# pickle finds a class by its name.
globals().update({codec.__name__: codec for codec in IMAGECODECS})
