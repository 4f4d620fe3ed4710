"""Every Zarr codec, in safe Rust.

    zarr.config.set({"codec_pipeline.path": "zcodecs.ZcodecsPipeline"})

`zcodecs.numcodecs` has classes with numcodecs' interface, `zcodecs.codec` works on single chunks, and `zcodecs.open` on
compressed files, as do `zcodecs.gzip.open` and its like. `recode`, `diff` and `suggest` work on whole datasets.
"""

from typing import TYPE_CHECKING, Any

from . import _entry_point, bz2, codec, gzip, lz4, lzma, numcodecs, snappy, zlib, zstd  # noqa: F401
from ._files import open as open
from ._limits import limits, set_limits
from ._native import VERSION as __version__
from .exceptions import CodecError, DamagedStreamError, FallbackWarning, PluginCreateError, TruncatedStreamError

if TYPE_CHECKING:
    from ._datasets import diff as diff
    from ._datasets import recode as recode
    from ._datasets import suggest as suggest
    from ._pipeline import ZcodecsPipeline as ZcodecsPipeline
    from ._zarr_codecs import register_codecs as register_codecs

# `open` and the formats' modules are left out, as they would hide the standard library's.
__all__ = [
    "CodecError", "DamagedStreamError", "FallbackWarning", "PluginCreateError", "TruncatedStreamError", "__version__", "codec",
    "limits", "numcodecs", "set_limits", "zstd",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    # Only these need zarr.
    if name == "ZcodecsPipeline":
        return _entry_point.pipeline()
    if name in ("diff", "recode", "suggest"):
        from . import _datasets

        return getattr(_datasets, name)
    if name == "register_codecs":
        from ._zarr_codecs import register_codecs

        return register_codecs
    raise AttributeError(f"module 'zcodecs' has no attribute {name!r}")
