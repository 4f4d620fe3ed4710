"""Reads the array that the firmware's logger wrote, with zarr-python: read_log.py FOLDER."""

import sys

import numpy as np
import zarr

array = zarr.open_array(sys.argv[1], mode="r")
time = np.arange(10_000)
assert (array.shards, array.chunks) == ((4096, 3), (512, 3))
np.testing.assert_array_equal(array[...], np.stack([time // 8, time % 100 - 50, time * time % 1009], axis=1))
print(f"zarr-python read {array.shape[0]} samples from {array.nbytes_stored()} bytes")
