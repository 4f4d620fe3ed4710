"""Runs the example firmware as its users would, and reads what it wrote: firmware_examples.py EXAMPLE COMMAND...

The command starts the emulator with the example's program.
"""

import functools
import struct
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import zarr
from zarr.core.buffer.cpu import Buffer

warnings.filterwarnings("ignore", "Numcodecs codecs are not in the Zarr version 3")


def boot(files, succeeds=True):
    """Runs the program in a folder with these files. Returns the files after that, and what it printed."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        # A fault leaves the CPU in an endless loop.
        done = subprocess.run(
            sys.argv[2:], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120, check=False
        )
        assert done.returncode == (0 if succeeds else 1), done
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}, done.stdout.strip()


def open_array(files):
    store = zarr.storage.MemoryStore({name: Buffer.from_bytes(content) for name, content in files.items()})
    return zarr.open_array(store, mode="r")


def sensor(rows):
    time = np.arange(rows)
    return np.stack([time // 8, time % 100 - 50, time * time % 1009], axis=1)


def logger():
    array = open_array(boot({})[0])
    assert (array.shards, array.chunks) == ((4096, 3), (512, 3))
    np.testing.assert_array_equal(array[...], sensor(10_000))
    print(f"logger: zarr-python read {array.shape[0]} samples from {array.nbytes_stored()} bytes")


def replay(journal):
    """Yields the files after each byte and each other step of a journal, and how many files have been begun."""
    files, begun = {}, 0
    while journal:
        operation, length = struct.unpack_from("<cI", journal)
        argument, journal = journal[5 : 5 + length], journal[5 + length :]
        if operation == b"c":
            name, begun = argument.decode(), begun + 1
            files[name] = b""
        elif operation == b"r":
            old, new = argument.decode().split()
            files[new] = files.pop(old)
        for byte in argument if operation == b"a" else b"":
            files[name] += bytes([byte])
            yield dict(files), begun
        yield dict(files), begun


def small_logger():
    finished, printed = boot({"journal": b""})
    moments = list(replay(finished.pop("journal")))
    assert moments[-1][0] == finished, "the journal misses a change"
    np.testing.assert_array_equal(open_array(finished)[...], sensor(1920))

    @functools.cache
    def chunks_read(files):
        values = open_array(dict(files))[...]
        rows = np.count_nonzero(values[:, 0] != -32768)
        np.testing.assert_array_equal(values, np.where(np.arange(1920)[:, None] < rows, sensor(1920), -32768))
        return rows // 160

    for files, begun in moments:
        # Zarr asks for no other keys.
        keys = frozenset(item for item in files.items() if item[0] in finished)
        # The first file is the metadata, and the last that was begun may be lost.
        assert (chunks_read(keys) if keys else -1) >= begun - 2
    restarts = moments[:: len(moments) // 7]
    for files, _ in restarts:
        assert boot(files)[0] == finished
    print(f"{printed}; no more than a chunk is lost at {len(moments)} moments, and {len(restarts)} restarts finish the array")


def update():
    def zstd(content, window_log=15):
        return subprocess.run(["zstd", "-9", f"--zstd=wlog={window_log}"], input=content, capture_output=True, check=True).stdout

    # Real code: the program itself, in copies that are further apart than the window.
    image = (Path(sys.argv[-1]).read_bytes() * 9)[:300_001]
    for content in image, image[:8192], b"":
        files, printed = boot({"update.zst": zstd(content)})
        assert files["slot.bin"] == content + b"\xff" * (-len(content) % 4096)
        assert printed == f"update: installed {len(content)} bytes"
    stream = zstd(image)
    for bad, cause in [
        (stream[:-300], "ends"),
        (stream[:-1] + bytes([stream[-1] ^ 1]), "checksum"),
        (zstd(image, 17), "it needs"),
        (zstd(bytes(2 << 20)), "more than the limit"),
    ]:
        files, printed = boot({"update.zst": bad}, succeeds=False)
        assert printed.startswith("update: refused") and cause in printed and len(files["slot.bin"]) <= 1 << 20, printed
    print(f"update: {len(image)} bytes arrive whole from {len(stream)}, and bad updates are refused")


{"logger": logger, "small_logger": small_logger, "update": update}[sys.argv[1]]()
