"""Codecs that TIFF, HDF5, N5 and NWB data bring into Zarr."""

import json
import struct
from pathlib import Path

import imagecodecs.numcodecs
import imagecodecs.zarr
import numcodecs
import numpy as np
import tifffile
import zarr
from obspec_utils.registry import ObjectStoreRegistry
from obstore.store import LocalStore
from support import CASES, attempt, case, pipeline, read, run, same, store, v2, v3
from virtual_tiff import VirtualTIFF

imagecodecs.numcodecs.register_codecs(verbose=False)


def picture(rng, dtype):
    return (rng.normal(size=(70, 90)).cumsum(0).cumsum(1) + 2000).astype(dtype)


def in_v2(config):
    def check(rng):
        image, codec = picture(rng, "<u2"), numcodecs.get_codec(config)
        v2("a", "<u2", [70, 90], [70, 90], {"0.0": bytes(codec.encode(image.tobytes()))}, compressor=codec.get_config())
        same(read("a"), image)

    return check


def virtual_tiff(dtype, **settings):
    def check(rng):
        tifffile.imwrite("t.tif", image := picture(rng, dtype), tile=(32, 32), **settings)
        virtual = VirtualTIFF(ifd=0)(Path("t.tif").resolve().as_uri(), registry=ObjectStoreRegistry({"file://": LocalStore()}))
        with pipeline():
            same(zarr.open_group(virtual, mode="r")["0"][:], image)

    return check


SZIP = {"options_mask": 169, "pixels_per_block": 16, "bits_per_pixel": 16, "pixels_per_scanline": 90, "header": True}
for name, settings in {"lzw": {}, "packbits": {}, "lzf": {}, "lz4h5": {}, "lz4f": {}, "snappy": {}, "szip": SZIP}.items():
    CASES[f"formats/{name}"] = in_v2({"id": f"imagecodecs_{name}", **settings})
CASES["formats/tiff_lzw_differences"] = virtual_tiff("u2", compression="lzw", predictor=2)
CASES["formats/tiff_deflate_floats"] = virtual_tiff("f4", compression="zlib", predictor=3)


@case("formats")
def n5_blocks_cut_at_the_edge(rng):
    table = rng.integers(999, size=(3, 5), dtype="u2")

    def block(part):
        return struct.pack(">2H2I", 0, 2, *part.shape) + part.T.astype(">u2").tobytes()

    inner = [{"name": "transpose", "configuration": {"order": [1, 0]}}, {"name": "bytes", "configuration": {"endian": "big"}}]
    blocks, keys = {"0/0": block(table[:, :4]), "0/1": block(table[:, 4:])}, {"name": "v2", "configuration": {"separator": "/"}}
    v3("a", "uint16", [3, 5], [3, 4], [{"name": "n5_default", "configuration": {"codecs": inner}}], blocks, chunk_key_encoding=keys)
    same(read("a"), table)


@case("formats")
def json_objects(rng):
    import zcodecs.numcodecs

    objects = np.array([{"path": "/units", "count": 3}, "é", None, [1.5, 2]], object)
    ours, theirs = zcodecs.numcodecs.get_codec({"id": "json2"}), numcodecs.JSON()
    assert ours.decode(theirs.encode(objects)).tolist() == theirs.decode(ours.encode(objects)).tolist() == objects.tolist()


@case("formats")
def a_group_with_objects(rng):
    objects = np.array([[{"path": "/units", "rate": np.inf}, "NaN, é]"], [None, [1.5, [2]]], [0, ""]], object)
    counts = rng.integers(999, size=6, dtype="<u2")
    store("g", {".zgroup": {"zarr_format": 2}})
    v2("g/counts", "<u2", [6], [6], {"0": numcodecs.Base64().encode(counts)}, compressor={"id": "base64"})
    codecs, zlib = {"json": numcodecs.JSON(indent=1), "msgpack": numcodecs.MsgPack()}, numcodecs.Zlib()
    for name, codec in codecs.items():
        chunks = {"0.0": zlib.encode(codec.encode(objects))}
        v2(f"g/{name}", "|O", [4, 2], [3, 2], chunks, filters=[codec.get_config()], compressor=zlib.get_config(), fill_value="-")
    run("check", "--data", "g")
    assert "json2" in run("info", "g").text
    # Through Zarr v3 with other chunks and codecs, and back.
    run("recode", "g", "kept")
    run("recode", "kept", "new", "--chunks", "2,1", "--codecs", "zstd")
    run("recode", "new", "auto", "--codecs", "auto")
    run("recode", "auto", "old", "--zarr-format", "2", "--chunks", "4,2", "--codecs", "zlib")
    run("diff", "g", "old")
    same(zarr.open_array("kept/counts")[:], counts)
    for name in codecs:
        document = json.loads(Path(f"old/{name}/.zarray").read_text())
        assert (document["dtype"], document["fill_value"]) == ("|O", "-")
        codec = numcodecs.get_codec(document["filters"][0])
        assert codec.decode(zlib.decode(Path(f"old/{name}/0.0").read_bytes())).tolist() == [*objects.tolist(), ["-", "-"]]


@case("formats")
def predictors_follow_new_chunks(rng):
    imagecodecs.zarr.register_codecs(["delta", "floatpred", "lzw"])
    for name, dtype in ("delta", ">u2"), ("floatpred", ">f4"):
        image, lzw = picture(rng, dtype), numcodecs.get_codec({"id": "imagecodecs_lzw"})
        predictor = numcodecs.get_codec({"id": f"imagecodecs_{name}", "shape": image.shape, "dtype": dtype})
        chunks = {"0.0": bytes(lzw.encode(predictor.encode(image)))}
        v2(name, dtype, [70, 90], [70, 90], chunks, filters=[predictor.get_config()], compressor=lzw.get_config())
        for version in "2", "3":
            for more in [], ["--chunks", "32,48"]:
                run("recode", name, "copy", "--force", "--zarr-format", version, *more)
                assert name in run("info", "copy").text
                with zarr.config.set({f"codecs.imagecodecs_{each.lower()}": f"imagecodecs.zarr.{each}" for each in ("Delta", "Floatpred", "Lzw")}):
                    same(zarr.open_array("copy")[:], image)


@case("formats")
def images_and_grib_are_refused_by_name(rng):
    for name in [*(f"imagecodecs_{image}" for image in ("jpeg", "jpeg2k", "jpegxl", "png", "webp", "lerc")), "grib", "gribberish"]:
        v2(f"2/{name}", "<u2", [4], [4], {}, compressor={"id": name})
        v3(f"3/{name}", "uint16", [4], [4], [{"name": name}], {})
        for version in "23":
            done = attempt("read", f"{version}/{name}", "-o", "read.npy")
            assert done.returncode and name in done.text and "a codec of your own" in done.text, done.text
