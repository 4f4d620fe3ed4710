"""Rectilinear chunks and shards."""

import numpy as np
import zarr
from support import case, read, recoded, run, same

grids = case("grids")


@grids
def rectilinear_chunks(rng):
    table = rng.integers(99, size=(12, 7), dtype="i4")
    with zarr.config.set({"array.rectilinear_chunks": True}):
        for layout in {"chunks": [[1, 4, 4, 3], [5, 2]]}, {"chunks": (2, 1), "shards": [[2, 6, 4], [7]]}:
            zarr.create_array("a", shape=table.shape, dtype="i4", overwrite=True, **layout)[:] = table
            run("check", "a", "--data")
            same(read("a", "--region", "1:11,3:7"), table[1:11, 3:])
            same(recoded("a")[:], table)


@grids
def rectilinear_chunks_are_written(rng):
    np.save("in.npy", table := rng.integers(1, 99, size=(12, 7), dtype="i4"))
    with zarr.config.set({"array.rectilinear_chunks": True}):
        run("write", "in.npy", "a", "--chunks", "1+4*2+3,5")
        assert zarr.open_array("a").write_chunk_sizes == ((1, 4, 4, 3), (5, 2))
        assert "1+4*2+3 x 5" in run("info", "a").text and "zstd" in run("compare", "a", "--codecs", "zstd").text
        for layout in ["--chunks", "5,5"], ["--chunks", "2+6+4,3+4", "--codecs", "shard:2x1,zstd"], ["--codecs", "shard:2x2"]:
            same(recoded("a", *layout)[:], table, layout)
