"""zarr's description of a chunk's elements, in the terms of a chain."""

from typing import Any, NamedTuple, Self

import numpy as np
from zarr.core.array_spec import ArraySpec
from zarr.dtype import VariableLengthBytes, VariableLengthUTF8

from .. import _chains
from .._buffers import little_endian
from ..exceptions import PluginCreateError


class Elements(NamedTuple):
    dtype: np.dtype[Any]
    """As the chain holds them. Those of variable length are objects."""
    v2_type: object
    v3_type: str
    """In JSON."""
    fill: bytes

    @classmethod
    def of(cls, spec: ArraySpec) -> Self:
        dtype = spec.dtype.to_native_dtype()
        fill: Any = spec.dtype.default_scalar() if spec.fill_value is None else spec.fill_value
        if isinstance(spec.dtype, VariableLengthUTF8):
            return cls(np.dtype(object), "|O", '"string"', str(fill).encode())
        if isinstance(spec.dtype, VariableLengthBytes):
            return cls(np.dtype(object), "|O", '"bytes"', bytes(fill))
        if dtype.hasobject or not type(spec.dtype).__module__.startswith("zarr."):
            raise PluginCreateError(f"the data type {spec.dtype} is not one of zarr's own")
        held = little_endian(dtype)
        # A filter that changes the type may leave the fill value as it was.
        with np.errstate(all="ignore"):
            fill = np.array(fill, None if dtype.kind in "iu" else dtype).astype(held).tobytes()
        return cls(held, _chains.numpy_spelling(dtype), _chains.to_json(_chains.numpy_spelling(held)), fill)
