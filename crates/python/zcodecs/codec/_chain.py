"""Chains of codecs, and the chunks that they have encoded."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypedDict, Unpack

from .. import _chains, _native
from .._buffers import Buffer, as_bytes
from ..exceptions import PluginCreateError
from ._codecs import ArrayToArrayCodec, ArrayToBytesCodec, BytesToBytesCodec, bind
from ._values import ArrayBytes, DataType, FillValue, JSONValue

_LITTLE_ENDIAN = ArrayToBytesCodec({"name": "bytes", "configuration": {"endian": "little"}})


class CodecOptions(TypedDict, total=False):
    """Keyword arguments for encoding and decoding."""

    validate_checksums: bool
    """Whether decoding verifies checksums. Default: True."""
    store_empty_chunks: bool
    """Whether chunks and inner chunks that hold only the fill value are stored. Default: False."""
    concurrent_target: int
    """How many threads to use. Default: one for each core."""
    chunk_concurrent_minimum: int
    """How many chunks to work on at once before one gets several threads. Default: 4."""
    experimental_partial_encoding: bool
    """It has no effect: an update always copies a shard's untouched inner chunks without decoding them."""


def _region(region: Sequence[slice] | None, shape: Sequence[int]) -> _chains.Region:
    if region is None:
        return _chains.whole(shape)
    ranges = [range(length)[part] for part, length in zip(region, shape, strict=True)]
    if any(indices.step != 1 for indices in ranges):
        raise ValueError("a region's slices cannot have a step")
    return [(indices.start, indices.start + len(indices)) for indices in ranges]


@dataclass(frozen=True)
class CodecChain:
    """Filters, one serializer, and compressors. They encode in that order, and decode in reverse."""

    filters: list[ArrayToArrayCodec] = field(default_factory=list)
    serializer: ArrayToBytesCodec = _LITTLE_ENDIAN
    compressors: list[BytesToBytesCodec] = field(default_factory=list)

    @classmethod
    def from_config(cls, metadata: Iterable[JSONValue]) -> Self:
        """The chain of `codecs` in metadata."""
        entries = list(metadata)
        kinds = [_native.Codec(_chains.to_json(entry), True).kind for entry in entries]
        if "array-to-bytes" not in kinds:
            raise PluginCreateError("a chain needs an array-to-bytes codec, such as `bytes`")
        middle = kinds.index("array-to-bytes")
        filters, compressors = map(ArrayToArrayCodec, entries[:middle]), map(BytesToBytesCodec, entries[middle + 1 :])
        return cls(list(filters), ArrayToBytesCodec(entries[middle]), list(compressors))

    @property
    def metadata(self) -> list[dict[str, Any]]:
        """What `codecs` is in metadata."""
        return [codec.metadata for codec in (*self.filters, self.serializer, *self.compressors)]

    def encode(
        self, value: ArrayBytes, /, shape: Sequence[int], data_type: DataType, fill_value: FillValue,
        **options: Unpack[CodecOptions],
    ) -> bytes | None:  # fmt: skip
        """Encodes a chunk. The result is None if it holds only the fill value, and need not be stored."""
        return EncodedChunk(None, self, shape, data_type, fill_value).update(None, value, **options).buffer

    def decode(
        self, encoded_value: Buffer | None, /, shape: Sequence[int], data_type: DataType, fill_value: FillValue,
        **options: Unpack[CodecOptions],
    ) -> ArrayBytes:  # fmt: skip
        """Decodes a chunk. None gives the fill value."""
        return EncodedChunk(encoded_value, self, shape, data_type, fill_value).decode(**options)


@dataclass(frozen=True, eq=False)
class EncodedChunk:
    """The bytes of a chunk, or None if it is not stored, together with all that decoding them takes."""

    buffer: Any
    codecs: CodecChain
    shape: Sequence[int]
    data_type: DataType
    fill_value: FillValue

    def _part(self, region: Sequence[slice] | None) -> _chains.Part:
        chain = bind(self.codecs.metadata, self.shape, self.data_type, self.fill_value)
        return _chains.Part(chain, None if self.buffer is None else as_bytes(self.buffer), _region(region, self.shape))

    def decode(self, region: Sequence[slice] | None = None, **options: Unpack[CodecOptions]) -> ArrayBytes:
        """Decodes the chunk, or only a region of it."""
        return ArrayBytes._decode(self._part(region), self.data_type, options)

    def update(self, region: Sequence[slice] | None, value: ArrayBytes, **options: Unpack[CodecOptions]) -> Self:
        """A copy of the chunk in which a region, or all, is `value`."""
        part = self._part(region)
        encoded = _native.update(part, value._to_native([end - start for start, end in part.region], self.data_type), options)
        return type(self)(encoded, self.codecs, self.shape, self.data_type, self.fill_value)

    def __reduce__(self) -> tuple[Any, ...]:
        buffer = None if self.buffer is None else bytes(as_bytes(self.buffer))
        return type(self), (buffer, self.codecs, self.shape, self.data_type, self.fill_value)
