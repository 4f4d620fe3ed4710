"""Print the speed of reading and writing whole arrays through our zarr pipeline, beside zarr-python, zarrs and TensorStore.

Everyone has two threads and the same files, which lie in memory. Reads are of what zarr-python wrote.
"""

import argparse
import json
import math
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tensorstore
import zarr
import zarrista
import zarrista.store
from zarr.codecs import BloscCodec, TransposeCodec, ZstdCodec

THREADS = 2
INNER_BYTES = 16 << 10
OURS = "zcodecs"
PIPELINES = {
    OURS: "zcodecs.ZcodecsPipeline",
    "zarr-python": "zarr.core.codec_pipeline.BatchedCodecPipeline",
    "zarr-python fused": "zarr.core.codec_pipeline.FusedCodecPipeline",
}
Layout = dict[str, Any]


@dataclass(frozen=True)
class Contender:
    read: Callable[[], Any]
    write: Callable[[np.ndarray], object]


def open_with(name: str, path: Path) -> Contender:
    if name == "TensorStore":
        threads = {"limit": THREADS}
        context = {"data_copy_concurrency": threads, "file_io_concurrency": threads, "file_io_sync": False}
        store = tensorstore.open({"driver": "zarr3", "kvstore": f"file://{path}", "context": context}).result()
        return Contender(lambda: store.read().result(), lambda values: store.write(values).result())
    if name == "zarrs":
        theirs: Any = zarrista.Array.open(zarrista.store.FilesystemStore(path))
        return Contender(lambda: theirs[...].to_numpy(), lambda values: theirs.__setitem__(..., values))
    array = through(name, lambda: zarr.open_array(path))
    return Contender(
        lambda: through(name, lambda: array[...]), lambda values: through(name, lambda: array.__setitem__(..., values))
    )


def through[T](pipeline: str, work: Callable[[], T]) -> T:
    # A shard looks the pipeline up again for its inner chunks.
    with zarr.config.set({"codec_pipeline.path": PIPELINES[pipeline]}):
        return work()


def sharded(chunk: list[int], item_size: int) -> Layout:
    """Shards of four chunks' size, whose inner chunks have about 16 KiB."""
    inner = list(chunk)
    while math.prod(inner) * item_size > INNER_BYTES * 1.4:
        longest = inner.index(max(inner))
        inner[longest] = -(-inner[longest] // 2)
    shard = [-(-outer // size) * size for outer, size in zip([4 * chunk[0], *chunk[1:]], inner, strict=True)]
    return {"chunks": inner, "shards": shard, "compressors": ZstdCodec(level=3)}


LAYOUTS: dict[str, Callable[[list[int], int], Layout | None]] = {
    "zstd 3": lambda chunk, _: {"chunks": chunk, "compressors": ZstdCodec(level=3)},
    "blosc lz4 5 shuffle": lambda chunk, _: {"chunks": chunk, "compressors": BloscCodec(cname="lz4", shuffle="shuffle")},
    "small inner chunks": sharded,
    "transpose": lambda chunk, _: (
        {"chunks": chunk, "filters": TransposeCodec(order=range(len(chunk))[::-1]), "compressors": None} if chunk[1:] else None
    ),
}


def corpus(folder: Path, mib: int) -> Iterator[tuple[str, np.ndarray, list[int]]]:
    """Each array, repeated along its first axis to about `mib`."""
    for entry in json.loads((folder / "corpus.json").read_text()):
        values = np.fromfile(folder / f"{entry['name']}.bin", entry["data_type"]).reshape(entry["shape"])
        yield entry["name"], np.concatenate([values] * max(1, round((mib << 20) / values.nbytes))), entry["chunk_shape"]


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def measure(values: np.ndarray, layout: Layout, names: list[str], rounds: int) -> dict[str, dict[str, float]]:
    """Each contender's best speeds in MB/s, and its compression ratio."""
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        source, target = Path(folder, "source"), Path(folder, "target")
        zarr.create_array(source, data=values, **layout)
        zarr.create_array(target, shape=values.shape, dtype=values.dtype, **layout)
        readers, writers = ({name: open_with(name, path) for name in names} for path in (source, target))
        best = {job: dict.fromkeys(names, 0.0) for job in ("read", "write", "ratio")}
        for turn in range(rounds):
            for name in names:
                seconds, result = timed(readers[name].read)
                best["read"][name] = max(best["read"][name], values.nbytes / seconds / 1e6)
                assert result.tobytes() == values.tobytes(), name
                del result
                shutil.rmtree(target / "c", ignore_errors=True)
                best["write"][name] = max(best["write"][name], values.nbytes / timed(writers[name].write, values)[0] / 1e6)
                if turn == 0:
                    assert open_with("TensorStore", target).read().tobytes() == values.tobytes(), name
                    stored = sum(path.stat().st_size for path in (target / "c").rglob("*") if path.is_file())
                    best["ratio"][name] = values.nbytes / stored
        if OURS in names:
            with zarr.config.set({"codec_pipeline.max_workers": 1}):
                for job, work in (("read", readers[OURS].read), ("write", lambda: writers[OURS].write(values))):
                    times = []
                    for _ in range(rounds):
                        shutil.rmtree(target / "c", ignore_errors=True)
                        times.append(timed(work)[0])
                    best[job]["one thread"] = values.nbytes / min(times) / 1e6
        return best


def report(title: str, results: list[dict[str, dict[str, float]]], peers: list[str]) -> None:
    def mean(job: str, name: str) -> float:
        return statistics.geometric_mean(result[job][name] for result in results)

    for job in ("read", "write"):
        peer = max(peers, key=lambda name: mean(job, name))
        worst = min(result[job][OURS] / result[job][peer] for result in results)
        ratio = f"{mean('ratio', OURS) / mean('ratio', peer):.1%}" if job == "write" else ""
        others = ", ".join(f"{name} {mean(job, name):.0f}" for name in peers)
        ours = mean(job, OURS)
        cells = [f"{ours:.0f}", f"{ours / mean(job, peer):.2f}", f"{worst:.2f}", ratio, f"{ours / mean(job, 'one thread'):.2f}"]
        print(f"| {title}, {job} | {peer} | {' | '.join(cells)} | {others} |", flush=True)


def main() -> None:
    peers = ["zarrs", "TensorStore", "zarr-python fused", "zarr-python"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--layouts", nargs="+", choices=LAYOUTS, default=list(LAYOUTS))
    parser.add_argument("--peers", nargs="+", choices=peers, default=peers)
    parser.add_argument("--mib", type=int, default=24, help="the size of each array")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--each", action="store_true", help="add rows for each array")
    arguments = parser.parse_args()
    os.environ["RAYON_NUM_THREADS"] = str(THREADS)
    zarr.config.set({"threading.max_workers": THREADS, "codec_pipeline.max_workers": THREADS, "codec_pipeline.strict": True})

    print("| Job | Fastest peer | Ours, MB/s | Speed | Worst | Ratio | Two threads over one | Peers, MB/s |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: | --- |")
    for title in arguments.layouts:
        results = []
        for name, values, chunk in corpus(arguments.corpus, arguments.mib):
            if layout := LAYOUTS[title](chunk, values.itemsize):
                results.append(measure(values, layout, [OURS, *arguments.peers], arguments.rounds))
                if arguments.each:
                    report(f"  {name}", results[-1:], arguments.peers)
        report(title, results, arguments.peers)


if __name__ == "__main__":
    main()
