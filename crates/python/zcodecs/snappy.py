"""Files in Snappy's framing."""

from typing import IO, Any, Unpack

from . import _files

__all__ = ["open"]


def open(
    filename: _files.File,
    mode: str = "rb",
    *,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    **limits: Unpack[_files.Limits],
) -> IO[Any]:
    """As `gzip.open`. Nothing marks the end, so a file that is cut between two chunks passes for whole."""
    return _files.open(filename, mode, format="snappy-frame", encoding=encoding, errors=errors, newline=newline, **limits)
