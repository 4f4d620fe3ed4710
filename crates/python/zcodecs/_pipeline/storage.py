"""Moving chunks to and from zarr's stores."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Any, TypeVar

from zarr import config
from zarr.abc.store import ByteRequest, RangeByteRequest, SuffixByteRequest
from zarr.core.buffer import Buffer
from zarr.storage import LocalStore, StorePath

from .. import _native
from .._buffers import Array
from .._chains import Part
from ..exceptions import CodecError
from .binding import options
from .selection import Request

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

# A group of chunks is held in memory at once, and two groups are under way at once.
_GROUP_BYTES = 32 << 20


def key(location: Any) -> str | None:
    return location.path if isinstance(location, StorePath) else None


def folder(location: Any, *, writing: bool) -> str | None:
    """The folder of a store whose files the extension can use itself. A subclass may do more than keep files."""
    store = location.store if isinstance(location, StorePath) else None
    return str(store.root) if type(store) is LocalStore and not (writing and store.read_only) else None


async def map_concurrently(work: Callable[[_Item], Awaitable[_Result]], items: Sequence[_Item], limit: int) -> list[_Result]:
    """Unlike `gather`, it makes few tasks, and leaves none running after an error."""
    if len(items) == 1:
        return [await work(items[0])]
    results: dict[int, _Result] = {}
    queue = enumerate(items)

    async def worker() -> None:
        for index, item in queue:
            results[index] = await work(item)

    try:
        async with asyncio.TaskGroup() as tasks:
            for _ in range(min(limit, len(items))):
                tasks.create_task(worker())
    except BaseExceptionGroup as errors:
        first = errors.exceptions[0]
    else:
        return [results[index] for index in range(len(items))]
    raise first


class Storage:
    """The traffic of one read or write, which keeps to `async.concurrency`."""

    def __init__(self) -> None:
        self._limit: int = config.get("async.concurrency") or 1 << 10
        self._slots = asyncio.Semaphore(self._limit)

    async def in_groups(self, work: Callable[[slice], Awaitable[list[_Result]]], requests: Sequence[Request]) -> list[_Result]:
        """Works on a group of requests at a time, so that one is coded while the next is fetched or stored."""

        def groups() -> Iterator[slice]:
            start = size = 0
            for end, request in enumerate(requests, 1):
                size += request.binding.size
                if end == len(requests) or (size >= _GROUP_BYTES and end - start >= min(self._limit, 16)):
                    yield slice(start, end)
                    start, size = end, 0

        return [result for group in await map_concurrently(work, list(groups()), 2) for result in group]

    async def each(self, work: Callable[[_Item], Awaitable[_Result]], items: Sequence[_Item]) -> list[_Result]:
        return await map_concurrently(work, items, self._limit)

    async def get(self, request: Request, byte_range: ByteRequest | None = None) -> Array | None:
        async with self._slots:
            data = await request.location.get(prototype=request.binding.spec.prototype, byte_range=byte_range)
        return None if data is None else _bytes_of(data)

    async def put(self, request: Request, data: bytes | None) -> None:
        async with self._slots:
            if data is None:
                await request.location.delete()
            else:
                await request.location.set(request.binding.spec.prototype.buffer.from_bytes(data))

    async def fetch(self, request: Request, part: Part) -> Part:
        """The part, with the bytes that it needs as its source."""
        if request.is_complete or part.key is None:
            return part._replace(source=await self.get(request))
        read, settings, is_first = _native.RangeRead(part), options(request.binding.spec), True
        while needs := read.needs(settings):
            if needs == [(None, None)]:
                return part._replace(source=await self.get(request))
            ranges = [SuffixByteRequest(end or 0) if start is None else RangeByteRequest(start, end or 0) for start, end in needs]
            for need, data in zip(needs, await self._get_ranges(request, ranges), strict=True):
                if data is None and is_first:
                    return part
                if data is None:
                    raise CodecError(f"chunk {part.key}: was deleted while it was being read", part.key)
                read.supply(need, data)
            is_first = False
        return part._replace(source=read)

    async def _get_ranges(self, request: Request, ranges: Sequence[ByteRequest]) -> Sequence[Array | None]:
        if len(ranges) <= self._limit:
            return await self.each(lambda byte_range: self.get(request, byte_range), ranges)
        # Too many to ask for at once. zarr's settings say how much to read between them to save a request.
        spec, replies = request.binding.spec, list[Array | None]([None] * len(ranges))
        async with self._slots:
            async for group in request.location.store.get_ranges(
                request.location.path, ranges, prototype=spec.prototype, max_concurrency=self._limit,
                max_gap_bytes=spec.config.sharding_coalesce_max_gap_bytes,
                max_coalesced_bytes=spec.config.sharding_coalesce_max_bytes,
            ):  # fmt: skip
                for index, data in group:
                    replies[index] = None if data is None else _bytes_of(data)
        return replies


def _bytes_of(data: Buffer) -> Array:
    return data.as_numpy_array().ravel()
