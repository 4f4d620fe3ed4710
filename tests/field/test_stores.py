"""Whole datasets, in zarr's stores and on a cluster. Every server is our own, on loopback."""

import functools
import http.server
import os
import signal
import threading
import urllib.request

import icechunk
import numpy as np
import obstore.store
import pytest
import xarray
import zarr
from distributed import Client, LocalCluster
from moto.server import ThreadedMotoServer
from zarr.storage import LocalStore, MemoryStore, ObjectStore, WrapperStore

import zcodecs


@pytest.fixture
def old(tmp_path):
    air = 280 + np.random.default_rng(0).normal(size=(50, 20, 30)).cumsum(1).cumsum(2)
    air[3, 4] = np.nan
    dataset = xarray.Dataset(
        {"air": (("time", "y", "x"), air, {"units": "K"}), "packed": (("time", "y", "x"), air), "height": ((), 1.5)},
        {"time": xarray.date_range("2000-01-01", periods=50), "station": ("y", np.array([f"s{n}" for n in range(20)], object))},
    ).assign(wet=("time", np.arange(50) % 3 == 0))
    packed = {"chunks": (4, 10, 30), "dtype": "i2", "scale_factor": 0.01, "add_offset": 280, "_FillValue": -32768}
    dataset.to_zarr(tmp_path / "old", zarr_format=2, encoding={"packed": packed})
    (tmp_path / "old/README").write_text("notes")
    return tmp_path / "old"


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        yield client


def load(store):
    return xarray.open_zarr(store, chunks=None, consolidated=False).load()


def test_a_dataset_is_the_same_in_another_layout(old):
    new, shown = MemoryStore(), []
    arrays = zcodecs.recode(
        old, new, chunks={"time": "all", "y": 5}, shards={"y": 10}, codecs="auto", verify=True, progress=lambda *now: shown.append(now)
    )
    xarray.testing.assert_identical(load(new), load(old))
    assert (arrays[0]["path"], arrays[0]["chunks"][:2], arrays[0]["shards"][:2]) == ("air", [50, 5], [50, 10])
    assert ("packed", 1.0) in shown and new._store_dict["README"].to_bytes() == b"notes"
    assert zcodecs.diff(old, new) == []
    zarr.open_array(new, path="air")[7, 0, 1] = 0
    assert [(one["path"], one["first"]["at"]) for one in zcodecs.diff(zarr.open_group(old), new)] == [("air", [7, 0, 1])]


def test_a_bound_is_for_the_arrays_that_a_rule_names(old):
    new, rules = MemoryStore(), {"a*": {"max_error": 0.25}}
    zcodecs.recode(old, new, codecs=[zarr.codecs.BytesCodec(), {"name": "gzip", "configuration": {"level": 1}}], rules=rules)
    assert 0.1 < abs(load(new).air - load(old).air).max() <= 0.25
    assert [one["kind"] for one in zcodecs.diff(old, new)] == ["attributes", "values"]
    assert zcodecs.diff(old, new, rules=rules) == []


def test_a_failure_leaves_nothing(old, tmp_path):
    with pytest.raises(ValueError, match="`depth`"):
        zcodecs.recode(old, tmp_path / "new", chunks={"depth": 1})
    with pytest.raises(FileExistsError):
        zcodecs.recode(old, old)
    (old / "packed/3.1.0").write_bytes(b"short")
    with pytest.raises(zcodecs.CodecError, match=r"packed.*3\.1\.0"):
        zcodecs.recode(old, tmp_path / "new")
    assert not any(file.is_file() for file in (tmp_path / "new").rglob("*"))


def test_ctrl_c_stops_the_copy(old):
    interrupted, new = threading.Event(), MemoryStore()

    def handle(*_):
        interrupted.set()
        raise KeyboardInterrupt

    def progress(path, share):
        if not interrupted.is_set():
            os.kill(os.getpid(), signal.SIGINT)
            interrupted.wait()

    usual = signal.signal(signal.SIGINT, handle)
    try:
        with pytest.raises(KeyboardInterrupt):
            zcodecs.recode(old, new, progress=progress)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert not new._store_dict


@pytest.mark.parametrize("readers", ["all", "zarr-python"])
def test_xarray_takes_the_suggestion(old, readers):
    encoding, new, plain = zcodecs.suggest(old, chunks={"time": 25}, readers=readers), MemoryStore(), MemoryStore()
    load(old).to_zarr(new, zarr_format=3, encoding=encoding, consolidated=False)
    xarray.testing.assert_identical(load(new), load(old))
    zcodecs.recode(old, plain, chunks={"time": 25}, codecs="zstd")
    assert zarr.open_array(new, path="air").nbytes_stored() < 0.95 * zarr.open_array(plain, path="air").nbytes_stored()
    assert (zarr.open_array(new, path="packed").dtype, zarr.open_array(new, path="packed").chunks) == ("i2", (25, 10, 30))


def test_s3_is_written_by_a_cluster_and_read_again(old, client):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    try:
        endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(urllib.request.Request(f"{endpoint}/data", method="PUT"))
        keys = {"access_key_id": "test", "secret_access_key": "test", "region": "us-east-1"}
        s3 = ObjectStore(obstore.store.S3Store("data", prefix="new", endpoint=endpoint, client_options={"allow_http": True}, **keys))
        zcodecs.recode(old, s3, shards="1MiB", max_error="0.1%", readers="zarr-python", client=client)
        back = MemoryStore()
        zcodecs.recode(s3, back, shards="none", codecs="zstd")
        assert zcodecs.diff(old, s3, max_error="0.1%", client=client) == []
    finally:
        server.stop()
    assert 0 < abs(load(back).air - load(old).air).max() <= (load(old).air.max() - load(old).air.min()) / 1000


def test_http_needs_no_listing(old):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=old)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            url, new = f"http://127.0.0.1:{server.server_port}", MemoryStore()
            zcodecs.recode(url, new)
            (old / ".zmetadata").unlink()
            with pytest.raises(ValueError, match="no consolidated metadata"):
                zcodecs.diff(url, new)
        finally:
            server.shutdown()
    xarray.testing.assert_identical(load(new), load(old))


def test_icechunk_is_a_destination_and_a_source(old):
    (old / "README").unlink()
    repository = icechunk.Repository.create(icechunk.in_memory_storage())
    session = repository.writable_session("main")
    zcodecs.recode(old, session.store, codecs="auto")
    session.commit("recoded")
    store = repository.readonly_session("main").store
    xarray.testing.assert_identical(load(store), load(old))
    assert zcodecs.diff(store, old) == []


def test_a_worker_may_die_midway(tmp_path, client):
    class Fatal(WrapperStore):
        """Kills the process that comes to a chunk first."""

        async def set(self, key, value):
            if key == "c/10/0" and not (tmp_path / "died").exists():
                (tmp_path / "died").write_text(str(os.getpid()))
                os.kill(os.getpid(), signal.SIGKILL)
            await super().set(key, value)

    values = np.arange(16 << 20, dtype="u4").reshape(16, -1)
    zarr.create_array(tmp_path / "old", data=values, chunks=(1, 1 << 20), compressors=None)
    zcodecs.recode(tmp_path / "old", Fatal(LocalStore(tmp_path / "new")), codecs="blosc", client=client)
    assert int((tmp_path / "died").read_text()) != os.getpid()
    np.testing.assert_array_equal(zarr.open_array(tmp_path / "new"), values)


def test_a_store_that_the_workers_do_not_share_is_refused(old, client):
    with pytest.raises(OSError, match="does not reach"):
        zcodecs.recode(old, MemoryStore(), client=client)
