"""Generated arrays with the regularities that real ones have, each in its pure form, where a cliff shows most."""

from collections.abc import Iterator

import numpy as np

BYTES = 1 << 19
Named = Iterator[tuple[str, np.ndarray]]


def of_any_type(rng: np.random.Generator, dtype: np.dtype) -> dict[str, np.ndarray]:
    count = BYTES // dtype.itemsize

    def noise(*shape: int) -> np.ndarray:
        return rng.integers(1, 1 << min(8 * dtype.itemsize, 40), size=shape)

    def runs(values: np.ndarray) -> np.ndarray:
        return values.repeat(rng.geometric(0.05, count))[:count]

    minutes = np.arange(count) * 60_000_000_000 + 1_700_000_000 * 10**9
    return {
        "ramp": np.arange(count),
        "steps": np.linspace(0, 1, count) if dtype.kind == "f" else minutes,
        "runs": runs(noise(count)),
        "period": np.resize(noise(1000), count),
        "blocks of 4": noise(count // 4096, 8, 8).repeat(4, 0).repeat(4, 1).repeat(4, 2),
        "blocks of 8 by 8": noise(count // 4096, 64).repeat(8, 0).repeat(8, 1),
        "few labels": rng.choice(noise(30), (count // 8192, 4, 4)).repeat(8, 0).repeat(8, 1).repeat(8, 2),
        "sparse": noise(count) * (rng.random(count) < 0.02),
        "categories": rng.choice(noise(12), count),
        "sorted": np.sort(rng.integers(0, 60_000, count)),
        "counts": rng.poisson(0.7, count),
        "noise, then fill": np.concatenate([noise(count // 3), np.full(count - count // 3, 9999)]),
        "masked rows": noise(count // 256, 256) * (np.arange(256) < rng.integers(40, 60, (count // 256, 1))),
        "coordinates": np.stack(np.meshgrid(np.arange(256) * 7, np.arange(count // 512) * 3), axis=-1),
    }


def of_floats(rng: np.random.Generator, dtype: np.dtype) -> dict[str, np.ndarray]:
    count = BYTES // dtype.itemsize
    walk = 280 + rng.normal(0, 0.05, count).cumsum()
    land = (rng.random(count // 32) < 0.4).repeat(32)
    return {
        "decimals": walk.round(2),
        "walk with gaps": np.where(land, np.nan, walk),
        "widened": walk.astype("f2" if dtype.itemsize == 4 else "f4"),
    }


def of_bytes(rng: np.random.Generator) -> dict[str, np.ndarray]:
    y, x = np.ogrid[:512, :1024]
    discs = zip(rng.integers(0, 512, 40), rng.integers(0, 1024, 40), rng.integers(5, 60, 40), strict=True)
    return {
        "discs": np.any([(y - b) ** 2 + (x - a) ** 2 < r * r for b, a, r in discs], axis=0),
        "genotypes": rng.random((BYTES // 2000, 1000, 2)) < rng.beta(0.2, 2, (BYTES // 2000, 1, 1)),
        "grey as RGB": rng.normal(0, 2, (BYTES // 1536, 512, 1)).cumsum(1).astype("i4").repeat(3, 2),
    }


def families(seed: int) -> Named:
    rng = np.random.default_rng(seed)
    for dtype in map(np.dtype, ("u2", "u4", "u8", "f4", "f8")):
        arrays = of_any_type(rng, dtype) | (of_floats(rng, dtype) if dtype.kind == "f" else {})
        yield from ((f"{name} {dtype}", values.astype(dtype)) for name, values in arrays.items())
    yield from ((f"{name} uint8", values.astype("u1")) for name, values in of_bytes(rng).items())
    for dtype in map(np.dtype, ("S32", "U16", "U64")):
        count = BYTES // dtype.itemsize
        yield f"names {dtype}", rng.choice(["T cell", "B cell", "NK", "monocyte", ""], count).astype(dtype)
        yield f"numbers {dtype}", np.arange(count).astype(dtype)
        barcodes = rng.choice(np.frombuffer(b"ACGT", "u1"), (count, 16)).view("S16")[:, 0]
        yield f"barcodes {dtype}", barcodes.astype(dtype)
