"""The codecs from numbers to other numbers."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import _chains, _native
from .._buffers import Array, Buffer, as_array, as_bytes, elements, flatten, is_direct, little_endian, readable
from ..exceptions import CodecError
from ._base import Codec, deliver, typed


def _numbers(dtype: DTypeLike) -> np.dtype[Any]:
    if np.dtype(dtype).hasobject:
        raise ValueError("this filter cannot work on objects")
    return np.dtype(dtype)


class _Filter(Codec):
    @abstractmethod
    def _types(self) -> tuple[np.dtype[Any], np.dtype[Any]]:
        """The decoded type and the encoded one."""

    def _decoded_count(self, encoded: Array) -> int:
        return encoded.size

    def _restore_shape(self, values: Array, buf: Buffer) -> Array:
        return values

    def encode(self, buf: Buffer) -> Array:
        decoded_type, encoded_type = self._types()
        values = typed(buf, decoded_type)
        chain = self._chain(values.shape, decoded_type)
        encoded = np.empty(chain.encoded_len or 0, np.uint8)
        _native.encode_into(chain, readable(values, little_endian(decoded_type)), encoded)
        return self._restore_shape(encoded.view(encoded_type), buf)

    def decode(self, buf: Buffer, out: Any = None) -> Any:
        decoded_type, encoded_type = self._types()
        encoded = typed(buf, encoded_type)
        shape, memory_type = [self._decoded_count(encoded)], little_endian(decoded_type)
        part = _chains.Part(self._chain(shape, decoded_type), as_bytes(encoded), _chains.whole(shape))
        if out is not None and as_array(out).flags.forc and not np.may_share_memory(as_array(out), encoded):
            target = flatten(out).view(decoded_type)
            if is_direct(target, memory_type):
                _native.decode_into(part, elements(target), {})
                return as_array(out)
        values = np.empty(shape, memory_type)
        _native.decode_into(part, elements(values), {})
        return deliver(self._restore_shape(values.astype(decoded_type, copy=False), buf), out)


class _Shaped(_Filter):
    """A filter that gives the shape that it is given."""

    def _restore_shape(self, values: Array, buf: Buffer) -> Array:
        given = as_array(buf)
        return values.reshape(given.shape, order="F" if given.flags.fnc else "C") if given.size == values.size else values


class _Converting(_Filter):
    def __init__(self, dtype: DTypeLike, astype: DTypeLike | None = None) -> None:
        self.dtype, self.astype = _numbers(dtype), _numbers(dtype if astype is None else astype)

    def _types(self) -> tuple[np.dtype[Any], np.dtype[Any]]:
        return self.dtype, self.astype

    def _shown(self) -> dict[str, object]:
        return {name: value for name, value in super()._shown().items() if name != "astype" or self.astype != self.dtype}


class AsType(_Shaped):
    """Converts, as NumPy's `astype` does."""

    codec_id = "astype"

    def __init__(self, encode_dtype: DTypeLike, decode_dtype: DTypeLike) -> None:
        self.encode_dtype, self.decode_dtype = _numbers(encode_dtype), _numbers(decode_dtype)

    def _types(self) -> tuple[np.dtype[Any], np.dtype[Any]]:
        return self.decode_dtype, self.encode_dtype


class Delta(_Converting):
    """Stores each element's difference from the one before."""

    codec_id = "delta"


class FixedScaleOffset(_Converting):
    """Stores `(x - offset) * scale`, rounded."""

    codec_id = "fixedscaleoffset"

    def __init__(self, offset: float, scale: float, dtype: DTypeLike, astype: DTypeLike | None = None) -> None:
        self.scale, self.offset = scale, offset
        super().__init__(dtype, astype)


class Quantize(_Converting, _Shaped):
    """Rounds floats to a power of two that keeps `digits` decimal places."""

    codec_id = "quantize"

    def __init__(self, digits: int, dtype: DTypeLike, astype: DTypeLike | None = None) -> None:
        self.digits = digits
        super().__init__(dtype, astype)
        if {self.dtype.kind, self.astype.kind} != {"f"}:
            raise ValueError("quantize works only on floats")


class PackBits(_Filter):
    """Stores eight bools in a byte."""

    codec_id = "packbits"

    def _types(self) -> tuple[np.dtype[Any], np.dtype[Any]]:
        return np.dtype(bool), np.dtype(np.uint8)

    def _decoded_count(self, encoded: Array) -> int:
        if encoded.size == 0 or encoded[0] > min(7, 8 * (encoded.size - 1)):
            raise CodecError("numcodecs.packbits: the first byte is not a number of padding bits")
        return 8 * (encoded.size - 1) - int(encoded[0])


class BitRound(Codec):
    """Rounds floats to `keepbits` bits of mantissa. As in numcodecs, the result is given as integers of their size."""

    codec_id = "bitround"

    def __init__(self, keepbits: int) -> None:
        if keepbits < 0:
            raise ValueError(f"keepbits is {keepbits}, but cannot be negative")
        self.keepbits = keepbits

    def encode(self, buf: Buffer) -> Array:
        given = as_array(buf)
        if given.dtype.kind != "f" or given.itemsize > 8:
            raise TypeError(f"bitround works on float16, float32 and float64, not on {given.dtype}")
        mantissa = np.finfo(given.dtype).nmant
        if self.keepbits > mantissa:
            raise ValueError(f"keepbits is {self.keepbits}, but {given.dtype} has only {mantissa}")
        values = given.ravel("A")
        rounded: Array = np.empty_like(values)
        chain = self._chain(values.shape, given.dtype)
        _native.encode_into(chain, readable(values, little_endian(given.dtype)), as_bytes(rounded))
        rounded = rounded.reshape(given.shape, order="F" if given.flags.fnc else "C")
        return rounded if self.keepbits == mantissa else rounded.view(given.dtype.str.replace("f", "i"))

    def decode(self, buf: Buffer, out: Any = None) -> Any:
        given = as_array(buf)
        return deliver(given.view(given.dtype.str.replace("i", "f")), out)
