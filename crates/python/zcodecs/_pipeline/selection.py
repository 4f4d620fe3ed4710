"""zarr's selections in a chunk, as boxes."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np

from .._buffers import Array
from .._chains import Region
from .binding import Binding


class Request(NamedTuple):
    """What zarr asks of one chunk."""

    location: Any
    binding: Binding
    in_chunk: tuple[Any, ...]
    in_array: Any
    is_complete: bool


def box(selection: tuple[Any, ...], shape: tuple[int, ...]) -> Region | None:
    """The box that a selection is, if it has only integers and slices with no step."""
    if type(selection) is not tuple or len(selection) != len(shape):
        return None
    region = []
    for index, length in zip(selection, shape, strict=True):
        if type(index) is slice:
            start, stop, step = index.indices(length)
            if step != 1:
                return None
            region.append((start, stop))
        elif isinstance(index, int | np.integer):
            region.append((int(index), int(index) + 1))
        else:
            return None
    return region


def integer_axes(selection: tuple[Any, ...]) -> tuple[int, ...]:
    """The axes of a box that the caller's array lacks."""
    return tuple(axis for axis, index in enumerate(selection) if type(index) is not slice)


def _indices(index: Any, length: int) -> Array:
    if isinstance(index, slice):
        return np.arange(*index.indices(length))
    array = np.asarray(index)
    return np.flatnonzero(array) if array.dtype == bool else array


def cover(request: Request) -> tuple[Region, tuple[Any, ...]]:
    """The least box around a selection, and the same selection from that box."""
    region, shifted = [], list[Any]()
    for index, length in zip(request.in_chunk, request.binding.spec.shape, strict=True):
        if isinstance(index, slice):
            taken = range(length)[index]
            region.append((taken[0], taken[-1] + 1))
            shifted.append(slice(None, None, taken.step))
        else:
            indices = _indices(index, length)
            region.append((int(indices.min()), int(indices.max()) + 1))
            shifted.append(indices - region[-1][0])
    return region, tuple(shifted)


def pieces(request: Request, region: Region) -> list[Region]:
    """The inner chunks of a shard that a selection touches, cut to its cover. It is empty if all of the cover is needed."""
    inner, shape = request.binding.inner_shape, request.binding.spec.shape
    if inner is None:
        return []
    cells = [_indices(index, length) // size for index, length, size in zip(request.in_chunk, shape, inner, strict=True)]
    # Points are an array with one axis for each of the chunk's. Any other selection takes each axis on its own.
    if len(shape) > 1 and all(isinstance(index, np.ndarray) and index.ndim == 1 for index in request.in_chunk):
        grid = [length // size for length, size in zip(shape, inner, strict=True)]
        touched = np.transpose(np.unravel_index(np.unique(np.ravel_multi_index(cells, grid)), grid)).tolist()
        boxes = [[(cell, cell + 1) for cell in coordinates] for coordinates in touched]
    else:
        boxes = [list(runs) for runs in product(*map(_runs, cells))]
    if len(boxes) == 1:
        return []
    return [list(map(_clip, runs, inner, region)) for runs in boxes]


def _clip(cells: tuple[int, int], size: int, within: tuple[int, int]) -> tuple[int, int]:
    return max(cells[0] * size, within[0]), min(cells[1] * size, within[1])


def _runs(cells: Array) -> list[tuple[int, int]]:
    """The start and the end of each run of neighbours."""
    cells = np.unique(cells)
    return [(int(run[0]), int(run[-1]) + 1) for run in np.split(cells, np.flatnonzero(np.diff(cells) > 1) + 1)]
