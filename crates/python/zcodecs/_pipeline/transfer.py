"""NumPy's side of a read or a write: the caller's array, in the form that the extension takes."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
from zarr.core.array_spec import ArraySpec

from .. import _native
from .._buffers import Array, elements, is_direct
from .binding import Binding, options
from .storage import Storage, map_concurrently

Request: TypeAlias = tuple[Any, ArraySpec, Any, Any, bool]

# Values that have to be converted go in bands of about this size, so that one is converted while another is coded. Larger
# ones leave the cache, and smaller ones cost more calls.
_BAND_BYTES = 4 << 20


class Transfer:
    """One read or write. There is one binding for all the requests, or one for each."""

    def __init__(self, requests: Sequence[Request], bindings: Sequence[Binding], drop_axes: tuple[int, ...]) -> None:
        self._requests, self._bindings, self._drop_axes = requests, bindings, drop_axes
        self._dtype, self._storage = bindings[0].dtype, Storage(requests[0][0], max(bindings, key=lambda each: each.size))
        # The axes that the extension keeps, and that zarr's values lack.
        self._absent = drop_axes or tuple(axis for axis, index in enumerate(requests[0][2]) if isinstance(index, int | np.integer))

    def _is_direct(self, values: Array) -> bool:
        return not self._dtype.hasobject and is_direct(values, self._dtype)

    def _bands(self, values: Array) -> list[slice]:
        """Runs of requests that each fill whole rows of the values."""
        if self._is_direct(values) or len(self._requests) == 1 or values.ndim == 0:
            return [slice(None)]
        rows = [index[0] if type(index) is tuple else index for _, _, _, index, _ in self._requests]
        if not all(type(each) is slice for each in rows):
            return [slice(None)]
        # Two bands are under way, which makes two chunks for each thread.
        least = _native.threads()
        row_bytes = (self._bindings[0].chain.item_size or 64) * values[:1].size
        bands, start, end = list[slice](), 0, 0
        for each, run in groupby(rows):
            end += len(list(run))
            if end == len(rows) or (end - start >= least and (each.stop - rows[start].start) * row_bytes >= _BAND_BYTES):
                bands.append(slice(start, end))
                start = end
        return bands

    def _batch(self, band: slice) -> tuple[_native.Batch, tuple[slice, ...], list[Any]]:
        """With its window in zarr's values, and its chunks' locations."""
        requests, bindings = self._requests[band], self._bindings[band] if len(self._bindings) > 1 else self._bindings
        batch = _native.Batch(requests, [each.chain for each in bindings], self._drop_axes, options(bindings[0].spec))
        window = tuple(slice(*bounds) for axis, bounds in enumerate(batch.window) if axis not in self._absent)
        return batch, window, [request[0] for request in requests]

    def _view(self, values: Any, window: tuple[slice, ...]) -> Array:
        """A window of zarr's values, with the extension's axes. With the ellipsis, one element stays an array."""
        return np.expand_dims(values[*window, ...], self._absent)

    async def read(self, out: Array) -> list[bool]:
        """Sets `out`, and says which chunks are stored."""

        async def read_band(band: slice) -> list[bool]:
            batch, window, locations = self._batch(band)
            target = self._view(out, window)
            decoded = target if self._is_direct(target) else np.empty(target.shape, self._dtype)
            reader = _native.Reader(batch, None if self._dtype.hasobject else elements(decoded))
            await self._storage.read(batch, reader, locations)
            if self._dtype.hasobject:
                decoded = np.fromiter(reader.items(), object, target.size).reshape(target.shape)
            if decoded is not target:
                target[...] = decoded
            return reader.stored()

        return [each for band in await map_concurrently(read_band, self._bands(out), 2) for each in band]

    async def write(self, values: Array) -> None:
        whole = self._batch(slice(None))
        shape = tuple(each.stop for each in whole[1])
        if values.ndim != len(shape) or any(given < needed for given, needed in zip(values.shape, shape, strict=True)):
            values = values if self._dtype.hasobject else values.astype(self._dtype, order="C", copy=False)
            # As in an assignment, leading axes of length 1 do not count.
            values = np.broadcast_to(values.squeeze(tuple(range(values.ndim - len(shape)))), shape)
        bands = self._bands(values)

        async def write_band(band: slice) -> None:
            batch, window, locations = whole if len(bands) == 1 else self._batch(band)
            source = self._bindings[0].to_native(self._view(values, window))
            await self._storage.write(batch, _native.Writer(batch, source), locations)

        await map_concurrently(write_band, bands, 2)
