#!/usr/bin/env python3
"""Finds cliffs: arrays on which a compressor is larger or slower than the C library in numcodecs, at the same settings.

It lists them, and then fails. It needs the zcodecs wheel. Sizes are exact, so CI runs it with --no-times.
"""

import argparse
import itertools
import json
import math
import os
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numcodecs
import numpy as np
from families import families

import zcodecs.numcodecs

Settings = dict[str, Any]
# Headers and tables decide the size of a chunk that compresses to almost nothing.
SLACK_BYTES = 64


@dataclass
class Rules:
    settings: list[Settings]
    # Our most size and time, over C's.
    size: float
    time: float
    slack_seconds: float


def blosc(cnames: tuple[str, ...], clevels: tuple[int, ...], shuffles: tuple[int, ...]) -> list[Settings]:
    choices = itertools.product(cnames, clevels, shuffles)
    return [{"id": "blosc", "cname": cname, "clevel": clevel, "shuffle": shuffle} for cname, clevel, shuffle in choices]


def levels(name: str, *levels: int) -> list[Settings]:
    return [{"id": name, "level": level} for level in levels]


REAL = Rules(
    [*levels("zstd", *range(1, 20)), *levels("gzip", *range(1, 10)), {"id": "lz4"}]
    + blosc(("blosclz", "lz4", "lz4hc", "zlib", "zstd"), (1, 3, 5, 7), (0, 1, 2)),
    size=1.03,
    time=1 / 0.8,
    slack_seconds=0,
)
# In a pure pattern one lucky parse changes the size by a tenth, and the time is often that of a call.
GENERATED = Rules(
    [*levels("zstd", 1, 3, 5, 9, 15), *levels("zlib", 1, 5), {"id": "lz4"}, *blosc(("blosclz", "lz4", "zstd"), (5,), (0, 1))],
    size=1.1,
    time=2,
    slack_seconds=0.001,
)


def real_arrays(corpus: Path, most: int) -> Iterator[tuple[str, list[np.ndarray]]]:
    """Up to `most` evenly spaced chunks of each array."""
    for entry in json.loads((corpus / "corpus.json").read_text()):
        values = np.fromfile(corpus / f"{entry['name']}.bin", entry["data_type"]).reshape(entry["shape"])
        axes = zip(values.shape, entry["chunk_shape"], strict=True)
        cells = list(itertools.product(*([slice(at, at + step) for at in range(0, end, step)] for end, step in axes)))
        kept = min(most, len(cells))
        yield entry["name"], [np.ascontiguousarray(values[cells[(2 * i + 1) * len(cells) // (2 * kept)]]) for i in range(kept)]


def cost(codec: Any, chunks: list[np.ndarray], rounds: int) -> tuple[int, float]:
    best = math.inf
    for _ in range(rounds):
        start = time.perf_counter()
        size = sum(len(codec.encode(chunk)) for chunk in chunks)
        best = min(best, time.perf_counter() - start)
    return size, best


def cliffs(arguments: argparse.Namespace, rules: Rules, named: tuple[str, list[np.ndarray]]) -> list[str | None]:
    """A line for each setting that stands out, and `None` for each other."""
    numcodecs.blosc.use_threads = False
    (name, chunks), rounds = named, 1 if arguments.no_times else 3

    def cliff(label: str, settings: Settings) -> str | None:
        size, seconds = cost(zcodecs.numcodecs.get_codec(settings), chunks, rounds)
        c_size, c_seconds = cost(numcodecs.get_codec(settings), chunks, rounds)
        is_large = size > rules.size * c_size + SLACK_BYTES * len(chunks)
        # Time that buys a tenth of the size is no cliff.
        is_slow = not arguments.no_times and seconds > rules.time * c_seconds + rules.slack_seconds and size > 0.9 * c_size
        return f"{name:30}{label:20}size {size / c_size:6.3f}   time {seconds / c_seconds:6.2f}" if is_large or is_slow else None

    labelled = ((" ".join(map(str, settings.values())), settings) for settings in rules.settings)
    return [cliff(label, settings) for label, settings in labelled if label.startswith(arguments.only)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="*", help="folders that make_corpus.py wrote")
    parser.add_argument("--seeds", type=int, nargs="*", default=[0], help="for the generated arrays")
    parser.add_argument("--chunks", type=int, default=sys.maxsize, help="the most chunks to take from a real array")
    parser.add_argument("--only", default="", help="settings that start so, such as 'blosc lz4'")
    parser.add_argument("--no-times", action="store_true")
    arguments = parser.parse_args()
    real = (array for corpus in arguments.corpora for array in real_arrays(corpus, arguments.chunks))
    generated = ((f"{name} #{seed}", [values]) for seed in arguments.seeds for name, values in families(seed))
    found = tried = 0
    with ProcessPoolExecutor(os.cpu_count() if arguments.no_times else 1) as pool:
        for rules, arrays in (REAL, real), (GENERATED, generated):
            for line in itertools.chain.from_iterable(pool.map(partial(cliffs, arguments, rules), arrays)):
                found, tried = found + bool(line), tried + 1
                if line:
                    print(line, flush=True)
    print(f"{found} of {tried} stand out")
    sys.exit(found > 0 or tried == 0)


if __name__ == "__main__":
    main()
