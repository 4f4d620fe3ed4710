"""Writing a selection of an array."""

import asyncio
from collections.abc import Sequence

import numpy as np

from .. import _native
from .._buffers import Array, is_direct
from .._chains import Part
from .binding import options
from .reading import decode_apart
from .selection import Request, box, cover, integer_axes
from .storage import Storage, folder, key


async def write(requests: Sequence[Request], value: Array, drop_axes: tuple[int, ...]) -> None:
    root, storage = folder(requests[0].location, writing=True), Storage()
    first = requests[0]

    def encode(requests: Sequence[Request], stored: Sequence[Array | None]) -> list[bytes | None]:
        updates = []
        for request, old in zip(requests, stored, strict=True):
            name = key(request.location)
            path = None if root is None else f"{root}/{name}"
            part = Part(request.binding.chain, name, path or old if _keeps_old_values(request) else None, ())
            part, values = _new_values(request, part, value, drop_axes)
            updates.append((part, request.binding.to_native(values), path))
        return _native.write(updates, options(first.binding.spec))

    async def get_old(request: Request) -> Array | None:
        return await storage.get(request) if _keeps_old_values(request) else None

    async def write_group(group: slice) -> list[None]:
        some = requests[group]
        if root is not None:
            await asyncio.to_thread(encode, some, [None] * len(some))
            return []
        encoded = await asyncio.to_thread(encode, some, await storage.each(get_old, some))
        return await storage.each(lambda pair: storage.put(*pair), list(zip(some, encoded, strict=True)))

    is_box = box(first.in_chunk, first.binding.spec.shape) is not None
    if root is not None and is_box and is_direct(value, first.binding.dtype) and not value.dtype.hasobject:
        # Nothing is copied or held, so there is no need for groups.
        await write_group(slice(None))
    else:
        await storage.in_groups(write_group, requests)


def _keeps_old_values(request: Request) -> bool:
    """As in zarr, a shard keeps what lies past the array's edge, which a resize may bring back."""
    if not request.is_complete or request.binding.inner_shape is None:
        return not request.is_complete
    shape = request.binding.spec.shape
    return box(request.in_chunk, shape) != [(0, length) for length in shape]


def _new_values(request: Request, part: Part, value: Array, drop_axes: tuple[int, ...]) -> tuple[Part, Array]:
    """The box of the chunk that changes, and its new values."""
    share = value if value.ndim == 0 or request.in_chunk == () else value[*np.index_exp[request.in_array], ...]
    if drop_axes and value.ndim:
        share = np.expand_dims(share, drop_axes)
    region = box(request.in_chunk, request.binding.spec.shape)
    if region is None:
        region, pick = cover(request)
        part = Part(part.chain, part.key, part.source, region)
        values = decode_apart([part], [request.binding])[1][0]
        values[*pick, ...] = share
        return part, values
    absent = integer_axes(request.in_chunk)
    shape = tuple(end - start for axis, (start, end) in enumerate(region) if axis not in absent)
    if share.shape != shape:
        # As in an assignment, leading axes of length 1 do not count.
        share = np.broadcast_to(share.squeeze(tuple(range(share.ndim - len(shape)))), shape)
    return Part(part.chain, part.key, part.source, region), np.expand_dims(share, absent) if absent else share
