"""Runs numcodecs' own tests against our classes, and zarr-python's with our pipeline.

    run.py numcodecs|zarr [PYTEST ARGUMENT...]

The tests come from the source package of the installed version, which is kept in the cache.
"""

import html
import importlib.metadata
import os
import re
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import urlopen

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("ZCODECS_CACHE", "~/.cache/zcodecs")).expanduser()
CODECS = """astype bitround blosc bz2 categorize checksum32 delta fixedscaleoffset fletcher32 gzip jenkins lz4 lzma packbits
    pcodec pyzstd quantize registry shuffle vlen_array vlen_bytes vlen_utf8 zfpy zlib zstd"""
FILES = {
    "numcodecs": [f"tests/test_{name}.py" for name in CODECS.split()],
    "zarr": ["tests/test_codecs", *(f"tests/test_{name}.py" for name in ("array", "indexing", "v2", "codec_pipeline"))],
}


def source(package):
    name = f"{package}-{importlib.metadata.version(package)}"
    if not (CACHE / name).is_dir():
        # `pip download` would compile numcodecs only to learn its version.
        index = f"{os.environ.get('PIP_INDEX_URL', 'https://pypi.org/simple').rstrip('/')}/{package}/"
        link = re.search(rf'href="([^"]*{re.escape(name)}\.tar\.gz)', urlopen(index).read().decode())[1]
        download = urlopen(urljoin(index, html.unescape(link)))
        with tempfile.TemporaryDirectory(dir=CACHE) as folder, tarfile.open(fileobj=download, mode="r|gz") as archive:
            archive.extractall(folder, filter="data")
            Path(folder, name).rename(CACHE / name)
    return CACHE / name


if __name__ == "__main__":
    package, *arguments = sys.argv[1:]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "substitute", "-p", "no:cacheprovider", "-o", "addopts="]
    command += ["-o", "log_cli=false", "-o", "asyncio_default_fixture_loop_scope=function"]
    paths = os.pathsep.join(filter(None, [str(HERE), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"PYTHONPATH": paths, "UPSTREAM": package}
    sys.exit(subprocess.call([*command, *FILES[package], *arguments], cwd=source(package), env=environment))
