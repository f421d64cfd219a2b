# Agents change their screens from week to week. This workflow tests their newest versions.
name: Newest agents

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  agents:
    strategy:
      fail-fast: false
      matrix:
        part: [api, browser, states, general]
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default
      - run: scripts/test-agents --latest ${{ matrix.part }}
