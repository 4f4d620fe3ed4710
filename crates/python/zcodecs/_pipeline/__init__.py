"""The codec pipeline for zarr-python."""

import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Self

import numpy as np
from zarr.codecs import ShardingCodec
from zarr.core.array_spec import ArraySpec
from zarr.core.buffer import Buffer, NDBuffer
from zarr.core.codec_pipeline import BatchedCodecPipeline

from .. import _settings
from ..exceptions import CodecError, FallbackWarning, PluginCreateError
from . import interrupts
from .binding import Binding, bind, bind_again
from .transfer import Request, Transfer

if TYPE_CHECKING:
    from zarr.abc.codec import GetResult

# zarr builds a pipeline in the same way for a new array as for a stored one. Only these callers of `AsyncArray` tell them apart.
_CREATORS = ("init_array", "_create_v2", "_create_v3")


class ZcodecsPipeline(BatchedCodecPipeline):
    """Runs an array's codecs in zcodecs. zarr's own pipeline gets the arrays that it cannot handle."""

    # zarr finds a pipeline by this name.
    __module__ = "zcodecs"

    def evolve_from_array_spec(self, array_spec: ArraySpec) -> Self:
        interrupts.install()
        evolved, caller = super().evolve_from_array_spec(array_spec), sys._getframe(1)
        is_new = caller.f_code.co_name == "create_codec_pipeline" and sys._getframe(3).f_code.co_name in _CREATORS
        if is_new and array_spec.fill_value is not None:
            evolved._check_fill_value(array_spec)
        return evolved

    def _check_fill_value(self, spec: ArraySpec) -> None:
        # For a rectilinear grid zarr gives a shape of ones, which no inner chunk divides.
        if type(first := next(iter(self))) is ShardingCodec:
            spec = replace(spec, shape=first.chunk_shape)
        try:
            binding = bind(list(self), spec, _settings.Guards())
        except ValueError:
            return  # The first read or write reports it.
        binding.chain.check_fill_value()

    def _zarr_pipeline(self) -> BatchedCodecPipeline:
        return BatchedCodecPipeline(self.array_array_codecs, self.array_bytes_codec, self.bytes_bytes_codecs, self.batch_size)

    def _bind(self, specs: Sequence[ArraySpec], arrays: Iterable[NDBuffer | None]) -> list[Binding] | None:
        """One binding for all the specs or one for each, or None if the work goes to zarr's pipeline."""
        guards = _settings.Guards(_settings.zarr_guard(), _settings.numcodecs_guard())
        try:
            if not all(isinstance(array.as_ndarray_like(), np.ndarray) for array in arrays if array is not None):
                raise PluginCreateError("the values are not a NumPy array")
            # The specs of one call differ only in their shapes.
            bound = {shape: bind_again(self, spec, guards) for shape, spec in {spec.shape: spec for spec in specs}.items()}
        except ValueError as reason:
            if _settings.flag("codec_pipeline.strict", False):
                raise PluginCreateError(f"zcodecs cannot handle this array: {reason}") from reason
            warnings.warn(f"zcodecs leaves this array to zarr's own pipeline: {reason}", FallbackWarning, stacklevel=2)
            return None
        return [*bound.values()] if len(bound) == 1 else [bound[spec.shape] for spec in specs]

    async def read(self, batch_info: Iterable[Request], out: NDBuffer, drop_axes: tuple[int, ...] = ()) -> "tuple[GetResult, ...]":
        requests = list(batch_info)
        with _running(bindings := self._bind([request[1] for request in requests], [out])):
            if not bindings:
                return await self._zarr_pipeline().read(requests, out, drop_axes)
            stored = await Transfer(requests, bindings, drop_axes).read(np.asarray(out.as_numpy_array()))
        return tuple({"status": "present"} if is_stored else {"status": "missing"} for is_stored in stored)

    async def write(self, batch_info: Iterable[Request], value: NDBuffer, drop_axes: tuple[int, ...] = ()) -> None:
        requests = list(batch_info)
        with _running(bindings := self._bind([request[1] for request in requests], [value])):
            if not bindings:
                return await self._zarr_pipeline().write(requests, value, drop_axes)
            await Transfer(requests, bindings, drop_axes).write(np.asarray(value.as_numpy_array()))

    async def decode(self, chunk_bytes_and_specs: Iterable[tuple[Buffer | None, ArraySpec]]) -> Iterable[NDBuffer | None]:
        results = list[NDBuffer | None]()
        for data, spec in chunk_bytes_and_specs:
            with _running(bindings := None if data is None else self._bind([spec], [])):
                if data is not None and bindings:
                    results.append(await bindings[0].in_thread(bindings[0].decode, data))
                else:
                    results.extend(await self._zarr_pipeline().decode([(data, spec)]))
        return results

    async def encode(self, chunk_arrays_and_specs: Iterable[tuple[NDBuffer | None, ArraySpec]]) -> Iterable[Buffer | None]:
        results = list[Buffer | None]()
        for array, spec in chunk_arrays_and_specs:
            with _running(bindings := None if array is None else self._bind([spec], [array])):
                if array is not None and bindings:
                    results.append(await bindings[0].in_thread(bindings[0].encode, array))
                else:
                    results.extend(await self._zarr_pipeline().encode([(array, spec)]))
        return results


@contextmanager
def _running(bindings: Sequence[Binding] | None) -> Iterator[None]:
    """Lets Ctrl-C stop the block, and lets what a Python codec has raised come out as it was."""
    try:
        with interrupts.job():
            yield
    except CodecError as error:
        raised = next((each for binding in bindings or () for callback in binding.callbacks for each in callback.raised), None)
        if raised is None:
            raise
        if error.chunk is not None:
            raised.add_note(f"in the chunk {error.chunk}")
        raise raised from raised.__cause__
