"""Programs that were written against release 0.2 of the Python package, with what it added."""

from pathlib import Path

import numpy as np
import zarr

import zcodecs

HERE = Path(__file__).parent
VALUES = np.fromfile(HERE / "arrays/float32.bin", "<f4").reshape(24, 32)


def test_datasets(tmp_path):
    source, exact, rounded = HERE / "arrays/float32/zstd", tmp_path / "exact", tmp_path / "rounded"
    zcodecs.recode(source, exact, chunks={"y": "all", "x": 8}, codecs="auto", progress=False)
    copy = zarr.open_array(exact, mode="r")
    assert copy.chunks == (24, 8) and np.array_equal(copy[:], VALUES)
    assert not zcodecs.diff(source, exact)

    zcodecs.recode(source, rounded, max_error=4)
    assert zcodecs.diff(source, rounded) and not zcodecs.diff(source, rounded, max_error=4)


def test_files(tmp_path):
    with zcodecs.gzip.open(tmp_path / "log.gz", "wt", encoding="utf-8") as file:
        file.write("α\n")
    with zcodecs.open(tmp_path / "log.gz", "rt", encoding="utf-8") as file:
        assert file.read() == "α\n"
    with zcodecs.open(HERE / "streams/lz4-frame", "rb") as file:
        assert file.read() == (HERE / "arrays/int16.bin").read_bytes()
