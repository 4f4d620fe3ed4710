"""Every Zarr codec, in safe Rust.

    zarr.config.set({"codec_pipeline.path": "zcodecs.ZcodecsPipeline"})

`zcodecs.numcodecs` has classes with numcodecs' interface, `zcodecs.codec` works on single chunks, and `zcodecs.zstd` on
streams.
"""

from typing import TYPE_CHECKING

from . import _entry_point, codec, numcodecs, zstd
from ._limits import limits, set_limits
from ._native import VERSION as __version__
from .exceptions import CodecError, FallbackWarning, PluginCreateError

if TYPE_CHECKING:
    from ._pipeline import ZcodecsPipeline as ZcodecsPipeline

__all__ = [
    "CodecError", "FallbackWarning", "PluginCreateError", "__version__", "codec", "limits", "numcodecs", "set_limits", "zstd",
]  # fmt: skip


def __getattr__(name: str) -> type:
    # Only the pipeline needs zarr.
    if name == "ZcodecsPipeline":
        return _entry_point.pipeline()
    raise AttributeError(f"module 'zcodecs' has no attribute {name!r}")
