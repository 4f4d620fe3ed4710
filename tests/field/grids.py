"""Rectilinear chunks and shards."""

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
