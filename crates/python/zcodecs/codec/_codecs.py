"""The three kinds of codec."""

import json
from collections.abc import Sequence
from typing import Any, ClassVar, Self

from .. import _chains, _native
from .._buffers import Buffer, as_array, as_bytes, layout
from ..exceptions import CodecError, PluginCreateError
from ._values import ArrayBytes, DataType, FillValue, JSONValue


def bind(codecs: JSONValue, shape: Sequence[int], data_type: DataType, fill_value: FillValue) -> _native.Chain:
    return _chains.v3(_chains.to_json(codecs), tuple(shape), data_type._json, fill_value.as_bytes())


def encode(codecs: JSONValue, value: ArrayBytes, shape: Sequence[int], data_type: DataType, fill: FillValue) -> bytes:
    return _native.encode(bind(codecs, shape, data_type, fill), value._to_native(shape, data_type))


def decode(codecs: JSONValue, encoded: Buffer, shape: Sequence[int], data_type: DataType, fill: FillValue) -> ArrayBytes:
    part = _chains.Part(bind(codecs, shape, data_type, fill), as_bytes(encoded), _chains.whole(shape))
    return ArrayBytes._decode(part, data_type, {})


def _plain(data_type: DataType) -> JSONValue:
    """The serializer that changes no element."""
    if data_type.size is not None:
        return {"name": "bytes", "configuration": {"endian": "little"}}
    return {"string": "vlen-utf8", "ndarray": "vlen-ndarray"}.get(data_type.name, "vlen-bytes")


class _Codec:
    _KIND: ClassVar[str]

    def __init__(self, metadata: JSONValue, /) -> None:
        self._native = _native.Codec(_chains.to_json(metadata), True)
        if self._native.kind != self._KIND:
            raise PluginCreateError(f"{self.name} is {self._native.kind}, not {self._KIND}")

    @classmethod
    def from_config(cls, metadata: JSONValue) -> Self:
        """The codec of an entry in metadata, such as `{"name": "gzip", "configuration": {"level": 5}}`."""
        return cls(metadata)

    @property
    def metadata(self) -> dict[str, Any]:
        """The codec's entry in metadata."""
        return dict(json.loads(self._native.json))

    @property
    def name(self) -> str:
        """The name, such as `"gzip"`."""
        return str(self.metadata["name"])

    @property
    def config(self) -> dict[str, Any] | None:
        """The configuration, if there is one."""
        return self.metadata.get("configuration")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Codec) and self.metadata == other.metadata

    def __hash__(self) -> int:
        return hash(self.name)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.metadata,)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.metadata!r})"


class ArrayToArrayCodec(_Codec):
    """A filter, such as `transpose`."""

    _KIND = "array-to-array"

    def encoded_shape(self, decoded_shape: Sequence[int]) -> list[int]:
        """The shape that a chunk has once it is encoded."""
        return self._native.encoded_shape(decoded_shape)

    def decoded_shape(self, encoded_shape: Sequence[int]) -> list[int] | None:
        """The shape that encodes to `encoded_shape`, or None if that cannot be told."""
        return self._native.decoded_shape(encoded_shape)

    def encoded_data_type(self, decoded_data_type: DataType) -> DataType:
        """The data type that a chunk has once it is encoded."""
        return DataType(json.loads(self._native.encoded_data_type(decoded_data_type._json)))

    def encoded_fill_value(self, decoded_data_type: DataType, decoded_fill_value: FillValue) -> FillValue:
        """The fill value that a chunk has once it is encoded."""
        return FillValue(self._native.encoded_fill_value(decoded_data_type._json, decoded_fill_value.as_bytes()))

    def encode(self, value: ArrayBytes, /, shape: Sequence[int], data_type: DataType, fill_value: FillValue) -> ArrayBytes:
        """Encodes a chunk. The arguments describe the decoded chunk."""
        encoded_type = self.encoded_data_type(data_type)
        stored = encode([self.metadata, _plain(encoded_type)], value, shape, data_type, fill_value)
        if encoded_type.size is not None:
            return ArrayBytes(stored)
        return decode([_plain(encoded_type)], stored, self.encoded_shape(shape), encoded_type, fill_value)

    def decode(
        self,
        value: ArrayBytes,
        /,
        shape: Sequence[int],
        data_type: DataType,
        fill_value: FillValue,
        *,
        decoded_shape: Sequence[int] | None = None,
        decoded_data_type: DataType | None = None,
    ) -> ArrayBytes:
        """Decodes a chunk. `shape`, `data_type` and `fill_value` describe the encoded chunk.

        `reshape` also needs `decoded_shape`, and `cast_value` needs `decoded_data_type`: encoding forgets them.
        """
        decoded_shape = self.decoded_shape(shape) if decoded_shape is None else decoded_shape
        if decoded_shape is None or self.encoded_shape(decoded_shape) != list(shape):
            raise CodecError(f"{self.name} needs a `decoded_shape` that encodes to {list(shape)}")
        decoded_type = decoded_data_type or self._decoded_data_type(data_type)
        if decoded_type is None or self.encoded_data_type(decoded_type) != data_type:
            raise CodecError(f"{self.name} needs a `decoded_data_type` that encodes to {data_type.name}")
        decoded_fill = FillValue(self._native.decoded_fill_value(decoded_type._json, fill_value.as_bytes()))
        plain = _plain(data_type)
        is_stored_form = data_type.size is not None and value.offsets is None
        stored = value.bytes if is_stored_form else encode([plain], value, shape, data_type, fill_value)
        return decode([self.metadata, plain], stored, decoded_shape, decoded_type, decoded_fill)

    def _decoded_data_type(self, encoded: DataType) -> DataType | None:
        if (named := self._native.decoded_data_type()) is not None:
            return DataType(json.loads(named))
        return {"cast_value": None, "numcodecs.packbits": DataType("bool")}.get(self.name, encoded)


class ArrayToBytesCodec(_Codec):
    """A serializer, such as `bytes` or `sharding_indexed`."""

    _KIND = "array-to-bytes"

    def encode(self, value: ArrayBytes, /, shape: Sequence[int], data_type: DataType, fill_value: FillValue) -> bytes:
        """Encodes a chunk."""
        return encode([self.metadata], value, shape, data_type, fill_value)

    def decode(self, encoded_value: Buffer, /, shape: Sequence[int], data_type: DataType, fill_value: FillValue) -> ArrayBytes:
        """Decodes a chunk. The arguments describe the decoded chunk."""
        return decode([self.metadata], encoded_value, shape, data_type, fill_value)


class BytesToBytesCodec(_Codec):
    """A compressor or a checksum."""

    _KIND = "bytes-to-bytes"

    def encode(self, decoded_value: Buffer) -> bytes:
        """Encodes bytes."""
        return self._native.encode(as_bytes(decoded_value), as_array(decoded_value).itemsize, layout(decoded_value))

    def decode(self, encoded_value: Buffer) -> bytes:
        """Decodes bytes."""
        return self._native.decode(as_bytes(encoded_value))
