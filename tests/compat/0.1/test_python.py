"""Programs that were written against release 0.1 of the Python package."""

from pathlib import Path

import numpy as np
import pytest
import zarr

import zcodecs
from zcodecs import codec, numcodecs, zstd

ARRAYS = Path(__file__).with_name("arrays")
VALUES = np.fromfile(ARRAYS / "int16.bin", "<i2").reshape(24, 32)


@pytest.mark.parametrize("name", ["zstd", "blosc-snappy", "sharding-nested", "zarr-v2"])
def test_the_pipeline(name):
    settings = {"path": "zcodecs.ZcodecsPipeline", "strict": True, "max_workers": 2, "validate_checksums": True}
    with zarr.config.set({f"codec_pipeline.{key}": value for key, value in settings.items()}):
        assert np.array_equal(zarr.open_array(ARRAYS / "int16" / name, mode="r")[:], VALUES)
    assert zcodecs.ZcodecsPipeline.__name__ and issubclass(zcodecs.FallbackWarning, Warning)


def test_numcodecs_classes():
    names = """BZ2 CRC32 CRC32C LZ4 LZMA ZFPY Adler32 AsType BitRound Blosc Categorize Delta FixedScaleOffset Fletcher32 GZip
        JenkinsLookup3 PCodec PackBits Quantize Shuffle VLenArray VLenBytes VLenUTF8 Zlib Zstd"""
    assert all(issubclass(getattr(numcodecs, name), numcodecs.Codec) for name in names.split())
    blosc = numcodecs.get_codec(numcodecs.Blosc(cname="zstd", clevel=3, shuffle=2).get_config())
    out = np.empty_like(VALUES)
    blosc.decode(blosc.encode(VALUES), out=out)
    assert np.array_equal(out, VALUES) and callable(numcodecs.register)


def test_chains():
    compressors = [codec.blosc("lz4", 5, "shuffle", blocksize=0, typesize=2), codec.gzip(5), codec.zstd(3, True), codec.crc32c()]
    serializer = codec.ArrayToBytesCodec.from_config({"name": "bytes", "configuration": {"endian": "big"}})
    chain = codec.CodecChain(filters=[codec.transpose([1, 0])], serializer=serializer, compressors=compressors)
    assert codec.CodecChain.from_config(chain.metadata) == chain

    chunk = [24, 32], codec.DataType.from_string("int16"), codec.FillValue(np.int16(0))
    options = codec.CodecOptions(
        validate_checksums=True, store_empty_chunks=False, concurrent_target=1, chunk_concurrent_minimum=4,
        experimental_partial_encoding=False,
    )  # fmt: skip
    encoded = chain.encode(codec.ArrayBytes(VALUES), *chunk, **options)
    assert chain.decode(encoded, *chunk).bytes == VALUES.tobytes()
    corner = [slice(0, 1), slice(0, 1)]
    updated = codec.EncodedChunk(encoded, chain, *chunk).update(corner, codec.ArrayBytes(b"\x07\x00"))
    assert updated.decode(corner).bytes == b"\x07\x00" and updated.buffer != encoded
    with pytest.raises(zcodecs.CodecError):
        chain.decode(encoded[:-1], *chunk)


def test_single_codecs():
    transpose, int16, zero = codec.transpose([1, 0]), codec.DataType.from_metadata("int16"), codec.FillValue(b"\0\0")
    assert (transpose.name, transpose.config, codec.bitround(3).name) == ("transpose", {"order": [1, 0]}, "bitround")
    assert transpose.encoded_shape([24, 32]) == transpose.decoded_shape([24, 32]) == [32, 24]
    assert (transpose.encoded_data_type(int16), transpose.encoded_fill_value(int16, zero)) == (int16, zero)
    encoded = transpose.encode(codec.ArrayBytes(VALUES), shape=[24, 32], data_type=int16, fill_value=zero)
    assert transpose.decode(encoded, [32, 24], int16, zero, decoded_shape=[24, 32]).bytes == VALUES.tobytes()
    assert (int16.name, int16.metadata, int16.size, zero.size, zero.as_bytes()) == ("int16", "int16", 2, 2, b"\0\0")

    words, vlen = codec.ArrayBytes(b"abc", offsets=[0, 1, 3]), codec.ArrayToBytesCodec.from_config("vlen-utf8")
    chunk = [2], codec.DataType("string"), codec.FillValue(b"")
    assert vlen.decode(vlen.encode(words, *chunk), *chunk).offsets == [0, 1, 3]
    checksum = codec.BytesToBytesCodec.from_config({"name": "crc32c"})
    assert checksum.decode(checksum.encode(b"abc")) == b"abc"
    with pytest.raises(zcodecs.PluginCreateError):
        codec.ArrayToArrayCodec.from_config({"name": "example.unknown"})


def test_zstd():
    assert zstd.decompress(zstd.compress("text", level=3)) == b"text"
    encoder = zstd.ZstdEncoder(level=1, window_log=20, ldm=True)
    assert encoder.write("one ") == 4
    encoder.flush()
    first = encoder.reset()
    encoder.write_all(b"two")
    decoder = zstd.ZstdDecoder(first + encoder.finish(), window_limit=1 << 20)
    assert (decoder.read(1), decoder.read_exact(3), decoder.read_as_string()) == (b"o", b"ne ", "two")
    decoder.reset(zstd.ZstdEncoder().close())
    assert decoder.read_all() == b""
    decoder.close()


def test_limits():
    before = zcodecs.limits()["decoded_bytes"]
    zcodecs.set_limits(decoded_bytes=3)
    try:
        with pytest.raises(zcodecs.CodecError):
            zstd.decompress(zstd.compress("text"))
    finally:
        zcodecs.set_limits(decoded_bytes=before)
