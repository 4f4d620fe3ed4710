import os
import subprocess

import pytest


@pytest.fixture
def zcodecs(tmp_path, monkeypatch):
    """Runs the command that ZCODECS names in an empty folder, and gives its standard output."""
    binary = os.path.abspath(os.environ["ZCODECS"])
    monkeypatch.chdir(tmp_path)

    def run(*args, stdin=None, prefix=()):
        done = subprocess.run([*prefix, binary, *map(str, args)], input=stdin, capture_output=True, timeout=120, check=False)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout

    return run
