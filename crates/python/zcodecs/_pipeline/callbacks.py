"""Codecs that only Python has, as stages of our chain. `callback.rs` is their other half."""

import asyncio
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numcodecs.registry
import numpy as np
from zarr.abc.codec import ArrayArrayCodec, ArrayBytesCodec, BytesBytesCodec
from zarr.codecs import ShardingCodec
from zarr.codecs._v2 import V2Codec
from zarr.core.array_spec import ArraySpec
from zarr.dtype import VariableLengthBytes

from .. import _chains, _native
from .._buffers import as_bytes, little_endian
from ..exceptions import CodecError, PluginCreateError
from .elements import Elements

# Ours give the spelling of each object, and zarr wants the object.
_NAMES = frozenset(_native.codec_names()) - {"numcodecs.json2", "numcodecs.msgpack2"}


def _is_stock(kind: type) -> bool:
    """A subclass or a replacement may do more than its name says, so ours cannot stand in for it."""
    return kind.__module__.partition(".")[0] in ("zarr", "numcodecs", "zcodecs", "imagecodecs", "virtual_tiff")


def _have_v2(codec: Any) -> bool:
    return _is_stock(type(codec)) and f"numcodecs.{codec.codec_id}" in _NAMES


def _have_v3(codec: Any) -> bool:
    if type(codec) is ShardingCodec:
        return True
    if not _is_stock(type(codec)) or (name := codec.to_dict()["name"]) not in _NAMES:
        return False
    wrapped = numcodecs.registry.codec_registry.get(name.removeprefix("numcodecs.")) if "." in name else None
    return wrapped is None or _is_stock(wrapped)


def v2_codecs(codec: V2Codec) -> list[Any]:
    return [each for each in (*(codec.filters or ()), codec.compressor) if each is not None]


def are_needed(codecs: Iterable[Any]) -> bool:
    """Whether any of these codecs, or of those inside them, has to run in Python."""
    return any(
        not all(map(_have_v2, v2_codecs(codec))) if type(codec) is V2Codec
        else are_needed((*codec.codecs, *codec.index_codecs)) if type(codec) is ShardingCodec
        else not _have_v3(codec)
        for codec in codecs
    )  # fmt: skip


def _first_name(codecs: Sequence[Any]) -> str:
    """Of the codec that is handed the elements."""
    if type(first := codecs[0]) is V2Codec:
        return str(v2_codecs(first)[0].codec_id)
    return _first_name(first.codecs) if isinstance(first, ShardingCodec) else str(first.to_dict()["name"])


class Callback:
    """One or more of zarr's codecs, for chunks of one description. Our threads call it, and it runs them on zarr's loop."""

    def __init__(self, codecs: Sequence[Any], spec: ArraySpec, exact_len: int | None = None) -> None:
        self._loop, self._decoded, self._steps = asyncio.get_running_loop(), spec, list[tuple[Any, ArraySpec]]()
        for codec in codecs:
            self._steps.append((codec, spec))
            spec = codec.resolve_metadata(spec)
        self.resolved, self.exact_len, self.raised = spec, exact_len, list[Exception]()
        self.item_size = Elements.of(self._decoded).dtype.itemsize
        self.kind = "compressor" if isinstance(codecs[0], BytesBytesCodec) else "serializer"
        if isinstance(codecs[-1], ArrayArrayCodec):
            elements = Elements.of(spec)
            self.kind, self.encoded = "filter", (spec.shape, elements.v3_type, elements.fill)

    def encode(self, data: Any) -> Any:
        specs = (None if self.kind == "compressor" else self._decoded), (self.resolved if self.kind == "filter" else None)
        return self._call("encode", self._steps, data, *specs)

    def decode(self, data: Any) -> Any:
        specs = (self.resolved if self.kind == "filter" else None), (None if self.kind == "compressor" else self._decoded)
        return self._call("decode", self._steps[::-1], data, *specs)

    def _call(
        self, method: str, steps: Sequence[tuple[Any, ArraySpec]], data: Any, given: ArraySpec | None, wanted: ArraySpec | None
    ) -> Any:
        """`given` and `wanted` describe the input and the result, where those are arrays."""

        async def run(value: Any) -> Any:
            for codec, spec in steps:
                [value] = await getattr(codec, method)([(value, spec)])
                if value is None:
                    raise CodecError(f"{type(codec).__name__}.{method} gives nothing")
            return value

        try:
            value = self._decoded.prototype.buffer.from_bytes(data) if given is None else _to_zarr(data, given)
            result = asyncio.run_coroutine_threadsafe(run(value), self._loop).result()
            if wanted is None:
                return as_bytes(np.ascontiguousarray(result.as_numpy_array()))
            return _from_zarr(np.asarray(result.as_numpy_array()), wanted, f"{type(steps[-1][0]).__name__}.{method}")
        except Exception as error:
            self.raised.append(error)
            raise


def _to_zarr(data: Any, spec: ArraySpec) -> Any:
    dtype = spec.dtype.to_native_dtype()
    values = np.fromiter(data, object, len(data)) if isinstance(data, list) else np.frombuffer(data, little_endian(dtype))
    return spec.prototype.nd_buffer.from_numpy_array(values.astype(dtype, copy=False).reshape(spec.shape))


def _from_zarr(values: Any, spec: ArraySpec, source: str) -> Any:
    held = Elements.of(spec).dtype
    # Like numcodecs' BitRound, a codec may hand on another type of the same size than it states.
    if values.size != math.prod(spec.shape) or not (held.hasobject or little_endian(values.dtype).itemsize == held.itemsize):
        raise CodecError(f"{source} gives the shape {values.shape} of {values.dtype}, instead of {spec.shape} of {held}")
    if held.hasobject:
        return values.ravel().tolist()
    return as_bytes(np.ascontiguousarray(values, little_endian(values.dtype)))


class Translation:
    """zarr's codecs as a Zarr v3 list, in which the entries named `python` stand for `callbacks`."""

    def __init__(self, codecs: Sequence[Any], spec: ArraySpec) -> None:
        self.callbacks = list[Callback]()
        if isinstance(spec.dtype, VariableLengthBytes) and _first_name(codecs) != "vlen-bytes":
            # As with json2 and pickle. zarr has no other data type for objects.
            raise PluginCreateError("its elements may be any Python objects")
        self.entries = self._v2(codecs[0], spec) if type(codecs[0]) is V2Codec else self._v3(codecs, spec)

    def _add(self, callback: Callback) -> object:
        self.callbacks.append(callback)
        return {"name": "python", "configuration": {"index": len(self.callbacks) - 1}}

    def _v2(self, whole: V2Codec, spec: ArraySpec) -> list[object]:
        """No v2 codec says what it takes or gives, so Python runs all but the compressors that follow the last of its own."""
        codecs, ours = v2_codecs(whole), list[object]()
        while _have_v2(codecs[-1]) and _native.Codec(_chains.to_json(codecs[-1].get_config()), False).kind == "bytes-to-bytes":
            config = dict(codecs.pop().get_config())
            ours.insert(0, {"name": f"numcodecs.{config.pop('id')}", "configuration": config})
        return [self._add(Callback([V2Codec(filters=tuple(codecs), compressor=None)], spec)), *ours]

    def _v3(self, codecs: Sequence[Any], spec: ArraySpec, size: int | None = None) -> list[object]:
        """`size` is that of a shard's index, whose codecs must state theirs."""
        entries, rest = list[object](), list(codecs)
        while rest:
            stage = [codec := rest.pop(0)]
            size = None if size is None else codec.compute_encoded_size(size, spec)
            if type(codec) is ShardingCodec:
                index = codec._get_index_chunk_spec(codec._get_chunks_per_shard(spec))
                inner = {
                    "codecs": self._v3(codec.codecs, codec._get_chunk_spec(spec)),
                    "index_codecs": self._v3(codec.index_codecs, index, 8 * math.prod(index.shape)),
                }
                entry: Any = codec.to_dict()
                entries.append(entry | {"configuration": entry["configuration"] | inner})
            elif _have_v3(codec):
                entries.append(codec.to_dict())
            else:
                # Our filters take only elements of a fixed size, so one for others takes the serializer with it.
                if isinstance(codec, ArrayArrayCodec) and any(
                    Elements.of(side).dtype.hasobject for side in (spec, codec.resolve_metadata(spec))
                ):
                    while not isinstance(stage[-1], ArrayBytesCodec):
                        stage.append(rest.pop(0))
                entries.append(self._add(Callback(stage, spec, size)))
            for each in stage:
                spec = each.resolve_metadata(spec)
        return entries
