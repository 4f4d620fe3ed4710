"""`open` for every format, beside the standard library's modules and other libraries."""

import bz2
import gzip
import io
import lzma
import os
import pickle
import random
import tarfile
import tracemalloc
import zlib
from concurrent.futures import ThreadPoolExecutor

import cramjam
import numpy as np
import pytest
import pyzstd

import zcodecs

TEXT = "".join(f"{n % 977} Fläschchen, {n * n % 1009} 本\n" for n in range(12_000))
DATA = TEXT.encode() + random.Random(0).randbytes(140_000)


def each_zlib_stream(stream):
    decoder = zlib.decompressobj()
    content = decoder.decompress(stream)
    assert decoder.eof
    return content + (each_zlib_stream(decoder.unused_data) if decoder.unused_data else b"")


def of_cramjam(module):
    return lambda data: bytes(module.compress(data)), lambda stream: bytes(module.decompress(stream))


PEERS = {
    "gzip": (gzip.compress, gzip.decompress),
    "zlib": (zlib.compress, each_zlib_stream),
    "zstd": (pyzstd.compress, pyzstd.decompress),
    "lz4": of_cramjam(cramjam.lz4),
    "snappy": of_cramjam(cramjam.snappy),
    "bz2": (bz2.compress, bz2.decompress),
    "lzma": (lambda data: lzma.compress(data, preset=0), lzma.decompress),
}
every_format = pytest.mark.parametrize("name", PEERS)


def opener(name):
    return getattr(zcodecs, name).open


@pytest.fixture
def path(tmp_path):
    return tmp_path / "file"


@every_format
@pytest.mark.parametrize("data", [b"", DATA], ids=len)
def test_both_ways(name, data, path):
    encode, decode = PEERS[name]
    with opener(name)(path, "w") as file:
        assert file.write(data[:7]) + file.write(bytearray(data[7:])) == len(data) == file.tell()
    assert decode(path.read_bytes()) == data
    path.write_bytes(encode(data) + encode(b"more"))
    for open_, place in (opener(name), str(path)), (zcodecs.open, os.fsencode(path)):
        with open_(place) as file:
            assert (file.read(), file.read(), file.name) == (data + b"more", b"", place)


@every_format
def test_append_and_exclusive(name, path):
    with opener(name)(path, "xb") as file:
        file.write(b"one\n")
    first = path.read_bytes()
    with pytest.raises(FileExistsError):
        opener(name)(path, "x")
    with opener(name)(path, "at") as file:
        print("two", file=file)
    assert path.read_bytes().startswith(first) and PEERS[name][1](path.read_bytes()[len(first) :]) == b"two\n"
    with opener(name)(path) as file:
        assert list(file) == [b"one\n", b"two\n"]


@pytest.mark.parametrize("module", [gzip, bz2, lzma], ids=lambda module: module.__name__)
@pytest.mark.parametrize("text", [{"encoding": "utf-16-le", "newline": "\r\n"}, {"encoding": "latin-1", "errors": "replace"}])
def test_text_is_the_standard_librarys(module, text):
    def lines(write_with, read_with):
        with write_with(stored := io.BytesIO(), "wt", **text) as file:
            file.writelines([TEXT[:5000], "a\r\nb\rc"])
        with read_with(io.BytesIO(stored.getvalue()), "rt", **text) as file:
            first, place, rest = file.readline(), file.tell(), list(file)
            file.seek(place)
            return module.decompress(stored.getvalue()), first, rest, file.read()

    ours = opener(module.__name__)
    assert lines(ours, module.open) == lines(module.open, ours) == lines(module.open, module.open)


@every_format
def test_reads_and_seeks_follow_gzips(name):
    def into(file, length):
        return file.readinto(buffer := bytearray(length)), buffer

    calls = [
        lambda file, n: file.read(n // 3), lambda file, n: file.readline(), lambda file, n: file.readline(n % 9),
        lambda file, n: file.seek(n), lambda file, n: file.seek(n // 4 - 50_000, 1), lambda file, n: file.seek(-n, 2),
        lambda file, n: file.peek(1)[:1], lambda file, n: file.read1(1), lambda file, n: into(file, n % 999),
    ]  # fmt: skip
    # The stream starts in the middle of its file.
    stored = io.BytesIO(b"header" + PEERS[name][0](DATA[:1000]) + PEERS[name][0](DATA[1000:]))
    stored.seek(6)
    rng = random.Random(1)
    with opener(name)(stored) as ours, gzip.open(io.BytesIO(gzip.compress(DATA, 1))) as theirs:
        for _ in range(60):
            call, n = rng.choice(calls), rng.randrange(len(DATA) + 50_000)
            assert (call(ours, n), ours.tell()) == (call(theirs, n), theirs.tell())
    assert ours.closed and not stored.closed


def test_a_writer_seeks_forward_and_takes_any_buffer():
    values = np.arange(12, dtype=">f4").reshape(3, 4)
    with zcodecs.gzip.open(stored := io.BytesIO(), "wb") as file:
        assert [file.write(view) for view in (values, values.T, values[:0], values[1, 1])] == [48, 48, 0, 4]
        assert (file.seek(100_000), file.seek(5, 1)) == (100_000, 100_005)
        for error, call in (OSError, lambda: file.seek(0)), (OSError, file.read), (TypeError, lambda: file.write("text")):
            with pytest.raises(error):
                call()
    for call in file.flush, file.tell, lambda: file.write(b""):
        with pytest.raises(ValueError, match="closed"):
            call()
    file.close()
    expected = values.tobytes() + values.T.tobytes() + values[1, 1].tobytes()
    assert gzip.decompress(stored.getvalue()) == expected.ljust(100_005, b"\0")


@every_format
def test_a_flushed_line_crosses_a_pipe(name):
    reading, writing = os.pipe()
    # A reader that waited for more would get an error, not hang.
    os.set_blocking(reading, False)
    with open(reading, "rb") as source, open(writing, "wb") as sink, opener(name)(sink, "wb") as writer:
        reader = opener(name)(source)
        for line in b"first\n", b"second\n":
            writer.write(line)
            writer.flush()
            assert reader.readline() == line


def test_zlib_reads_what_is_flushed():
    with zcodecs.gzip.open(stored := io.BytesIO(), "wt", encoding="utf-8") as file:
        print(TEXT, file=file, end="", flush=True)
        assert zlib.decompressobj(31).decompress(stored.getvalue()) == TEXT.encode()


@every_format
def test_a_cut_stream_raises_every_time(name):
    stream = PEERS[name][0](DATA)
    for length in 3, len(stream) // 2, len(stream) - 1:
        for open_ in opener(name), zcodecs.open:
            file = open_(io.BytesIO(stream[:length]))
            for read in file.readlines, file.read, lambda file=file: file.seek(0, 2):
                with pytest.raises(EOFError, match="at byte"):
                    read()


@every_format
def test_damage_and_other_data_raise(name):
    with opener(name)(stored := io.BytesIO(), "w") as file:
        file.write(DATA[-5000:])
    stream = stored.getvalue()
    for bad in stream[:2500] + bytes([stream[2500] ^ 1]) + stream[2501:], b"\x07 this is not compressed":
        file = opener(name)(io.BytesIO(bad))
        for _ in range(2):
            with pytest.raises(OSError, match="at byte") as raised:
                file.read()
        copy = pickle.loads(pickle.dumps(raised.value))
        assert isinstance(copy, zcodecs.CodecError) and str(copy) == str(raised.value)
    with pytest.raises(zcodecs.CodecError):
        opener(name)(io.BytesIO(stream + b"a line that was appended")).read()


@every_format
def test_limits(name):
    stream = PEERS[name][0](bytes(300_000)) * 2
    assert opener(name)(io.BytesIO(stream), output_limit=600_000).seek(0, 2) == 600_000
    with pytest.raises(zcodecs.CodecError, match="599999"):
        opener(name)(io.BytesIO(stream), output_limit=599_999).read()
    if name in ("zstd", "lzma"):
        with pytest.raises(zcodecs.CodecError, match="window_limit"):
            opener(name)(io.BytesIO(stream), window_limit=100_000).read()


def test_only_reading_everything_is_held_to_decoded_bytes():
    stream, before = gzip.compress(bytes(1 << 20), 1) * 32, zcodecs.limits()
    zcodecs.set_limits(decoded_bytes=1 << 20)
    tracemalloc.start()
    try:
        with pytest.raises(zcodecs.CodecError, match="decoded_bytes"):
            zcodecs.open(io.BytesIO(stream)).read()
        file = zcodecs.open(io.BytesIO(stream))
        assert sum(map(len, iter(lambda: file.read(50_000), b""))) == 32 << 20
        assert tracemalloc.get_traced_memory()[1] < 4 << 20
    finally:
        tracemalloc.stop()
        zcodecs.set_limits(**before)


@pytest.mark.parametrize(
    "settings",
    [{"check": lzma.CHECK_SHA256, "preset": 1 | lzma.PRESET_EXTREME}, {"format": lzma.FORMAT_ALONE, "preset": 0},
     {"filters": [{"id": lzma.FILTER_X86}, {"id": lzma.FILTER_LZMA2, "preset": 0}]},
     {"format": lzma.FORMAT_RAW, "filters": [{"id": lzma.FILTER_ARM}, {"id": lzma.FILTER_LZMA2, "preset": 0}]}],
)  # fmt: skip
def test_lzmas_settings(settings):
    reading = settings if settings.get("format") == lzma.FORMAT_RAW else {}
    with zcodecs.lzma.open(stored := io.BytesIO(), "wt", encoding="utf-8", **settings) as file:
        print(TEXT[:9000], file=file, flush=True)
    decoder = lzma.LZMADecompressor(**reading)
    assert decoder.decompress(stored.getvalue()).decode() == TEXT[:9000] + "\n" and decoder.eof
    assert decoder.check == settings.get("check", lzma.CHECK_NONE if "format" in settings else lzma.CHECK_CRC64)
    assert zcodecs.lzma.open(io.BytesIO(lzma.compress(DATA[:9000], **settings)), **reading).read() == DATA[:9000]


def test_the_format_follows_from_the_suffix_or_the_name(tmp_path):
    for suffix, name in (".GZ", "gzip"), (".tar.zst", "zstd"), (".lz4", "lz4"), (".sz", "snappy"), (".lzma", "lzma"):
        with zcodecs.open(path := tmp_path / f"a{suffix}", "wt") as file:
            file.write("text")
        assert PEERS[name][1](path.read_bytes()) == b"text" == zcodecs.open(path, format=name.upper()).read()
    with zcodecs.open(stored := io.BytesIO(), "w", format="deflate", level=0) as file:
        file.write(bytes(100))
    assert zlib.decompress(stored.getvalue(), -15) == bytes(100) and stored.tell() > 100


@pytest.mark.parametrize(
    "wrong",
    [{"mode": "w+"}, {"mode": "wtb"}, {"mode": "rw"}, {"level": 10}, {"format": "rar"}, {"format": None}, {"encoding": "utf-8"},
     {"mode": "wt", "encoding": "nothing"}, {"mode": "wt", "newline": "x"}, {"levle": 1}],
    ids=str,
)  # fmt: skip
def test_a_wrong_call_leaves_the_file(path, wrong):
    path.write_bytes(b"precious")
    with pytest.raises((ValueError, LookupError, TypeError)):
        zcodecs.open(path, **{"mode": "w", "format": "gzip"} | wrong)
    assert path.read_bytes() == b"precious"


class Narrow(io.RawIOBase):
    """Moves seven bytes at a time, cannot seek, and fails one write."""

    def __init__(self, content=b"", fails_at=None):
        self.stored, self.fails_at = io.BytesIO(content), fails_at

    def readinto(self, buffer):
        return self.stored.readinto(memoryview(buffer)[:7])

    def write(self, data):
        if self.fails_at is not None and self.stored.tell() >= self.fails_at:
            self.fails_at = None
            raise OSError("the disk is full")
        return self.stored.write(data[:7])


@every_format
def test_short_reads_and_writes(name):
    with opener(name)(sink := Narrow(), "w") as file:
        file.write(DATA[:3000])
    file = zcodecs.open(Narrow(sink.stored.getvalue()))
    assert (file.seek(1000), file.read()) == (1000, DATA[1000:3000])


def test_a_stream_does_not_go_on_past_a_failed_write():
    with zcodecs.snappy.open(sink := Narrow(fails_at=100), "w") as file:
        with pytest.raises(OSError, match="full"):
            file.write(DATA)
        with pytest.raises(OSError, match="earlier"):
            file.write(DATA)
    with pytest.raises(EOFError):
        zcodecs.open(io.BytesIO(sink.stored.getvalue())).read()


def test_a_writer_that_is_forgotten_ends_its_stream(path):
    zcodecs.gzip.open(path, "w").write(DATA)
    assert gzip.decompress(path.read_bytes()) == DATA


def test_threads_share_a_writer():
    lines = [b"%d" % n * 5000 + b"\n" for n in range(100)]
    with zcodecs.gzip.open(stored := io.BytesIO(), "w", 1) as file, ThreadPoolExecutor(4) as pool:
        list(pool.map(file.write, lines))
    assert sorted(gzip.decompress(stored.getvalue()).splitlines(keepends=True)) == sorted(lines)


def test_tarfile_and_numpy(tmp_path):
    values = np.arange(50_000).reshape(100, -1)
    with zcodecs.open(tmp_path / "a.npy.lz4", "w") as file:
        np.save(file, values)
    with zcodecs.open(tmp_path / "a.npy.lz4") as file:
        assert np.array_equal(np.load(file), values)
    with zcodecs.open(tmp_path / "a.tgz", "w") as file, tarfile.open(fileobj=file, mode="w") as archive:
        archive.add(tmp_path / "a.npy.lz4", "member")
    with zcodecs.open(tmp_path / "a.tgz") as file, tarfile.open(fileobj=file) as ours, tarfile.open(file.name) as theirs:
        content = (tmp_path / "a.npy.lz4").read_bytes()
        assert ours.extractfile("member").read() == theirs.extractfile("member").read() == content
