"""The command beside zarr-python, NumPy and the `zstd` command."""

import json
import subprocess
from pathlib import Path

import numcodecs
import numpy as np
import pytest
import zarr

SAMPLE = Path(__file__).parents[2] / "examples" / "air_temperature.zarr"
TEXT = b"".join(b"%d bottles of %d\n" % (n % 977, n * n % 1009) for n in range(30_000))

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize(
    "codecs",
    ["zstd:19", "blosc:zstd:3:bitshuffle", "transpose:2x0x1,bytes:big,gzip,crc32c", "shard:8x10x10,shuffle,lz4",
     "shard:24x37x49,shard:1x37x7,zstd", "pcodec", "shuffle,lzma:1", "bz2,fletcher32"],
)  # fmt: skip
def test_zarr_python_reads_the_recoded_sample(zcodecs, codecs):
    zcodecs("recode", SAMPLE, "new", "--codecs", codecs)
    old, new = zarr.open_array(SAMPLE), zarr.open_array("new")
    assert old[...].tobytes() == new[...].tobytes()
    assert (new.attrs.asdict(), new.metadata.dimension_names) == (old.attrs.asdict(), old.metadata.dimension_names)


def test_a_v2_group_becomes_v3(zcodecs):
    root = zarr.open_group("old", mode="w", zarr_format=2, attributes={"title": "ü", "missing": float("nan")})
    arrays = {
        "a/floats": np.arange(35, dtype=">f4").reshape(5, 7),
        "a/b/words": np.array(["x", "", "東京"], np.dtypes.StringDType()),
        "fixed": np.array([b"ab", b"c"]),
        "times": np.array(["2001-02-03", "NaT"], "M8[s]"),
        "records": np.array([(1, 2.5)], [("id", "u1"), ("x", "<f8")]),
    }
    for name, data in arrays.items():
        names = {"_ARRAY_DIMENSIONS": list("yx"[: data.ndim])}
        root.create_array(name, data=data, chunks=(2,) * data.ndim, order="F", attributes=names)
    zcodecs("recode", "old", "new", "--codecs", "blosc")
    new = zarr.open_group("new", zarr_format=3)
    assert new.attrs["title"] == "ü" and np.isnan(new.attrs["missing"])
    assert new["a/floats"].metadata.dimension_names == ("y", "x")
    for name, data in arrays.items():
        assert new[name][...].tolist() == data.tolist(), name


@pytest.mark.parametrize("dtype", ["?", ">i2", "<c8", "<M8[10ms]", "S3", ">U2", [("it's (\"A\")", ">i4"), ("é", "<f4", (2,))]])
@pytest.mark.parametrize("order", ["C", "F"])
def test_npy_files_go_both_ways(zcodecs, dtype, order):
    data = np.asarray((np.arange(210).reshape(5, 6, 7) % 50).astype(dtype), order=order)
    np.save("in.npy", data)
    zcodecs("write", "in.npy", "array", "--chunks", "2,4,3")
    zcodecs("read", "array", "--region", "1:4,:,2", "-o", "out.npy")
    assert np.array_equal(np.load("out.npy"), data[1:4, :, 2:3])


def test_memory_follows_the_chunk(zcodecs):
    """Each chunk spans the first axis, so even one row of the 192 MB array touches every chunk."""
    data = np.add.outer(np.arange(4000, dtype="u4"), np.arange(12_000, dtype="u4") % 7)
    np.save("in.npy", data)
    limited = {"prefix": ["prlimit", f"--data={96 << 20}"]}
    zcodecs("write", "in.npy", "tall", "--chunks", "4000,64", "--codecs", "blosc", "--threads", 2, **limited)
    zcodecs("recode", "tall", "square", "--chunks", "512,512", "--threads", 2, **limited)
    zcodecs("read", "tall", "-o", "out.npy", "--threads", 2, **limited)
    assert np.array_equal(np.load("out.npy"), data)
    for array in ("tall", "square"):
        assert zcodecs("read", array, "-o", "-", "--threads", 2, **limited) == data.tobytes()


@pytest.mark.parametrize("name", ["blosc", "bz2", "crc32", "gzip", "lz4", "lzma", "shuffle", "zlib", "zstd"])
def test_plain_files_agree_with_numcodecs(zcodecs, name):
    codec, data = numcodecs.get_codec({"id": name}), TEXT[:100_000]
    arguments = ("--codec", json.dumps(codec.get_config()), "-", "-o", "-")
    assert bytes(codec.decode(zcodecs("compress", *arguments, stdin=data))) == data
    assert zcodecs("decompress", *arguments, stdin=bytes(codec.encode(data))) == data


def zstd(*arguments, stdin):
    return subprocess.run(["zstd", "-c", *arguments], input=stdin, capture_output=True, check=True).stdout


@pytest.mark.parametrize("level", range(-8, 23))
def test_the_zstd_command_agrees_at_every_level(zcodecs, level):
    theirs = ["--ultra", f"--fast={-level}" if level < 0 else f"-{level}", f"--stream-size={len(TEXT)}"]
    for long in ([], ["--long=27"]):
        ours = zcodecs("compress", "--codec", f"zstd:{level}:true", "-", "-o", "-", *long, stdin=TEXT)
        assert zstd("-d", stdin=ours) == TEXT
        assert zcodecs("decompress", "--codec", "zstd", "-", "-o", "-", stdin=zstd(*theirs, *long, stdin=TEXT)) == TEXT


def test_long_distance_matching_finds_far_repeats(zcodecs):
    data = np.random.default_rng(0).bytes(40 << 20) * 3
    limited = {"prefix": ["prlimit", f"--data={200 << 20}"]}
    ours = zcodecs("compress", "--codec", "zstd:1", "--long", 27, "-", "-o", "-", stdin=data, **limited)
    assert len(ours) < 41 << 20
    assert zstd("-d", stdin=ours) == data
    theirs = zstd("-1", "--long=27", stdin=data)
    assert zcodecs("decompress", "--codec", "zstd", "-", "-o", "-", stdin=theirs, **limited) == data
