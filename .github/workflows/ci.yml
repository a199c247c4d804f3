name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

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
    timeout-minutes: 45
    env:
      TORCH_INDEX: https://download.pytorch.org/whl/cpu
      # The weekly run, and one that is started by hand, are those of `make test-all`.
      QKV_TEST_ALL: ${{ (github.event_name == 'schedule' || github.event_name == 'workflow_dispatch') && '1' || '' }}
    steps:
      - uses: actions/checkout@v4
      # The checkout belongs to the runner's user, and a test installs from it through git.
      - run: git config --global --add safe.directory '*'
      - run: .ci/run
