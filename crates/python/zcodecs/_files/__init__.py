"""Compressed files, opened as the standard library's `gzip.open` opens them."""

import builtins
import io
import os
from collections.abc import Callable
from typing import IO, Any, TypeAlias, TypedDict, Unpack, cast

from .. import _native
from .reader import BUFFER_BYTES, RawReader
from .writer import Writer

File: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes] | IO[bytes]


class Limits(TypedDict, total=False):
    """What a file that is read may ask for."""

    window_limit: int
    """The most bytes of history, 128 MiB by default."""
    output_limit: int | None
    """The most bytes of content. By default there is no limit."""


_SUFFIXES = {
    ".gz": "gzip", ".tgz": "gzip", ".zz": "zlib", ".zst": "zstd", ".tzst": "zstd", ".lz4": "lz4-frame", ".sz": "snappy-frame",
    ".bz2": "bz2", ".tbz2": "bz2", ".xz": "xz", ".txz": "xz", ".lzma": "lzma-alone",
}  # fmt: skip
# A file has no bare blocks, so these can only mean the frames.
_SHORT_NAMES = {"lz4": "lz4-frame", "snappy": "snappy-frame"}


def open(
    filename: File,
    mode: str = "rb",
    *,
    format: str | None = None,
    level: int | None = None,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    **limits: Unpack[Limits],
) -> IO[Any]:
    """Opens a compressed file, by its path or around a binary file object.

    `mode` is "r", "w", "a" or "x", with "t" for text. `format` is "gzip", "zlib", "deflate", "zstd", "lz4-frame",
    "snappy-frame", "bz2", "xz" or "lzma-alone". Without one, reading goes by the magic number, and writing by the path's
    suffix. Without a `level`, it is that of the format's own command.
    """
    name = format and _native.stream_format(_SHORT_NAMES.get(format.strip().lower(), format))

    def encoder() -> _native.StreamEncoder:
        return _native.StreamEncoder(name or _format_of(filename), level)

    return open_with(filename, mode, encoder, lambda: _native.StreamDecoder(name), (encoding, errors, newline), **limits)


def _format_of(filename: File) -> str:
    path = os.fsdecode(filename) if isinstance(filename, str | bytes | os.PathLike) else ""
    if (format := _SUFFIXES.get(os.path.splitext(path)[1].lower())) is None:
        raise ValueError(f"writing needs a `format`, or a path that ends in one of {', '.join(_SUFFIXES)}")
    return format


def open_with(
    filename: File,
    mode: str,
    make_encoder: Callable[[], _native.StreamEncoder],
    make_decoder: Callable[[], _native.StreamDecoder],
    text: tuple[str | None, str | None, str | None],
    *,
    window_limit: int = 128 << 20,
    output_limit: int | None = None,
) -> IO[Any]:
    """`text` is the encoding, the errors and the newline."""
    # Every argument is checked before the file is opened, which may empty it.
    if len(mode) > 2 or (action := mode.replace("t", "").replace("b", "")) not in ("r", "w", "a", "x"):
        raise ValueError(f"invalid mode: {mode!r}")
    if "t" in mode:
        io.TextIOWrapper(io.BytesIO(), *text)
    elif text != (None, None, None):
        raise ValueError("`encoding`, `errors` and `newline` need a text mode")
    if action == "r":
        decoder = make_decoder()
        decoder.limit(window_limit, output_limit)
    else:
        encoder = make_encoder()

    file: IO[bytes]
    if isinstance(filename, str | bytes | os.PathLike):
        file = builtins.open(filename, action + "b")  # noqa: SIM115
    elif hasattr(filename, "read" if action == "r" else "write") and not isinstance(filename, io.TextIOBase):
        file = filename
    else:
        raise TypeError(f"expected a path or a binary file object, not {type(filename).__name__}")
    owns_file = file is not filename
    binary: Any
    if action == "r":
        binary = io.BufferedReader(RawReader(file, owns_file, decoder), BUFFER_BYTES)
    else:
        binary = Writer(file, owns_file, encoder)
    return cast(IO[Any], io.TextIOWrapper(binary, *text) if "t" in mode else binary)
