#!/usr/bin/env python3
"""Sizes and times of `recode --codecs auto` beside zstd 3, pcodec and SZ3, and of rechunking beside xarray with Dask.

    datasets.py BINARY CORPUS... [--rows] [--no-rechunk]

Times are the CPU seconds of the whole process. The peers' sizes are for the same chunks.
"""

import argparse
import itertools
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import imagecodecs
import numcodecs
import numpy as np
import xarray
import zarr
from zarr.codecs import BloscCodec, ZstdCodec

BOUND = 0.001
LOSSLESS = {"auto": [], "auto, zarr-python": ["--readers", "zarr-python"]}
LOSSLESS["auto, zarr-python, size"] = [*LOSSLESS["auto, zarr-python"], "--prefer", "size"]
# A child inherits its parent's peak, so a small process starts it.
STARTER = """import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss >> 10)
sys.exit(status != 0)"""
DASK = """import sys, xarray
dataset = xarray.open_zarr(sys.argv[1]).chunk(time=-1, lat=16, lon=16)
for variable in dataset.variables.values():
    del variable.encoding["chunks"], variable.encoding["preferred_chunks"]
dataset.to_zarr(sys.argv[2], mode="w")"""


def run(*command: Any) -> tuple[list[str], list[float]]:
    """The lines that it prints, and its CPU seconds, seconds and peak MiB."""
    done = subprocess.run([sys.executable, "-S", "-c", STARTER, *map(str, command)], stdout=subprocess.PIPE, text=True, check=True)
    *lines, cost = done.stdout.splitlines()
    return lines, [float(word) for word in cost.split()]


def size_by(encode: Callable[[np.ndarray], Any], values: np.ndarray, chunks: list[int]) -> int:
    corners = itertools.product(*(range(0, extent, step) for extent, step in zip(values.shape, chunks, strict=True)))
    pieces = (values[tuple(slice(start, start + step) for start, step in zip(corner, chunks, strict=True))] for corner in corners)
    return sum(len(encode(np.ascontiguousarray(piece))) for piece in pieces if piece.any())


def decoding_speed(binary: str, array: Path) -> float:
    chains = json.loads(run(binary, "compare", array, "--codecs", "bytes", "--json")[0][0])["chains"]
    return float(next(chain["decode_mb_s"] for chain in chains if chain["codecs"] == "(as stored)"))


def measure(binary: str, values: np.ndarray, chunks: list[int], work: Path) -> dict[str, tuple[float, ...]]:
    """For each row, its size, its time and its decoding speed, each over the baseline's."""
    source, copy = work / "source", work / "copy"
    zarr.create_array(source, data=values, chunks=tuple(chunks), compressors=ZstdCodec(level=3), overwrite=True)
    libzstd = sum(file.stat().st_size for file in source.glob("c/**/*") if file.is_file())

    def recode(*options: str) -> tuple[int, float, float]:
        runs = []
        for _ in range(3):
            shutil.rmtree(copy, ignore_errors=True)
            runs.append(run(binary, "recode", source, copy, "--json", *options))
        return json.loads(runs[0][0][0])["new_bytes"], min(cost[0] for _, cost in runs), decoding_speed(binary, copy)

    _, seconds, speed = recode("--codecs", "zstd:3")
    rows: dict[str, tuple[float, ...]] = {}
    for name, options in LOSSLESS.items():
        own = recode("--codecs", "auto", *options)
        np.testing.assert_array_equal(zarr.open_array(copy)[...], values, strict=True)
        rows[name] = (own[0] / libzstd, own[1] / seconds, own[2] / speed)
    if values.itemsize > 1:
        rows["pcodec"] = (size_by(numcodecs.PCodec().encode, values, chunks) / libzstd,)

    # SZ3 knows no missing values, and the corpus does not declare its own.
    if values.dtype.kind == "f" and np.abs(values).max() < 1e19:
        bound = BOUND * (float(values.max()) - float(values.min()))
        sz3 = size_by(lambda piece: imagecodecs.sz3_encode(piece.squeeze(), mode="abs", abs=bound), values, chunks)
        for name, options in LOSSLESS.items():
            own = recode("--max-error", f"{100 * BOUND}%", *options)
            assert np.abs(zarr.open_array(copy)[...] - values.astype("f8")).max() <= bound
            rows[f"0.1%, {name}"] = (own[0] / sz3, own[1] / seconds, own[2] / speed)
    return rows


def best_cost(command: list[Any], result: Path) -> tuple[float, float]:
    """The seconds and the peak MiB of the quickest of three runs."""
    costs = []
    for _ in range(3):
        shutil.rmtree(result, ignore_errors=True)
        _, seconds, peak = run(*command)[1]
        costs.append((seconds, peak))
    return min(costs)


def rechunk(binary: str, work: Path) -> None:
    values = np.random.default_rng(0).normal(size=(480, 512, 512)).astype("f4").cumsum(2).round(1)
    maps, ours, dask = work / "maps", work / "ours", work / "dask"
    print("\n| Maps to time series, 480 MiB | Our seconds | xarray with Dask | Share | Our peak MiB | xarray with Dask |")
    print("| --- |" + " ---: |" * 5)
    for name, compressor in ("zstd 3", ZstdCodec(level=3)), ("blosc lz4 5 shuffle", BloscCodec(cname="lz4", shuffle="shuffle")):
        encoding = {"v": {"chunks": (1, 512, 512), "compressors": [compressor]}}
        xarray.Dataset({"v": (("time", "lat", "lon"), values)}).to_zarr(maps, mode="w", encoding=encoding)
        seconds, peak = best_cost([binary, "recode", maps, ours, "--chunks", "time=all,lat=16,lon=16"], ours)
        their_seconds, their_peak = best_cost([sys.executable, "-Wignore", "-c", DASK, maps, dask], dask)
        run(binary, "diff", ours, dask)
        print(f"| {name} | {seconds:.1f} | {their_seconds:.1f} | {seconds / their_seconds:.2f} | {peak:.0f} | {their_peak:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--rows", action="store_true", help="print each array's figures too")
    parser.add_argument("--no-rechunk", action="store_true")
    arguments = parser.parse_args()
    table: dict[str, list[tuple[float, ...]]] = {}
    with tempfile.TemporaryDirectory() as work:
        for corpus in arguments.corpora:
            for entry in json.loads((corpus / "corpus.json").read_text()):
                values = np.fromfile(corpus / f"{entry['name']}.bin", entry["data_type"]).reshape(entry["shape"])
                for name, figures in measure(arguments.binary, values, entry["chunk_shape"], Path(work)).items():
                    table.setdefault(name, []).append(figures)
                    if arguments.rows:
                        print(f"{entry['name']:18}{name:32}", *(f"{figure:6.2f}" for figure in figures))
        print("| Codecs | Arrays | Size | Largest | Time | Longest | Decoding speed | Slowest |\n| --- |" + " ---: |" * 7)
        for name, rows in table.items():
            columns = zip(zip(*rows, strict=True), (max, max, min), strict=False)
            cells = [f"{figure:.2f}" for column, worst in columns for figure in (geometric_mean(column), worst(column))]
            print(f"| {name} | {len(rows)} |", " | ".join(cells + [""] * (6 - len(cells))), "|")
        if not arguments.no_rechunk:
            rechunk(arguments.binary, Path(work))


if __name__ == "__main__":
    main()
