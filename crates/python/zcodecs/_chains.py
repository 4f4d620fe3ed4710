"""Bound chains, and running them on one chunk."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _native
from ._buffers import Buffer

Region: TypeAlias = Sequence[tuple[int, int]]

v2 = lru_cache(256)(_native.Chain.v2)
v3 = lru_cache(256)(_native.Chain.v3)
bindings: dict[object, Any] = {}
"""What the pipeline has bound lately."""


def forget() -> None:
    """A chain keeps the limits that it was bound under."""
    v2.cache_clear()
    v3.cache_clear()
    bindings.clear()


class Part(NamedTuple):
    """A region of a chunk."""

    chain: _native.Chain
    stored: "Buffer | None"
    region: Region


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


def whole(shape: Sequence[int]) -> Region:
    return [(0, length) for length in shape]
