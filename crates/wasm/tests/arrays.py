"""Writes arrays with zarr-python for the tests to read, or checks the arrays that they wrote.

Usage: arrays.py write FOLDER | arrays.py check FOLDER
"""

import json
import sys
import warnings
from pathlib import Path

import numcodecs
import numpy as np
import zarr
from numcodecs.pcodec import PCodec
from zarr.codecs import BloscCodec, BytesCodec, Crc32cCodec, GzipCodec, TransposeCodec, ZstdCodec
from zarr.codecs import numcodecs as extra

warnings.simplefilter("ignore")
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
    "v2-lz4-fortran": (RAMP.astype(">f4"), {"compressors": numcodecs.LZ4(), "order": "F"}),
    "v2-zlib-delta": (RAMP.astype("i2"), {"filters": numcodecs.Delta("<i2"), "compressors": numcodecs.Zlib()}),
    "v2-pcodec": (RAMP.astype("i4"), {"compressors": PCodec()}),
}


def write(folder):
    for name, (values, settings) in ARRAYS.items():
        zarr_format = 2 if name.startswith("v2") else 3
        zarr.create_array(folder / name, data=values, chunks=CHUNKS, zarr_format=zarr_format, **settings)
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
        np.testing.assert_array_equal(zarr.open_array(path)[...], ARRAYS[path.name][0], path.name)
        print(path.name)


{"write": write, "check": check}[sys.argv[1]](Path(sys.argv[2]))
