"""The examples of the manual's page on Python."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).parents[3]


def test_the_examples_run_in_order(tmp_path):
    examples = re.findall(r"^```python\n(.*?)^```", (REPOSITORY / "docs/python.md").read_text(), re.MULTILINE | re.DOTALL)
    assert examples
    shutil.copytree(REPOSITORY / "examples/air_temperature.zarr", tmp_path / "examples/air_temperature.zarr")
    # They register codecs for the whole process, so they get one of their own.
    subprocess.run([sys.executable, "-c", "\n".join([*examples, "assert (array[:] == values).all()"])], cwd=tmp_path, check=True)
