"""The codecs of TIFF, HDF5 and N5 against their own libraries, both ways, and files that VirtualiZarr has indexed."""

import enum
import io
import itertools
import json
import pickle
import subprocess
import sys

import h5py
import hdf5plugin
import imagecodecs
import imagecodecs.numcodecs
import imagecodecs.zarr
import netCDF4
import numcodecs
import numpy as np
import pytest
import tensorstore
import tifffile
import zarr
from numcodecs.compat import ensure_bytes
from obspec_utils.registry import ObjectStoreRegistry
from obstore.store import LocalStore
from support import LITTLE, pipeline, same, v2, v3
from virtual_tiff import VirtualTIFF
from virtualizarr.parsers import HDFParser

import zcodecs
from zcodecs import _zarr_codecs
from zcodecs._pipeline import callbacks

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
imagecodecs.numcodecs.register_codecs(verbose=False)
FILES = ObjectStoreRegistry({"file://": LocalStore()})


@pytest.fixture(autouse=True)
def no_codec_runs_in_python(monkeypatch):
    monkeypatch.setattr(callbacks, "Callback", None)


def picture(dtype, shape=(70, 96)):
    """Smooth, with a flat band and a band of noise."""
    rng, dtype = np.random.default_rng(0), np.dtype(dtype)
    values = rng.normal(size=shape).cumsum(0).cumsum(1) + 2000
    values = (values if dtype.kind == "f" else values.astype("i8")).astype(dtype)
    values[10:30] = 0
    noise = rng.integers(256, size=values[40:48].nbytes, dtype="u1").view(dtype)
    values[40:48] = (noise if dtype.kind != "f" else rng.normal(size=noise.size) * 1e3).reshape(values[40:48].shape)
    return values


def byte_strings():
    rng = np.random.default_rng(1)
    yield from (b"z", b"zz", bytes(129), bytes(300_000), b"zarr" * 20_000, rng.bytes(40_000), picture("u2").tobytes())
    # Around the lengths at which LZW's codes widen and its table fills.
    yield from (rng.bytes(length) for middle in (254, 767, 1797, 3900) for length in range(middle - 8, middle + 8))
    yield np.repeat(rng.integers(4, size=9000, dtype="u1"), rng.geometric(0.3, 9000)).tobytes()


def both_ways(config, data):
    ours, theirs = pickle.loads(pickle.dumps(zcodecs.numcodecs.get_codec(config))), numcodecs.get_codec(config)
    # Settings as real metadata has them, with every default spelt out.
    reader = zcodecs.numcodecs.get_codec(theirs.get_config())
    assert ensure_bytes(reader.decode(theirs.encode(data))) == ensure_bytes(data)
    assert ensure_bytes(theirs.decode(ours.encode(data))) == ensure_bytes(data)


COMPRESSORS = [
    *((name, {}) for name in ("lzw", "packbits", "lzf", "lz4h5", "lz4f", "snappy", "bitshuffle", "zlib", "zlibng", "deflate")),
    *((name, {}) for name in ("zstd", "blosc", "bz2", "lzma")),
    ("lz4", {"header": True}),
    ("lz4", {"header": True, "hc": True, "level": 5}),
    ("lz4h5", {"blocksize": 1000, "hc": True}),
    ("lz4f", {"level": 4, "blocksizeid": 5, "blockchecksum": True, "contentchecksum": True, "contentsize": False}),
    ("deflate", {"raw": True, "level": 12}),
    ("blosc", {"compressor": "zstd", "level": 2, "shuffle": "bitshuffle", "typesize": 2}),
    ("lzma", {"level": 1, "check": 1}),
]


@pytest.mark.parametrize(("name", "settings"), COMPRESSORS, ids=str)
def test_bytes_against_imagecodecs(name, settings):
    for data in itertools.islice(byte_strings(), None if name in ("lzw", "packbits", "lzf", "lz4h5") else 8):
        both_ways({"id": f"imagecodecs_{name}", **settings}, data)


def test_imagecodecs_settings_reach_the_encoder():
    config = {"id": "imagecodecs_blosc", "compressor": "ZSTD", "shuffle": "BITSHUFFLE", "typesize": 2}
    flags, item_size = zcodecs.numcodecs.get_codec(config).encode(picture("u2").tobytes())[2:4]
    assert (flags >> 5, flags & 5, item_size) == (4, 4, 2)


def old_style_lzw(data):
    """The least significant bit comes first, and codes widen one later than they do now."""
    table, string, codes = {}, b"", [(256, 9)]
    for byte in [*(bytes([byte]) for byte in data), None]:
        if byte is not None and (not string or string + byte in table):
            string += byte
            continue
        codes.append((table.get(string, string[0]), (257 + len(table)).bit_length()))
        table[string + (byte or b"!" * len(data))], string = 258 + len(table), byte
        if len(table) == 3800:
            table, codes = {}, [*codes, (256, 12)]
    bits = "".join(f"{code:0{width}b}"[::-1] for code, width in [*codes, (257, (257 + len(table)).bit_length())])
    return int(bits[::-1], 2).to_bytes(-(-len(bits) // 8), "little")


def test_old_style_lzw():
    for data in b"zarr" * 9, picture("u2").tobytes():
        stream = old_style_lzw(data)
        assert zcodecs.numcodecs.get_codec({"id": "imagecodecs_lzw"}).decode(stream) == imagecodecs.lzw_decode(stream) == data


@pytest.mark.parametrize("dtype", ["u1", "<i2", ">u2", "<u4", "<f2", ">f4", "<f8"])
@pytest.mark.parametrize(("shape", "axis"), [((70, 100), -1), ((50, 36, 3), -2), ((50, 12, 20), -2), ((52, 7), 0)])
def test_predictors_against_imagecodecs(dtype, shape, axis):
    values = picture(dtype, shape)
    configs = [{"id": "imagecodecs_delta"}]
    if "f" in dtype:
        configs += [{"id": "imagecodecs_floatpred", "dist": distance} for distance in (1, 2, 4)]
    for config in configs:
        config |= {"shape": shape, "dtype": dtype, "axis": axis}
        both_ways(config, values)
        assert zcodecs.numcodecs.get_codec(config).encode(values) == numcodecs.get_codec(config).encode(values)


def chunk_of(tmp_path, values, config, stream=None):
    """An array of one chunk, written by us unless there is a `stream`."""
    v2(tmp_path, "|u1", [values.nbytes], [values.nbytes], {"0": stream or b""}, compressor=config, fill_value=1)
    with pipeline():
        if stream is None:
            zarr.open_array(tmp_path)[:] = np.frombuffer(values.tobytes(), "u1")
            return (tmp_path / "0").read_bytes()
        return zarr.open_array(tmp_path)[:].tobytes()


@pytest.mark.parametrize("bits", [1, 2, 3, 4, 7, 8, 12, 16, 20, 24, 31, 32])
def test_aec_against_libaec(tmp_path, bits):
    signed, three_bytes, big, preprocess, restricted = 1, 2, 4, 8, 16
    choices = [0, preprocess, preprocess | signed, preprocess | big | three_bytes, preprocess | (restricted if bits < 5 else big)]
    for flags, (block, interval) in itertools.product(choices, [(8, 2), (16, 1), (32, 128), (64, 70)]):
        size = 3 if flags & three_bytes and 16 < bits <= 24 else 1 if bits <= 8 else 2 if bits <= 16 else 4
        samples = picture("u4").ravel()[:-3].astype("<i8") % 2**bits
        if flags & signed:
            samples -= 2 ** (bits - 1)

        def laid_out(samples, size=size, flags=flags):
            return samples.view("u1").reshape(-1, 8)[:, :size][:, :: -1 if flags & big else 1]

        # libaec takes a signed sample without its sign's extension, and gives it with that.
        values, given = laid_out(samples), laid_out(samples % 2**bits).tobytes()
        settings = {"bitspersample": bits, "flags": flags, "blocksize": block, "rsi": interval}
        config, stream = {"id": "imagecodecs_aec", **settings}, imagecodecs.aec_encode(given, **settings)
        assert chunk_of(tmp_path, values, config, stream) == values.tobytes(), settings
        ours = chunk_of(tmp_path, values, config)
        assert imagecodecs.aec_decode(ours, **settings, out=2 * values.nbytes)[: values.nbytes] == values.tobytes(), settings
        assert len(ours) <= 1.01 * len(stream) + 2, settings


def test_bare_blocks_against_imagecodecs(tmp_path):
    values = picture("u2")
    for name in "lz4", "lzf":
        encode, decode = (getattr(imagecodecs, f"{name}_{way}code") for way in ("en", "de"))
        config = {"id": f"imagecodecs_{name}", "header": False}
        assert chunk_of(tmp_path, values, config, encode(values.tobytes(), header=False)) == values.tobytes()
        assert decode(chunk_of(tmp_path, values, config), header=False, out=values.nbytes) == values.tobytes()


V3_CODECS = [
    {"filters": imagecodecs.zarr.Delta(axis=0), "compressors": imagecodecs.zarr.Lzw()},
    {"serializer": imagecodecs.zarr.Floatpred(), "compressors": imagecodecs.zarr.Deflate(raw=True)},
    {"serializer": imagecodecs.zarr.Bitshuffle(blocksize=64), "compressors": imagecodecs.zarr.Lz4f()},
    {"serializer": imagecodecs.zarr.Pcodec(level=3), "compressors": imagecodecs.zarr.Packbits()},
    {"serializer": imagecodecs.zarr.Zfp(), "compressors": imagecodecs.zarr.Zstd()},
    {"serializer": imagecodecs.zarr.Zfp(mode="precision", level=32), "compressors": imagecodecs.zarr.Snappy()},
    {"compressors": [imagecodecs.zarr.Aec(bitspersample=32), imagecodecs.zarr.Lz4h5(), imagecodecs.zarr.Lzf()]},
]


@pytest.mark.parametrize("codecs", V3_CODECS, ids=range(len(V3_CODECS)))
def test_imagecodecs_zarr_v3(codecs):
    values, layout = picture("f4"), {"shape": (70, 96), "chunks": (32, 40), "dtype": "f4", **codecs}
    theirs = zarr.create_array({}, **layout)
    theirs[:] = values
    with pipeline():
        ours = zarr.create_array({}, **layout)
        ours[:] = values
        same(zarr.Array(zarr.AsyncArray(theirs.metadata, theirs.store_path))[:], theirs[:])
    same(zarr.Array(zarr.AsyncArray(ours.metadata, ours.store_path))[:], theirs[:])
    # Our classes, in zarr's own pipeline.
    entries = [codec.to_dict() for codec in theirs.metadata.codecs]
    classes = [entry if entry["name"] == "bytes" else _zarr_codecs.AnyCodec.from_dict(entry) for entry in entries]
    metadata = type(theirs.metadata).from_dict(theirs.metadata.to_dict() | {"codecs": classes})
    with_classes = zarr.Array(zarr.AsyncArray(metadata, ours.store_path))
    with_classes[:] = values[::-1]
    same(with_classes[:], zarr.Array(zarr.AsyncArray(theirs.metadata, ours.store_path))[:])
    np.testing.assert_allclose(with_classes[:], values[::-1], atol=0.01)


@pytest.mark.parametrize("compression", ["lzw", "packbits"])
def test_strips_against_libtiff(compression):
    values, codec = picture("u2"), zcodecs.numcodecs.get_codec({"id": f"imagecodecs_{compression}"})
    file = imagecodecs.tiff_encode(values, compression=compression, predictor=False, rowsperstrip=len(values))
    page = tifffile.TiffFile(io.BytesIO(file)).pages.first
    assert codec.decode(file[page.dataoffsets[0] :][: page.databytecounts[0]]) == values.tobytes()
    layout = {"shape": values.shape, "dtype": "u2", "compression": compression, "rowsperstrip": len(values)}
    tifffile.imwrite(ours := io.BytesIO(), iter([codec.encode(values)]), **layout)
    same(imagecodecs.tiff_decode(ours.getvalue()), values)
    same(tifffile.imread(io.BytesIO(ours.getvalue())), values)


def szip_config(dataset):
    creation = dataset.id.get_create_plist()
    names = "options_mask", "pixels_per_block", "bits_per_pixel", "pixels_per_scanline"
    return {"id": "imagecodecs_szip", **dict(zip(names, creation.get_filter(0)[2], strict=True))}


HDF5_FILTERS = [
    ({"compression": "lzf"}, {"id": "imagecodecs_lzf", "header": False}),
    *(({"compression": "szip", "compression_opts": options}, None) for options in [("nn", 8), ("ec", 32), ("nn", 10)]),
    (hdf5plugin.LZ4(), {"id": "imagecodecs_lz4h5"}),
    (hdf5plugin.LZ4(nbytes=1000), {"id": "imagecodecs_lz4h5", "blocksize": 1000}),
    *(
        (hdf5plugin.Bitshuffle(**settings), {"id": "bshuf", **settings})
        for settings in [{"cname": "lz4"}, {"cname": "zstd", "clevel": 5, "nelems": 512}, {"cname": "none"}]
    ),
]


@pytest.mark.parametrize("dtype", ["u1", "<i2", ">i2", "<f4", ">f8"])
@pytest.mark.parametrize(("settings", "config"), HDF5_FILTERS, ids=range(len(HDF5_FILTERS)))
def test_chunks_against_hdf5(tmp_path, settings, config, dtype):
    values = picture(dtype, (70, 97))
    with h5py.File(tmp_path / "a.h5", "w") as file:
        theirs = file.create_dataset("theirs", data=values, chunks=values.shape, **settings)
        config = config or szip_config(theirs)
        config = config | {"itemsize": values.itemsize} if config["id"] == "bshuf" else config
        skipped, stream = theirs.id.read_direct_chunk((0, 0))
        assert not skipped and chunk_of(tmp_path, values, config, stream) == values.tobytes()
        ours = file.create_dataset("ours", values.shape, dtype, chunks=values.shape, **settings)
        ours.id.write_direct_chunk((0, 0), chunk_of(tmp_path, values, config))
    with h5py.File(tmp_path / "a.h5") as file:
        same(file["ours"][:], values)


def test_a_chunk_that_szip_has_left_alone(tmp_path):
    values = np.random.default_rng(0).integers(256, size=(16, 64), dtype="u1")
    with h5py.File(io.BytesIO(), "w") as file:
        dataset = file.create_dataset("a", data=values, chunks=values.shape, compression="szip")
        skipped, stream = dataset.id.read_direct_chunk((0, 0))
        assert skipped and chunk_of(tmp_path, values, szip_config(dataset), stream) == values.tobytes()


@pytest.mark.parametrize("compression", ["raw", "gzip", "zstd"])
def test_n5_against_tensorstore(tmp_path, compression):
    values = picture("u2", (50, 9, 7))
    metadata = {"dimensions": values.shape, "blockSize": [16, 4, 5], "dataType": "uint16", "compression": {"type": compression}}
    spec = {"driver": "n5", "kvstore": {"driver": "file", "path": str(tmp_path)}, "metadata": metadata}
    theirs = tensorstore.open(spec, create=True).result()
    theirs.write(values).result()
    inner = [{"name": "transpose", "configuration": {"order": [2, 1, 0]}}, LITTLE | {"configuration": {"endian": "big"}}]
    inner += [] if compression == "raw" else [{"name": compression, "configuration": {"level": 1}}]
    codecs, keys = [{"name": "n5_default", "configuration": {"codecs": inner}}], {"name": "v2", "configuration": {"separator": "/"}}
    v3(tmp_path, "uint16", values.shape, [16, 4, 5], codecs, {}, chunk_key_encoding=keys)
    same(zarr.open_array(tmp_path)[:], values)
    with pipeline():
        same(zarr.open_array(tmp_path)[:], values)
        zarr.open_array(tmp_path)[3:] = values[3:] = values[3:] + 1
    same(theirs.read().result(), values)


GEO_TAGS = [
    (33550, "d", 3, (30.0, 30.0, 0.0)),
    (33922, "d", 6, (0, 0, 0, 500000.0, 4100000.0, 0)),
    (34735, "H", 16, (1, 1, 0, 3, 1024, 0, 1, 1, 1025, 0, 1, 1, 3072, 0, 1, 32633)),
]


@pytest.mark.parametrize("byteorder", "<>")
@pytest.mark.parametrize("planarconfig", [None, "contig", "separate"])
@pytest.mark.parametrize(
    ("dtype", "compression", "predictor"),
    [("u1", "packbits", 1), ("i2", "lzw", 2), ("u4", "zstd", 2), ("f4", "lzw", 3), ("f8", "zlib", 3), ("f4", "lzma", 1)],
)
def test_a_geotiff_through_virtual_tiff(tmp_path, monkeypatch, dtype, compression, predictor, planarconfig, byteorder):
    # virtual-tiff 0.5 needs this to be an enumeration, which it no longer is in zarr 3.5.
    monkeypatch.setattr("virtual_tiff.codecs.Endian", enum.Enum("Endian", {"little": "little", "big": "big"}))
    bands = picture(dtype) if planarconfig is None else np.moveaxis(picture(dtype, (70, 96, 3)), 2, 0)
    image = np.moveaxis(bands, 0, 2) if planarconfig == "contig" else bands
    layout = {"planarconfig": planarconfig, "photometric": "minisblack", "byteorder": byteorder, "extratags": GEO_TAGS}
    tifffile.imwrite(tmp_path / "a.tif", image, tile=(32, 48), compression=compression, predictor=predictor, **layout)
    same(tifffile.imread(tmp_path / "a.tif"), image)
    with pipeline():
        array = zarr.open_group(VirtualTIFF(ifd=0)((tmp_path / "a.tif").as_uri(), registry=FILES), mode="r")["0"]
        assert array.attrs["projected_type"] == 32633
        same(array[:], bands)
        same(array[..., 30:40, 50:], bands[..., 30:40, 50:])


def test_a_netcdf_file_through_virtualizarr(tmp_path):
    path, layouts = tmp_path / "a.nc", {"zlib": {"shuffle": True, "fletcher32": True}, "zstd": {}, "bzip2": {}, "blosc_lz4": {}}
    with netCDF4.Dataset(path, "w") as file:
        file.createDimension("y", 70), file.createDimension("x", 96)
        for name, more in layouts.items():
            file.createVariable(name, "i4", ("y", "x"), compression=name, chunksizes=(32, 48), **more)[:] = picture("i4")
    with h5py.File(path, "a") as file:
        added = {"lzf": {"compression": "lzf", "shuffle": True}, "lz4": hdf5plugin.LZ4(), "bshuf": hdf5plugin.Bitshuffle(cname="zstd")}
        for name, settings in added.items():
            # The band of noise fills chunks, which LZF leaves as they are.
            dataset = file.create_dataset(name, data=picture("i4"), chunks=(8, 48), **settings)
            dataset.dims[0].attach_scale(file["y"]), dataset.dims[1].attach_scale(file["x"])
        assert file["lzf"].id.read_direct_chunk((40, 0))[0]
        wanted = {name: file[name][:] for name in added}
    with netCDF4.Dataset(path) as file:
        wanted |= {name: file[name][:].data for name in layouts}
    virtual = HDFParser()(path.as_uri(), registry=FILES)
    for name, values in wanted.items():
        with pipeline():
            same(zarr.open_group(virtual, mode="r")[name][:], values, name)
        same(zarr.open_group(virtual, mode="r")[name][:], values, f"{name}, in zarr's pipeline")
    zcodecs.recode(virtual, tmp_path / "copy", codecs="zstd:3")
    for name, values in wanted.items():
        same(zarr.open_array(tmp_path / "copy" / name)[:], values, f"{name}, recoded")


def test_stored_metadata_opens_without_virtual_tiff(tmp_path):
    values = picture(">f4", (32, 16, 3))
    tifffile.imwrite(file := io.BytesIO(), values, compression="lzw", predictor=3, photometric="rgb", byteorder=">")
    page = tifffile.TiffFile(io.BytesIO(file.getvalue())).pages.first
    codecs = [
        {"name": "imagecodecs_floatpred", "configuration": {"shape": [3, 32, 16], "dtype": "<f4"}},
        {"name": "transpose", "configuration": {"order": [0, 2, 1]}},
        {"name": "ChunkyCodec", "configuration": {"endian": "big"}},
        {"name": "imagecodecs_lzw"},
    ]
    strip = file.getvalue()[page.dataoffsets[0] :][: page.databytecounts[0]]
    v3(tmp_path, "float32", [3, 32, 16], [3, 32, 16], codecs, {"c/0/0/0": strip})
    program = "import sys, zarr, zcodecs; zcodecs.register_codecs(); a = zarr.open_array(sys.argv[1]); a[:] = a[:]; print(a[:].tolist())"
    printed = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True, check=True).stdout
    same(json.loads(printed), np.moveaxis(values, 2, 0))
    assert imagecodecs.lzw_decode((tmp_path / "c/0/0/0").read_bytes()) == imagecodecs.lzw_decode(strip)
