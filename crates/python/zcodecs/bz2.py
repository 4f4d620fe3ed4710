"""bzip2 files."""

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
    """As the standard library's `bz2.open`."""
    return _files.open(filename, mode, format="bz2", level=compresslevel, encoding=encoding, errors=errors, newline=newline, **limits)
