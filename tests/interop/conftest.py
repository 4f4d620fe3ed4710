"""The command, as a fixture."""

import os
import subprocess

import pytest


@pytest.fixture
def zcodecs(tmp_path, monkeypatch):
    """Runs the command that ZCODECS names in an empty folder, and gives its output, or its message if it must fail."""
    binary = os.path.abspath(os.environ["ZCODECS"])
    monkeypatch.chdir(tmp_path)

    def run(*args, stdin=None, prefix=(), status=0):
        done = subprocess.run([*prefix, binary, *map(str, args)], input=stdin, capture_output=True, timeout=120, check=False)
        assert done.returncode == status, done.stderr.decode()
        return done.stderr.decode() if status else done.stdout

    return run
