"""Print the speed of our filters and checksums beside numcodecs, zarr-python and zarrs, in one process.

    python_peers.py BRIDGE CORPUS

Both sides decode into a buffer that they are given, where the peer's interface has a way to.
"""

import ctypes
import json
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numcodecs
import numpy as np
import zarr
import zarrista
import zarrista.store
from zarr.core.array_spec import ArrayConfig, ArraySpec
from zarr.core.buffer import default_buffer_prototype

Json = Any
CHUNK_BYTES = 1 << 20
SECONDS = 0.25


@dataclass(frozen=True)
class Row:
    """One chunk, as the peer stores it, and the peer's two directions."""

    name: str
    peer: str
    metadata: Json
    stored: bytes
    size: int
    encode: Callable[[], object] | None
    decode: Callable[[], object]
    # The bytes of the elements before and after, unless they vary in length.
    elements: tuple[bytes, bytes] | None = None


def numcodecs_row(data: np.ndarray, config: Json) -> Row:
    codec = numcodecs.get_codec(config)
    encoded, out = codec.encode(data), np.empty_like(data)
    metadata = {
        "zarr_format": 2, "shape": data.shape, "chunks": data.shape, "dtype": data.dtype.str,
        "order": "C", "fill_value": None, "filters": [config], "compressor": None,
    }  # fmt: skip
    codec.decode(encoded, out)
    is_fixed = data.dtype != object
    size = data.nbytes if is_fixed else sum(item.nbytes for item in data)
    return Row(
        f"{config['id']}, {data.dtype}", "numcodecs", metadata, bytes(encoded), size,
        lambda: codec.encode(data), lambda: codec.decode(encoded, out),
        (data.tobytes(), out.tobytes()) if is_fixed else None,
    )  # fmt: skip


def zarr_python_row(name: str, data: np.ndarray, filters: list[Json]) -> Row:
    """Only the filters are timed, without zarr-python's store and event loop."""
    array = zarr.create_array({}, shape=data.shape, chunks=data.shape, dtype=data.dtype, filters=filters,
                              compressors=None, fill_value=float(data[0]))  # fmt: skip
    prototype, metadata = default_buffer_prototype(), array.metadata
    spec = ArraySpec(data.shape, metadata.dtype, metadata.fill_value, ArrayConfig.from_dict({}), prototype)
    stages: list[tuple[Any, ArraySpec]] = []
    codec: Any
    for codec in array.filters:
        stages.append((codec, spec))
        spec = codec.resolve_metadata(spec)

    def encode() -> Any:
        chunk = prototype.nd_buffer.from_numpy_array(data)
        for codec, handed in stages:
            chunk = codec._encode_sync(chunk, handed)
        return chunk

    encoded, out = encode(), np.empty_like(data)

    def decode() -> None:
        chunk = encoded
        for codec, handed in reversed(stages):
            chunk = codec._decode_sync(chunk, handed)
        out[...] = chunk.as_numpy_array()

    decode()
    stored, elements = encoded.as_numpy_array().tobytes(), (data.tobytes(), out.tobytes())
    return Row(name, "zarr-python", metadata.to_dict(), stored, data.nbytes, encode, decode, elements)


def zarrs_row(name: str, strings: list[str]) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        shape = (len(strings),)
        array = zarr.create_array(folder, shape=shape, chunks=shape, dtype=str, compressors=None)
        array[...] = np.array(strings, object)
        chunk = zarrista.Array.open(zarrista.store.FilesystemStore(Path(folder))).retrieve_encoded_chunk([0])
        stored = Path(folder, "c", "0").read_bytes()
    assert chunk is not None
    return Row(name, "zarrs", array.metadata.to_dict(), stored, len(stored), None, chunk.decode)


def rows(corpus: Path) -> Iterator[Row]:
    def load(name: str, dtype: str) -> np.ndarray:
        return np.fromfile(corpus / f"{name}.bin", dtype, CHUNK_BYTES // np.dtype(dtype).itemsize)

    air, times, xray = load("air_temperature", "<f4"), load("flight_times", "<i8"), load("xray", "<u2")
    wide = air[: air.size // 2].astype("<f8")
    for name in ("crc32", "crc32c", "adler32", "fletcher32", "jenkins_lookup3"):
        yield numcodecs_row(air, {"id": name})
    yield numcodecs_row(air, {"id": "shuffle", "elementsize": 4})
    for data in (times, xray, air):
        yield numcodecs_row(data, {"id": "delta", "dtype": data.dtype.str})
    for data in (air, wide):
        types = {"dtype": data.dtype.str, "astype": "<i2"}
        yield numcodecs_row(data, {"id": "fixedscaleoffset", "offset": 273.15, "scale": 100, **types})
        yield numcodecs_row(data, {"id": "quantize", "digits": 2, "dtype": data.dtype.str, "astype": "<f4"})
    yield numcodecs_row(wide, {"id": "astype", "decode_dtype": "<f8", "encode_dtype": "<f4"})
    yield numcodecs_row(air, {"id": "astype", "decode_dtype": "<f4", "encode_dtype": "<i2"})
    yield numcodecs_row(air, {"id": "bitround", "keepbits": 10})
    yield numcodecs_row(load("xray", "u1") > 100, {"id": "packbits"})

    lines = (corpus / "flights_csv.bin").read_text()[:CHUNK_BYTES].splitlines()[1:-1]
    carriers = np.array([line.split(",")[9] for line in lines] * 10)
    labels = sorted(set(carriers.tolist()))
    yield numcodecs_row(carriers, {"id": "categorize", "labels": labels, "dtype": carriers.dtype.str})
    ragged = np.array(np.split(air, np.cumsum(xray[:5000] % 50)), object)
    yield numcodecs_row(ragged, {"id": "vlen-array", "dtype": "<f4"})

    yield zarr_python_row("bitround, float32", air, [{"name": "numcodecs.bitround", "configuration": {"keepbits": 10}}])
    scale = {"name": "scale_offset", "configuration": {"offset": 273.15, "scale": 100}}
    cast = {"name": "cast_value", "configuration": {"data_type": "int16"}}
    yield zarr_python_row("scale_offset + cast_value, float32 to int16", air, [scale, cast])
    yield zarrs_row("vlen-utf8, lines", lines)
    yield zarrs_row("vlen-utf8, fields", ",".join(lines).split(","))


def best_times(*contenders: Callable[[], object]) -> list[float]:
    best, end = [float("inf")] * len(contenders), time.perf_counter() + SECONDS
    while time.perf_counter() < end:
        for index, contender in enumerate(contenders):
            start = time.perf_counter()
            contender()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def measure(bridge: ctypes.CDLL, row: Row) -> list[str]:
    metadata = json.dumps(row.metadata).encode()
    size = ctypes.c_size_t
    subject = ctypes.c_void_p(bridge.open_subject(metadata, size(len(metadata)), row.stored, size(len(row.stored))))
    cells = []
    for direction, (ours, peer) in enumerate([(bridge.encode, row.encode), (bridge.decode, row.decode)]):
        if row.elements:
            bridge.set_elements(subject, row.elements[direction], size(len(row.elements[direction])))
        assert ours(subject, True), f"{row.name}: our result differs from {row.peer}'s"
        if peer is None:
            cells.append("")
            continue
        our_time, peer_time = best_times(lambda ours=ours: ours(subject, False), peer)  # type: ignore[misc]
        cells.append(f"{peer_time / our_time:.2f} ({row.size / 1e6 / our_time:.0f})")
    return cells


def main(bridge_path: str, corpus: str) -> None:
    warnings.simplefilter("ignore")
    bridge = ctypes.CDLL(bridge_path)
    bridge.open_subject.restype = ctypes.c_void_p
    bridge.encode.restype = bridge.decode.restype = ctypes.c_bool
    print("| Codec | Peer | Encode, of the peer's (MB/s) | Decode, of the peer's (MB/s) |\n| --- | --- | --- | --- |")
    for row in rows(Path(corpus)):
        print("|", " | ".join([row.name, row.peer, *measure(bridge, row)]), "|")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
