#!/bin/sh
# Has a real micromamba make a broken numpy environment from a list of packages, then explains and cures it.
# usage: demo.sh RPATHFIX MICROMAMBA FOLDER
set -eu
command=$1 micromamba=$2 work=$3
prefix=$work/envs/lab

# The packages are Intel's, since a client signs arm64 files only when it runs on a Mac. The user's own settings, cache
# and list of environments stay out of it.
unset MAMBA_PLATFORM
export HOME="$work" MAMBA_ROOT_PREFIX="$work" CONDA_PKGS_DIRS="$work/pkgs" CONDA_SUBDIR=osx-64 CONDA_OVERRIDE_OSX=14.0
PATH=$(dirname "$micromamba"):$PATH
rm -rf "$prefix"
mkdir -p "$work"
# Where pip is installed, micromamba runs the environment's python, and stops if this machine cannot. It adds pip
# whatever this setting says if python is asked for by name.
printf '%s\n' 'channels: [conda-forge]' 'add_pip_as_python_dependency: false' 'compile_pyc: false' 'quiet: true' \
  >"$work/.condarc"

step() {
  if [ -t 1 ] && [ -z "${NO_COLOR:-}" ]; then printf '\n\033[1m%s\033[0m\n\n' "$*"; else printf '\n%s\n\n' "$*"; fi
}

on_the_mac() { "$command" "$@" --macos 14.0 --arch x86_64 -p "$prefix"; }

client() {
  echo "\$ micromamba $*"
  micromamba "$@" --yes -p "$prefix"
}

# show STATUS ARGUMENTS: runs rpathfix as if typed. The demo fails unless it exits with STATUS.
show() {
  expected=$1 status=0
  shift
  echo "\$ rpathfix $*"
  on_the_mac "$@" || status=$?
  [ $status -eq "$expected" ] || { echo "demo: rpathfix exited with $status, not $expected" >&2 && exit 1; }
}

cat <<TEXT

This demo runs on any machine, because macOS is simulated and no package is run. Each command below is given
    -p $prefix
and rpathfix is also given --macos 14.0 --arch x86_64. On your own Mac you need none of these.
TEXT

step "1. Someone has a healthy environment, with the real numpy for macOS from conda-forge, and locks it."
client create numpy python_abi=3.11 libopenblas=0.3.32
show 0 check
other=$(micromamba search --json libopenblas=0.3.30 |
  python -c 'import json, sys; print(json.load(sys.stdin)["result"]["pkgs"][0]["url"])')
micromamba env export --explicit -p "$prefix" | sed "s|.*/libopenblas-.*|$other|" >"$work/packages.txt"
rm -rf "$prefix"
find "$work/pkgs" -name 'libopenblas-0.3.32-*' -prune -exec rm -rf {} +

step "2. Yours is made from that lock file, after a bad merge has changed OpenBLAS. There is nothing to go back to."
client create --file "$work/packages.txt"
on_the_mac tree "$(find "$prefix" -name '_umath_linalg*.so')" --format json |
  python -c 'import json, sys; print("ImportError:", json.load(sys.stdin)["dyld_message"])' | tee "$work/error.txt"

step "3. Paste that into rpathfix."
show 1 explain <"$work/error.txt"

step "4. Have micromamba cure it."
show 0 fix --packages --yes

step "5. Check again."
show 0 check
