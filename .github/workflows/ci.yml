name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # .ci/run installs Debian's packages as root. Ubuntu has chromium only as a snap.
    container:
      image: python:3.11-bookworm
      # Something must reap the processes that the tests orphan.
      options: --init --shm-size=1g
    timeout-minutes: 30
    env:
      TORCH_INDEX: https://download.pytorch.org/whl/cpu
    steps:
      - uses: actions/checkout@v4
      # The checkout belongs to the runner's user, and a test installs from it through git.
      - run: git config --global --add safe.directory '*'
      - run: .ci/run
