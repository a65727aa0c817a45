name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container:
      # The oldest supported Rust, on the Debian whose packages .ci/run installs.
      image: rust:1.95-bookworm
      # Open MPI and Chromium share memory between processes, and Docker gives them only 64 MB.
      options: --init --shm-size 2g
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: scripts/apt-install python3-pip python3-venv
      - run: .ci/run
