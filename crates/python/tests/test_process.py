"""Threads, forks, pickles and copies."""

import multiprocessing
import pickle
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import zarr
from zarr.buffer.cpu import NDBuffer

import zcodecs
from zcodecs.codec import ArrayBytes, CodecChain, DataType, FillValue

pytestmark = pytest.mark.usefixtures("pipeline")
VALUES = np.random.default_rng(0).integers(50, size=(64, 256, 64), dtype="u2")


@pytest.fixture
def array(tmp_path):
    return zarr.create_array(tmp_path, data=VALUES, chunks=(4, 64, 64), shards=(16, 256, 64))


def total(array):
    return int(array[...].sum())


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_forked_child_starts_threads_of_its_own(array):
    assert total(array) == VALUES.sum()
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(total, [array] * 4).get(timeout=120) == [VALUES.sum()] * 4


def test_an_array_keeps_the_pipeline_in_a_pickle(array):
    with zarr.config.set({"codec_pipeline.path": "zarr.core.codec_pipeline.BatchedCodecPipeline"}):
        copy = pickle.loads(pickle.dumps(array))
        assert type(copy.async_array.codec_pipeline) is zcodecs.ZcodecsPipeline
        assert total(copy) == VALUES.sum()


def test_threads_share_an_array_and_a_codec(array):
    codec = zcodecs.numcodecs.Blosc()

    def work(row):
        return codec.decode(codec.encode(array[row::16])) == VALUES[row::16].tobytes()

    with ThreadPoolExecutor(8) as threads:
        assert all(threads.map(work, range(16)))


FRAME = zcodecs.zstd.compress(VALUES)
CHAIN = CodecChain(compressors=[zcodecs.codec.zstd(1, False)])
CALLS = {
    "encode": lambda: zcodecs.numcodecs.Zstd().encode(VALUES),
    "decode": lambda: zcodecs.numcodecs.Zstd().decode(FRAME),
    "chain": lambda: CHAIN.decode(FRAME, VALUES.shape, DataType("uint16"), FillValue(b"\0\0")),
    "write": lambda: zcodecs.zstd.ZstdEncoder().write(VALUES),
    "read": lambda: zcodecs.zstd.ZstdDecoder(FRAME).read_all(),
}


@pytest.mark.parametrize("call", CALLS)
def test_the_gil_is_released(call):
    # With no switching by time, the other thread can only run if a call lets go.
    interval, ready, seen = sys.getswitchinterval(), threading.Event(), []
    other = threading.Thread(target=lambda: (ready.wait(), seen.append(True)))
    other.start()
    sys.setswitchinterval(1000)
    try:
        ready.set()
        assert any((CALLS[call](), seen)[1] for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_nothing_of_the_size_of_the_values_is_allocated(array):
    zeros, out = np.zeros_like(VALUES), np.empty_like(VALUES)
    tracemalloc.start()
    try:
        zcodecs.numcodecs.Zstd().encode(zeros)
        zcodecs.numcodecs.Zstd().decode(FRAME, out)
        zcodecs.numcodecs.Delta("u2").decode(VALUES, out)
        CHAIN.encode(ArrayBytes(zeros.T), zeros.T.shape, DataType("uint16"), FillValue(b"\1\0"))
        array[...] = VALUES
        array.get_basic_selection(..., out=NDBuffer(out))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < VALUES.nbytes / 8
    np.testing.assert_array_equal(out, VALUES)
