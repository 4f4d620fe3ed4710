"""Writes arrays with zarr-python for the tests to read, or checks the arrays that they wrote.

Usage: arrays.py write FOLDER | arrays.py check FOLDER
"""

import base64
import itertools
import json
import sys
import warnings
from pathlib import Path

import archives
import numcodecs
import numpy as np
import zarr
from numcodecs.pcodec import PCodec
from own_codecs import Json, Scale, Xor, XorV2
from zarr.codecs import BloscCodec, BytesCodec, Crc32cCodec, GzipCodec, TransposeCodec, ZstdCodec
from zarr.codecs import numcodecs as extra

warnings.simplefilter("ignore")
zarr.config.set({"array.rectilinear_chunks": True})
SHAPE, CHUNKS = (3, 21, 34), (2, 8, 16)
RAMP = (np.arange(np.prod(SHAPE)) * 7 % 1009).reshape(SHAPE)
MARKUP = "<img src=x onerror=alert(1)>"
TRANSPOSE = TransposeCodec(order=(2, 0, 1))

# name: (values, settings)
ARRAYS = {
    **{
        f"blosc-{cname}": (RAMP.astype("f4"), {"compressors": BloscCodec(cname=cname, shuffle=shuffle)})
        for cname, shuffle in [
            ("blosclz", "shuffle"),
            ("lz4", "bitshuffle"),
            ("lz4hc", "noshuffle"),
            ("zlib", "shuffle"),
            ("zstd", "bitshuffle"),
        ]
    },
    "zstd-crc32c": (RAMP.astype("i8"), {"compressors": [ZstdCodec(checksum=True), Crc32cCodec()]}),
    "gzip-big": (RAMP.astype("i2"), {"serializer": BytesCodec(endian="big"), "compressors": GzipCodec()}),
    "sharded": (RAMP.astype("u2"), {"shards": (2, 16, 32)}),
    "bz2-adler32": (RAMP.astype("u4"), {"compressors": [extra.BZ2(), extra.Adler32()]}),
    "shuffle-lzma": (RAMP.astype("f8"), {"compressors": [extra.Shuffle(elementsize=8), extra.LZMA()]}),
    "pcodec": (RAMP.astype("f4"), {"serializer": extra.PCodec(), "compressors": None}),
    "transpose-zfp": (RAMP.astype("f8"), {"filters": TRANSPOSE, "serializer": extra.ZFPY()}),
    "transpose-delta": (RAMP.astype("i4"), {"filters": [TRANSPOSE, extra.Delta(dtype="<i4")]}),
    "bitround-transpose": (RAMP.astype("f4"), {"filters": [extra.BitRound(keepbits=12), TRANSPOSE]}),
    "astype": (RAMP.astype("f8"), {"filters": extra.AsType(encode_dtype="<u2", decode_dtype="<f8")}),
    "strings": (np.char.add("\ufeffé", RAMP.astype(str)).astype(np.dtypes.StringDType()), {}),
    "zlib-strings": (np.char.add("é", RAMP.astype(str)).astype(np.dtypes.StringDType()), {"compressors": extra.Zlib()}),
    "v2-lz4-fortran": (RAMP.astype(">f4"), {"compressors": numcodecs.LZ4(), "order": "F"}),
    "v2-zlib-delta": (RAMP.astype("i2"), {"filters": numcodecs.Delta("<i2"), "compressors": numcodecs.Zlib()}),
    "v2-pcodec": (RAMP.astype("i4"), {"compressors": PCodec()}),
    "astype-big": (
        RAMP.astype("f8"),
        {"filters": extra.AsType(encode_dtype="<u2", decode_dtype="<f8"), "serializer": BytesCodec(endian="big")},
    ),
    "v2-astype-byte": ((RAMP % 200).astype(">i4"), {"filters": numcodecs.AsType("|u1", ">i4")}),
    "v2-from-byte": ((RAMP % 200).astype("u1"), {"filters": numcodecs.AsType(">i4", "|u1")}),
    "raw": (RAMP.astype("i4"), {"filters": TRANSPOSE, "serializer": BytesCodec(endian="big"), "compressors": None}),
    "gzip-crc32c": (RAMP.astype("f4"), {"compressors": [GzipCodec(), Crc32cCodec()]}),
    "v2-shuffle-zlib": (RAMP.astype("f8"), {"filters": numcodecs.Shuffle(4), "compressors": numcodecs.Zlib()}),
    "v2-bitround-gzip": (RAMP.astype("f4"), {"filters": numcodecs.BitRound(12), "compressors": numcodecs.GZip()}),
    **archives.arrays(RAMP, CHUNKS),
    "v2-delta-swapped": (RAMP.astype("<i4"), {"filters": numcodecs.Delta(">i4")}),
}
for (own, a), (stored, b) in itertools.product({"little": "<", "big": ">"}.items(), repeat=2):
    ARRAYS |= {
        f"v2-astype-{own}-{stored}": (RAMP.astype(f"{a}f8"), {"filters": numcodecs.AsType(f"{b}i2", f"{a}f8")}),
        f"v2-delta-{own}-{stored}": (
            RAMP.astype(f"{a}i4"),
            {"filters": [numcodecs.Delta(f"{a}i4", f"{b}i2"), numcodecs.Shuffle(2)], "order": "F"},
        ),
        f"v2-quantize-{own}-{stored}": (
            RAMP.astype(f"{a}f8"),
            {"filters": numcodecs.Quantize(1, f"{a}f8", f"{b}f4"), "compressors": None},
        ),
        f"v2-two-filters-{own}-{stored}": (
            RAMP.astype(f"{a}f4"),
            {"filters": [numcodecs.AsType(f"{b}i4", f"{a}f4"), numcodecs.Delta(f"{b}i4", f"{a}i2")]},
        ),
    }

# zarrita does not read these, or they serve other tests.
OTHERS = {
    **{name: ARRAYS.pop(name) for name in [f"v2-{id}-big-little" for id in ("astype", "delta", "quantize")]},
    "rectilinear": (RAMP.astype("i4"), {"chunks": [[1, 2], [4, 4, 4, 9], [20, 1, 13]]}),
    "rectilinear-shards": (RAMP.astype("f4"), {"chunks": (1, 3, 2), "shards": [[2, 1], [6, 15], [4, 20, 10]]}),
    "sharded-blosc": (RAMP.astype("u2"), {"shards": (2, 16, 32), "compressors": BloscCodec()}),
    "unsure-astype": (
        RAMP.astype(">f8"),
        {
            "filters": extra.AsType(encode_dtype="<u2", decode_dtype=">f8"),
            "serializer": BytesCodec(endian="big"),
            "compressors": None,
        },
    ),
    "v2-unsure-order": (RAMP.astype(">i4"), {"filters": numcodecs.Delta("<i4")}),
    "v2-shuffle-delta": (RAMP.astype("i2"), {"filters": [numcodecs.Shuffle(2), numcodecs.Delta("<i2")]}),
    "own-compressor": (RAMP.astype("u2"), {"compressors": [ZstdCodec(), Xor(90)], "shards": (2, 16, 32)}),
    "own-filter": (RAMP.astype("f8"), {"filters": [TRANSPOSE, Scale(4)]}),
    "own-serializer": (RAMP.astype("i4"), {"filters": TRANSPOSE, "serializer": Json(), "shards": (2, 16, 32)}),
    "own-strings": (ARRAYS["strings"][0], {"compressors": Xor(1)}),
    "v2-own": (RAMP.astype(">u2"), {"filters": XorV2(90), "compressors": numcodecs.Zlib()}),
}
TYPES = [
    *[("?", True), ("i1", -128), ("u8", 2**64 - 1), ("i8", -(2**63) + 1), ("c8", complex(np.nan, -1.5))],
    *[("f2", -6e-8), ("f2", 65504), ("f2", np.nan), ("f4", 9.96921e36), ("f4", -np.inf), ("f8", -0.0), ("f8", 1e20)],
    *[("M8[10us]", np.datetime64("NaT", "10us")), ("m8[D]", 3), ("U2", "é𝄞"), ("S3", b"a\xff")],
]
LENGTHS = []


class Counting(zarr.storage.WrapperStore):
    """Notes the length of each reply in `LENGTHS`."""

    async def get(self, key, prototype, byte_range=None):
        reply = await super().get(key, prototype, byte_range)
        LENGTHS.append(len(reply or b""))
        return reply

    # Its own joining of ranges then ends in `get`, as it does over HTTP.
    get_ranges = zarr.abc.store.Store.get_ranges


def write_series(folder):
    """Ten shards along time, and what zarr-python fetches for the series at one place."""
    values = np.random.default_rng(1).integers(1 << 12, size=(320, 48, 48), dtype="u2")
    zarr.create_array(folder / "series", data=values, chunks=(4, 12, 12), shards=(32, 48, 48))
    array = zarr.open_array(Counting(zarr.storage.LocalStore(folder / "series", read_only=True)), mode="r")
    LENGTHS.clear()
    series = array[:, 17, 30].tolist()
    (folder / "series.json").write_text(json.dumps({"values": series, "lengths": LENGTHS}))


def write_groups(folder):
    for zarr_format, is_consolidated in itertools.product((2, 3), (False, True)):
        path = folder / f"group-v{zarr_format}{'-consolidated' * is_consolidated}"
        root = zarr.create_group(path, zarr_format=zarr_format, attributes={"title": MARKUP, "id": 2**63 + 1})
        attributes, names = {"units": "K", "missing_value": np.nan}, ["z", "y", "x"]
        naming = {"dimension_names": names} if zarr_format == 3 else {}
        attributes |= {} if naming else {"_ARRAY_DIMENSIONS": names}
        root.create_array("air", data=RAMP.astype("f4"), chunks=CHUNKS, attributes=attributes, **naming)
        root.create_group("more", attributes={"level": 1}).create_array("50% #é?", data=np.arange(3, dtype="u1"))
        if is_consolidated:
            zarr.consolidate_metadata(path)


def write_survey(folder):
    """What the page shows in different ways, with xarray's conventions."""
    root = zarr.create_group(folder / "survey")

    def add(name, values, axes, **attributes):
        root.create_array(name, data=values, dimension_names=axes.split(), attributes=attributes)

    heights = np.arange(24, dtype="f4").reshape(2, 3, 4) / np.float32(10)
    heights[0, 1, :2] = np.nan, 9.96921e36
    fill_value = base64.b64encode(np.float64(heights[0, 1, 1]).tobytes()).decode()
    add("height", heights, "time lat lon", _FillValue=fill_value, units=MARKUP)
    add("time", np.array([0, 36]), "time", units="hours since 2001-02-03 00:00:00")
    add("lat", np.array([-10.5, 0, 10.5]), "lat")
    add("photo", np.array([[[255, 0, 0], [0, 0, 200]]] * 2, "u1"), "row column band")
    add("moments", np.array(["2020-01-02T03:04:05.000000006", "NaT", "1969-12-31"], "M8[ns]"), "n")
    add("more/names", np.array([MARKUP, "é"], np.dtypes.StringDType()), "n")
    add("more/codes", np.array([["a", "𝄞c"], ["", "d"]], "U2"), "n m")
    zarr.consolidate_metadata(folder / "survey")


def write_types(folder):
    """Each type in each format and byte order, with one chunk stored and one left to the fill value."""
    expected = {}
    for (dtype, fill_value), (zarr_format, order) in itertools.product(TYPES, [(2, "<"), (2, ">"), (3, "<")]):
        name, dtype = f"types/{len(expected)}", np.dtype(dtype).newbyteorder(order)
        array = zarr.create_array(
            folder / name, shape=(4,), chunks=(2,), dtype=dtype, fill_value=fill_value, zarr_format=zarr_format
        )
        array[:2] = np.array([1, 0]).astype(dtype)
        expected[name] = array[:].astype(dtype.newbyteorder("<")).tobytes().hex()
    (folder / "types.json").write_text(json.dumps(expected))
    zarr.create_array(folder / "halves", data=np.array([1.5, -65504, 6e-8], "f2"))


def write(folder):
    for name, (values, settings) in (ARRAYS | OTHERS).items():
        settings = {"chunks": CHUNKS, "zarr_format": 2 if name.startswith("v2") else 3, **settings}
        zarr.create_array(folder / name, shape=SHAPE, dtype=values.dtype, **settings)[...] = values
    write_series(folder)
    write_groups(folder)
    write_survey(folder)
    write_types(folder)
    archives.write_by_hand(folder, RAMP)
    expected = {name: values.ravel().tolist() for name, (values, _) in ARRAYS.items()}
    (folder / "expected.json").write_text(json.dumps(expected))

    zarr.create_array(folder / "sparse", shape=(4, 4), chunks=(2, 2), dtype="i2", fill_value=-7)[0, 0] = 1
    zarr.create_array(folder / "scalar", shape=(), dtype="f8")[()] = 2.5
    z, y, x = np.ogrid[:4, :160, :240]
    zarr.create_array(
        folder / "waves",
        data=(1000 + 900 * np.cos(np.hypot(x - 60 * z, y - 80) / 7)).astype("u2"),
        chunks=(1, 40, 60),
        shards=(4, 160, 240),
        dimension_names=[MARKUP, "y", "x"],
        attributes={"title": MARKUP},
    )


def check(folder):
    for path in folder.iterdir():
        np.testing.assert_array_equal(zarr.open_array(path)[...], (ARRAYS | OTHERS)[path.name][0], path.name)
        print(path.name)


{"write": write, "check": check}[sys.argv[1]](Path(sys.argv[2]))
