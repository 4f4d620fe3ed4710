"""Weighs and runs each engine beside its peer on QEMU's Cortex-M4, and holds it to its budgets: measure.py [JOB...]."""

import math
import os
import random
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import google_crc32c
import imagecodecs

M4, M0 = "thumbv7em-none-eabihf", "thumbv6m-none-eabi"
INPUT_ADDRESS = 0x2010_0000
# With `-icount shift=0` an instruction takes a nanosecond, and the board's timer ticks at 25 MHz.
INSTRUCTIONS_PER_TICK = 40
SAMPLE_LEN = 64 << 10


class Figures(NamedTuple):
    flash: int
    ram: int
    stack: int
    # For each byte of content, on the text and on the sensor's samples.
    instructions: tuple[float, float]
    ratios: tuple[float, float] = (0, 0)


class Job(NamedTuple):
    title: str
    peer: str | None
    # What makes a decoder's input, or reads an encoder's output.
    judge: Callable[[bytes], bytes]
    budget: Figures


def zstd_with_small_window(data):
    return subprocess.run(["zstd", "-3", "--zstd=wlog=15", "--no-check"], input=data, capture_output=True, check=True).stdout


def snappy_frames(data):
    crc = google_crc32c.value(data)
    chunk = struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32) + imagecodecs.snappy_encode(data)
    return b"\xff\x06\x00\x00sNaPpY" + struct.pack("<I", len(chunk) << 8) + chunk


def lz4_block(data):
    return imagecodecs.lz4_decode(data, out=SAMPLE_LEN)


# A budget is the figure in docs/embedded-figures.md and about a twentieth more, so that only a real loss fails.
JOBS = {
    "lz4": Job("lz4 block", "lz4_flex", imagecodecs.lz4_encode, Figures(800, 0, 160, (12, 5))),
    "snappy": Job("Snappy block", None, imagecodecs.snappy_encode, Figures(900, 0, 160, (10.5, 4.6))),
    "zlib": Job("zlib", "miniz_oxide", imagecodecs.zlib_encode, Figures(5_800, 5_200, 1_700, (16.5, 20.5))),
    "zstd": Job("zstd", "ruzstd", imagecodecs.zstd_encode, Figures(12_800, 15_000, 3_900, (36, 7.7))),
    "lz4_stream": Job("lz4 frame, stream", None, imagecodecs.lz4f_encode, Figures(7_100, 70_000, 800, (17, 7.8))),
    "snappy_stream": Job("Snappy frames, stream", None, snappy_frames, Figures(4_800, 143_000, 480, (22, 15.5))),
    "zlib_stream": Job("zlib, stream", "miniz_oxide", imagecodecs.zlib_encode, Figures(9_100, 38_000, 1_900, (20.5, 25))),
    "zstd_stream": Job("zstd, stream", "ruzstd", zstd_with_small_window, Figures(15_800, 112 << 10, 4_100, (59, 15))),
    "lz4_encode": Job("Encode lz4 block", "lz4_flex", lz4_block, Figures(2_150, 2 << 10, 200, (17.5, 9.4), (2.6, 1.85))),
    "zlib_encode": Job(
        "Encode zlib", "miniz_oxide", imagecodecs.zlib_decode, Figures(8_600, 6_200, 7_000, (52, 79), (4.15, 1.85))
    ),
    "zlib_stream_encode": Job(
        "Encode zlib, stream", None, imagecodecs.zlib_decode, Figures(13_000, 16 << 10, 8_500, (69, 99), (4.15, 1.85))
    ),
    "zstd_encode": Job(
        "Encode zstd", "ruzstd", imagecodecs.zstd_decode, Figures(30_500, 24 << 10, 7_000, (104, 65), (4.65, 1.88))
    ),
}


def samples():
    """A device's text log, and a noisy 16-bit signal with the low bytes of each 512 samples before the high ones."""
    uniform = random.Random(1).random
    events = [
        "adc: channel {} reads {} mV",
        "radio: sent packet {} with {} bytes",
        "power: cell {} at {} mAh",
        "task {}: idle for {} us",
    ]
    lines = (
        f"[{line * 37 + int(uniform() * 30):8}] "
        + events[int(uniform() ** 2 * 4)].format(int(uniform() * 8), int(uniform() * 3300))
        for line in range(SAMPLE_LEN // 20)
    )
    text = "\n".join(lines).encode()[:SAMPLE_LEN]
    signal = struct.pack(f"<{SAMPLE_LEN // 2}h", *(int(900 * math.sin(t / 400) + 6 * uniform()) for t in range(SAMPLE_LEN // 2)))
    return text, b"".join(signal[start + byte : start + 1024 : 2] for start in range(0, SAMPLE_LEN, 1024) for byte in (0, 1))


def link(program, job, target=M4):
    """The program's path, or the compiler's complaint."""
    command = ["cargo", "build", "-q", "--release", "--locked", "--target", target, "--bin", program]
    built = subprocess.run(
        command, cwd=Path(__file__).parent, env=os.environ | {"JOB": job}, capture_output=True, text=True, check=False
    )
    return built.stderr if built.returncode else Path(os.environ["CARGO_TARGET_DIR"], target, "release", program)


def must_link(program, job, target=M4):
    linked = link(program, job, target)
    return linked if isinstance(linked, Path) else sys.exit(f"{job} does not link for {target}:\n{linked}")


def flash_of(path):
    text, data = subprocess.check_output(["size", path], text=True).splitlines()[1].split()[:2]
    return int(text) + int(data)


def run(path, data):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "input").write_bytes(struct.pack("<I", len(data)) + data)
        machine = "-machine mps2-an386 -nographic -monitor none -serial none -nic none -icount shift=0 -semihosting"
        loader = f"loader,file=input,addr={INPUT_ADDRESS},force-raw=on"
        command = ["qemu-system-arm", *machine.split(), "-device", loader, "-kernel", path]
        subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=120, check=True)
        result = Path(folder, "result").read_bytes()
    return *struct.unpack_from("<3I", result), result[12:]


def measure(program, name, empty):
    path, judge, rows = must_link(program, name), JOBS[name].judge, []
    for content in samples():
        if name.endswith("_encode"):
            ticks, stack, ram, encoded = run(path, content)
            decoded = judge(encoded)
        else:
            encoded = bytes(judge(content))
            ticks, stack, ram, decoded = run(path, encoded)
        assert decoded == content, f"{name} of {program} is wrong"
        rows.append((ram, stack, ticks * INSTRUCTIONS_PER_TICK / len(content), len(content) / len(encoded)))
    ram, stack, instructions, ratios = zip(*rows, strict=True)
    return Figures(flash_of(path) - empty, max(ram), max(stack), instructions, ratios)


def show(title, crate, name, figures):
    flash, ram, stack, (text, sensor), ratios = figures
    ratio = "{:.2f}, {:.2f}".format(*ratios) if name.endswith("_encode") else ""
    print(f"| {title} | {crate} | {flash:,} | {ram:,} | {stack:,} | {text:.1f}, {sensor:.1f} | {ratio} |", flush=True)


def excesses(ours, limit):
    """The figures that are worse than the limit's."""
    yield from (field for field in ("flash", "ram", "stack") if getattr(ours, field) > getattr(limit, field))
    if any(a > b for a, b in zip(ours.instructions, limit.instructions, strict=True)):
        yield "instructions"
    if any(a < b for a, b in zip(ours.ratios, limit.ratios, strict=True)):
        yield "ratios"


def main(names):
    failures = []
    empty = flash_of(must_link("ours", "nothing"))
    print("| Work | Crate | Flash | RAM | Stack | Instructions | Ratio |\n| --- | --- | ---: | ---: | ---: | ---: | ---: |")
    for name in names or JOBS:
        job = JOBS[name]
        ours = measure("ours", name, empty)
        show(job.title, "zcodecs", name, ours)
        failures += [f"{name}: {field} over the budget" for field in excesses(ours, job.budget)]
        if job.peer:
            peer = measure("peer", name, empty)
            show("", job.peer, name, peer)
            failures += [
                f"{name}: {field} over {job.peer}'s" for field in excesses(ours, peer) if field in ("flash", "instructions")
            ]
    if not names:
        assert "a_decoder_can_panic" in str(link("ours", "can_panic")), "a panic went unnoticed"
        for target in M4, M0:
            must_link("ours", "every_decoder", target)
        print("no decoder can panic")
    return "\n".join(failures) or None


sys.exit(main(sys.argv[1:]))
