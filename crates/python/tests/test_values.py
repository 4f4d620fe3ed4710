"""Values that a write must leave alone, and chains that real arrays have."""

import numcodecs
import numpy as np
import pytest
import zarr
from conftest import zarrs_own
from zarr.codecs import CastValue, ShardingCodec
from zarr.codecs import numcodecs as nc

import zcodecs
from zcodecs import PluginCreateError

pytestmark = [pytest.mark.usefixtures("pipeline"), pytest.mark.filterwarnings("ignore::zarr.errors.ZarrUserWarning")]
FIELD = np.random.default_rng(0).normal(size=(54, 54)).astype("f4")
DAYS = np.array([1, 5, 6, 9, 20, 21])


@pytest.mark.parametrize("selection", [([0, 53], [0, 53]), np.s_[::53, ::53]])
def test_untouched_lossy_inner_chunks_do_not_drift(selection):
    array = zarr.create_array({}, data=FIELD, chunks=(18, 18), shards=FIELD.shape, serializer=nc.ZFPY(mode=2, rate=8), compressors=None)
    before = array[:]
    array[selection] = 1
    np.testing.assert_array_equal(array[18:36], before[18:36])


def test_unwritten_elements_stay_the_fill_value_behind_a_filter():
    packing = nc.FixedScaleOffset(offset=273, scale=10, dtype="f8", astype="i2")
    array = zarr.create_array({}, shape=[6], dtype="f8", filters=packing, serializer=ShardingCodec(chunk_shape=[2]), compressors=None)
    array[0] = 280
    assert array[:].tolist() == [280, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("shards", [None, (8,)])
def test_computed_nans_store_no_chunk(shards):
    array = zarr.create_array({}, shape=[8], chunks=[4], shards=shards, dtype="f4", fill_value=np.nan)
    array[:] = -np.full(8, np.nan, "f4")
    array[1] = -np.float32(np.nan)
    assert array.nchunks_initialized == 0


@pytest.mark.parametrize("shards", [None, (8,)])
def test_a_fill_value_that_cannot_come_back_is_refused_only_at_creation(shards):
    pytest.importorskip("cast_value_rs")
    clamp, files = CastValue(data_type="uint8", out_of_range="clamp"), {}
    settings = {"shape": [8], "chunks": [4], "shards": shards, "dtype": "f4", "filters": clamp}
    with pytest.raises(PluginCreateError, match="fill value -9999"):
        zarr.create_array(files, fill_value=-9999, **settings)
    assert not files
    zarr.create_array({}, fill_value=9, **settings)
    with zarrs_own():
        zarr.create_array(files, fill_value=-9999, **settings)[:4] = 3
    # zarr 3.4 deletes what it overwrites before it looks at the codecs.
    if not zarr.__version__.startswith("3.4."):
        with pytest.raises(PluginCreateError):
            zarr.create_array(files, fill_value=-9999, overwrite=True, **settings)
    assert zarr.open_array(files)[:].tolist() == [3] * 4 + [-9999] * 4


@pytest.mark.parametrize(
    ("values", "settings"),
    [
        (FIELD[0], {"filters": nc.BitRound(keepbits=8), "serializer": nc.PCodec()}),
        (FIELD[0], {"filters": nc.BitRound(keepbits=8), "serializer": nc.ZFPY()}),
        (FIELD[0], {"zarr_format": 2, "filters": numcodecs.BitRound(8), "compressors": numcodecs.PCodec()}),
        (DAYS.astype("m8[s]"), {"zarr_format": 2, "filters": numcodecs.Delta("<m8[s]")}),
        (DAYS.astype("M8[D]").astype("M8[s]"), {"zarr_format": 2, "filters": numcodecs.AsType("<M8[D]", "<M8[s]")}),
        (DAYS, {"filters": nc.Delta(dtype="int", astype="short")}),
    ],
)
def test_each_pipeline_reads_what_the_other_wrote(values, settings):
    zarr.create_array(ours := {}, data=values, chunks=[4], **settings)
    with zarrs_own():
        expected = zarr.create_array(theirs := {}, data=values, chunks=[4], **settings)[:]
        np.testing.assert_array_equal(zarr.open_array(ours)[:], expected, strict=True)
    np.testing.assert_array_equal(zarr.open_array(theirs)[:], expected, strict=True)


@pytest.mark.parametrize(
    ("config", "values"),
    [
        ({"id": "delta", "dtype": "<m8[s]"}, np.array([1, 5, "NaT"], "m8[s]")),
        ({"id": "delta", "dtype": "<M8[D]", "astype": "<m8[D]"}, DAYS.astype("M8[D]")),
        ({"id": "delta", "dtype": "int", "astype": "short"}, DAYS),
        ({"id": "astype", "encode_dtype": "<M8[D]", "decode_dtype": "<M8[s]"}, DAYS.astype("M8[D]").astype("M8[s]")),
    ],
)
def test_the_classes_on_times_and_numpys_spellings(config, values):
    ours, theirs = zcodecs.numcodecs.get_codec(config), numcodecs.get_codec(config)
    np.testing.assert_array_equal(ours.decode(ours.encode(values)), values, strict=True)
    if values.dtype.kind != "M" or config["id"] != "delta":
        np.testing.assert_array_equal(ours.encode(values), theirs.encode(values), strict=True)
