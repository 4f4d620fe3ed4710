"""A file that decompresses."""

import errno
import io
import os
from typing import IO, Any

from .. import _native
from .._limits import limits
from ..exceptions import CodecError

# Few calls of the file's `read`, and still within a cache.
BUFFER_BYTES = 128 << 10


class RawReader(io.RawIOBase):
    """What `io.BufferedReader` needs. It has no `fileno`, by which NumPy would read the compressed bytes instead."""

    mode = "rb"

    def __init__(self, file: IO[bytes], owns_file: bool, decoder: _native.StreamDecoder) -> None:
        self._file, self._owns_file, self._decoder = file, owns_file, decoder
        # On a pipe or a socket, `read` would wait for a whole buffer.
        self._read = file.read1 if isinstance(file, io.BufferedReader) else file.read
        self._start()

    def _start(self) -> None:
        self._decoder.reset()
        self._input, self._consumed, self._needs_input = b"", 0, True
        self._fetched = self._position = 0

    @property
    def name(self) -> Any:
        return self._file.name

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        if self.closed:
            raise ValueError("I/O operation on closed file")
        return self._position

    def readinto(self, buffer: Any) -> int:
        length = 0
        while not length and len(buffer):
            if self._needs_input:
                if (data := self._read(BUFFER_BYTES)) is None:
                    raise BlockingIOError(errno.EAGAIN, "the file has no bytes ready")
                if not data:
                    self._decoder.finish()
                    break
                # After an error the decoder is asked again, and repeats it.
                self._input, self._consumed, self._needs_input = data, 0, False
                self._fetched += len(data)
            self._consumed, length, self._needs_input = self._decoder.decode(self._input, self._consumed, buffer)
        self._position += length
        return length

    def readall(self) -> bytes:
        content, buffer, limit = io.BytesIO(), memoryview(bytearray(BUFFER_BYTES)), limits()["decoded_bytes"]
        while length := self.readinto(buffer):
            if content.tell() + length > limit:
                raise CodecError(f"the rest of the file is past the limit `decoded_bytes` of {limit}; read such a file in pieces")
            content.write(buffer[:length])
        return content.getvalue()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """Decodes up to `offset`, or to the end if that comes first. To go back, it starts again."""
        if whence == os.SEEK_END:
            self._skip_to(1 << 64)
        elif whence not in (os.SEEK_SET, os.SEEK_CUR):
            raise ValueError(f"invalid whence: {whence}")
        if whence != os.SEEK_SET:
            offset += self._position
        if offset < self._position:
            self._file.seek(-self._fetched, os.SEEK_CUR)
            self._start()
        self._skip_to(offset)
        return self._position

    def _skip_to(self, offset: int) -> None:
        buffer = memoryview(bytearray(BUFFER_BYTES))
        while self._position < offset and self.readinto(buffer[: offset - self._position]):
            pass

    def close(self) -> None:
        if not self.closed:
            super().close()
            del self._decoder
            if self._owns_file:
                self._file.close()
