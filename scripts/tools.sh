# shellcheck shell=bash
# Sourced from the repository's root: puts the programs that scripts/install adds on PATH.
tools=$PWD/target/tools
export PATH="$tools/python/bin:$tools/conda/bin:$PATH:/usr/sbin:$tools/debian/usr/sbin"

has() { command -v "$1" >/dev/null; }
has_node() { has node && [ "$(node -p 'parseInt(process.versions.node)')" -ge 20 ]; }
can_mount() { [ -w /dev/fuse ] && unshare --map-current-user --mount true 2>/dev/null; }

# How many tests cargo should run at once. An integration test mostly waits, so there are three for
# each core. Each has an inotify instance or two, and Linux allows a user only 128.
test_threads() {
  local threads=$(($(nproc 2>/dev/null || sysctl -n hw.ncpu) * 3))
  echo "${RUST_TEST_THREADS:-$((threads < 16 ? threads : 16))}"
}

# Prints a line for each check that can't run here.
checks_left_out() {
  has_node || echo "the browser tests, eslint, stylelint and tsc, which need Node.js 20 or later"
  has actionlint || echo "the check of the workflows, which needs actionlint"
  has ntfy || echo "the test with a real ntfy server, which needs ntfy"
  has WebKitWebDriver || echo "the tests in WebKit, which need WebKitWebDriver"
  has geckodriver || echo "the tests in Firefox, which need geckodriver"
  can_mount || echo "the tests with stalled and guarded folders, which need /dev/fuse and Linux's user namespaces"
}
