"""Files that hold a zlib stream."""

from typing import IO, Any, Unpack

from . import _files

__all__ = ["open"]


def open(
    filename: _files.File,
    mode: str = "rb",
    compresslevel: int = 6,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    **limits: Unpack[_files.Limits],
) -> IO[Any]:
    """As `gzip.open`. Other readers stop at the end of the first stream, before what is appended."""
    level = None if compresslevel == -1 else compresslevel
    return _files.open(filename, mode, format="zlib", level=level, encoding=encoding, errors=errors, newline=newline, **limits)
