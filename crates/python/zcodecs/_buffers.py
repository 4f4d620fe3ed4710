"""Buffers and arrays in the form that the extension takes."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from typing_extensions import Buffer as _Buffer

    Buffer: TypeAlias = _Buffer | NDArray[Any]
else:
    Buffer = Any

Array: TypeAlias = NDArray[Any]


def as_array(buffer: Buffer) -> Array:
    """The same memory as an array."""
    return np.asarray(buffer if isinstance(buffer, np.ndarray) else memoryview(buffer))


def flatten(buffer: Buffer) -> Array:
    """The same memory as one axis, in the order in which it lies."""
    array = as_array(buffer)
    if array.dtype.hasobject:
        raise TypeError("an array of objects has no bytes to work on")
    if not array.flags.forc:
        raise ValueError("the buffer must be contiguous")
    return array.ravel("A")


def as_bytes(buffer: Buffer) -> Buffer:
    """The same memory as bytes."""
    return buffer if type(buffer) is bytes else flatten(buffer).view(np.uint8)


def layout(buffer: Buffer) -> tuple[int, tuple[int, ...]] | None:
    """The item size and the shape, slowest axis first, from which a compressor knows where to look for repeats."""
    if type(buffer) is bytes:
        return None
    array = as_array(buffer)
    return array.itemsize, array.shape[::-1] if array.flags.fnc else array.shape


def little_endian(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The type as the codecs hold it in memory: little-endian, with no padding between fields."""
    if dtype.names is not None:
        return np.dtype([(name, little_endian(dtype[name])) for name in dtype.names])
    if dtype.subdtype is not None:
        return np.dtype((little_endian(dtype.base), dtype.shape))
    return dtype.newbyteorder("<")


def is_direct(array: Array, dtype: np.dtype[Any]) -> bool:
    """Whether the extension can use `array` as elements of `dtype` where it lies: in any order, but with no gaps."""
    if array.dtype != dtype or array.flags.forc:
        return array.dtype == dtype
    span = array.itemsize
    for stride, count in sorted(zip(array.strides, array.shape, strict=True)):
        if count > 1 and stride != 0:
            if stride != span:
                return False
            span *= count
    return True


def elements(array: Array) -> Array:
    """A view that exports a buffer, whatever the type and the rank."""
    return array[np.newaxis].view(f"V{array.itemsize}")


def readable(array: Array, dtype: np.dtype[Any]) -> Array:
    """`elements` of `dtype`, which are a copy only if the array is not direct."""
    return elements(array if is_direct(array, dtype) else array.astype(dtype, order="F" if array.flags.fnc else "C"))
