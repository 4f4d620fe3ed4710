"""zcodecs.zstd, beside libzstd (through numcodecs)."""

import pickle

import numcodecs
import numpy as np
import pytest

from zcodecs import CodecError, zstd

LIBZSTD = numcodecs.Zstd(3)
DATA = np.random.default_rng(0).integers(0, 9, 300_000, dtype="u1").tobytes()


def test_the_frames_of_hello_world():
    tail = "59 00 00 68 65 6c 6c 6f 20 77 6f 72 6c 64 68 69 1e b2"
    assert zstd.compress("hello world").hex(" ") == f"28 b5 2f fd 24 0b {tail}"
    encoder = zstd.ZstdEncoder()
    assert encoder.write("hello world") == 11
    assert encoder.finish().hex(" ") == f"28 b5 2f fd 04 00 {tail}"
    with pytest.raises(ValueError, match="finished"):
        encoder.write("more")
    assert zstd.ZstdDecoder(zstd.compress("héllo")).read_as_string() == "héllo"


@pytest.mark.parametrize("level", [-8, 0, 4, 19])
def test_libzstd_reads_each_frame(level):
    encoder = zstd.ZstdEncoder(level)
    encoder.write_all(DATA[:1000])
    encoder.flush()
    assert encoder.write(np.frombuffer(DATA[1000:], "u4")) == len(DATA) - 1000
    first = encoder.reset()
    encoder.write("é")
    assert [LIBZSTD.decode(frame) for frame in (first, encoder.close(), zstd.compress(DATA, level))] == [DATA, "é".encode(), DATA]


def test_long_distance_matching_and_the_window():
    noise = np.random.default_rng(1).bytes(3 << 20)
    encoder = zstd.ZstdEncoder(1, 24, True)
    encoder.write(noise * 2)
    frame = encoder.finish()
    assert len(frame) < 1.01 * len(noise)
    assert LIBZSTD.decode(frame) == noise * 2
    with pytest.raises(CodecError, match="window"):
        zstd.ZstdDecoder(frame, window_limit=1 << 20).read(1)
    with pytest.raises(ValueError, match="window_log"):
        zstd.ZstdEncoder(window_log=9)


def test_reading_frames_of_libzstd():
    stream = LIBZSTD.encode(DATA) + b"\x50\x2a\x4d\x18\2\0\0\0??" + LIBZSTD.encode(b"end")
    assert zstd.decompress(stream) == DATA + b"end"
    decoder = zstd.ZstdDecoder(stream)
    assert [decoder.read(10), decoder.read_exact(200_000), decoder.read_all(), decoder.read(1 << 60)] == [
        DATA[:10], DATA[10:200_010], DATA[200_010:] + b"end", b"",
    ]  # fmt: skip
    decoder.reset(LIBZSTD.encode(b"abc"))
    with pytest.raises(EOFError):
        decoder.read_exact(4)
    decoder.reset(stream[:-1])
    with pytest.raises(CodecError):
        decoder.read_all()
    decoder.close()
    assert decoder.read_all() == b""


def test_streams_pickle_in_the_middle():
    encoder = zstd.ZstdEncoder(3)
    encoder.write(DATA[:200_000])
    for copy in (pickle.loads(pickle.dumps(encoder)), encoder):
        copy.write(DATA[200_000:])
        assert LIBZSTD.decode(copy.finish()) == DATA
    decoder = zstd.ZstdDecoder(LIBZSTD.encode(DATA))
    decoder.read(150_000)
    assert pickle.loads(pickle.dumps(decoder)).read_all() == decoder.read_all() == DATA[150_000:]
