"""The pipeline, both ways against zarr's own."""

import pickle

import numcodecs
import numpy as np
import pytest
import zarr
from conftest import zarrs_own
from zarr.buffer.cpu import NDBuffer
from zarr.codecs import BloscCodec, BytesCodec, Crc32cCodec, GzipCodec, ShardingCodec, TransposeCodec
from zarr.storage import LocalStore, MemoryStore, WrapperStore, ZipStore

from zcodecs import CodecError, ZcodecsPipeline

pytestmark = [pytest.mark.usefixtures("pipeline"), pytest.mark.filterwarnings("ignore::zarr.errors.ZarrUserWarning")]
SHAPE = (13, 20, 9)
LAYOUTS = {
    "zstd": {"chunks": (4, 8, 9)},
    "raw": {"chunks": (5, 5, 5), "compressors": None, "serializer": BytesCodec(endian="big")},
    "transposed": {"chunks": (6, 7, 4), "filters": TransposeCodec(order=(2, 0, 1)), "compressors": BloscCodec()},
    "sharded": {"chunks": (2, 4, 3), "shards": (8, 12, 9), "compressors": [GzipCodec(), Crc32cCodec()]},
    "nested": {
        "chunks": (8, 12, 9),
        "compressors": None,
        "serializer": ShardingCodec(chunk_shape=(4, 6, 9), codecs=[ShardingCodec(chunk_shape=(2, 2, 3))], index_location="start"),
    },
    "rectilinear": {"chunks": [[3, 10], [1, 7, 12], [9]]},
    "v2": {"chunks": (4, 8, 5), "zarr_format": 2, "order": "F", "filters": numcodecs.Delta("<i4"), "compressors": numcodecs.LZ4()},
}


def read_with_zarr(store):
    with zarrs_own():
        return zarr.open_array(store)[...]


@pytest.fixture(params=["files", "memory"])
def store(request, tmp_path):
    with zarr.config.set({"array.rectilinear_chunks": True}):
        yield LocalStore(tmp_path) if request.param == "files" else MemoryStore()


def selections(random):
    """Each as zarr's accessor, its selection, and NumPy's."""

    def span(length, step):
        start = random.integers(length)
        return slice(start, random.integers(start, length) + 1, step)

    for _ in range(3):
        basic = tuple(random.choice([span(n, 1), span(n, 1), span(n, random.integers(2, 9)), int(random.integers(n))]) for n in SHAPE)
        yield "oindex", basic, basic
        rows = [np.unique(random.integers(n, size=3)) for n in SHAPE]
        yield "oindex", tuple(rows), np.ix_(*rows)
        yield "oindex", (rows[0], 3, slice(None)), (rows[0], 3, slice(None))
        points = np.unravel_index(random.choice(np.prod(SHAPE), 5, replace=False), SHAPE)
        yield "vindex", points, points
    mask = random.random(SHAPE) < 0.1
    yield "vindex", mask, mask
    yield "oindex", (slice(None), mask[0, :, 0] | mask[1, :, 1], slice(None)), np.s_[:, mask[0, :, 0] | mask[1, :, 1], :]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_kind_of_selection(store, layout):
    random = np.random.default_rng(list(LAYOUTS).index(layout))
    model = np.full(SHAPE, 7, "<i4")
    model[:11] = random.integers(100, size=(11, 20, 9))
    with zarrs_own():
        zarr.create_array(store, shape=SHAPE, dtype="<i4", fill_value=7, **LAYOUTS[layout])[...] = model
    array = zarr.open_array(store)
    assert type(array.async_array.codec_pipeline) is ZcodecsPipeline
    for turn, (accessor, selection, in_numpy) in enumerate(selections(random)):
        np.testing.assert_array_equal(getattr(array, accessor)[selection], model[in_numpy], strict=True)
        values = 7 if turn % 3 == 2 else random.integers(100, size=model[in_numpy].shape, dtype="<i4")
        getattr(array, accessor)[selection] = model[in_numpy] = values
    np.testing.assert_array_equal(read_with_zarr(store), model)


@pytest.mark.filterwarnings("ignore::zarr.errors.UnstableSpecificationWarning")
@pytest.mark.parametrize("zarr_format", [2, 3])
@pytest.mark.parametrize("dtype", ["?", ">u2", "<f2", ">c16", "<M8[s]", ">m8[ms]", "S3", ">U2", "V2", "<i2,<f4", "T", "bytes"])
def test_data_types(store, zarr_format, dtype):
    numbers = np.arange(35).reshape(5, 7)
    if dtype == "bytes":
        dtype, values = zarr.dtype.VariableLengthBytes(), np.vectorize(lambda n: b"b" * (n % 4), [object])(numbers)
    else:
        values = numbers.astype("u2").view(dtype) if dtype == "V2" else numbers.astype(dtype)
    array = zarr.create_array(store, shape=(7, 7), chunks=(3, 4), dtype=dtype, zarr_format=zarr_format)
    array[:5] = values
    array[0, 0] = values[0, 0] = values[1, 2]
    expected = read_with_zarr(store)
    assert expected[:5].tolist() == values.tolist()
    with zarrs_own():
        zarr.open_array(store)[2:7] = expected[2:7] = values
    np.testing.assert_array_equal(array[...], expected.astype(array.dtype), strict=True)
    assert np.ravel(array[3, 2]).tolist() == expected[3, 2:3].tolist()


@pytest.mark.parametrize("chunks", [(1, 64, 64), (64, 16, 16), (40, 64, 16)])
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("sharded", [False, True])
def test_threads_fill_every_window(store, chunks, order, sharded):
    values = np.random.default_rng(0).integers(1, 99, (120, 64, 64), "u2")
    layout = {"chunks": (1, 8, 8), "shards": chunks} if sharded else {"chunks": chunks}
    array = zarr.create_array(store, shape=values.shape, dtype="u2", config={"order": order}, **layout)
    array[...] = np.asarray(values, order=order)
    np.testing.assert_array_equal(array[...], values)
    np.testing.assert_array_equal(array[3:, 5:60, 1:], values[3:, 5:60, 1:])


def test_a_scalar_array_an_output_and_a_zip_file(tmp_path):
    with ZipStore(tmp_path / "a.zip", mode="w") as store:
        zarr.create_array(store, name="scalar", shape=(), dtype="f4")[...] = 1.5
        zarr.create_array(store, name="row", shape=[6], chunks=[2], shards=[4], dtype="i2")[...] = range(6)
    with ZipStore(tmp_path / "a.zip") as store:
        assert zarr.open_array(store, path="scalar", mode="r")[...] == 1.5
        for memory, view in ((np.zeros(8, "i2"), np.s_[::2]), (np.zeros(8, "i2"), np.s_[::-2]), (np.zeros(8, "f8"), np.s_[:4])):
            out = NDBuffer(memory[view])
            zarr.open_array(store, path="row", mode="r").get_basic_selection(np.s_[1:5], out=out)
            assert (memory[view].tolist(), memory.sum()) == ([1, 2, 3, 4], 10)


@pytest.mark.parametrize("shards", [None, (4,)])
def test_empty_chunks_are_left_out_and_deleted(store, shards):
    array = zarr.create_array(store, shape=[8], chunks=[2], shards=shards, dtype="f4", fill_value=np.nan)
    array[1] = 1
    assert array.nchunks_initialized == (2 if shards else 1)
    array[1] = np.nan
    assert array.nchunks_initialized == 0
    with pytest.raises(zarr.errors.ChunkNotFoundError):
        array.with_config({"read_missing_chunks": False})[0]
    array.with_config({"write_empty_chunks": True})[:] = np.nan
    assert array.nchunks_initialized == 4


@pytest.mark.parametrize("wrap", [lambda store: store, WrapperStore])
def test_errors_name_the_chunk(tmp_path, wrap):
    array = zarr.create_array(wrap(LocalStore(tmp_path)), name="a", data=np.arange(16), chunks=[2], shards=[8])
    path = tmp_path / "a/c/1"
    path.write_bytes(b"?" + path.read_bytes()[1:])
    for use in (lambda: array[:], lambda: array[8], lambda: array.__setitem__(8, 1)):
        with pytest.raises(CodecError, match=r"chunk a/c/1, inner chunk \[0\]: zstd") as caught:
            use()
        assert pickle.loads(pickle.dumps(caught.value)).chunk == "a/c/1"
    assert array[10] == 10
    path.write_bytes(b"short")
    with pytest.raises(CodecError, match="chunk a/c/1"):
        array[10]


def test_checksums_can_be_skipped(tmp_path):
    array = zarr.create_array(tmp_path, data=np.uint8([1, 2]), compressors=Crc32cCodec())
    (tmp_path / "c/0").write_bytes(b"\1\3\0\0\0\0")
    with pytest.raises(CodecError, match="crc32c"):
        array[:]
    with zarr.config.set({"codec_pipeline.validate_checksums": False}):
        assert array[:].tolist() == [1, 3]


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning", "ignore::zarr.errors.UnstableSpecificationWarning")
def test_subclasses_of_arrays_and_views_with_gaps(store, tmp_path):
    numbers = np.arange(48, dtype="i2").reshape(6, 8)
    np.save(tmp_path / "in.npy", numbers)
    mapped = np.load(tmp_path / "in.npy", mmap_mode="r+")
    records = numbers.view("i2,i2").view(np.recarray)
    for values in (mapped, mapped[::2, 1:], numbers[::-1], np.matrix(numbers), records, records.f1, np.ma.array(numbers)):
        array = zarr.create_array(store, name="a", shape=values.shape, chunks=(2, 3), dtype=np.dtype("i2,i2" if values is records else "i2"), overwrite=True)
        array[...] = values
        array[1:2, 1:] = values[1:2, 1:]
        assert array[...].tolist() == values.tolist()
    array.get_basic_selection(np.s_[:3], out=NDBuffer(mapped[3:]))
    assert mapped.tolist() == 2 * numbers[:3].tolist()
