"""The settings of zarr-python and numcodecs."""

import subprocess
import sys

import numcodecs
import numpy as np
import pytest
import zarr
from zarr.codecs import BloscCodec, Crc32cCodec, GzipCodec, ZstdCodec

import zcodecs
from zcodecs import CodecError, FallbackWarning, PluginCreateError

pytestmark = pytest.mark.usefixtures("pipeline")
needs_limits = pytest.mark.skipif(not hasattr(numcodecs, "limits"), reason="numcodecs 0.18 brought the limit")
ONES = np.ones(4000, "u1")
# Each has chunks that decompress to 1,000 bytes.
LAYOUTS = {
    "zstd": {"chunks": [1000], "compressors": [ZstdCodec(), Crc32cCodec()]},
    "gzip": {"chunks": [1000], "compressors": GzipCodec()},
    "shard": {"chunks": [1000], "shards": [4000], "compressors": BloscCodec()},
    "v2": {"chunks": [1000], "zarr_format": 2, "compressors": numcodecs.LZ4()},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_zarrs_limit_holds_to_the_byte(layout):
    with zarr.config.set({"codec_pipeline.max_decompressed_nbytes": 999}):
        array = zarr.create_array({}, data=ONES, **LAYOUTS[layout])
        for use in (lambda: array[:], lambda: array[5], lambda: array.__setitem__(5, 2)):
            with pytest.raises(CodecError, match="999 bytes that `codec_pipeline.max_decompressed_nbytes`"):
                use()
    with zarr.config.set({"codec_pipeline.max_decompressed_nbytes": 1000}):
        np.testing.assert_array_equal(array[:], ONES)


def test_zarrs_limit_holds_for_strings_and_spares_what_is_not_compressed():
    strings = zarr.create_array({}, data=np.array(["a" * 4000], "T"), compressors=GzipCodec())
    plain = zarr.create_array({}, data=ONES, compressors=Crc32cCodec())
    with zarr.config.set({"codec_pipeline.max_decompressed_nbytes": 1000}):
        np.testing.assert_array_equal(plain[:], ONES)
        with pytest.raises(CodecError, match="max_decompressed_nbytes"):
            strings[:]


@needs_limits
@pytest.mark.parametrize("name", ["zstd", "lz4", "blosc"])
def test_numcodecs_limit_holds_to_the_byte(monkeypatch, name):
    theirs, ours = numcodecs.get_codec({"id": name}), zcodecs.numcodecs.get_codec({"id": name})
    array, encoded = zarr.create_array({}, data=ONES, zarr_format=2, compressors=theirs), theirs.encode(ONES)
    monkeypatch.setattr(numcodecs.limits, "MAX_DECOMPRESS_BYTES", 3999)
    for use in (lambda: theirs.decode(encoded), lambda: ours.decode(encoded), lambda: array[:]):
        with pytest.raises(numcodecs.errors.DecompressedSizeLimitError, match="3999"):
            use()
    assert ours.decode(encoded, np.empty_like(ONES)).all()
    monkeypatch.setattr(numcodecs.limits, "MAX_DECOMPRESS_BYTES", 4000)
    assert ours.decode(encoded) == array[:].tobytes() == ONES.tobytes()


def test_registered_classes_keep_to_zarrs_limit():
    script = """
import numcodecs, numpy, pytest, zarr, zcodecs
zcodecs.numcodecs.register()
for name in "zstd", "zlib", "gzip", "bz2", "lzma", "lz4", "blosc":
    array = zarr.create_array({}, data=numpy.ones(4000, "u1"), zarr_format=2, compressors={"id": name})
    assert type(array.compressors[0]).__module__.startswith("zcodecs") and array[:].all()
    with zarr.config.set({"codec_pipeline.max_decompressed_nbytes": 3999}), pytest.raises(ValueError, match="max_decompressed"):
        array[:]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_our_own_limits_reach_an_array_that_has_been_read():
    array, before = zarr.create_array({}, data=ONES, chunks=ONES.shape), zcodecs.limits()
    assert array[:].all()
    zcodecs.set_limits(decoded_bytes=3999)
    try:
        with pytest.raises(ValueError, match="decoded_bytes"):
            array[:]
    finally:
        zcodecs.set_limits(**before)


def test_settings_may_be_text(tmp_path):
    array = zarr.create_array(tmp_path, data=np.uint8([1, 2]), compressors=Crc32cCodec())
    (tmp_path / "c/0").write_bytes(b"\1\3\0\0\0\0")
    with zarr.config.set({"codec_pipeline.validate_checksums": " False", "codec_pipeline.max_workers": "2"}):
        assert array[:].tolist() == [1, 3]
    with zarr.config.set({"codec_pipeline.validate_checksums": "true"}), pytest.raises(CodecError, match="crc32c"):
        array[:]

    class Other:
        shape, dtype, __getitem__ = (2,), np.dtype("u1"), np.uint8([4, 5]).__getitem__

    with zarr.config.set({"codec_pipeline.strict": "TRUE"}), pytest.raises(PluginCreateError, match="not a NumPy array"):
        array[:] = Other()
    with zarr.config.set({"codec_pipeline.strict": "false"}), pytest.warns(FallbackWarning, match="not a NumPy array"):
        array[:] = Other()
    assert array[:].tolist() == [4, 5]


@pytest.mark.parametrize(
    ("key", "value"), [("max_workers", "two"), ("max_workers", -1), ("validate_checksums", "maybe"), ("max_decompressed_nbytes", 0)]
)
def test_a_bad_setting_is_named(key, value):
    array = zarr.create_array({}, data=ONES)
    with zarr.config.set({f"codec_pipeline.{key}": value}), pytest.raises(ValueError, match=f"{key}` is {value!r}"):
        array[:]


def test_decoding_ignores_what_only_an_encoder_uses():
    assert zcodecs.numcodecs.get_codec({"id": "zlib", "level": "4"}).decode(numcodecs.Zlib().encode(b"abc")) == b"abc"
