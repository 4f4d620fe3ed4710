"""How `arrays` was made: `python write_arrays.py PATH_OF_THE_COMMAND`, with the command of release 0.1.

The expected values come from NumPy, and from libzfp where zfp loses some. zarr-python has read back each array whose
codecs it has. Do not run this again: a later encoder may write other bytes.
"""

import json
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import zarr
import zfpy

ARRAYS = Path(__file__).with_name("arrays")
SHAPE = [24, 32]
ROWS, COLUMNS = np.indices(SHAPE)
NUMBERS = ROWS * 7 + COLUMNS * COLUMNS // 8 + (ROWS * COLUMNS) % 3 - 40
LABELS = ["α", "", "gamma"]
WORDS = [LABELS[number % 3] for number in NUMBERS.flat]
RAGGED = [np.arange(number % 3, dtype="<i2").tobytes() for number in NUMBERS.flat]


def codec(name, **configuration):
    return {"name": name, "configuration": configuration}


def numcodecs(name, **configuration):
    return codec(f"numcodecs.{name}", **configuration)


def shard(shape, codecs, location):
    index = [LITTLE, codec("crc32c")]
    return codec("sharding_indexed", chunk_shape=shape, codecs=codecs, index_codecs=index, index_location=location)


def blosc(cname, shuffle):
    return codec("blosc", cname=cname, clevel=5, shuffle=shuffle, typesize=2, blocksize=0)


def counted(elements):
    return struct.pack("<I", len(elements)) + b"".join(struct.pack("<I", len(element)) + element for element in elements)


LITTLE, ZSTD = codec("bytes", endian="little"), codec("zstd", level=3, checksum=True)
COMPRESSORS = {
    "zstd": ZSTD,
    "zstd-19": codec("zstd", level=19, checksum=False),
    "gzip": codec("gzip", level=5),
    "crc32c": codec("crc32c"),
    "conditional": codec("conditional", codecs=[ZSTD, codec("crc32c")]),
    **{f"blosc-{cname}": blosc(cname, "shuffle") for cname in ("blosclz", "lz4hc", "snappy", "zlib")},
    **{f"blosc-{cname}": blosc(cname, "bitshuffle") for cname in ("lz4", "zstd")},
    **{f"numcodecs-{name}": numcodecs(name, level=5) for name in ("zstd", "gzip", "zlib", "bz2")},
    **{f"numcodecs-{name}": numcodecs(name) for name in ("blosc", "lz4", "lzma", "crc32", "crc32c", "adler32", "fletcher32")},
    "numcodecs-jenkins_lookup3": numcodecs("jenkins_lookup3", initval=7),
    "numcodecs-shuffle": numcodecs("shuffle", elementsize=2),
}
FLOAT_FILTERS = {
    "bitround": codec("bitround", keepbits=9),
    "scale_offset": codec("scale_offset", scale=4, offset=10),
    "cast_value": codec("cast_value", data_type="int16"),
    "numcodecs-bitround": numcodecs("bitround", keepbits=9),
    "numcodecs-astype": numcodecs("astype", encode_dtype="<i2", decode_dtype="<f4"),
    "numcodecs-quantize": numcodecs("quantize", digits=1, dtype="<f4"),
    "numcodecs-fixedscaleoffset": numcodecs("fixedscaleoffset", scale=2, offset=10, dtype="<f4", astype="<i2"),
}
INT16, FLOAT32 = NUMBERS.astype("<i2").tobytes(), NUMBERS.astype("<f4").tobytes()
LOSSY = zfpy.decompress_numpy(zfpy.compress_numpy(NUMBERS.astype("<f4"), rate=6)).tobytes()
NDARRAY = codec("ndarray", dtype="int16", shape=[None])

# For each file of expected values: the data type, the fill value, what is written, what is expected, and the chains.
GROUPS = {
    "int16": ("int16", 0, INT16, INT16, {
        **{name: [LITTLE, compressor] for name, compressor in COMPRESSORS.items()},
        "bytes-big": [codec("bytes", endian="big")],
        "transpose": [codec("transpose", order=[1, 0]), LITTLE],
        "reshape": [codec("reshape", shape=[-1]), LITTLE],
        "sharding": [shard([8, 16], [LITTLE, ZSTD], "end")],
        "sharding-nested": [shard([12, 32], [shard([12, 8], [LITTLE], "end")], "start")],
        "numcodecs-delta": [numcodecs("delta", dtype="<i2"), LITTLE],
        "numcodecs-pcodec": [numcodecs("pcodec", level=8)],
        "zfp": [codec("zfp", mode="reversible")],
    }),
    "float32": ("float32", 0, FLOAT32, FLOAT32, {
        **{name: [each, LITTLE] for name, each in FLOAT_FILTERS.items()},
        "numcodecs-zfpy": [numcodecs("zfpy")],
    }),
    "float32-lossy": ("float32", 0, FLOAT32, LOSSY, {"zfp": [codec("zfp", mode="fixed_rate", rate=6)]}),
    "bool": ("bool", False, *[(NUMBERS % 3 == 0).tobytes()] * 2, {
        "packbits": [codec("packbits")],
        "numcodecs-packbits": [numcodecs("packbits"), codec("bytes")],
    }),
    "string": ("string", "", *[counted([word.encode() for word in WORDS])] * 2, {
        "vlen-utf8": [codec("vlen-utf8"), ZSTD],
        "numcodecs-categorize": [numcodecs("categorize", labels=["α", "gamma"], dtype="|O")],
    }),
    "bytes": ("bytes", "", *[counted(RAGGED)] * 2, {"vlen-bytes": [codec("vlen-bytes"), ZSTD]}),
    "ndarray": (NDARRAY, "", *[counted(RAGGED)] * 2, {
        "vlen-ndarray": [codec("vlen-ndarray"), ZSTD],
        "numcodecs-vlen-array": [numcodecs("vlen-array", dtype="<i2"), ZSTD],
    }),
}  # fmt: skip
V2 = {
    "zarr_format": 2, "shape": SHAPE, "chunks": [16, 32], "dtype": ">i2", "order": "F", "fill_value": 0,
    "filters": [{"id": "delta", "dtype": ">i2"}], "compressor": {"id": "blosc", "cname": "lz4", "clevel": 5, "shuffle": 1},
}  # fmt: skip


def write(folder, metadata, written, expected):
    with tempfile.NamedTemporaryFile("w") as document:
        json.dump(metadata, document)
        document.flush()
        subprocess.run([sys.argv[1], "write", "-", folder, "--metadata", document.name], input=written, check=True)
    try:
        values = zarr.open_array(folder)[:]
    except (KeyError, RuntimeError, TypeError, ValueError) as error:
        print(f"zarr-python does not read {folder.parent.name}/{folder.name}: {error}")
        return
    if values.dtype.kind in "OT":
        assert counted([each.encode() if isinstance(each, str) else bytes(each) for each in values.flat]) == expected, folder
    else:
        assert values.astype(values.dtype.newbyteorder("<")).tobytes() == expected, folder


for group, (data_type, fill_value, written, expected, chains) in GROUPS.items():
    (ARRAYS / group).mkdir(parents=True)
    (ARRAYS / f"{group}.bin").write_bytes(expected)
    for name, codecs in chains.items():
        metadata = {
            "zarr_format": 3, "node_type": "array", "shape": SHAPE, "data_type": data_type, "fill_value": fill_value,
            "chunk_grid": codec("regular", chunk_shape=SHAPE), "chunk_key_encoding": codec("default", separator="."),
            "codecs": codecs,
        }  # fmt: skip
        write(ARRAYS / group / name, metadata, written, expected)
write(ARRAYS / "int16/zarr-v2", V2, INT16, INT16)
