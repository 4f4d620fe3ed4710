"""zcodecs.codec, beside zarrs (through zarrista), numcodecs and NumPy."""

import pickle

import numcodecs
import numpy as np
import pytest
import zarrista
import zarrista.codec

import zcodecs
from zcodecs import codec
from zcodecs.codec import ArrayBytes, CodecChain, CodecError, DataType, EncodedChunk, FillValue, PluginCreateError

INT16, ZERO = DataType("int16"), FillValue(np.int16(0))
VALUES = np.arange(24, dtype="<i2").reshape(2, 3, 4)
LITTLE = {"name": "bytes", "configuration": {"endian": "little"}}


def shard(shape, *codecs):
    settings = {"chunk_shape": shape, "codecs": [LITTLE, *codecs], "index_codecs": [LITTLE, "crc32c"]}
    return {"name": "sharding_indexed", "configuration": settings}


@pytest.mark.parametrize(
    ("name", "arguments", "keywords"),
    [
        ("bitround", [5], {}),
        ("blosc", ["zstd", 3, "bitshuffle"], {"typesize": 2}),
        ("blosc", ["lz4", 9, "noshuffle"], {"blocksize": 256}),
        ("crc32c", [], {}),
        ("gzip", [5], {}),
        ("transpose", [[2, 0, 1]], {}),
        ("zstd", [3, True], {}),
    ],
)
def test_constructors_agree_with_zarrs(name, arguments, keywords):
    ours, theirs = (getattr(module, name)(*arguments, **keywords) for module in (codec, zarrista.codec))
    assert (ours.name, ours.config or {}) == (theirs.name, {k: v for k, v in (theirs.config or {}).items() if v is not None})
    assert type(ours).from_config(ours.metadata) == ours == pickle.loads(pickle.dumps(ours))
    if isinstance(ours, codec.BytesToBytesCodec):
        data = VALUES.tobytes() * 50
        assert ours.decode(theirs.encode(data)) == data
        assert bytes(numcodecs.get_codec({"id": name}).decode(ours.encode(data))) == data


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: codec.gzip(10), "level"),
        (lambda: codec.bitround(0), "keepbits"),
        (lambda: codec.blosc("lz5", 1, "noshuffle"), "cname"),
        (lambda: codec.blosc("lz4", 10, "noshuffle"), "clevel"),
        (lambda: codec.blosc("lz4", 1, "shuffle"), "typesize"),
        (lambda: codec.blosc("lz4", 1, "shuffle", typesize=0), "typesize"),
        (lambda: codec.transpose([0, 2]), "order"),
        (lambda: codec.BytesToBytesCodec.from_config({"name": "brotli"}), "unknown codec"),
        (lambda: codec.BytesToBytesCodec.from_config(LITTLE), "array-to-bytes, not bytes-to-bytes"),
        (lambda: CodecChain.from_config(["crc32c"]), "needs an array-to-bytes"),
        (lambda: CodecChain.from_config(["crc32c", LITTLE]), "crc32c is bytes-to-bytes"),
        (lambda: DataType.from_string("float65"), "float65"),
    ],
)
def test_invalid_settings_are_named(make, message):
    with pytest.raises(PluginCreateError, match=message):
        make()


def test_zstd_takes_any_level():
    assert [codec.zstd(level, False).config["level"] for level in (-(10**6), 100)] == [-131072, 22]


def test_transpose_both_ways():
    transpose = codec.transpose([2, 0, 1])
    assert (transpose.encoded_shape([2, 3, 4]), transpose.decoded_shape([4, 2, 3])) == ([4, 2, 3], [2, 3, 4])
    assert (transpose.encoded_data_type(INT16), transpose.encoded_fill_value(INT16, ZERO)) == (INT16, ZERO)
    encoded = transpose.encode(ArrayBytes(VALUES.tobytes()), [2, 3, 4], INT16, ZERO)
    assert encoded.bytes == VALUES.transpose(2, 0, 1).tobytes()
    assert transpose.decode(encoded, [4, 2, 3], INT16, ZERO).bytes == VALUES.tobytes()
    with pytest.raises(CodecError):
        transpose.encoded_shape([2, 3])
    with pytest.raises(CodecError, match="not the shape"):
        transpose.encode(ArrayBytes(b"abc"), [2, 3, 4], INT16, ZERO)


def test_transpose_of_strings():
    text, empty, transpose = DataType("string"), FillValue(b""), codec.transpose([1, 0])
    value = ArrayBytes("aéccc".encode(), offsets=[0, 1, 3, 3, 6])
    encoded = transpose.encode(value, [2, 2], text, empty)
    assert (encoded.bytes, encoded.offsets) == ("aéccc".encode(), [0, 1, 1, 3, 6])
    assert transpose.decode(encoded, [2, 2], text, empty) == value
    with pytest.raises(CodecError, match="offsets"):
        transpose.encode(ArrayBytes(b"ab", offsets=[0, 1, 3, 3, 6]), [2, 2], text, empty)


def test_filters_that_change_the_type_or_the_fill_value():
    uint8, float32 = DataType("uint8"), DataType("float32")
    offset = codec.ArrayToArrayCodec({"name": "scale_offset", "configuration": {"offset": 10}})
    assert offset.encoded_fill_value(uint8, FillValue(b"\x0a")) == FillValue(b"\0")
    assert offset.decode(ArrayBytes(b"\0\5"), [2], uint8, FillValue(b"\0")).bytes == b"\x0a\x0f"

    cast = codec.ArrayToArrayCodec({"name": "cast_value", "configuration": {"data_type": "uint8"}})
    assert cast.encode(ArrayBytes(np.float32([1, 2.4])), [2], float32, FillValue(np.float32(0))).bytes == b"\1\2"
    with pytest.raises(CodecError, match="decoded_data_type"):
        cast.decode(ArrayBytes(b"\1\2"), [2], uint8, FillValue(b"\0"))
    decoded = cast.decode(ArrayBytes(b"\1\2"), [2], uint8, FillValue(b"\0"), decoded_data_type=float32)
    assert decoded.bytes == np.float32([1, 2]).tobytes()


@pytest.mark.parametrize(
    "layout", [np.asfortranarray, lambda a: a.astype(">i2"), lambda a: a[::-1].copy()[::-1], lambda a: a.repeat(2, 2)[..., ::2]]
)
def test_an_array_is_taken_by_its_values_whatever_its_layout(layout):
    big = codec.ArrayToBytesCodec({"name": "bytes", "configuration": {"endian": "big"}})
    assert big.encode(ArrayBytes(layout(VALUES)), VALUES.shape, INT16, ZERO) == VALUES.astype(">i2").tobytes()
    assert big.decode(VALUES.astype(">i2").tobytes(), VALUES.shape, INT16, ZERO) == ArrayBytes(layout(VALUES))


def test_a_chain_and_its_chunks():
    chain = CodecChain.from_config([codec.transpose([2, 1, 0]).metadata, LITTLE, codec.gzip(1).metadata, "crc32c"])
    assert [[c.name for c in chain.filters], chain.serializer.name, [c.name for c in chain.compressors]] == [
        ["transpose"], "bytes", ["gzip", "crc32c"],
    ]  # fmt: skip
    stored = chain.encode(ArrayBytes(VALUES), VALUES.shape, INT16, ZERO)
    assert numcodecs.GZip().decode(numcodecs.CRC32C().decode(stored)) == VALUES.T.tobytes()
    chunk = pickle.loads(pickle.dumps(EncodedChunk(memoryview(stored), chain, VALUES.shape, INT16, ZERO)))
    assert chunk.decode(np.s_[1:, :2, -1:]).bytes == VALUES[1:, :2, -1:].tobytes()

    damaged = stored[:-1] + bytes([stored[-1] ^ 1])
    with pytest.raises(CodecError, match="crc32c"):
        chain.decode(damaged, VALUES.shape, INT16, ZERO)
    assert chain.decode(damaged, VALUES.shape, INT16, ZERO, validate_checksums=False).bytes == VALUES.tobytes()
    with pytest.raises(TypeError, match="validate"):
        chain.decode(stored, VALUES.shape, INT16, ZERO, validate=False)


def test_the_options_for_shards():
    chain, zeros = CodecChain.from_config([shard([1, 3, 4], "crc32c")]), ArrayBytes(np.zeros_like(VALUES))
    assert chain.encode(zeros, VALUES.shape, INT16, ZERO) is None
    assert len(chain.encode(zeros, VALUES.shape, INT16, ZERO, store_empty_chunks=True)) == 2 * (24 + 4) + 36
    assert len(chain.serializer.encode(zeros, VALUES.shape, INT16, ZERO)) == 36

    stored = bytearray(chain.encode(ArrayBytes(VALUES), VALUES.shape, INT16, ZERO, concurrent_target=2))
    stored[0] ^= 1
    chunk, region, ones = EncodedChunk(stored, chain, VALUES.shape, INT16, ZERO), np.s_[1:, :, :], np.ones((1, 3, 4), "<i2")
    # The damaged inner chunk is not touched, so it is neither decoded nor mended.
    updated = chunk.update(region, ArrayBytes(ones))
    assert updated.decode(region).bytes == ones.tobytes()
    with pytest.raises(CodecError, match=r"inner chunk \[0, 0, 0\]"):
        updated.decode(np.s_[:1, :, :])


def test_limits_can_be_changed():
    before, bomb = zcodecs.limits(), codec.gzip(9).encode(bytes(1 << 20))
    zcodecs.set_limits(decoded_bytes=40)
    try:
        with pytest.raises(CodecError, match="decoded_bytes"):
            codec.gzip(1).decode(bomb)
        with pytest.raises(CodecError, match="decoded_bytes"):
            CodecChain().decode(VALUES.tobytes(), VALUES.shape, INT16, ZERO)
    finally:
        zcodecs.set_limits(**before)
    assert len(codec.gzip(1).decode(bomb)) == 1 << 20
    with pytest.raises(TypeError, match="bytes_decoded"):
        zcodecs.set_limits(bytes_decoded=1)
