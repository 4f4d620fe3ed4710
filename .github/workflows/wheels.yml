# Builds a wheel on each system, tests it there, and keeps it as an artifact. It publishes nothing.
# This workflow has been linted, and has not been run.
name: Wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      # The wheel uses Python's stable ABI, so one serves every version.
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --locked --manifest-path crates/python/Cargo.toml --out dist
          manylinux: auto
      - run: python -m pip install dist/*.whl zarr pytest
      # Against zarr's own pipeline. From here, `import zcodecs` finds the wheel and not the source.
      - run: python -m pytest -q test_pipeline.py
        working-directory: crates/python/tests
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.runner }}
          path: dist/*.whl
