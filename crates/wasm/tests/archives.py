"""Arrays with the codecs of TIFF, HDF5, N5 and objects, as imagecodecs and numcodecs write them."""

import json
import struct

import imagecodecs
import imagecodecs.numcodecs as v2
import imagecodecs.zarr as v3
import numcodecs
import numpy as np

v2.register_codecs(verbose=False)
v3.register_codecs(verbose=False)


def arrays(ramp, chunks):
    """name: (values, settings), as in arrays.py."""
    shorts, floats = ramp.astype("u2"), ramp.astype("f4")
    compressors = {
        "lzw": v2.Lzw(),
        "packbits": v2.Packbits(),
        "szip": v2.Szip(169, 16, 16, 16),
        "aec": v2.Aec(bitspersample=16),
        "lzf": v2.Lzf(),
        "lz4h5": v2.Lz4h5(),
        "lz4f": v2.Lz4f(),
        "raw-deflate": v2.Deflate(raw=True),
        "bz2": v2.Bz2(),
    }
    return {
        **{f"v2-imagecodecs-{name}": (shorts, {"compressors": codec}) for name, codec in compressors.items()},
        "v2-imagecodecs-bitshuffle": (shorts, {"filters": v2.Bitshuffle(itemsize=2), "compressors": v2.Snappy()}),
        "v2-imagecodecs-floatpred": (
            floats,
            {"filters": v2.Floatpred(shape=chunks, dtype="<f4"), "compressors": v2.Zstd()},
        ),
        "v2-imagecodecs-floatpred-big": (
            ramp.astype(">f4"),
            {"filters": v2.Floatpred(shape=chunks, dtype=">f4"), "compressors": None},
        ),
        "v2-base64": (shorts, {"compressors": numcodecs.Base64()}),
        "imagecodecs-delta": (shorts, {"filters": v3.Delta(), "compressors": v3.Zlib()}),
        "imagecodecs-floatpred": (floats, {"serializer": v3.Floatpred(), "compressors": v3.Lz4()}),
        "imagecodecs-pcodec": (floats, {"serializer": v3.Pcodec(), "compressors": None}),
    }


def store(folder, document, chunks):
    for key, data in {".zarray" if document["zarr_format"] == 2 else "zarr.json": json.dumps(document), **chunks}.items():
        (folder / key).parent.mkdir(parents=True, exist_ok=True)
        (folder / key).write_bytes(data.encode() if isinstance(data, str) else data)


def document(values, chunk_shape, codecs):
    return {
        "zarr_format": 3,
        "node_type": "array",
        "shape": values.shape,
        "data_type": values.dtype.name,
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": chunk_shape}},
        "chunk_key_encoding": {"name": "v2"},
        "fill_value": 0,
        "codecs": [{"name": name, "configuration": settings} for name, settings in codecs],
    }


def write_by_hand(folder, ramp):
    """zarr-python has no writer for these here, so their chunks are put together from each format's definition."""
    shorts, floats = ramp.astype("u2"), ramp.astype("f4")
    # The chains are virtual-tiff's, over bands, rows and columns. A tile has rows of pixels, each with all its bands.
    transpose = ("transpose", {"order": [0, 2, 1]})
    tile = imagecodecs.delta_encode(np.moveaxis(shorts, 0, -1).copy(), axis=-2)
    codecs = [("HorizontalDeltaCodec", {}), transpose, ("ChunkyCodec", {"endian": "big"}), ("imagecodecs_lzw", {})]
    chunk = imagecodecs.lzw_encode(tile.astype(">u2").tobytes())
    store(folder / "chunky-differences", document(shorts, ramp.shape, codecs), {"0.0.0": chunk})

    tile = imagecodecs.floatpred_encode(np.moveaxis(floats, 0, -1).copy(), axis=-2)
    predictor = ("imagecodecs_floatpred", {"shape": ramp.shape, "dtype": "<f4"})
    codecs = [predictor, transpose, ("ChunkyCodec", {"endian": "little"}), ("imagecodecs_deflate", {})]
    chunk = imagecodecs.deflate_encode(tile.tobytes())
    store(folder / "chunky-floats", document(floats, ramp.shape, codecs), {"0.0.0": chunk})

    inner = [
        {"name": "transpose", "configuration": {"order": [2, 1, 0]}},
        {"name": "bytes", "configuration": {"endian": "big"}},
    ]
    parts = {"0.0.0": shorts[..., :20], "0.0.1": shorts[..., 20:]}
    blocks = {
        key: struct.pack(">2H3I", 0, 3, *part.shape) + part.T.astype(">u2").tobytes() for key, part in parts.items()
    }
    store(folder / "n5", document(shorts, (3, 21, 20), [("n5_default", {"codecs": inner})]), blocks)

    objects = np.array([{"path": "/units"}, "é", None, [1.5, 2]], object)
    for codec in numcodecs.JSON(), numcodecs.MsgPack():
        metadata = {"zarr_format": 2, "shape": [4], "chunks": [4], "dtype": "|O", "order": "C", "fill_value": None}
        metadata |= {"filters": [codec.get_config()], "compressor": None}
        store(folder / codec.codec_id, metadata, {"0": codec.encode(objects)})
