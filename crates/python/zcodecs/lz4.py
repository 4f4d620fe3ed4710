"""Files of LZ4 frames."""

from typing import IO, Any, Unpack

from . import _files

__all__ = ["open"]


def open(
    filename: _files.File,
    mode: str = "rb",
    *,
    level: int | None = None,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    **limits: Unpack[_files.Limits],
) -> IO[Any]:
    """As `gzip.open`. Levels go from 1, the default, to 12, and those below 0 are faster."""
    return _files.open(filename, mode, format="lz4-frame", level=level, encoding=encoding, errors=errors, newline=newline, **limits)
