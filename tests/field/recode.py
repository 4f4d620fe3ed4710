"""`recode` gives the same dataset."""

import json
import shutil
from pathlib import Path

import numcodecs
import numpy as np
import xarray as xr
import zarr
from support import LITTLE, attempt, case, ocean, read, recoded, run, same, size, store, v2, v3
from zarr.codecs import numcodecs as nc

values = case("values")


def document(path):
    return json.loads(Path(path, "zarr.json").read_text())


def codec_names(path):
    return [codec["name"] for codec in document(path)["codecs"]]


def refuses(words, *arguments):
    done = attempt(*arguments)
    assert done.returncode and words in done.text, f"{arguments}: {done.text}"


def identical(copy, source, **settings):
    xr.testing.assert_identical(xr.open_zarr(copy, **settings).load(), xr.open_zarr(source, **settings).load())


@values
def recode_keeps_the_values_of_every_v2_chain(rng):
    field = (280 + rng.normal(size=(37, 50)).cumsum(1)).astype("f4")
    counts = rng.integers(99, size=field.shape).cumsum(1).astype("i4")
    packed = numcodecs.FixedScaleOffset(280, 100, "<f4", "<i2")
    chains = [
        (field, [numcodecs.BitRound(6)], numcodecs.Blosc("lz4", 5, -1)),
        (field, [numcodecs.Quantize(1, "<f4", "<f2")], numcodecs.Zlib(4)),
        (field, [packed, numcodecs.Delta("<i2")], numcodecs.Blosc("zstd", 3, 2)),
        (field, [numcodecs.Delta("<f4")], numcodecs.Zstd(5)),
        (field, None, numcodecs.ZFPY(tolerance=0.1)),
        (field, None, numcodecs.PCodec()),
        (field.astype(">f8"), [numcodecs.Shuffle(8)], numcodecs.GZip(6)),
        (field, [numcodecs.Shuffle(4), numcodecs.Delta("u1")], numcodecs.LZ4()),
        (counts.astype(">i4"), [numcodecs.Delta(">i4", ">i2")], numcodecs.BZ2()),
        (counts, [numcodecs.AsType("<u2", "<i4"), numcodecs.Fletcher32()], numcodecs.LZMA()),
        (counts % 2 == 0, [numcodecs.PackBits()], None),
        (np.array(["ash", "elm"])[counts % 2], [numcodecs.Categorize(["ash", "elm"], "<U3")], numcodecs.Zstd()),
    ]
    for data, filters, compressor in chains:
        for order in "C" if isinstance(compressor, numcodecs.ZFPY) else "CF":
            settings = {"filters": filters, "compressors": compressor, "order": order, "fill_value": data.dtype.type(280)}
            zarr.create_array("a", data=data, chunks=(16, 20), zarr_format=2, overwrite=True, **settings)
            for chunks in (), ("--chunks", "25,13"):
                same(recoded("a", *chunks)[:], zarr.open_array("a")[:], f"{filters}, {compressor}, {order}, {chunks}")
                run("check", "copy", "--data")


@values
def recode_keeps_lossy_chunks_as_small_as_they_are(rng):
    field = rng.normal(size=(64, 64)).cumsum(1).astype("f4")
    zarr.create_array("a", data=field, chunks=(30, 30), serializer=nc.ZFPY(mode=4, tolerance=0.1), compressors=None)
    same(recoded("a")[:], zarr.open_array("a")[:])
    assert size("copy") == size("a")
    assert "lossless, with bytes, blosc" in run("recode", "a", "copy", "--force", "--chunks", "7,9").text

    zarr.create_array("a", data=field, chunks=(30, 30), filters=[nc.BitRound(keepbits=5)], overwrite=True)
    same(recoded("a", "--chunks", "7,9")[:], zarr.open_array("a")[:])
    assert codec_names("copy") == codec_names("a")


@values
def recode_keeps_masks_of_every_type(rng):
    group = zarr.open_group("a", mode="w", zarr_format=2)
    columns = [
        ("u8", 2**64 - 1),
        ("i1", -128),
        ("f2", -1.5),
        ("f8", np.inf),
        ("c8", 1 - 2j),
        ("U2", "no"),
        ("S2", b"no"),
        (str, ""),
    ]
    for index, (dtype, mask) in enumerate(columns):
        for name, fill_value in (f"masked{index}", mask), (f"plain{index}", None):
            array = group.create_array(
                name, shape=(3,), dtype=dtype, fill_value=fill_value, attributes={"_ARRAY_DIMENSIONS": ["t"]}
            )
            array[:] = np.array([mask, *np.arange(2).astype(array.dtype)], array.dtype)
    # netCDF-C and kerchunk put the mask in an attribute.
    v2(
        "a/netcdf",
        "<f4",
        [3],
        [3],
        {"0": np.array([-1, 0, 1], "<f4").tobytes(), ".zattrs": {"_ARRAY_DIMENSIONS": ["t"], "_FillValue": -1}},
    )
    run("recode", "a", "copy")
    identical("copy", "a", consolidated=False)
    assert xr.open_zarr("copy", consolidated=False).netcdf.isnull().sum() == 1
    assert "_ARRAY_DIMENSIONS" not in document("copy/netcdf")["attributes"]


@values
def recode_consolidates_each_group_that_was(rng):
    tree = xr.DataTree.from_dict(
        {"/": xr.Dataset(attrs={"gap": 1e20}), "/sea": ocean(rng), "/sea/deep": ocean(rng), "/none": None}
    )
    for zarr_format in 2, 3:
        tree.to_zarr("a", mode="w", zarr_format=zarr_format)
        zarr.consolidate_metadata("a/sea")
        run("check", "a")
        run("recode", "a", "copy", "--force")
        assert ["consolidated_metadata" in document(f"copy/{path}") for path in ("", "sea", "sea/deep")] == [True, True, False]
        run("recode", "a/sea/deep/sst", "copy/sea/deep/sst", "--force", "--chunks", "24,5,5")
        run("check", "copy")
        xr.testing.assert_identical(xr.open_datatree("copy", engine="zarr", consolidated=True).load(), tree)
        assert zarr.open_consolidated("copy/sea")["deep/sst"].chunks == (24, 5, 5)

    np.save("in.npy", np.arange(3))
    run("write", "in.npy", "copy/sea/deep/new")
    run("recode", "copy/sea/deep", "copy/none", "--force")
    same(zarr.open_consolidated("copy")["none/new"][:], np.arange(3))
    run("check", "copy")


@values
def recode_and_write_keep_a_v2_group_whole(rng):
    ocean(rng).to_zarr("a", zarr_format=2)
    shutil.copytree("a", "b")
    refuses("whole group", "recode", "a/sst", "b/sst", "--force")
    identical("b", "a")
    np.save("in.npy", np.arange(4, dtype="u1"))
    v2("model", "|u1", [4], [2], {})
    run("write", "in.npy", "b/sst", "--force", "--metadata", "model/.zarray")
    same(zarr.open_consolidated("b")["sst"][:], np.arange(4))
    run("check", "b")


@values
def check_finds_each_kind_of_stale_copy(rng):
    for zarr_format in 2, 3:
        for words, spoil in [
            ("lists `sst`", lambda: shutil.rmtree("a/sst")),
            ("lacks `more`", lambda: shutil.copytree("a/sst", "a/more")),
            ("attributes", lambda: zarr.open_array("a/sst", mode="r+").attrs.update(units="K")),
            ("shape", lambda: zarr.open_array("a/sst", mode="r+").resize((25, 30, 40))),
        ]:
            ocean(rng).to_zarr("a", mode="w", zarr_format=zarr_format)
            spoil()
            refuses(words, "check", "a")
        refuses("consolidated", "check", "a/sst")
        run("check", "a/lat")


@values
def recode_upgrades_a_plate_with_labels(rng):
    root = zarr.open_group("a", mode="w", zarr_format=2)
    plate = {"rows": [{"name": "A"}], "columns": [{"name": "1"}], "wells": [{"path": "A/1", "rowIndex": 0, "columnIndex": 0}]}
    root.attrs.update({"plate": plate | {"version": "0.4"}, "bioformats2raw.layout": 3, "labels": ["mine"]})
    root.create_group("OME").attrs["series"] = ["A/1/0"]
    root.create_group("A/1").attrs["well"] = {"images": [{"path": "0"}], "version": "0.4"}
    root.create_group("A/1/0/labels").attrs["labels"] = ["cells"]
    image = rng.random((2, 8, 8), "f4")
    for path, more in (
        ("A/1/0", {"omero": {"channels": [], "version": "0.4"}}),
        ("A/1/0/labels/cells", {"image-label": {"version": "0.4"}}),
    ):
        levels = [{"path": "0"}, {"path": "1"}]
        root.require_group(path).attrs.update(more, multiscales=[{"version": "0.3", "axes": list("cyx"), "datasets": levels}])
        root.create_array(f"{path}/0", data=image)
        root.create_array(f"{path}/1", data=image[:, ::2, ::2])
    store("a", {"README": b"read me", "A/1/0/0/notes/0.txt": b"notes", "A/1/0/0/9.0.0": b"left by a resize"})

    assert "9.0.0" in run("recode", "a", "copy", "--codecs", "bitround:3,zstd").text
    copy = zarr.open_group("copy", mode="r")
    assert copy.attrs.asdict() == {"labels": ["mine"], "ome": {"version": "0.5", "plate": plate, "bioformats2raw.layout": 3}}
    for path, ome in (
        ("OME", {"series": ["A/1/0"]}),
        ("A/1", {"well": {"images": [{"path": "0"}]}}),
        ("A/1/0/labels", {"labels": ["cells"]}),
    ):
        assert copy[path].attrs.asdict() == {"ome": {"version": "0.5"} | ome}, path
    [multiscale] = copy["A/1/0"].attrs["ome"]["multiscales"]
    assert "version" not in multiscale and multiscale["axes"][0] == {"name": "c", "type": "channel"}
    assert multiscale["datasets"][1]["coordinateTransformations"] == [{"type": "scale", "scale": [1, 2, 2]}]
    assert copy["A/1/0/labels/cells"].attrs["ome"]["image-label"] == {} and copy["A/1/0/1"].metadata.dimension_names == tuple(
        "cyx"
    )
    same(copy["A/1/0/labels/cells/0"][:], image)
    assert (copy["A/1/0/0"][:] != image).any()
    assert [Path("copy", name).read_bytes() for name in ("README", "A/1/0/0/notes/0.txt")] == [b"read me", b"notes"]


@values
def lossy_codecs_spare_all_that_locates_the_data(rng):
    def noise(*shape):
        return 1000 + rng.random(shape)

    spared = {
        "corners": (("y", "x", "corner"), noise(6, 8, 4)),
        "launched": ("y", noise(6), {"units": "seconds since 2001-01-01"}),
        "quality": ("x", noise(8), {"flag_values": [1, 2]}),
        "station": ("y", np.array(list("abcdef"), object)),
        "count": ("x", rng.integers(99, size=8)),
    }
    coordinates = {"north": (("y", "x"), noise(6, 8), {"bounds": "corners"}), "x": noise(8), "height": noise()}
    dataset = xr.Dataset({"wind": (("y", "x"), noise(6, 8)), **spared}, coordinates)
    for zarr_format in 2, 3:
        dataset.to_zarr("a", mode="w", zarr_format=zarr_format)
        for codecs in "bitround:12,zstd", "cast_value:float16", "shard:3x4,quantize:1,zstd":
            run("recode", "a", "copy", "--force", "--codecs", codecs, "--chunks", "6,4")
            copy, source = (xr.open_zarr(path).load() for path in ("copy", "a"))
            xr.testing.assert_identical(copy.drop_vars("wind"), source.drop_vars("wind"))
            assert 0 < abs(copy.wind - source.wind).max() < 1, codecs


@values
def lossy_codecs_refuse_to_change_a_mask(rng):
    plain = (280 + rng.normal(size=(8, 8))).astype("f4")
    for element, attributes, codecs in [
        (-9999, {"missing_value": -9999}, "bitround:10"),
        (-9999, {"_FillValue": "AAAAAICHw8A="}, "bitround:10"),
        (-9999, {"nodata": -9999}, "zfp:fixed_precision:precision=8"),
        (-1023.99, {"missing_value": [1, -1024]}, "bitround:10"),
        (511.8, {"valid_max": 511.9}, "bitround:8"),
        (np.nan, {}, "delta"),
        (np.nan, {}, "fixedscaleoffset:scale=10:offset=0:dtype=float32:astype=int16"),
        (np.nan, {}, "zfp:fixed_accuracy:tolerance=0.1"),
    ]:
        field = plain.copy()
        for fill, succeeds in (280, True), (element, False):
            field[3, 4] = fill
            zarr.create_array("a", data=field, attributes=attributes, overwrite=True)
            done = attempt("recode", "a", "copy", "--codecs", codecs)
            assert (done.returncode == 0) == succeeds == Path("copy").exists(), f"{fill}, {codecs}: {done.text}"
            shutil.rmtree("copy", ignore_errors=True)
    np.save("in.npy", plain)
    refuses("fill value", "write", "in.npy", "new", "--fill-value", "-9999", "--codecs", "bitround:10")


@values
def chunks_under_any_other_name_are_an_error(rng):
    for keys, file in ("default", "c.0.0"), ("default", "0.0"), ("v2", "0/0"), ("v2", "c/0/0"):
        v3("a", "uint8", [2, 2], [2, 2], [LITTLE], {file: b"abcd"}, chunk_key_encoding={"name": keys})
        for arguments in ("recode", "a", "copy"), ("read", "a", "-o", "out"), ("check", "a"):
            refuses("separator", *arguments)
        shutil.rmtree("a")
    v2("a", "|u1", [40, 1], [1, 1], {f"{row}.0": b"a" for row in range(39)} | {"39/0": b"a"})
    refuses("separator", "recode", "a", "copy")


@values
def every_short_form_opens_in_zarr_python_or_is_refused(rng):
    forms = """zstd:9 blosc:zlib:3:bitshuffle blosc:snappy gzip,crc32c zlib bz2 shuffle,lz4 lzma:1,crc32 transpose:1x0 reshape:-1
        bitround:10,blosc bitround:60 bitround:9,pcodec bitround:9,zfp scale_offset:2:1,cast_value:int32 pcodec zfp packbits
        zfp:fixed_rate:rate=12 zfp:fixed_precision:precision=20 delta,zstd quantize:2 quantize:1:astype=float16 astype:int32 shard:4x4,bytes:big"""
    written = 0
    for dtype in "f4", "u2", "?":
        np.save("in.npy", rng.integers(99, size=(8, 8)).astype(dtype))
        for codecs in forms.split():
            if attempt("write", "in.npy", "a", "--force", "--codecs", codecs).returncode == 0:
                same(zarr.open_array("a")[:], read("a"), f"{dtype}, {codecs}")
                written += 1
    assert written >= 45, written


@values
def raw_types_stay_readable(rng):
    data = np.frombuffer(rng.bytes(15), "V3")
    np.save("in.npy", data)
    run("write", "in.npy", "a")
    assert zarr.open_array("a")[:].tobytes() == data.tobytes()
    for zarr_format in 2, 3:
        zarr.create_array("a", data=data, chunks=(2,), zarr_format=zarr_format, overwrite=True)
        assert recoded("a")[:].tobytes() == data.tobytes()
