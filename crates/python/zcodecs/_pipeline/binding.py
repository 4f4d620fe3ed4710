"""zarr's codecs and its description of a chunk, as a bound chain."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from zarr import config
from zarr.abc.codec import Codec
from zarr.codecs import ShardingCodec
from zarr.codecs._v2 import V2Codec
from zarr.core.array_spec import ArraySpec
from zarr.dtype import VariableLengthBytes, VariableLengthUTF8

from .. import _chains, _native
from .._buffers import Array, little_endian, readable
from ..exceptions import PluginCreateError


@dataclass(frozen=True)
class Binding:
    spec: ArraySpec
    chain: _native.Chain
    dtype: np.dtype[Any]
    """The elements as the chain holds them. Those of variable length are objects."""
    inner_shape: tuple[int, ...] | None
    """The shape of an inner chunk, if the chain is one shard and no more."""

    @property
    def size(self) -> int:
        """About how many bytes a decoded chunk has."""
        return math.prod(self.spec.shape) * (self.chain.item_size or 64)

    def to_native(self, values: Array) -> Array | list[Any]:
        if self.chain.item_size is not None:
            return readable(values, self.dtype)
        empty = "" if isinstance(self.spec.dtype, VariableLengthUTF8) else b""
        return [_chains.or_empty(item, empty) for item in values.ravel().tolist()]


def options(spec: ArraySpec) -> dict[str, object]:
    return {
        "validate_checksums": config.get("codec_pipeline.validate_checksums", True),
        "concurrent_target": config.get("codec_pipeline.max_workers", None) or 0,
        "store_empty_chunks": spec.config.write_empty_chunks,
        "experimental_partial_encoding": True,
    }


def bind(codecs: Sequence[Codec], spec: ArraySpec) -> Binding:
    """Raises a `ValueError` that says why, if zcodecs cannot handle these chunks."""
    dtype = spec.dtype.to_native_dtype()
    fill: Any = spec.dtype.default_scalar() if spec.fill_value is None else spec.fill_value
    names: tuple[object, object]
    if isinstance(spec.dtype, VariableLengthUTF8):
        names, dtype, fill = ("|O", "string"), np.dtype(object), str(fill).encode()
    elif isinstance(spec.dtype, VariableLengthBytes):
        names, fill = ("|O", "bytes"), bytes(fill)
    elif type(spec.dtype).__module__.startswith("zarr.") and not dtype.hasobject:
        names = (_chains.numpy_spelling(dtype), _chains.numpy_spelling(little_endian(dtype)))
        dtype = little_endian(dtype)
        fill = np.array(fill, spec.dtype.to_native_dtype()).astype(dtype).tobytes()
    else:
        raise PluginCreateError(f"the data type {spec.dtype} is not one of zarr's own")

    first = codecs[0]
    if isinstance(first, V2Codec):
        configs = [codec.get_config() for codec in (*(first.filters or ()), first.compressor) if codec is not None]
        chain = _chains.v2(_chains.zarray(spec.shape, names[0], configs, spec.order), fill)
    else:
        chain = _chains.v3(_chains.to_json([codec.to_dict() for codec in codecs]), spec.shape, _chains.to_json(names[1]), fill)
    if chain.item_size != (None if dtype.hasobject else dtype.itemsize):
        raise PluginCreateError(f"its codecs do not give elements of {dtype}")
    return Binding(spec, chain, dtype, first.chunk_shape if isinstance(first, ShardingCodec) and len(codecs) == 1 else None)
