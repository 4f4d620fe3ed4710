"""How `arrays` and `streams` were made: `python write_arrays.py PATH_OF_THE_COMMAND`, with the command of release 0.2.

They have what is new in that release, and the expected values come from NumPy. Do not run this again: a later encoder may
write other bytes.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
SHAPE = [24, 32]
ROWS, COLUMNS = np.indices(SHAPE)
NUMBERS = ROWS * 7 + COLUMNS * COLUMNS // 8 + (ROWS * COLUMNS) % 3 - 40


def codec(name, **configuration):
    return {"name": name, "configuration": configuration}


def imagecodecs(name, **configuration):
    return codec(f"imagecodecs_{name}", **configuration)


def zcodecs(*arguments, given=None):
    subprocess.run([sys.argv[1], *map(str, arguments)], input=given, check=True)


LITTLE, ZSTD = codec("bytes", endian="little"), codec("zstd", level=3, checksum=True)
COMPRESSORS = {
    "zstd": ZSTD,
    **{name: imagecodecs(name) for name in ("lzw", "packbits", "lzf", "lz4h5", "lz4", "lz4f", "snappy")},
    "deflate-raw": imagecodecs("deflate", raw=True),
    "aec": imagecodecs("aec", bitspersample=16, flags=8, blocksize=16, rsi=4),
    "szip": imagecodecs("szip", options_mask=169, pixels_per_block=16, bits_per_pixel=16, pixels_per_scanline=32),
    "bitshuffle": imagecodecs("bitshuffle", itemsize=2),
    **{f"bshuf-{cname}": codec("numcodecs.bshuf", itemsize=2, cname=cname) for cname in ("lz4", "zstd")},
    "base64": codec("numcodecs.base64"),
}
CHAINS = {
    "int16": {
        **{name: [LITTLE, compressor] for name, compressor in COMPRESSORS.items()},
        "delta": [imagecodecs("delta", axis=-1), LITTLE],
        "pcodec": [imagecodecs("pcodec")],
        "n5": [codec("n5_default", codecs=[codec("transpose", order=[1, 0]), codec("bytes", endian="big"), ZSTD])],
    },
    "float32": {"zstd": [LITTLE, ZSTD], "floatpred": [imagecodecs("floatpred"), imagecodecs("lzw")]},
}
RECODED = {
    "rectilinear": ["--chunks", "10+14,32"],
    "auto": ["--codecs", "auto", "--readers", "zarr-python"],
    "zarr-v2": ["--zarr-format", "2"],
}

for data_type, chains in CHAINS.items():
    group, values = HERE / "arrays" / data_type, NUMBERS.astype(np.dtype(data_type).newbyteorder("<")).tobytes()
    group.mkdir(parents=True)
    group.with_suffix(".bin").write_bytes(values)
    for name, codecs in chains.items():
        metadata = {
            "zarr_format": 3, "node_type": "array", "shape": SHAPE, "data_type": data_type, "fill_value": 0,
            "chunk_grid": codec("regular", chunk_shape=SHAPE), "chunk_key_encoding": codec("default", separator="."),
            "codecs": codecs, "dimension_names": ["y", "x"],
        }  # fmt: skip
        with tempfile.NamedTemporaryFile("w") as document:
            json.dump(metadata, document)
            document.flush()
            zcodecs("write", "-", group / name, "--metadata", document.name, given=values)
    for name, options in RECODED.items():
        zcodecs("recode", group / "zstd", group / name, *options)

(HERE / "streams").mkdir()
for name in ("gzip", "zlib", "deflate", "zstd", "lz4-frame", "snappy-frame", "bz2", "xz", "lzma-alone"):
    zcodecs("compress", "--codec", name, HERE / "arrays/int16.bin", "-o", HERE / "streams" / name)
