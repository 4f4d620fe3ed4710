# Every check, through the same script as anywhere else. This workflow has been linted, and has not been run.
name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    # The steps want Debian, root, rustup and a C compiler. rust-toolchain.toml chooses the version of Rust.
    container: rust:1-bookworm
    timeout-minutes: 90
    env:
      # Other projects' test files are not in this repository: see tests/interop/README.md.
      ZCODECS_VECTORS: none
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      # The checkout belongs to the runner's user, and the steps list its files with git.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: rustup toolchain install
      - run: .ci/run
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: fuzz-findings
          path: fuzz/artifacts
          if-no-files-found: ignore
