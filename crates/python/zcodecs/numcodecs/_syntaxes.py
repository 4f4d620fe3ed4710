"""The codecs for any objects, and base64. Python's own libraries spell objects, since only those can make its objects."""

import json
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _native
from .._buffers import Buffer, as_array, as_bytes
from ..exceptions import CodecError
from ._base import Codec
from ._compressors import _BytesCodec


class _Syntax(Codec):
    """A chunk is a list: the entries along the first axis, the type's name, and the shape."""

    @abstractmethod
    def _dump(self, items: list[Any]) -> bytes: ...

    @abstractmethod
    def _load(self, data: bytes) -> Any: ...

    def encode(self, buf: Any) -> bytes:
        try:
            array = np.asarray(buf)
        except ValueError:
            array = np.asarray(buf, object)  # Lists of several lengths.
        return self._dump([*np.atleast_1d(array).tolist(), array.dtype.str, array.shape])

    def decode(self, buf: Buffer, out: Any = None) -> Any:
        try:
            values = _to_array(self._load(as_array(as_bytes(buf)).tobytes()))
        except (ValueError, TypeError, OverflowError, RecursionError, SyntaxError) as error:
            raise CodecError(f"numcodecs.{self.codec_id}: {error}") from error
        if out is None:
            return values
        np.copyto(out, values)
        return out


def _to_array(chunk: Any) -> Any:
    """It allocates only for elements that are there, and only as wide as they are."""
    match chunk:
        case [*items, str() | bytes() as name, list() as shape] if all(type(length) is int for length in shape):
            dtype = np.dtype(name)  # type: ignore[arg-type]
        case _:
            raise ValueError("the chunk is not a list that ends with a type and a shape")
    items = [items]
    for length in shape or [1]:
        if not all(type(row) is list and len(row) == length for row in items):
            raise ValueError(f"the elements do not have the shape {shape}")
        items = [item for row in items for item in row]
    if dtype.names or dtype.shape:
        raise ValueError(f"{dtype} is not a plain type")
    if dtype.itemsize * len(items) > _native.limits()["decoded_bytes"]:
        raise ValueError("the chunk is larger than the limit `decoded_bytes`")
    return np.fromiter(items, dtype, len(items)).reshape(shape)


class JSON(_Syntax):
    """JSON. The settings are those of Python's `json`."""

    codec_id = "json2"

    def __init__(
        self, encoding: str = "utf-8", skipkeys: bool = False, ensure_ascii: bool = True, check_circular: bool = True,
        allow_nan: bool = True, sort_keys: bool = True, indent: int | str | None = None,
        separators: Sequence[str] | None = None, strict: bool = True,
    ) -> None:  # fmt: skip
        self.encoding, self.skipkeys, self.ensure_ascii, self.check_circular = encoding, skipkeys, ensure_ascii, check_circular
        self.allow_nan, self.indent, self.sort_keys, self.strict = allow_nan, indent, sort_keys, strict
        self.separators = tuple(separators or ((",", ":") if indent is None else (", ", ": ")))

    def _dump(self, items: list[Any]) -> bytes:
        settings: dict[str, Any] = {name: value for name, value in vars(self).items() if name not in ("encoding", "strict")}
        return json.dumps(items, **settings).encode(self.encoding)

    def _load(self, data: bytes) -> Any:
        return json.loads(data.decode(self.encoding), strict=self.strict)


class MsgPack(_Syntax):
    """MessagePack. It needs the package `msgpack`, whose settings these are."""

    codec_id = "msgpack2"

    def __init__(self, use_single_float: bool = False, use_bin_type: bool = True, raw: bool = False) -> None:
        self.raw, self.use_bin_type, self.use_single_float = raw, use_bin_type, use_single_float

    def _dump(self, items: list[Any]) -> bytes:
        import msgpack

        return msgpack.packb(items, use_bin_type=self.use_bin_type, use_single_float=self.use_single_float)

    def _load(self, data: bytes) -> Any:
        import msgpack

        return msgpack.unpackb(data, raw=self.raw)


class Base64(_BytesCodec):
    """Base64, with padding."""

    codec_id = "base64"
