"""Reading a selection of an array."""

import asyncio
from collections.abc import Sequence

import numpy as np

from .. import _native
from .._buffers import Array, elements, is_direct
from .._chains import Part
from .binding import Binding, options
from .selection import Request, box, cover, integer_axes, pieces
from .storage import Storage, folder, key


async def read(requests: Sequence[Request], out: Array, drop_axes: tuple[int, ...]) -> list[bool]:
    """Sets `out`, and says which chunks are stored."""
    root, storage, decoding = folder(requests[0].location, writing=False), Storage(), asyncio.Lock()
    direct = None if drop_axes else _Windows.of(requests, out)
    plan = direct or _Scatter(requests, out, drop_axes)
    if root is not None:
        plan.parts = [Part(part.chain, part.key, f"{root}/{part.key}", part.region, part.pieces) for part in plan.parts]
        if direct:
            return await asyncio.to_thread(plan.decode, slice(None), plan.parts)

    async def read_group(group: slice) -> list[bool]:
        parts = plan.parts[group]
        if root is None:
            parts = await storage.each(lambda pair: storage.fetch(*pair), list(zip(requests[group], parts, strict=True)))
        # Each call borrows all of `out`.
        async with decoding:
            return await asyncio.to_thread(plan.decode, group, parts)

    return await storage.in_groups(read_group, requests)


class _Windows:
    """Boxes of chunks that are decoded straight into windows of the result."""

    def __init__(self, out: Array, binding: Binding) -> None:
        self.parts, self._windows = list[Part](), list[list[tuple[int, int]]]()
        self._out, self._options = elements(out), options(binding.spec)

    @staticmethod
    def of(requests: Sequence[Request], out: Array) -> "_Windows | None":
        first = requests[0]
        if out.dtype.hasobject or not is_direct(out, first.binding.dtype):
            return None
        absent = integer_axes(first.in_chunk)
        if out.ndim + len(absent) != len(first.in_chunk):
            return None
        plan = _Windows(np.expand_dims(out, absent), first.binding)
        for request in requests:
            region, window = box(request.in_chunk, request.binding.spec.shape), box(request.in_array, out.shape)
            if region is None or window is None:
                return None
            plan.parts.append(Part(request.binding.chain, key(request.location), None, region))
            plan._windows.append(list(window))
            for axis in absent:
                plan._windows[-1].insert(axis, (0, 1))
        return plan

    def decode(self, group: slice, parts: Sequence[Part]) -> list[bool]:
        return _native.read_windows(parts, self._windows[group], self._out, self._options)


class _Scatter:
    """Any other selection or type: the box around each chunk's share is decoded, and NumPy picks from it."""

    def __init__(self, requests: Sequence[Request], out: Array, drop_axes: tuple[int, ...]) -> None:
        self._requests, self._out, self._drop_axes = requests, out, drop_axes
        covers = [cover(request) for request in requests]
        self._picks = [pick for _, pick in covers]
        self.parts = [
            Part(request.binding.chain, key(request.location), None, region, pieces(request, region))
            for request, (region, _) in zip(requests, covers, strict=True)
        ]

    def decode(self, group: slice, parts: Sequence[Part]) -> list[bool]:
        requests = self._requests[group]
        stored, boxes = decode_apart(parts, [request.binding for request in requests])
        for request, values, pick in zip(requests, boxes, self._picks[group], strict=True):
            # With the ellipsis, one object stays in an array.
            picked = values[*pick, ...]
            self._out[*np.index_exp[request.in_array], ...] = picked.squeeze(self._drop_axes) if self._drop_axes else picked
        return stored


def decode_apart(parts: Sequence[Part], bindings: Sequence[Binding]) -> tuple[list[bool], list[Array]]:
    """Whether each chunk is stored, and each part as an array of its own."""
    shapes, dtype = [[end - start for start, end in part.region] for part in parts], bindings[0].dtype
    if dtype.hasobject:
        stored, lists = _native.read_each(parts, [], options(bindings[0].spec))
        return stored, [np.fromiter(items, object, len(items)).reshape(shape) for items, shape in zip(lists, shapes, strict=True)]
    arrays = [np.empty(shape, dtype) for shape in shapes]
    return _native.read_each(parts, [elements(array) for array in arrays], options(bindings[0].spec))[0], arrays
