"""zstd frames and streams. Text is written as UTF-8."""

import sys
from typing import IO, Any, Unpack

from . import _files, _native
from ._buffers import Buffer, as_array, as_bytes
from ._chains import to_json

__all__ = ["ZstdDecoder", "ZstdEncoder", "compress", "decompress", "open"]


def _bytes_of(data: Buffer | str) -> Buffer:
    return data.encode() if isinstance(data, str) else as_bytes(data)


def _codec(level: int) -> _native.Codec:
    return _native.Codec(to_json({"id": "zstd", "level": level or 1, "checksum": True}), True)


def compress(data: Buffer | str, level: int | None = None) -> bytes:
    """One frame, with a checksum. Levels go from -8 to 22, and 0 or None means 1."""
    return _codec(level or 0).encode(_bytes_of(data), 1)


def decompress(data: Buffer | str) -> bytes:
    """The content of any number of frames."""
    return _codec(0).decode(_bytes_of(data))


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
    """As `gzip.open`. The default level is 3, and each frame has a checksum."""
    return _files.open(filename, mode, format="zstd", level=level, encoding=encoding, errors=errors, newline=newline, **limits)


class ZstdEncoder:
    """Compresses what is written to it, a block at a time, into a frame in memory.

    Matches lie within `1 << window_log` bytes, from 10 to 30. Without one, the window is the level's own, or 128 MiB with
    `ldm`, which is long-distance matching.
    """

    def __init__(self, level: int | None = 1, window_log: int | None = None, ldm: bool = False) -> None:
        self._settings, self._length = (level or 1, window_log, bool(ldm)), 0
        self._writer: _native.ZstdWriter | None = _native.ZstdWriter(*self._settings)

    def _open(self) -> _native.ZstdWriter:
        if self._writer is None:
            raise ValueError("the encoder is finished")
        return self._writer

    def write(self, data: Buffer | str) -> int:
        """Takes all of `data`, and returns its length in bytes."""
        data = _bytes_of(data)
        self._open().write(data)
        length = as_array(data).nbytes
        self._length += length
        return length

    def write_all(self, data: Buffer | str) -> None:
        """Takes all of `data`."""
        self.write(data)

    def flush(self) -> None:
        """Compresses what is buffered. The frame goes on."""
        self._open().flush()

    def reset(self) -> bytes:
        """Ends the frame and returns it. The next one reuses the memory."""
        self._length = 0
        return self._open().reset()

    def finish(self) -> bytes:
        """Ends the frame and returns it. The encoder cannot be used again."""
        frame, self._writer = self.reset(), None
        return frame

    close = finish

    def __getstate__(self) -> tuple[Any, ...]:
        # Match tables do not travel, so a copy compresses the frame's content again.
        if self._writer is None:
            return self._settings, None, 0
        if self._length:
            self._writer.flush()
        return self._settings, self._writer.written(), self._length

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._settings, written, length = state
        self._writer, self._length = None if written is None else _native.ZstdWriter(*self._settings), 0
        if length:
            self.write(_native.ZstdReader(written, 1 << 30).read(length))


class ZstdDecoder:
    """Decompresses any number of frames as they are read, and passes over skippable ones.

    A frame whose window is larger than `window_limit` bytes is refused.
    """

    def __init__(self, source: Buffer, *, window_limit: int = 128 << 20) -> None:
        self._source, self._position, self._window_limit = as_bytes(source), 0, window_limit
        self._reader = _native.ZstdReader(self._source, window_limit)

    def reset(self, new_source: Buffer) -> None:
        """Starts on another stream, in the same memory."""
        self._source, self._position = as_bytes(new_source), 0
        self._reader.reset(self._source)

    def close(self) -> None:
        """Lets go of the source. The stream is empty from now on."""
        self.reset(compress(b""))

    def read(self, length: int = -1) -> bytes:
        """`length` bytes, or fewer at the end. A negative length reads them all."""
        data = self._reader.read(length if length >= 0 else sys.maxsize)
        self._position += len(data)
        return data

    def read_exact(self, length: int) -> bytes:
        """`length` bytes, or an `EOFError`."""
        data = self.read(length)
        if len(data) < length:
            raise EOFError(f"the stream ends after {len(data)} of the {length} bytes")
        return data

    def read_all(self) -> bytes:
        """All the remaining bytes."""
        return self.read()

    def read_as_string(self) -> str:
        """All the remaining bytes, as UTF-8."""
        return self.read().decode()

    def __getstate__(self) -> tuple[Any, ...]:
        return bytes(self._source), self._position, self._window_limit

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        source, position, self._window_limit = state
        self._reader = _native.ZstdReader(source, self._window_limit)
        self.reset(source)
        while self._position < position:
            self.read_exact(min(position - self._position, 1 << 20))
