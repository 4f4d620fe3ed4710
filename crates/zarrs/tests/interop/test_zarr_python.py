"""zarrs with our codecs, natively and on wasm32, both ways against zarr-python. `check` builds what this runs."""

import functools
import json
import os
import subprocess
from pathlib import Path

import numcodecs
import numpy as np
import pytest
import zarr
from zarr.codecs import BloscCodec, Crc32cCodec, GzipCodec, ShardingCodec, ZstdCodec
from zarr.codecs import numcodecs as wrapped
from zarr.core.buffer import cpu
from zarr.storage import MemoryStore

pytestmark = pytest.mark.filterwarnings("ignore:Numcodecs codecs are not", "ignore:Combining a `sharding_indexed`")

HERE = Path(__file__).parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", HERE.parents[1] / "target"))
RUNNERS = {
    "native": [TARGET / "debug/examples/copy_arrays"],
    "wasm32": ["node", HERE / "in-node.mjs", TARGET / "wasm32-unknown-unknown/debug/examples/copy_arrays.wasm"],
}
# The chunks overhang the array, and the window crosses two of them.
AIR = zarr.open_array(HERE.parents[3] / "examples/air_temperature.zarr", mode="r")[0, :24, :20]
CHUNKS, WINDOW = (16, 20), np.s_[3:21, 5:9]
WORDS = AIR.astype(np.dtypes.StringDType()) + "°"


def v3(*compressors, values=AIR, chunks=CHUNKS, **settings):
    return values, dict(zarr_format=3, chunks=chunks, compressors=compressors, **settings)


def v2(id, values=AIR, filters="auto", **config):
    return values, {
        "zarr_format": 2,
        "chunks": CHUNKS,
        "filters": filters,
        "compressors": numcodecs.get_codec({"id": id, **config}),
    }


STANDARD = {"blosc": BloscCodec(cname="lz4", shuffle="shuffle"), "zstd": ZstdCodec(level=3), "gzip": GzipCodec(level=5)}
WRAPPED = ["Blosc", "Zstd", "GZip", "Zlib", "BZ2", "LZ4", "LZMA", "CRC32", "CRC32C", "Adler32", "Fletcher32", "JenkinsLookup3"]
CASES = {
    **{f"v3 {name}": v3(codec) for name, codec in STANDARD.items()},
    **{f"v3 {name} in shards": v3(codec, chunks=(8, 10), shards=CHUNKS) for name, codec in STANDARD.items()},
    **{f"v3 {name} of strings": v3(codec, values=WORDS) for name, codec in STANDARD.items()},
    **{f"v3 blosc {cname}": v3(BloscCodec(cname=cname, shuffle="bitshuffle")) for cname in ["blosclz", "lz4hc", "zlib", "zstd"]},
    **{f"v3 numcodecs {name}": v3(getattr(wrapped, name)()) for name in WRAPPED},
    **{f"v2 {name}": v2(getattr(numcodecs, name).codec_id) for name in WRAPPED},
    **{f"v2 blosc shuffle {shuffle}": v2("blosc", cname="zstd", shuffle=shuffle) for shuffle in [-1, 0, 2]},
    "v3 zstd with a checksum": v3(ZstdCodec(level=19, checksum=True)),
    "v3 four stages": v3(wrapped.Shuffle(elementsize=4), GzipCodec(), ZstdCodec(), Crc32cCodec()),
    "v3 zstd around shards": v3(ZstdCodec(), serializer=ShardingCodec(chunk_shape=(8, 10))),
    "v3 zfpy": v3(serializer=wrapped.ZFPY()),
    "v3 zfpy in shards": v3(ZstdCodec(), serializer=wrapped.ZFPY(), values=AIR.astype("i8"), chunks=(8, 10), shards=CHUNKS),
    "v3 pcodec": v3(serializer=wrapped.PCodec()),
    "v2 zfpy": v2("zfpy"),
    "v2 pcodec": v2("pcodec", values=AIR.astype("u2")),
    "v2 blosc big-endian": v2("blosc", values=AIR.astype(">f8")),
    "v2 blosc of bytes": v2("blosc", values=(AIR - 200).astype("u1"), shuffle=-1),
    "v2 blosc of strings": v2("blosc", values=WORDS),
    "v2 as netCDF writes": v2("zlib", filters=[numcodecs.Fletcher32(), numcodecs.Shuffle(4)]),
}
# The case whose first chunk loses its last bytes, and the start of the message.
CUT = {"v3 blosc": "blosc: ", "v3 zstd": "zstd: ", "v3 gzip": "gzip: ", "v3 zfpy": "zfp: ", "v2 CRC32": "numcodecs.crc32: "}


@functools.cache
def written_by_python(case):
    values, settings = CASES[case]
    files = {}
    zarr.create_array(MemoryStore(files), data=values, **settings)
    return {key: list(buffer.to_bytes()) for key, buffer in files.items()}


def first_chunk(files):
    return next(key for key in ["0.0", "c/0/0"] if key in files)


@functools.cache
def outcomes(runner):
    stores = {case: written_by_python(case) for case in CASES}
    for case in CUT:
        key = first_chunk(stores[case])
        stores[f"cut {case}"] = {**stores[case], key: stores[case][key][:-40]}
    command, request = RUNNERS[runner], json.dumps(list(stores.values())).encode()
    output = subprocess.run(command, input=request, stdout=subprocess.PIPE, check=True, timeout=300).stdout
    return dict(zip(stores, json.loads(output), strict=True))


def outcome(runner, case):
    found = outcomes(runner)[case]
    assert found.get("error") is None
    return found


def raw(values):
    return list(
        "".join(values.flat).encode() if values.dtype.kind == "T" else values.astype(values.dtype.newbyteorder("<")).tobytes()
    )


def v3_codecs(files):
    return json.loads(bytes(files["zarr.json"]))["codecs"] if "zarr.json" in files else []


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("runner", RUNNERS)
def test_each_reads_what_the_other_wrote(runner, case):
    values, found = CASES[case][0], outcome(runner, case)
    assert found["values"] == raw(values)
    assert found["window"] == raw(values[WINDOW])
    for how, files in found["copies"].items():
        if how == "same" and not all(codec.get("configuration") for codec in v3_codecs(written_by_python(case))):
            # zarrs itself shortens such an entry in metadata that it has read, to a form that zarr-python refuses.
            files = {**files, "zarr.json": written_by_python(case)["zarr.json"]}
        store = MemoryStore({key: cpu.Buffer.from_bytes(bytes(content)) for key, content in files.items()})
        np.testing.assert_array_equal(zarr.open_array(store, mode="r")[:], values, how)


@pytest.mark.parametrize("case", CUT)
@pytest.mark.parametrize("runner", RUNNERS)
def test_a_cut_chunk_is_an_error_that_names_the_codec(runner, case):
    assert outcomes(runner)[f"cut {case}"]["error"].startswith(CUT[case])


@pytest.mark.parametrize("case", ["v2 Blosc", "v2 blosc big-endian", "v2 blosc of bytes", "v2 blosc shuffle -1", "v3 blosc"])
def test_blosc_shuffles_as_zarr_python_does(case):
    def shuffle_and_typesize(files):
        flags, typesize = files[first_chunk(files)][2:4]
        return flags & 0b101, typesize

    assert shuffle_and_typesize(outcome("native", case)["copies"]["same"]) == shuffle_and_typesize(written_by_python(case))


@pytest.mark.parametrize("case", [f"v3 {name}{place}" for name in STANDARD for place in ["", " in shards"]])
def test_rebuilt_metadata_is_what_zarr_python_wrote(case):
    assert v3_codecs(outcome("native", case)["copies"]["rebuilt"])[-1] == v3_codecs(written_by_python(case))[-1]


@pytest.mark.parametrize("how", ["rebuilt", "converted"])
@pytest.mark.parametrize("name", ["Blosc", "Zstd", "GZip"])
def test_v2_codecs_get_their_standard_names_in_v3(name, how):
    assert v3_codecs(outcome("native", f"v2 {name}")["copies"][how])[-1]["name"] == name.lower()
