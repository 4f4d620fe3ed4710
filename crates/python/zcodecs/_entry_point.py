"""What zarr finds through the entry point. Every zarr loads it for every array, whichever pipeline is chosen."""

import re
from typing import Any, NoReturn

_OLDEST_ZARR = (3, 4)


def pipeline() -> type:
    """The pipeline, or with a zarr that it cannot serve, a class that says so once it is chosen."""
    import zarr

    try:
        if tuple(map(int, re.findall(r"\d+", zarr.__version__)[:2])) < _OLDEST_ZARR:
            raise ImportError("it needs zarr {}.{} or later".format(*_OLDEST_ZARR))
        from ._pipeline import ZcodecsPipeline
    except ImportError as error:
        return _refusal(f"the zcodecs pipeline cannot be used with zarr {zarr.__version__}: {error}")
    return ZcodecsPipeline


def _refusal(message: str) -> type:
    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise ImportError(message)

    constructors = dict.fromkeys(("__new__", "from_codecs", "from_array_metadata_and_store"), staticmethod(refuse))
    return type("ZcodecsPipeline", (), {"__module__": "zcodecs", **constructors})
