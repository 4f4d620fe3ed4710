"""xz, .lzma and raw LZMA files."""

from collections.abc import Mapping, Sequence
from typing import IO, Any, Unpack

from . import _files, _native
from ._chains import to_json

__all__ = ["open"]

_FORMAT_AUTO, _FORMAT_XZ = 0, 1


def open(
    filename: _files.File,
    mode: str = "rb",
    *,
    format: int | None = None,
    check: int = -1,
    preset: int | None = None,
    filters: Sequence[Mapping[str, int]] | None = None,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    **limits: Unpack[_files.Limits],
) -> IO[Any]:
    """As the standard library's `lzma.open`, and with that module's constants."""

    def settings(default_format: int) -> str:
        chosen = default_format if format is None else format
        chain = filters and [dict(stage) for stage in filters]
        return to_json({"id": "lzma", "format": chosen, "check": check, "preset": preset, "filters": chain})

    def encoder() -> _native.StreamEncoder:
        return _native.StreamEncoder.lzma(settings(_FORMAT_XZ))

    def decoder() -> _native.StreamDecoder:
        return _native.StreamDecoder.lzma(settings(_FORMAT_AUTO))

    return _files.open_with(filename, mode, encoder, decoder, (encoding, errors, newline), **limits)
