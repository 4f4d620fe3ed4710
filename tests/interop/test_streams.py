"""`compress` and `decompress` beside each format's own command, and Python's libraries."""

import bz2
import gzip
import lzma
import random
import subprocess
import zlib
from pathlib import Path

import cramjam
import pytest

TEXT = b"".join(b"%d bottles of %d\n" % (n % 977, n * n % 1009) for n in range(20_000))
DATA = TEXT + random.Random(0).randbytes(70_000) + bytes(100_000)
SKIPPABLE = b"\x50\x2a\x4d\x18\x03\0\0\0abc"


def tool(line):
    return lambda data: subprocess.run([*line.split(), "-c"], input=data, capture_output=True, check=True).stdout


# Each format's peer, in both directions.
PEERS = {
    "gzip": (tool("gzip"), tool("gzip -d")),
    "zlib": (zlib.compress, zlib.decompress),
    "deflate": (lambda data: zlib.compress(data, wbits=-15), lambda data: zlib.decompress(data, -15)),
    "zstd": (tool("zstd"), tool("zstd -d")),
    "lz4-frame": (tool("lz4"), tool("lz4 -d")),
    "snappy-frame": (lambda data: bytes(cramjam.snappy.compress(data)), lambda data: bytes(cramjam.snappy.decompress(data))),
    "bz2": (tool("bzip2"), tool("bzip2 -d")),
    "xz": (tool("xz -1"), tool("xz -d")),
    "lzma-alone": (tool("xz -1 --format=lzma"), tool("xz -d --format=lzma")),
}


@pytest.fixture
def read(zcodecs):
    """Decompresses by the format's name, and if it has a magic number, by that too."""

    def read(name, stream):
        content = zcodecs("decompress", "--codec", name, "-", "-o", "-", stdin=stream)
        if name != "deflate" and stream:
            assert zcodecs("decompress", "-", "-o", "-", stdin=stream) == content
        return content

    return read


@pytest.fixture
def refuse(zcodecs):
    def refuse(stream, *arguments):
        Path("bad").write_bytes(stream)
        message = zcodecs("decompress", *arguments, "bad", "-o", "out", status=1)
        assert message.startswith("error: bad: ") and [path.name for path in Path().iterdir()] == ["bad"]
        return message

    return refuse


@pytest.mark.parametrize("name", PEERS)
@pytest.mark.parametrize("data", [b"", b"x", DATA], ids=len)
def test_both_ways(zcodecs, read, name, data):
    encode, decode = PEERS[name]
    assert decode(zcodecs("compress", "--codec", name, "-", "-o", "-", stdin=data)) == data
    assert read(name, encode(data)) == data


@pytest.mark.parametrize(
    ("name", "weak", "strong"),
    [("gzip", "gzip:0", "GZ:9"), ("zlib", "zlib:1", "zlib:level=-1"), ("deflate", "deflate:1", "deflate: 9"),
     ("lz4-frame", "lz4-frame:-9", "lz4-frame:level=12"), ("bz2", "bz2:1", "bzip2:9"), ("xz", "lzma:0", "xz:6"),
     ("lzma-alone", "lzma:0:format=2", "lzma-alone:6"), ("zstd", "zstd:-5", "zst:12")],
)  # fmt: skip
def test_levels_count(zcodecs, name, weak, strong):
    data = Path(lzma.__file__).read_bytes() + Path(subprocess.__file__).read_bytes() + Path(gzip.__file__).read_bytes() * 2
    streams = [zcodecs("compress", "--codec", codec, "-", "-o", "-", stdin=data) for codec in (weak, strong)]
    assert len(streams[0]) > len(streams[1])
    assert all(PEERS[name][1](stream) == data for stream in streams)


@pytest.mark.parametrize(
    "line",
    ["gzip -1", "gzip -9 --rsyncable", "zstd -19 --no-check", "zstd --long=27", "lz4 -9 -BD -B4", "lz4 -BX --no-frame-crc",
     "lz4 -l", "bzip2 -1", "xz -0 -C sha256", "xz -T2 -1 --block-size=50000", "xz --delta=dist=4 --lzma2=preset=0",
     "xz --x86 --lzma2=preset=0 -C none", "xz --format=lzma -6"],
)  # fmt: skip
def test_the_tools_options(zcodecs, line):
    Path("plain").write_bytes(DATA)
    # Given a file, they store its name or its size.
    Path("file").write_bytes(subprocess.check_output([*line.split(), "-c", "plain"]))
    zcodecs("decompress", "file", "-o", "back")
    assert Path("back").read_bytes() == DATA


@pytest.mark.parametrize("name", PEERS)
def test_several_members(read, name):
    parts = TEXT[:1000], b"", DATA, b"end"
    assert read(name, b"".join(map(PEERS[name][0], parts))) == b"".join(parts)


@pytest.mark.parametrize(
    ("name", "padding"),
    [("gzip", bytes(513)), ("zlib", bytes(513)), ("xz", bytes(512)), ("zstd", SKIPPABLE), ("lz4-frame", SKIPPABLE),
     ("snappy-frame", b"\xfe\x02\0\0\0\0")],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_padding(read, name, padding):
    member = PEERS[name][0](TEXT) + padding
    assert read(name, member * 2) == TEXT * 2
    if padding == SKIPPABLE:
        assert read(name, padding + member) == TEXT


@pytest.mark.parametrize("name", ["gzip", "bz2"])
def test_zeros_up_to_a_tape_block(read, name):
    stream = PEERS[name][0](TEXT)
    assert read(name, stream + bytes(-len(stream) % 10240)) == TEXT


@pytest.mark.parametrize("name", PEERS)
def test_a_cut_stream_leaves_no_file(refuse, name):
    stream = PEERS[name][0](DATA)
    for length in 1, 5, 11, len(stream) // 2, len(stream) - 1:
        assert "ends" in refuse(stream[:length], "--codec", name)
    assert "at byte" in refuse(stream + stream[:20], "--codec", name)
    assert "ends" in refuse(b"")


@pytest.mark.parametrize("name", PEERS)
def test_other_data_after_the_stream_is_not_dropped(refuse, name):
    assert "at byte" in refuse(PEERS[name][0](TEXT) + b"and a line that was appended\n", "--codec", name)


@pytest.mark.parametrize("name", sorted(PEERS.keys() - {"deflate", "lzma-alone"}))
def test_our_defaults_show_damage(zcodecs, refuse, name):
    stream = bytearray(zcodecs("compress", "--codec", name, "-", "-o", "-", stdin=random.Random(0).randbytes(5000)))
    stream[2500] ^= 1
    refuse(stream)


def test_no_verify_passes_over_a_checksum(zcodecs, refuse):
    stream = bytearray(gzip.compress(TEXT))
    stream[-8] ^= 1
    assert "CRC-32" in refuse(stream)
    assert zcodecs("decompress", "--no-verify", "bad", "-o", "-") == TEXT


def test_the_wrong_format_is_named(zcodecs, refuse, read):
    assert "starts as lz4-frame" in refuse(tool("lz4")(TEXT), "--codec", "lz4")
    assert "starts as bz2" in refuse(bz2.compress(b""), "--codec", "gzip")
    assert "magic number" in refuse(TEXT)
    assert read("gzip", zlib.compress(TEXT)) == TEXT
    for codec, words in ("snappy", "snappy-frame"), ("lz4-frame:13", "13"), ("deflate:best", "level"), ("bz2:0", "level"):
        assert words in zcodecs("compress", "--codec", codec, "bad", "-o", "out", status=2)


def test_a_large_dictionary_of_xz_needs_consent(zcodecs, refuse):
    stream = bytearray(lzma.compress(TEXT, lzma.FORMAT_ALONE, preset=0))
    stream[1:5] = (192 << 20).to_bytes(4, "little")
    assert "--long 28" in refuse(stream)
    assert zcodecs("decompress", "--long", 28, "bad", "-o", "-") == TEXT
