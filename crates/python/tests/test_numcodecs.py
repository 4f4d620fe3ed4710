"""zcodecs.numcodecs, both ways against numcodecs. Its own tests are run by upstream/run.py."""

import ctypes
import mmap
import pickle
import subprocess
import sys

import numcodecs
import numpy as np
import pytest
from numcodecs.compat import ensure_bytes

from zcodecs import CodecError, _native
from zcodecs import numcodecs as ours

FLOATS = np.random.default_rng(0).normal(100, 5, (40, 50))
WORDS = np.array(["a", "", "ßß", "a"] * 5, object)
ROWS = np.array([np.arange(n, dtype=">i2") for n in range(5)], object)
PLAIN = "adler32 base64 blosc bz2 crc32 crc32c fletcher32 gzip jenkins_lookup3 lz4 lzma pcodec shuffle zfpy zlib zstd"
CASES = [
    *(({"id": name}, FLOATS) for name in PLAIN.split()),
    ({"id": "blosc", "cname": "zstd", "shuffle": 2}, np.asfortranarray(FLOATS)),
    ({"id": "crc32", "location": "end"}, FLOATS.astype("M8[s]")),
    ({"id": "zfpy", "mode": 2, "rate": 12}, FLOATS.astype("f4")),
    ({"id": "astype", "encode_dtype": ">f4", "decode_dtype": "<f8"}, FLOATS),
    ({"id": "bitround", "keepbits": 7}, FLOATS),
    ({"id": "delta", "dtype": ">i4", "astype": "<i2"}, FLOATS.astype(">i4")),
    ({"id": "fixedscaleoffset", "offset": 100, "scale": 10, "dtype": "<f8", "astype": "<i2"}, FLOATS),
    ({"id": "quantize", "digits": 1, "dtype": "<f8", "astype": "<f4"}, np.asfortranarray(FLOATS)),
    ({"id": "packbits"}, FLOATS[:3] > 100),
    ({"id": "categorize", "labels": ["ßß", "a"], "dtype": "<U2"}, WORDS.astype("U2")),
    ({"id": "categorize", "labels": ["ßß"], "dtype": "|O"}, WORDS),
    ({"id": "vlen-utf8"}, WORDS),
    ({"id": "vlen-bytes"}, np.array([word.encode() for word in WORDS], object)),
    ({"id": "vlen-array", "dtype": ">i2"}, ROWS),
    ({"id": "json2", "indent": 1}, np.array([[{"a": [1, None]}, "ß"], [[1.5, 2], 0]], object)),
    ({"id": "json2"}, FLOATS[:3]),
    ({"id": "msgpack2"}, np.array([{"a": b"\0"}, "ß", None], object)),
]


def content(decoded):
    if isinstance(decoded, np.ndarray) and decoded.dtype == object:
        return [item.tobytes() if isinstance(item, np.ndarray) else item for item in decoded.flat]
    return ensure_bytes(decoded)


def test_every_class_has_a_case():
    # tests/field/test_archives.py has those that numcodecs lacks.
    assert {config["id"] for config, _ in CASES} == {name for name in ours._CLASSES if not name.startswith(("imagecodecs", "bshuf"))}


@pytest.mark.parametrize(("config", "values"), CASES, ids=[config["id"] for config, _ in CASES])
def test_each_side_reads_the_other(config, values):
    mine, theirs = pickle.loads(pickle.dumps(ours.get_codec(config))), numcodecs.get_codec(config)
    assert mine.get_config() == theirs.get_config()
    expected = theirs.decode(theirs.encode(values))
    assert content(theirs.decode(mine.encode(values))) == content(expected)
    decoded = mine.decode(theirs.encode(values))
    assert content(decoded) == content(expected)
    if isinstance(expected, np.ndarray):
        assert (decoded.shape, decoded.dtype) == (expected.shape, expected.dtype)
    out = np.zeros_like(values)
    mine.decode(theirs.encode(values), out)
    assert content(out) == content(expected)


@pytest.mark.parametrize(("config", "values"), CASES, ids=[config["id"] for config, _ in CASES])
def test_damage_raises_or_decodes_but_never_crashes(config, values):
    codec, random, refused = ours.get_codec(config), np.random.default_rng(0), 0
    encoded = np.frombuffer(ensure_bytes(codec.encode(values)), "u1")
    for _ in range(30):
        damaged = encoded[: random.integers(1, encoded.size + 1)].copy()
        damaged[random.integers(min(damaged.size, 20))] ^= 1 << random.integers(8)
        try:
            codec.decode(damaged)
        except ValueError:
            refused += 1
    assert refused or config["id"] in ("bitround", "categorize", "shuffle")


def test_any_buffer_will_do():
    codec, data = ours.Zstd(), bytes(range(200))
    mapped = mmap.mmap(-1, 200)
    mapped.write(data)
    for buffer in (mapped, (ctypes.c_uint8 * 200).from_buffer_copy(data), memoryview(data), np.frombuffer(data, "i2,i2")):
        assert numcodecs.Zstd().decode(codec.encode(buffer)) == data
    assert codec.decode(codec.encode(b"")) == b""


def test_an_output_must_be_writable_and_apart():
    codec, memory = ours.Shuffle(2), bytearray(b"abcd")
    with pytest.raises(ValueError, match="read-only"):
        codec.decode(memory, b"abcd")
    with pytest.raises(ValueError, match="shares memory"):
        codec.decode(memory, memory)
    assert memory == b"abcd"


def test_the_extension_takes_no_buffer_with_gaps():
    codec, memory = _native.Codec('"crc32c"', True), np.arange(24, dtype="u1").reshape(4, 6)
    for view in (memory[::2], memory[:, 1:], memory[::-1], np.lib.stride_tricks.sliding_window_view(memory[0], 2)):
        with pytest.raises(ValueError, match="gaps"):
            codec.encode(view, 1)
    assert codec.encode(memory.T, 1)[:-4] == memory.tobytes()


@pytest.mark.parametrize("name", ["zstd", "zlib", "pcodec"])
def test_a_result_that_is_handed_over_in_pieces(name):
    values = np.repeat(np.arange(1, 35, dtype="u8"), 65_537)
    assert content(ours.get_codec({"id": name}).decode(numcodecs.get_codec({"id": name}).encode(values))) == values.tobytes()


def test_a_header_cannot_ask_for_memory():
    with pytest.raises(CodecError, match="cannot hold"):
        ours.VLenUTF8().decode(b"\xff\xff\xff\x7f")


def test_registering_and_working_without_the_other_packages():
    script = """
import sys, zcodecs
assert zcodecs.numcodecs.Blosc().decode(zcodecs.numcodecs.Blosc().encode(b"abc")) == b"abc"
assert not {"zarr", "numcodecs"} & set(sys.modules)
zcodecs.numcodecs.register()
import numcodecs, zarr
codec = numcodecs.get_codec({"id": "blosc", "cname": "snappy"})
assert type(codec) is zcodecs.numcodecs.Blosc and isinstance(codec, numcodecs.abc.Codec)
array = zarr.create_array({}, shape=[1000], dtype="i4", zarr_format=2, compressors=codec)
array[:] = range(1000)
assert zarr.open_array(array.store)[:].tolist() == list(range(1000))
"""
    subprocess.run([sys.executable, "-c", script], check=True)
