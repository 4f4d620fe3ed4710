"""The Dask example, on two worker processes."""

import json
import runpy
from pathlib import Path

import numpy as np
import xarray
from distributed import Client, LocalCluster

EXAMPLE = Path(__file__).parents[3] / "examples/dask_recode.py"


def count_our_calls():
    from zcodecs import _native

    _native.calls, writer = [], _native.Writer
    _native.Writer = lambda *arguments: (_native.calls.append(1), writer(*arguments))[1]


def test_a_dataset_is_recoded_on_a_cluster(tmp_path):
    random = np.random.default_rng(0)
    air = random.normal(280, 10, (50, 20, 30)).round(2)
    air[3, 4] = np.nan
    dataset = xarray.Dataset(
        {"air": (("time", "y", "x"), air, {"units": "K"}), "count": ("time", np.arange(50)), "height": ((), 1.5)},
        {"time": xarray.date_range("2000-01-01", periods=50), "station": ("y", [f"s{n}" for n in range(20)])},
    )
    packed = {"chunks": (4, 10, 30), "dtype": "i2", "scale_factor": 0.01, "add_offset": 280, "_FillValue": -32768}
    dataset.to_zarr(tmp_path / "old.zarr", zarr_format=2, encoding={"air": packed})

    cluster = LocalCluster(n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        client.run(count_our_calls)
        runpy.run_path(str(EXAMPLE))["recode"](client, str(tmp_path / "old.zarr"), str(tmp_path / "new.zarr"))
        calls = client.run(lambda: len(__import__("zcodecs")._native.calls))
    assert len(calls) == 2
    assert sum(calls.values()) >= 26

    old, new = (xarray.open_zarr(tmp_path / name, chunks=None, consolidated=False) for name in ("old.zarr", "new.zarr"))
    xarray.testing.assert_identical(new, old)
    np.testing.assert_allclose(new["air"], air, atol=0.006)
    metadata = json.loads((tmp_path / "new.zarr/air/zarr.json").read_text())
    assert (metadata["data_type"], metadata["codecs"][1]["configuration"]["cname"]) == ("int16", "zstd")
