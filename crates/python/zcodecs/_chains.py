"""Bound chains, and running them on one chunk."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _native
from ._buffers import Array, Buffer

Region: TypeAlias = Sequence[tuple[int, int]]

v2 = lru_cache(256)(_native.Chain.v2)
v3 = lru_cache(256)(_native.Chain.v3)


class Part(NamedTuple):
    """A region of a chunk. The source is its bytes, the path of its file, or None if it is not stored."""

    chain: _native.Chain
    key: str | None
    source: "Buffer | str | _native.RangeRead | None"
    region: Region
    pieces: Sequence[Region] = ()
    """The parts of the region that matter, if not all of it does."""


def to_json(value: object) -> str:
    """Settings often hold NumPy's numbers."""
    return json.dumps(value, default=lambda other: np.generic.item(other), allow_nan=False)


def numpy_spelling(dtype: np.dtype[Any]) -> object:
    return dtype.str if dtype.names is None else dtype.descr


def zarray(shape: Sequence[int], dtype: object, codecs: Sequence[object], order: str = "C") -> str:
    """A Zarr v2 document for one chunk. To v2, a compressor is only the last filter."""
    return to_json({
        "zarr_format": 2, "shape": shape, "chunks": shape, "dtype": dtype, "order": order, "fill_value": None,
        "filters": codecs, "compressor": None,
    })  # fmt: skip


def or_empty(item: Any, empty: str | bytes) -> Any:
    """New arrays of objects hold None or 0, which stand for no value."""
    return empty if item is None or (type(item) is int and item == 0) else item


def whole(shape: Sequence[int]) -> Region:
    return [(0, length) for length in shape]


def decode_into(part: Part, elements: Array, options: Mapping[str, object]) -> None:
    _native.read_each([part], [elements], options)


def decode_list(part: Part, options: Mapping[str, object]) -> list[Any]:
    """For elements that vary in length."""
    return _native.read_each([part], [], options)[1][0]


def encode(part: Part, values: Array | list[Any], options: Mapping[str, object]) -> bytes | None:
    return _native.write([(part, values, None)], options)[0]
