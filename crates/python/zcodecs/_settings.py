"""The settings of zarr-python and numcodecs that zcodecs obeys. Those from the environment often arrive as text."""

import operator
import sys
from typing import Any, NamedTuple

_FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def flag(key: str, default: bool) -> bool:
    """A switch in `zarr.config`."""
    value = sys.modules["zarr"].config.get(key, None)
    if (parsed := default if value is None else _FLAGS.get(str(value).strip().lower())) is None:
        raise ValueError(f"`{key}` is {value!r}, but must be true or false")
    return parsed


def count(key: str, least: int = 0) -> int | None:
    """A number in `zarr.config`, if it is set."""
    return _count(key, sys.modules["zarr"].config.get(key, None), least)


def _count(name: str, value: Any, least: int) -> int | None:
    if value is None or (isinstance(value, str) and value.strip().lower() in ("", "none", "null")):
        return None
    try:
        number = int(value) if isinstance(value, str) else operator.index(value)
    except (TypeError, ValueError):
        number = -1
    if number < least or isinstance(value, bool):
        raise ValueError(f"`{name}` is {value!r}, but must be None or a whole number of at least {least}")
    return min(number, sys.maxsize)


class Guards(NamedTuple):
    """The most bytes that a compressor may decode to, by each package's setting."""

    zarr: int | None = None
    numcodecs: int | None = None


def zarr_guard() -> int | None:
    return count("codec_pipeline.max_decompressed_nbytes", 1) if hasattr(sys.modules.get("zarr"), "config") else None


def numcodecs_guard() -> int | None:
    limit = getattr(sys.modules.get("numcodecs.limits"), "MAX_DECOMPRESS_BYTES", None)
    return _count("numcodecs.limits.MAX_DECOMPRESS_BYTES", limit, 1)
