"""The codecs for arrays of strings and other objects."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import _chains, _native
from .._buffers import Array, Buffer, as_array, as_bytes, elements, little_endian, readable
from ..exceptions import CodecError
from ._base import Codec, Verbatim, deliver, typed

_OBJECT = np.dtype(object)


def _objects(buf: Any) -> list[Any]:
    return list(np.asarray(buf, dtype=object).ravel("A").tolist())


def _decode_objects(codec: Codec, data: Buffer, count: int) -> list[Any]:
    return _native.decode_list(_chains.Part(codec._chain([count], _OBJECT), data, _chains.whole([count])), {})


def _array_of(items: Iterable[Any], count: int) -> Array:
    return np.fromiter(items, _OBJECT, count)


def _has_duration(item: Any) -> bool:
    if isinstance(item, np.ndarray | np.generic):
        return any(map(_has_duration, item.flat)) if item.dtype == _OBJECT else item.dtype.kind == "m"
    return isinstance(item, list | tuple) and any(map(_has_duration, item))


class _VLen(Codec):
    def _to_stored(self, items: list[Any]) -> list[Any]:
        return items

    def _from_stored(self, item: Any) -> Any:
        return item

    def encode(self, buf: Any) -> bytes:
        items = self._to_stored(_objects(buf))
        return _native.encode(self._chain([len(items)], _OBJECT), items)

    def decode(self, buf: Buffer, out: Any = None) -> Any:
        data = as_array(as_bytes(buf))
        count = int.from_bytes(data[:4].tobytes(), "little")
        # Each element has four bytes for its length, so no header can ask for much memory.
        if data.size < 4 + 4 * count:
            raise CodecError(f"numcodecs.{self.codec_id}: {data.size} bytes cannot hold a count and {count} elements")
        if out is not None and not isinstance(out, np.ndarray):
            raise TypeError("`out` must be a NumPy array of objects")
        return deliver(_array_of(map(self._from_stored, _decode_objects(self, data, count)), count), out)


class VLenUTF8(_VLen):
    """Strings of any length."""

    codec_id = "vlen-utf8"


class VLenBytes(_VLen):
    """Byte strings of any length."""

    codec_id = "vlen-bytes"


class VLenArray(_VLen):
    """Arrays of `dtype` with one axis, of any length."""

    codec_id = "vlen-array"

    def __init__(self, dtype: DTypeLike) -> None:
        self.dtype = np.dtype(dtype)

    def _to_stored(self, items: list[Any]) -> list[Any]:
        return [self._bytes_of(item) for item in items]

    def _bytes_of(self, item: Any) -> bytes:
        # NumPy before 2.4.5 writes past the end of a short string in this conversion.
        if self.dtype.kind in "SU" and _has_duration(item):
            raise ValueError("there is no conversion between durations and text")
        array = np.ascontiguousarray([] if item is None else item, little_endian(self.dtype))
        if array.ndim != 1:
            raise ValueError(f"an element has {array.ndim} axes, but must have one")
        return array.tobytes()

    def _from_stored(self, item: bytes) -> Array:
        return np.frombuffer(item, little_endian(self.dtype)).astype(self.dtype)


class Categorize(Codec):
    """Stores each string as the position of its label, counted from 1, and any other as 0."""

    codec_id = "categorize"

    def __init__(self, labels: Iterable[str | bytes], dtype: DTypeLike, astype: DTypeLike = "u1") -> None:
        self.dtype, self.astype = np.dtype(dtype), np.dtype(astype)
        if self.dtype.kind not in "UO" or self.astype.hasobject:
            raise TypeError(f"categorize turns Unicode or objects into numbers, not {self.dtype} into {self.astype}")
        self.labels = [label.decode() if isinstance(label, bytes) else str(label) for label in labels]

    def _shown(self) -> dict[str, object]:
        labels = [*self.labels[:3], Verbatim("...")] if len(self.labels) > 3 else self.labels
        return super()._shown() | {"labels": labels}

    def encode(self, buf: Any) -> Array:
        values: Array | list[Any]
        if self.dtype == _OBJECT:
            values = [item if isinstance(item, str) else "" for item in _objects(buf)]
            count = len(values)
        else:
            values = readable(typed(buf, self.dtype), little_endian(self.dtype))
            count = values.size
        return np.frombuffer(_native.encode(self._chain([count], self.dtype), values), self.astype)

    def decode(self, buf: Buffer, out: Any = None) -> Any:
        codes = typed(buf, self.astype)
        if self.dtype == _OBJECT:
            return deliver(_array_of(_decode_objects(self, as_bytes(codes), codes.size), codes.size), out)
        values = np.empty(codes.size, little_endian(self.dtype))
        part = _chains.Part(self._chain(codes.shape, self.dtype), as_bytes(codes), _chains.whole(codes.shape))
        _native.decode_into(part, elements(values), {})
        return deliver(values.astype(self.dtype, copy=False), out)
