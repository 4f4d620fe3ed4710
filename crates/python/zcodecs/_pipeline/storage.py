"""Moving chunks to and from zarr's stores."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from zarr.abc.store import RangeByteRequest, SuffixByteRequest
from zarr.storage import LocalStore, MemoryStore, StorePath

from .. import _native, _settings
from .._buffers import Array
from .binding import Binding
from .interrupts import to_the_end

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_Range = tuple[int | None, int]

# A group of chunks is held in memory at once, and two groups are under way at once. A group has this many bytes, or if that
# is more, enough chunks to keep the requests and the threads busy.
_GROUP_BYTES, _GROUP_CHUNKS = 32 << 20, 16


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

    def __init__(self, location: Any, binding: Binding) -> None:
        self._store, self._binding = location.store if isinstance(location, StorePath) else None, binding
        # Memory lends all of a chunk for nothing.
        self._has_ranges = self._store is not None and type(self._store) is not MemoryStore
        self._limit = _settings.count("async.concurrency") or 1 << 10
        self._slots = asyncio.Semaphore(self._limit)

    def _folder(self, *, writing: bool) -> str | None:
        """The folder whose files the extension can use itself. A subclass may do more than keep files."""
        return str(self._store.root) if type(self._store) is LocalStore and not (writing and self._store.read_only) else None

    async def _in_groups(self, work: Callable[[list[int]], Awaitable[None]], count: int) -> None:
        """So that one group is coded while the next is fetched or stored."""
        size = max(_GROUP_BYTES // self._binding.size, min(self._limit, _GROUP_CHUNKS))
        await map_concurrently(work, [list(range(start, min(start + size, count))) for start in range(0, count, size)], 2)

    async def read(self, batch: _native.Batch, reader: _native.Reader, locations: Sequence[Any]) -> None:
        run, decoding = partial(self._binding.in_thread, stop=batch.cancel), asyncio.Lock()
        if (root := self._folder(writing=False)) is not None:
            return await run(reader.read_folder, root)

        async def read_group(indices: list[int]) -> None:
            while indices:
                await map_concurrently(lambda index: self._fetch(reader, index, locations[index]), indices, self._limit)
                # Each call borrows all of the output.
                async with decoding:
                    indices = await run(reader.decode, indices)

        await self._in_groups(read_group, len(locations))

    async def _fetch(self, reader: _native.Reader, index: int, location: Any) -> None:
        """Supplies what a chunk needs before it can be decoded."""
        config = self._binding.spec.config
        needs = partial(reader.needs, index, (config.sharding_coalesce_max_gap_bytes, config.sharding_coalesce_max_bytes))
        while self._has_ranges:
            # An index may have a codec that runs on this loop.
            ranges = await self._binding.in_thread(needs) if self._binding.callbacks else needs()
            if ranges is None:
                break
            if not ranges:
                return
            try:
                replies = await map_concurrently(partial(self._get, location), ranges, self._limit)
            except NotImplementedError:
                self._has_ranges = False
                break
            for (start, end), reply in zip(ranges, replies, strict=True):
                if reply is not None and reply.size > end - (start or 0):
                    # The store has ignored the range.
                    self._has_ranges = False
                    return reader.supply(index, None, reply)
                reader.supply(index, (start, end), reply)
        reader.supply(index, None, await self._get(location))

    async def _get(self, location: Any, wanted: _Range | None = None) -> Array | None:
        request = wanted and (SuffixByteRequest(wanted[1]) if wanted[0] is None else RangeByteRequest(wanted[0], wanted[1]))
        async with self._slots:
            data = await location.get(prototype=self._binding.spec.prototype, byte_range=request)
        return None if data is None else data.as_numpy_array().ravel()

    async def write(self, batch: _native.Batch, writer: _native.Writer, locations: Sequence[Any]) -> None:
        run = partial(self._binding.in_thread, stop=batch.cancel)
        if (root := self._folder(writing=True)) is not None:
            return await run(writer.write_folder, root)

        async def with_old(index: int) -> tuple[int, Array | None]:
            return index, await self._get(locations[index]) if writer.needs_old(index) else None

        async def write_group(indices: list[int]) -> None:
            encoded = await run(writer.encode, await map_concurrently(with_old, indices, self._limit))
            await map_concurrently(lambda pair: self._put(locations[pair[0]], pair[1]), [*zip(indices, encoded, strict=True)], self._limit)

        await self._in_groups(write_group, len(locations))

    async def _put(self, location: Any, data: bytes | None) -> None:
        async with self._slots:
            buffer = self._binding.spec.prototype.buffer
            await to_the_end(location.delete() if data is None else location.set(buffer.from_bytes(data)))
