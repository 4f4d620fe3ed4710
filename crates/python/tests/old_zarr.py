"""Run with the oldest Python, beside a zarr that the pipeline cannot serve: all else must work."""

import numpy as np
import zarr

import zcodecs

values = np.arange(100)
assert zarr.array(values)[:].tolist() == values.tolist()
assert zcodecs.numcodecs.Zstd().decode(zcodecs.numcodecs.Zstd().encode(values)) == values.tobytes()
zarr.config.set({"codec_pipeline.path": "zcodecs.ZcodecsPipeline"})
try:
    zarr.array(values)
except ImportError as error:
    assert f"zarr {zarr.__version__}: it needs zarr 3.4" in str(error)
else:
    raise AssertionError("the pipeline was not refused")
