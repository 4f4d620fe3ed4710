"""The codec pipeline for zarr-python."""

import asyncio
import warnings
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from zarr import config
from zarr.core.array_spec import ArraySpec
from zarr.core.buffer import Buffer, NDBuffer
from zarr.core.codec_pipeline import BatchedCodecPipeline

from .. import _chains, _native
from ..exceptions import FallbackWarning, PluginCreateError
from . import reading, writing
from .binding import Binding, bind, options
from .selection import Request

if TYPE_CHECKING:
    from zarr.abc.codec import GetResult

_Batch = Iterable[tuple[Any, ArraySpec, Any, Any, bool]]


class ZcodecsPipeline(BatchedCodecPipeline):
    """Runs an array's codecs in zcodecs. zarr's own pipeline gets the arrays that it cannot handle."""

    # zarr finds a pipeline by this name.
    __module__ = "zcodecs"

    def _zarr_pipeline(self) -> BatchedCodecPipeline:
        return BatchedCodecPipeline(self.array_array_codecs, self.array_bytes_codec, self.bytes_bytes_codecs, self.batch_size)

    def _bind(self, specs: Sequence[ArraySpec], arrays: Iterable[NDBuffer | None]) -> list[Binding] | None:
        """A binding for each spec, or None if the work goes to zarr's pipeline."""
        try:
            if {type(array.as_ndarray_like()) for array in arrays if array is not None} - {np.ndarray}:
                raise PluginCreateError("the values are not a plain NumPy array")
            # The chunks of a regular grid share one spec.
            bound = {spec: bind(list(self), spec) for spec in {id(spec): spec for spec in specs}.values()}
        except ValueError as reason:
            if config.get("codec_pipeline.strict", False):
                raise PluginCreateError(f"zcodecs cannot handle this array: {reason}") from reason
            warnings.warn(f"zcodecs leaves this array to zarr's own pipeline: {reason}", FallbackWarning, stacklevel=2)
            return None
        return [*bound.values()] * len(specs) if len(bound) == 1 else [bound[spec] for spec in specs]

    def _requests(self, batch: Sequence[tuple[Any, ArraySpec, Any, Any, bool]], array: NDBuffer) -> list[Request] | None:
        bindings = self._bind([spec for _, spec, *_ in batch], [array])
        return None if bindings is None else [
            Request(chunk[0], binding, *chunk[2:]) for chunk, binding in zip(batch, bindings, strict=True)
        ]  # fmt: skip

    async def read(self, batch_info: _Batch, out: NDBuffer, drop_axes: tuple[int, ...] = ()) -> "tuple[GetResult, ...]":
        batch = list(batch_info)
        if not (requests := self._requests(batch, out)):
            return await self._zarr_pipeline().read(batch, out, drop_axes)
        stored = await reading.read(requests, out.as_numpy_array(), drop_axes)
        return tuple({"status": "present"} if is_stored else {"status": "missing"} for is_stored in stored)

    async def write(self, batch_info: _Batch, value: NDBuffer, drop_axes: tuple[int, ...] = ()) -> None:
        batch = list(batch_info)
        if not (requests := self._requests(batch, value)):
            return await self._zarr_pipeline().write(batch, value, drop_axes)
        await writing.write(requests, value.as_numpy_array(), drop_axes)

    async def decode(self, chunk_bytes_and_specs: Iterable[tuple[Buffer | None, ArraySpec]]) -> Iterable[NDBuffer | None]:
        chunks = list(chunk_bytes_and_specs)
        if not (bindings := self._bind([spec for _, spec in chunks], [])):
            return await self._zarr_pipeline().decode(chunks)

        def decode(data: Buffer | None, binding: Binding) -> NDBuffer | None:
            if data is None:
                return None
            part = _chains.Part(binding.chain, None, data.as_numpy_array(), _chains.whole(binding.spec.shape))
            values = reading.decode_apart([part], [binding])[1][0].astype(binding.spec.dtype.to_native_dtype(), copy=False)
            return binding.spec.prototype.nd_buffer.from_numpy_array(values)

        return await asyncio.to_thread(list, map(decode, (data for data, _ in chunks), bindings))

    async def encode(self, chunk_arrays_and_specs: Iterable[tuple[NDBuffer | None, ArraySpec]]) -> Iterable[Buffer | None]:
        chunks = list(chunk_arrays_and_specs)
        if not (bindings := self._bind([spec for _, spec in chunks], [array for array, _ in chunks])):
            return await self._zarr_pipeline().encode(chunks)

        def encode(array: NDBuffer | None, binding: Binding) -> Buffer | None:
            if array is None:
                return None
            part = _chains.Part(binding.chain, None, None, _chains.whole(binding.spec.shape))
            # Leaving out an empty chunk is the caller's business, but for a shard.
            keep: dict[str, object] = {} if binding.inner_shape else {"store_empty_chunks": True}
            [data] = _native.write([(part, binding.to_native(array.as_numpy_array()), None)], options(binding.spec) | keep)
            return None if data is None else binding.spec.prototype.buffer.from_bytes(data)

        return await asyncio.to_thread(list, map(encode, (array for array, _ in chunks), bindings))
