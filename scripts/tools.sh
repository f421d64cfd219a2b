# shellcheck shell=bash
# Sourced from the repository's root: puts the programs that scripts/install adds on PATH.
tools=$PWD/target/tools
export PATH="$tools/python/bin:$tools/conda/bin:$PATH:/usr/sbin:$tools/debian/usr/sbin"
