name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, script: .ci/run }
          - { os: ubuntu-24.04, script: scripts/install test && scripts/test-tmux }
          # tmux's newest source, which Homebrew builds.
          - os: ubuntu-24.04
            script: >-
              scripts/install test && /home/linuxbrew/.linuxbrew/bin/brew install --HEAD tmux &&
              scripts/test-tmux /home/linuxbrew/.linuxbrew/bin/tmux
          - { os: ubuntu-24.04, script: scripts/test-agents states && scripts/test-agents older }
          - { os: ubuntu-24.04, script: scripts/test-agents general }
          - { os: ubuntu-24.04, script: scripts/test-release }
          - { os: macos-15, script: scripts/test-release }
          # The rig for the real agents is for Linux only.
          - { os: macos-15, script: scripts/test }
          # scripts/test does not reach the integration tests if an earlier test program fails.
          - os: macos-15
            script: >-
              scripts/install test && . scripts/tools.sh &&
              cargo test --locked --workspace --test integration
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      # Homebrew's nats-server is current, and Debian's is years older.
      - name: Install the current nats-server
        if: runner.os == 'Linux'
        working-directory: ${{ runner.temp }}
        run: |
          gh release download --repo nats-io/nats-server --pattern 'nats-server-*-linux-amd64.tar.gz'
          mkdir nats
          tar -xzf nats-server-*.tar.gz --strip-components=1 -C nats
          nats/nats-server --version
          echo "$PWD/nats" >> "$GITHUB_PATH"
        env:
          GH_TOKEN: ${{ github.token }}
      # Ubuntu's AppArmor would keep the tests from making namespaces.
      - if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default
      - run: ${{ matrix.script }}

  package:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      # Ubuntu's AppArmor would keep bubblewrap from making the empty root.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/test-static
      - uses: actions/upload-artifact@v4
        with:
          name: debs
          path: target/package/*.deb

  archive:
    if: startsWith(github.ref, 'refs/tags/')
    strategy:
      matrix:
        include:
          - { os: macos-15, target: aarch64-apple-darwin }
          - { os: macos-15, target: x86_64-apple-darwin }
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: scripts/install run
      - if: runner.os == 'Linux'
        run: sudo apt-get install --yes musl-tools
      - run: |
          mkdir built
          scripts/dist build --tag "$GITHUB_REF_NAME" --artifacts=local --target "$TARGET" --output-format=json > "built/$TARGET-dist-manifest.json"
          cp target/distrib/*.tar.gz* built
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: built/*

  release:
    needs: [test, package, archive]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      # dist takes each archive's checksum from the manifests that it finds here.
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
          path: target/distrib
      - run: scripts/dist build --tag "$GITHUB_REF_NAME" --artifacts=global
      - working-directory: target/distrib
        run: |
          sha256sum ./*.deb >> sha256.sum
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes agent-monitor* sha256.sum
        env:
          GH_TOKEN: ${{ github.token }}
