"""A file that compresses."""

import errno
import io
import os
import threading
from typing import IO, Any, Literal

from .. import _native

_ZEROS = memoryview(bytes(64 << 10))


class Writer(io.BufferedIOBase):
    """Compresses what is written to it. The stream is whole once it is closed."""

    mode = "wb"

    def __init__(self, file: IO[bytes], owns_file: bool, encoder: _native.StreamEncoder) -> None:
        self._file, self._owns_file, self._encoder = file, owns_file, encoder
        self._position, self._has_gap, self._is_closed, self._lock = 0, False, False, threading.RLock()

    @property
    def name(self) -> Any:
        return self._file.name

    @property
    def closed(self) -> bool:
        return self._is_closed

    def fileno(self) -> int:
        return self._file.fileno()

    def writable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def _check_open(self) -> None:
        if self._is_closed:
            raise ValueError("I/O operation on closed file")

    def _encode(self, data: bytes | memoryview, flush: Literal["none", "sync", "finish"]) -> None:
        self._check_open()
        if self._has_gap:
            raise OSError("an earlier write failed, so the stream cannot go on")
        # Any exception may lose output that the encoder takes for written.
        self._has_gap, start, has_more = True, 0, True
        while has_more:
            start, output, has_more = self._encoder.encode(data, start, flush)
            while output:
                length = self._file.write(output)
                # Only a raw file may take less than it is given.
                if not isinstance(self._file, io.RawIOBase):
                    break
                if length is None:
                    raise BlockingIOError(errno.EAGAIN, "the file takes no bytes now")
                output = output[length:]
        self._has_gap = False
        self._position += len(data)

    def write(self, data: Any) -> int:
        if type(data) is not bytes:
            view = memoryview(data)
            data = view.cast("B") if view.c_contiguous and view.nbytes else view.tobytes()
        with self._lock:
            self._encode(data, "none")
        return len(data)

    def flush(self) -> None:
        """Writes enough for a reader to get all that was written, if the format allows that."""
        with self._lock:
            self._encode(b"", "sync")
            if hasattr(self._file, "flush"):
                self._file.flush()

    def tell(self) -> int:
        self._check_open()
        return self._position

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """Writes zeros up to `offset`."""
        with self._lock:
            if whence not in (os.SEEK_SET, os.SEEK_CUR):
                raise ValueError("a file that is being written cannot seek from its end")
            if whence == os.SEEK_CUR:
                offset += self._position
            if offset < self.tell():
                raise io.UnsupportedOperation("a file that is being written cannot seek back")
            while self._position < offset:
                self._encode(_ZEROS[: offset - self._position], "none")
            return offset

    def close(self) -> None:
        """Ends the stream. One that has lost bytes to a failed write is left cut, so that readers refuse it."""
        with self._lock:
            if self._is_closed:
                return
            try:
                if not self._has_gap:
                    self._encode(b"", "finish")
            finally:
                self._is_closed = True
                del self._encoder
                if self._owns_file:
                    self._file.close()
