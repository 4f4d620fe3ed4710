"""Prints the command's CPU time and peak memory on hostile arrays, and on an ordinary one at two sizes.

Usage: python3 crates/cli/tests/measure.py target/debug/zcodecs. It needs GNU time.
"""

import json
import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = str(Path(sys.argv[1]).resolve())
MIB = 1 << 20
ZSTD = {"name": "zstd", "configuration": {"level": 1}}
LITTLE = {"name": "bytes", "configuration": {"endian": "little"}}


def run(arguments):
    """The seconds, the peak resident MiB and the last message."""
    command = ["time", "-q", "-f", "%U %S %M", PROGRAM, *arguments.split(), "--threads", "1"]
    *messages, figures = subprocess.run(command, capture_output=True, text=True, check=False).stderr.splitlines()
    user, system, kib = map(float, figures.split())
    return user + system, kib / 1024, messages[0][-90:] if messages else ""


def squeeze(data):
    command = [PROGRAM, "compress", "--codec", "zstd:1", "-", "-o", "-"]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def document(shape, chunk_shape, codecs):
    grid = {"name": "regular", "configuration": {"chunk_shape": chunk_shape}}
    node = {"zarr_format": 3, "node_type": "array", "data_type": "uint8", "fill_value": 0}
    return json.dumps({**node, "shape": shape, "chunk_grid": grid, "chunk_key_encoding": "default", "codecs": codecs})


def shard(codecs):
    configuration = {"chunk_shape": [1], "codecs": codecs, "index_codecs": [LITTLE]}
    return {"name": "sharding_indexed", "configuration": configuration}


def hostile_arrays():
    huge, count = [1 << 40] * 2, [1 << 16]
    before, after = json.dumps(shard(["INNER"])).split('"INNER"')
    nested = document([1], [1], ["INNER"]).replace('"INNER"', before * 1000 + '"bytes"' + after * 1000)
    padded = squeeze(b"\7") + struct.pack("<II", 0x184D2A50, MIB) + bytes(MIB)

    def shared(chunk):
        return chunk + struct.pack("<QQ", 0, len(chunk)) * count[0]

    yield "A chunk of 2^40 by 2^40", document(huge, huge, ["bytes"]), "c/0/0", b"1"
    yield "An array of 2^40 by 2^40 with one chunk", document(huge, [1, 1], ["bytes"]), "c/0/0", b"1"
    yield "A thousand nested shards", nested, "c/0", b"1"
    bomb = squeeze(squeeze(bytes(MIB)) * (1 << 16))
    yield "A bomb of 64 GiB inside a bomb", document(count, count, ["bytes", *[ZSTD] * 3]), "c/0", bomb
    yield "65,536 entries for one range", document(count, count, [shard(["bytes", ZSTD])]), "c/0", shared(padded)
    codecs = [shard(["bytes", ZSTD, ZSTD])]
    yield "65,536 entries for one bomb", document(count, count, codecs), "c/0", shared(squeeze(padded))


def measure_hostile():
    commands = ["info a", "read a -o out --force", "recode a b --force", "check a --data", "compare a --codecs lz4"]
    for name, text, key, chunk in hostile_arrays():
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            Path("a", key).parent.mkdir(parents=True)
            Path("a", key).write_bytes(chunk)
            Path("a/zarr.json").write_text(text)
            print(name)
            for arguments in [*commands, f"write a/{key} b --force --metadata a/zarr.json"]:
                print("  {:8} {:.2f} s {:5.0f} MiB  {}".format(arguments.split()[0], *run(arguments)))


def measure_growth():
    # Bytes with 4 random bits each.
    block = bytes(byte & 15 for byte in os.urandom(MIB))
    commands = [
        "write raw a --metadata meta",
        "read a -o /dev/null",
        "recode a b --chunks 512,512 --codecs lz4",
        "check a --data",
        "compress --codec zstd:1 raw -o raw.zst",
        "decompress --codec zstd raw.zst -o /dev/null",
    ]
    for mib in [64, 640]:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            with open("raw", "wb") as raw:
                raw.writelines([block] * mib)
            Path("meta").write_text(document([128 * mib, 8192], [1024, 1024], ["bytes", ZSTD]))
            print(f"An array of {mib} MiB")
            for arguments in commands:
                print("  {:10} {:.2f} s {:5.0f} MiB  {}".format(arguments.split()[0], *run(arguments)))


def measure_metadata():
    for mib in [1, 10]:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            attributes = ",".join(['{"":[0]}'] * (mib * MIB // 9))
            Path("zarr.json").write_text(f'{{"zarr_format":3,"node_type":"group","attributes":{{"a":[{attributes}]}}}}')
            print("{} MiB of tiny JSON objects: {:.2f} s {:5.0f} MiB  {}".format(mib, *run("check .")))


measure_hostile()
measure_growth()
measure_metadata()
