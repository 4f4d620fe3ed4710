"""Data types, fill values and decoded elements."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, Self, TypeAlias

import numpy as np

from .. import _chains, _native
from .._buffers import Array, Buffer, as_array, as_bytes, elements, little_endian, readable
from ..exceptions import CodecError

JSONValue: TypeAlias = "Mapping[str, JSONValue] | Sequence[JSONValue] | str | int | float | bool | None"


class DataType:
    """A Zarr v3 data type, from its metadata or from NumPy's spelling, such as `"<f4"`."""

    size: int | None
    """The bytes in one element, or None if elements vary in length."""

    def __init__(self, metadata: JSONValue, /) -> None:
        self._json, self.size = _native.data_type(_chains.to_json(metadata))

    @classmethod
    def from_metadata(cls, metadata: JSONValue, /) -> Self:
        """The type that `data_type` names in metadata."""
        return cls(metadata)

    @classmethod
    def from_string(cls, name: str, /) -> Self:
        """The type with this name, such as `"float32"`."""
        return cls(name)

    @property
    def metadata(self) -> Any:
        """What `data_type` is in metadata."""
        return json.loads(self._json)

    @property
    def name(self) -> str:
        """The name, such as `"float32"`."""
        return str(self.metadata if isinstance(self.metadata, str) else self.metadata["name"])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DataType) and self._json == other._json

    def __hash__(self) -> int:
        return hash(self._json)

    def __repr__(self) -> str:
        return f"DataType({self.metadata!r})"


@dataclass(frozen=True, init=False)
class FillValue:
    """One element, from its little-endian bytes or from a NumPy scalar."""

    _bytes: bytes

    def __init__(self, value: Buffer | np.generic, /) -> None:
        array = np.asarray(value) if isinstance(value, np.generic) else as_array(value)
        object.__setattr__(self, "_bytes", array.astype(little_endian(array.dtype)).tobytes())

    @property
    def size(self) -> int:
        """The length in bytes."""
        return len(self._bytes)

    def as_bytes(self) -> bytes:
        """The little-endian bytes."""
        return self._bytes


class ArrayBytes:
    """Decoded elements, in any buffer, which is not copied.

    Element `i` of a type that varies in length lies from `offsets[i]` to `offsets[i + 1]`.
    """

    def __init__(self, value: Buffer, /, *, offsets: Sequence[int] | None = None) -> None:
        self._array = as_array(value)
        self.offsets = None if offsets is None else list(offsets)

    def __repr__(self) -> str:
        return f"<ArrayBytes of {self._array.nbytes} bytes>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ArrayBytes) and (self.bytes, self.offsets) == (other.bytes, other.offsets)

    def _to_native(self, shape: Sequence[int], data_type: DataType) -> Array | list[Any]:
        """The elements as the extension takes them."""
        array, count = self._array, math.prod(shape)
        if array.dtype.hasobject:
            raise TypeError("an array of objects has no bytes: give the elements' bytes and their offsets")
        if data_type.size is None:
            return self._split(count, data_type)
        if self.offsets is not None or array.nbytes != count * data_type.size:
            raise CodecError(f"{self!r} is not the shape {list(shape)} of {data_type.name}")
        if array.shape != tuple(shape) or array.itemsize != data_type.size:
            array = np.frombuffer(self.bytes, f"V{data_type.size}").reshape(shape)
        return readable(array, little_endian(array.dtype))

    def _split(self, count: int, data_type: DataType) -> list[Any]:
        data, offsets = self.bytes, self.offsets or []
        if len(offsets) != count + 1 or sorted(offsets) != offsets or offsets[0] < 0 or offsets[-1] > len(data):
            raise CodecError(f"{count} elements of {data_type.name} need {count + 1} rising offsets within the bytes")
        parts = (data[start:end] for start, end in pairwise(offsets))
        return [str(part, "utf-8") if data_type.name == "string" else part.tobytes() for part in parts]

    @staticmethod
    def _decode(part: _chains.Part, data_type: DataType, options: Mapping[str, object]) -> "ArrayBytes":
        if data_type.size is None:
            items = [item.encode() if isinstance(item, str) else item for item in _native.decode_list(part, options)]
            return ArrayBytes(b"".join(items), offsets=list(accumulate(map(len, items), initial=0)))
        array = np.empty([max(end - start, 0) for start, end in part.region], f"V{data_type.size}")
        _native.decode_into(part, elements(array), options)
        return ArrayBytes(as_bytes(array))

    @property
    def bytes(self) -> memoryview:
        """The bytes of all elements, as for `numpy.frombuffer`."""
        array = self._array.astype(little_endian(self._array.dtype), order="C", copy=False)
        return as_array(as_bytes(array)).data
