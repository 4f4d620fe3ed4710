"""gzip files."""

from typing import IO, Any, Unpack

from . import _files

__all__ = ["open"]


def open(
    filename: _files.File,
    mode: str = "rb",
    compresslevel: int = 9,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    **limits: Unpack[_files.Limits],
) -> IO[Any]:
    """As the standard library's `gzip.open`. The header has no name and no time, so equal content gives equal files."""
    level = None if compresslevel == -1 else compresslevel
    return _files.open(filename, mode, format="gzip", level=level, encoding=encoding, errors=errors, newline=newline, **limits)
