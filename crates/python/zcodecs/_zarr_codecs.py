"""zarr's classes for the codecs of TIFF, HDF5 and N5, so that metadata which names them opens under any pipeline."""

import asyncio
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import zarr
from zarr.abc.codec import ArrayArrayCodec, ArrayBytesCodec, BytesBytesCodec
from zarr.codecs import BytesCodec
from zarr.core.array_spec import ArraySpec
from zarr.core.buffer import Buffer, NDBuffer
from zarr.dtype import RawBytes, UInt8

from . import _chains, _native, _settings
from ._buffers import little_endian
from ._pipeline.binding import Binding, bind
from .exceptions import CodecError

_BSHUF = "numcodecs.bshuf"
_LITTLE = BytesCodec(endian="little")


def _guards() -> _settings.Guards:
    return _settings.Guards(_settings.zarr_guard(), _settings.numcodecs_guard())


@dataclass(frozen=True)
class _Entry:
    """A codec as its entry in metadata."""

    is_fixed_size = False
    name: str
    settings: str
    """In JSON, so that the codec can be hashed."""

    def to_dict(self) -> dict[str, Any]:
        return {"name": self.name, "configuration": json.loads(self.settings)}

    @property
    def codec_config(self) -> dict[str, Any]:
        """The Zarr v2 form, which VirtualiZarr asks for."""
        return {"id": self.name.removeprefix("numcodecs."), **json.loads(self.settings)}

    def compute_encoded_size(self, input_byte_length: int, chunk_spec: ArraySpec) -> int:
        raise NotImplementedError


class Filter(_Entry, ArrayArrayCodec):
    def resolve_metadata(self, chunk_spec: ArraySpec) -> ArraySpec:
        if not self.name.endswith("floatpred"):
            return chunk_spec
        # Its planes have no byte order, so `bytes` must leave them alone.
        size = chunk_spec.dtype.to_native_dtype().itemsize
        return replace(chunk_spec, dtype=RawBytes(length=size), fill_value=np.void(bytes(size)))

    async def _encode_single(self, chunk_data: NDBuffer, chunk_spec: ArraySpec) -> NDBuffer:
        data = await asyncio.to_thread(bind([self, _LITTLE], chunk_spec, _guards()).encode, chunk_data)
        assert data is not None
        dtype = little_endian(self.resolve_metadata(chunk_spec).dtype.to_native_dtype())
        return chunk_spec.prototype.nd_buffer.from_numpy_array(data.as_numpy_array().view(dtype).reshape(chunk_spec.shape))

    async def _decode_single(self, chunk_data: NDBuffer, chunk_spec: ArraySpec) -> NDBuffer:
        values = chunk_data.as_numpy_array()
        data = chunk_spec.prototype.buffer.from_bytes(values.astype(little_endian(values.dtype), copy=False).tobytes())
        return await asyncio.to_thread(bind([self, _LITTLE], chunk_spec, _guards()).decode, data)


class Serializer(_Entry, ArrayBytesCodec):
    async def _encode_single(self, chunk_data: NDBuffer, chunk_spec: ArraySpec) -> Buffer | None:
        return await asyncio.to_thread(bind([self], chunk_spec, _guards()).encode, chunk_data)

    async def _decode_single(self, chunk_data: Buffer, chunk_spec: ArraySpec) -> NDBuffer:
        return await asyncio.to_thread(bind([self], chunk_spec, _guards()).decode, chunk_data)


class Compressor(_Entry, BytesBytesCodec):
    """AEC, and what HDF5 leaves of LZF and szip, need the decoded length. zarr gives only the chunk's, which it mostly is."""

    def evolve_from_array_spec(self, array_spec: ArraySpec) -> Self:
        if self.name != _BSHUF:
            return self
        # VirtualiZarr passes on none of the filter's settings.
        settings = {"itemsize": array_spec.dtype.to_native_dtype().itemsize} | json.loads(self.settings)
        return replace(self, settings=_chains.to_json(settings))

    def _for_chunk(self, spec: ArraySpec) -> Binding:
        length = math.prod(spec.shape) * spec.dtype.to_native_dtype().itemsize
        return bind([_LITTLE, self], replace(spec, shape=(length,), dtype=UInt8(), fill_value=0), _guards())

    def _alone(self) -> _native.Codec:
        return _native.Codec(_chains.to_json(self.to_dict()), False)

    def _encode(self, data: Buffer, spec: ArraySpec) -> Buffer | None:
        item_size, values = spec.dtype.to_native_dtype().itemsize, data.as_numpy_array()
        if self.name.endswith(("aec", "szip")) and (binding := self._for_chunk(spec)).spec.shape == values.shape:
            return binding.encode(spec.prototype.nd_buffer.from_numpy_array(values))
        return spec.prototype.buffer.from_bytes(self._alone().encode(values, item_size))

    def _decode(self, data: Buffer, spec: ArraySpec) -> Buffer:
        try:
            return spec.prototype.buffer.from_array_like(self._for_chunk(spec).decode(data).as_ndarray_like())
        except CodecError:
            return spec.prototype.buffer.from_bytes(self._alone().decode(data.as_numpy_array(), _guards()))

    async def _encode_single(self, chunk_data: Buffer, chunk_spec: ArraySpec) -> Buffer | None:
        return await asyncio.to_thread(self._encode, chunk_data, chunk_spec)

    async def _decode_single(self, chunk_data: Buffer, chunk_spec: ArraySpec) -> Buffer:
        return await asyncio.to_thread(self._decode, chunk_data, chunk_spec)


class AnyCodec:
    """What zarr's registry holds for each name. The kind of some codecs depends on their settings."""

    @staticmethod
    def from_dict(data: Mapping[str, Any]) -> Filter | Serializer | Compressor:
        name, settings = data["name"], {key: value for key, value in data.get("configuration", {}).items() if key != "id"}
        entry = _chains.to_json({"name": name, "configuration": settings})
        kind = "bytes-to-bytes" if name == _BSHUF else _native.Codec(entry, False).kind
        kinds: dict[str, Any] = {"array-to-array": Filter, "array-to-bytes": Serializer, "bytes-to-bytes": Compressor}
        return kinds[kind](name, _chains.to_json(settings))


def register_codecs() -> None:
    """Has zarr use our classes for imagecodecs' and virtual-tiff's names in Zarr v3, in this process."""
    names = [name for name in _native.codec_names() if name.startswith(("imagecodecs_", "virtual_tiff.", "Chunky", "Horizontal"))]
    for name in names:
        zarr.registry.register_codec(name, AnyCodec)  # type: ignore[arg-type]
    zarr.config.update_defaults({"codecs": dict.fromkeys(names, f"{__name__}.AnyCodec")})
