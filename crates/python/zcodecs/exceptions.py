"""The exceptions and the warning of zcodecs."""


class CodecError(ValueError, RuntimeError):
    """Bytes cannot be decoded, or values cannot be encoded.

    numcodecs and zarr raise either base class for that, so code that catches theirs catches this.
    """

    chunk: str | None
    """The chunk's key in its store, if it has one."""

    def __init__(self, message: str, chunk: str | None = None) -> None:
        super().__init__(message)
        self.chunk = chunk


class DamagedStreamError(CodecError, OSError):
    """A compressed file is damaged, of another format, or past a limit. `gzip` and `bz2` raise `OSError` for that."""


class TruncatedStreamError(CodecError, EOFError):
    """A compressed file ends before its stream does. The standard library raises `EOFError` for that."""


class PluginCreateError(ValueError):
    """A codec or a data type is unknown, or its configuration is invalid."""


class FallbackWarning(UserWarning):
    """The pipeline has left an array to zarr's own."""
