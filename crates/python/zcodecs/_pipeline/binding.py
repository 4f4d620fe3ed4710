"""zarr's codecs and its description of a chunk, as a bound chain."""

import asyncio
import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from zarr.abc.codec import Codec
from zarr.codecs._v2 import V2Codec
from zarr.core.array_spec import ArraySpec
from zarr.core.buffer import Buffer, NDBuffer
from zarr.core.codec_pipeline import BatchedCodecPipeline

from .. import _chains, _native, _settings
from .._buffers import Array, elements, readable
from ..exceptions import PluginCreateError
from . import callbacks
from .elements import Elements
from .interrupts import to_the_end

_Result = TypeVar("_Result")
# More than the arrays of a large dataset. Each takes a few KiB.
_KEPT_BINDINGS = 256


@dataclass(frozen=True)
class Binding:
    spec: ArraySpec
    chain: _native.Chain
    dtype: np.dtype[Any]
    """The elements as the chain holds them. Those of variable length are objects."""
    callbacks: Sequence[callbacks.Callback]

    @property
    def size(self) -> int:
        """About how many bytes a decoded chunk has."""
        return math.prod(self.spec.shape) * (self.chain.item_size or 64) or 1

    def to_native(self, values: Array) -> Array | Iterator[Any]:
        return values.flat if self.dtype.hasobject else readable(values, self.dtype)

    async def in_thread(self, work: Callable[..., _Result], *arguments: Any, stop: Callable[[], None] = lambda: None) -> _Result:
        # A Python codec may need a thread of the loop's, so one that waits for it must not be among those.
        own = ThreadPoolExecutor(1) if self.callbacks else None
        try:
            return await to_the_end(asyncio.get_running_loop().run_in_executor(own, work, *arguments), stop)
        finally:
            if own is not None:
                own.shutdown(wait=False)

    def decode(self, data: Buffer) -> NDBuffer:
        part = _chains.Part(self.chain, data.as_numpy_array().ravel(), _chains.whole(self.spec.shape))
        values = np.empty(self.spec.shape, self.dtype)
        if self.dtype.hasobject:
            values.flat = np.fromiter(_native.decode_list(part, options(self.spec)), object, values.size)
        else:
            _native.decode_into(part, elements(values), options(self.spec))
        return self.spec.prototype.nd_buffer.from_numpy_array(values.astype(self.spec.dtype.to_native_dtype(), copy=False))

    def encode(self, array: NDBuffer) -> Buffer | None:
        # Leaving out an empty chunk is the caller's business, but for a shard.
        settings = options(self.spec) | ({} if self.chain.is_shard else {"store_empty_chunks": True})
        part = _chains.Part(self.chain, None, _chains.whole(self.spec.shape))
        data = _native.update(part, self.to_native(np.asarray(array.as_numpy_array())), settings)
        return None if data is None else self.spec.prototype.buffer.from_bytes(data)


def options(spec: ArraySpec) -> dict[str, object]:
    return {
        "validate_checksums": _settings.flag("codec_pipeline.validate_checksums", True),
        "concurrent_target": _settings.count("codec_pipeline.max_workers") or 0,
        "store_empty_chunks": spec.config.write_empty_chunks,
    }


def bind_again(pipeline: BatchedCodecPipeline, spec: ArraySpec, guards: _settings.Guards) -> Binding:
    """`bind`, which would be a fifth of a small read if it ran each time."""
    # Codecs and fill values are slow to compare, or unequal to themselves. An entry holds them, so no other gets their ID.
    key = id(pipeline), id(spec.dtype), id(spec.fill_value), spec.shape, spec.order, guards
    if kept := _chains.bindings.get(key):
        return Binding(spec, kept[1].chain, kept[1].dtype, ())
    binding = bind(list(pipeline), spec, guards)
    # A callback belongs to one call's event loop.
    if not binding.callbacks:
        if len(_chains.bindings) >= _KEPT_BINDINGS:
            _chains.bindings.clear()
        _chains.bindings[key] = pipeline, binding
    return binding


def bind(codecs: Sequence[Codec], spec: ArraySpec, guards: _settings.Guards) -> Binding:
    """Raises a `ValueError` that says why, if zcodecs cannot handle these chunks."""
    (dtype, v2_type, v3_type, fill), first, in_python = Elements.of(spec), codecs[0], list[callbacks.Callback]()
    if callbacks.are_needed(codecs):
        translation = callbacks.Translation(codecs, spec)
        in_python = translation.callbacks
        chain = _native.Chain.v3(_chains.to_json(translation.entries), spec.shape, v3_type, fill, guards, in_python)
    elif isinstance(first, V2Codec):
        configs = [codec.get_config() for codec in callbacks.v2_codecs(first)]
        chain = _chains.v2(_chains.zarray(spec.shape, v2_type, configs, spec.order), fill, guards)
    else:
        chain = _chains.v3(_chains.to_json([codec.to_dict() for codec in codecs]), spec.shape, v3_type, fill, guards)
    if chain.item_size != (None if dtype.hasobject else dtype.itemsize):
        raise PluginCreateError(f"its codecs do not give elements of {dtype}")
    return Binding(spec, chain, dtype, in_python)
