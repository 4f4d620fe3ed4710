"""Print the speed of the codecs of TIFF and HDF5 beside imagecodecs, libtiff, weezl and bitshuffle, in one process.

    archives.py BRIDGE CORPUS [--each] [JOB...]

Each array gives about 1 MiB of whole rows from its middle. All write into buffers that they are given, and every decoder
reads what the job's first peer wrote. A figure is relative to the peer that is fastest on that array.
"""

import argparse
import ctypes
import io
import json
import struct
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import hdf5plugin
import imagecodecs
import numpy as np
import tifffile

CHUNK_BYTES = 1 << 20
ROUNDS, SECONDS = 5, 0.04
Array = np.ndarray
Size = ctypes.c_size_t


@dataclass(frozen=True)
class Peer:
    """`encode` gives the stream. `decoder` prepares for one stream, and gives what decodes it to the output."""

    name: str
    encode: Callable[[], Any]
    decoder: Callable[[bytes], Callable[[], object]]
    stream_of: Callable[[Any], bytes] = bytes


def buffer(array: Array) -> tuple[ctypes.c_void_p, Size]:
    return ctypes.c_void_p(array.ctypes.data), Size(array.nbytes)


class Bench:
    """One chunk, the buffers that all contenders use, and the peers."""

    def __init__(self, bridge: ctypes.CDLL, chunk: Array) -> None:
        self.bridge, self.chunk, self.output = bridge, chunk, np.empty_like(chunk)
        self.input, self.flat = chunk.ravel().view("u1"), self.output.ravel().view("u1")
        self.room = np.empty(2 * chunk.nbytes + 4096, "u1")

    def imagecodecs(self, codec: str, name: str = "imagecodecs", **settings: Any) -> Peer:
        encode, decode = (partial(getattr(imagecodecs, f"{codec}_{way}code"), **settings) for way in ("en", "de"))
        return Peer(name, partial(encode, self.input, out=self.room), lambda stream: partial(decode, stream, out=self.flat.data))

    def predictor(self, codec: str) -> Peer:
        encode, decode = (getattr(imagecodecs, f"{codec}_{way}code") for way in ("en", "de"))
        room, like = np.empty_like(self.chunk), partial(np.ndarray, self.chunk.shape, self.chunk.dtype)
        return Peer(
            "imagecodecs", partial(encode, self.chunk, out=room), lambda stream: partial(decode, like(stream), out=self.output)
        )

    def libtiff(self, compression: str) -> Peer:
        """A file of one strip, with one row of bytes, since the others know no rows."""
        row = self.input[None]
        encode = partial(imagecodecs.tiff_encode, row, compression=compression, predictor=False, rowsperstrip=1, out=self.room.data)

        def decoder(stream: bytes) -> Callable[[], object]:
            tifffile.imwrite(file := io.BytesIO(), iter([stream]), shape=row.shape, dtype="u1", compression=compression)
            return partial(imagecodecs.tiff_decode, file.getvalue(), out=self.flat[None])

        def strip(file: Any) -> bytes:
            page = tifffile.TiffFile(io.BytesIO(file)).pages.first
            return bytes(file[page.dataoffsets[0] :][: page.databytecounts[0]])

        return Peer("libtiff", encode, decoder, strip)

    def weezl(self) -> Peer:
        run = self.bridge.weezl
        return Peer(
            "weezl",
            lambda: self.room[: run(True, *buffer(self.input), *buffer(self.room))],
            lambda stream: partial(run, False, stream, Size(len(stream)), *buffer(self.flat)),
        )

    def bitshuffle(self, cname: str) -> Peer:
        library = ctypes.CDLL(str(Path(hdf5plugin.PLUGIN_PATH, "libh5bshuf.so")))
        encode, decode = (getattr(library, f"bshuf_{way}compress_{cname}") for way in ("", "de"))
        sizes, header = (Size(self.chunk.size), Size(self.chunk.itemsize), Size(0)), struct.pack(">QI", self.chunk.nbytes, 8192)
        return Peer(
            "bitshuffle",
            lambda: self.room[: encode(buffer(self.input)[0], buffer(self.room)[0], *sizes, 3)],
            lambda stream: partial(decode, stream[len(header) :], buffer(self.flat)[0], *sizes),
            lambda blocks: header + bytes(blocks),
        )

    def jobs(self) -> Iterator[tuple[str, dict[str, Any], list[Peer]]]:
        dtype, bits = self.chunk.dtype, 8 * self.chunk.itemsize
        yield "lzw", {"id": "imagecodecs_lzw"}, [self.libtiff("lzw"), self.imagecodecs("lzw"), self.weezl()]
        yield "packbits", {"id": "imagecodecs_packbits"}, [self.libtiff("packbits"), self.imagecodecs("packbits")]
        yield "delta", {"id": "imagecodecs_delta"}, [self.predictor("delta")]
        if dtype.kind == "f":
            yield "floatpred", {"id": "imagecodecs_floatpred"}, [self.predictor("floatpred")]
        yield "lzf", {"id": "imagecodecs_lzf"}, [self.imagecodecs("lzf", "liblzf", header=True)]
        if bits <= 32:
            # GRIB's usual settings.
            aec = {"bitspersample": bits, "flags": 8, "blocksize": 32, "rsi": 128}
            yield "aec", {"id": "imagecodecs_aec", **aec}, [self.imagecodecs("aec", "libaec", **aec)]
        # h5py's defaults.
        scanline = min(self.chunk.shape[1], 1024)
        szip = {"options_mask": 169, "pixels_per_block": 8, "bits_per_pixel": bits, "pixels_per_scanline": scanline}
        yield "szip", {"id": "imagecodecs_szip", **szip}, [self.imagecodecs("szip", "libaec", header=True, **szip)]
        yield "lz4h5", {"id": "imagecodecs_lz4h5"}, [self.imagecodecs("lz4h5", "liblz4")]
        for cname in "lz4", "zstd":
            yield f"bshuf {cname}", {"id": "bshuf", "cname": cname, "itemsize": dtype.itemsize}, [self.bitshuffle(cname)]

    def check(self, decode: Callable[[], object]) -> None:
        self.flat[:] = 0xA5
        decode()
        assert np.array_equal(self.flat, self.input), "a result is wrong"

    def measure(self, config: dict[str, Any], peers: Sequence[Peer]) -> "Figures":
        streams, shape = [peer.stream_of(peer.encode()) for peer in peers], self.chunk.shape
        document = {"zarr_format": 2, "shape": shape, "chunks": shape, "dtype": self.chunk.dtype.str, "order": "C"}
        metadata = json.dumps(document | {"fill_value": None, "filters": [config], "compressor": None}).encode()
        subject = ctypes.c_void_p(self.bridge.open_subject(metadata, Size(len(metadata)), streams[0], Size(len(streams[0]))))
        encoders: list[Callable[[], Any]] = [partial(self.bridge.encode_to, subject, *buffer(self.room))]
        encoders += [peer.encode for peer in peers]
        decoders: list[Callable[[], object]] = [partial(self.bridge.decode_to, subject, *buffer(self.flat))]
        decoders += [peer.decoder(streams[0]) for peer in peers]
        ours = bytes(self.room[: encoders[0]()])
        for decode in *decoders, peers[0].decoder(ours):
            self.check(decode)
        (our_encode, *encode), (our_decode, *decode_times) = best_times(encoders), best_times(decoders)
        encoder, decoder = int(np.argmin(encode)), int(np.argmin(decode_times))
        return Figures(
            decode_times[decoder] / our_decode, self.chunk.nbytes / 1e6 / our_decode, peers[decoder].name,
            encode[encoder] / our_encode, self.chunk.nbytes / 1e6 / our_encode, peers[encoder].name,
            len(ours) / min(map(len, streams)),
        )  # fmt: skip


@dataclass(frozen=True)
class Figures:
    decode: float
    decode_speed: float
    decoder: str
    encode: float
    encode_speed: float
    encoder: str
    size: float
    """Of the smallest peer's."""


def best_times(contenders: Sequence[Callable[[], object]]) -> list[float]:
    best, end, rounds = [float("inf")] * len(contenders), time.perf_counter() + SECONDS, 0
    while (rounds := rounds + 1) <= ROUNDS or time.perf_counter() < end:
        for index, contender in enumerate(contenders):
            start = time.perf_counter()
            contender()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def chunks(corpus: Path) -> Iterator[tuple[str, Array]]:
    for entry in json.loads((corpus / "corpus.json").read_text()):
        array = np.fromfile(corpus / f"{entry['name']}.bin", entry["data_type"])
        # Series and short last axes get the rows of a usual tile.
        width = entry["shape"][-1] if 32 <= entry["shape"][-1] <= 4096 else 512
        rows = array[: array.size // width * width].reshape(-1, width)
        count = min(len(rows), CHUNK_BYTES // rows[0].nbytes) // 32 * 32
        yield entry["name"], rows[(len(rows) - count) // 2 :][:count].copy()


def line(name: str, results: Sequence[Figures]) -> str:
    cells = [name]
    for way in "decode", "encode":
        ratios, speeds, peers = ([getattr(result, way + part) for result in results] for part in ("", "_speed", "r"))
        cells += [", ".join(sorted(set(peers))), f"{geometric_mean(ratios):.2f} ({geometric_mean(speeds):.0f})", f"{min(ratios):.2f}"]
    sizes = [result.size for result in results]
    return f"| {' | '.join(cells)} | {geometric_mean(sizes):.3f} | {max(sizes):.3f} |"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("bridge")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("jobs", nargs="*")
    parser.add_argument("--each", action="store_true", help="add a row for each array")
    arguments = parser.parse_intermixed_args()
    bridge = ctypes.CDLL(arguments.bridge)
    bridge.open_subject.restype, bridge.encode_to.restype, bridge.weezl.restype = ctypes.c_void_p, Size, Size
    results: dict[str, dict[str, Figures]] = {}
    for array, chunk in chunks(arguments.corpus):
        bench = Bench(bridge, chunk)
        for job, config, peers in bench.jobs():
            if job.startswith(tuple(arguments.jobs) or ""):
                results.setdefault(job, {})[array] = bench.measure(config, peers)
    print("| Codec | Fastest | Decode (MB/s) | Worst | Fastest | Encode (MB/s) | Worst | Size | Worst |")
    print("| --- | --- | ---: | ---: | --- | ---: | ---: | ---: | ---: |")
    for job, figures in results.items():
        print(line(job, list(figures.values())))
        for array, result in figures.items() if arguments.each else ():
            print(line(f"- {array}", [result]))


if __name__ == "__main__":
    main()
