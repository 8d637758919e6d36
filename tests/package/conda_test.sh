#!/bin/sh
# Builds the conda packages into a local channel, and installs and uses them with micromamba and with conda.
# usage: conda_test.sh FOLDER CONDA_TOOLS
# shellcheck source=tests/package/common.sh
. "$(dirname "$0")/common.sh"

tools=$2
channel=$work/channel
micromamba=$(command -v micromamba)

# Our packages keep their version from one run to the next, so no cache may outlive a run. The user's own settings and
# list of environments stay out of it too.
export HOME="$work/home" CONDA_PKGS_DIRS="$work/home/pkgs" MAMBA_ROOT_PREFIX="$work/home/mamba"
export CONDA_OVERRIDE_OSX=14.0 CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true
install_greeter "$work/greeter"
unset CMAKE_PREFIX_PATH CC CXX CONDA_PREFIX XDG_CACHE_HOME
PATH=/usr/bin:/bin
mkdir "$HOME"

# build_package RECIPE [OPTIONS]
build_package() {
  recipe=$1
  shift
  succeeds env PATH="$PATH:$tools/bin" rattler-build build --recipe "$root/$recipe" --output-dir "$channel" \
    --channel conda-forge "$@"
  passed "rattler-build builds and tests $recipe"
}

# with CLIENT create|install PREFIX SPEC...
with() {
  program=$1 verb=$2 target=$3
  shift 3
  succeeds "$program" "$verb" --prefix "$target" --override-channels --channel "file://$channel" --channel conda-forge "$@"
}

test_client() {
  client=$1 name=${1##*/}
  with "$client" create "$work/$name" rpathfix
  rpathfix=$work/$name/bin/rpathfix
  repairs_numpy "$rpathfix"
  passed "$name installs rpathfix, which repairs numpy"

  PATH=$PATH:$work/$name/bin
  with "$client" create "$work/$name-report" --platform osx-arm64 "greeter=1.0=report_0"
  said libgreeting.1.dylib
  exits 1 "$rpathfix" check -p "$work/$name-report"
  passed "under $name, the hook reports the broken greeter and the install succeeds"

  with "$client" create "$work/$name-fix" --platform osx-arm64 "greeter=1.0=fix_0"
  succeeds "$rpathfix" check -p "$work/$name-fix"
  passed "under $name, the hook repairs it"
  PATH=${PATH%:*}
}

test_plugin() {
  with "$micromamba" create "$work/base" conda-rpathfix "python=3.12"
  conda=$work/base/bin/conda
  repairs_numpy "$conda" rpathfix
  succeeds "$work/base/bin/python" "$root/samples/who_needs.py" "$work/greeter"
  said missing-rpath
  passed "conda rpathfix repairs numpy, and the Python sample runs on the conda packages"

  mac=$work/mac-env warning="rpathfix: error["
  with "$conda" create "$mac" --platform osx-arm64 numpy
  did_not_say "$warning"
  # conda signs the files that it writes the prefix into only when it runs on a Mac.
  succeeds "$conda" rpathfix fix --yes --prefix "$mac"
  succeeds "$conda" doctor --prefix "$mac"
  said "macOS can load every"
  passed "the plugin finds a healthy environment healthy"

  for checks in warn disabled; do
    exits 1 env CONDA_PLUGINS_RPATHFIX_STOP=true CONDA_SAFETY_CHECKS=$checks "$conda" remove --prefix "$mac" --force llvm-openmp
    said "rpathfix foresees"
    succeeds "$conda" rpathfix check --prefix "$mac"
  done
  passed "its setting stops a removal that would break numpy"

  succeeds "$conda" remove --prefix "$mac" --force llvm-openmp
  said "rpathfix foresees"
  [ "$(grep -cF "$warning" "$log")" -eq 1 ] || fail "expected one warning"
  said libomp.dylib
  succeeds "$conda" doctor --prefix "$mac"
  said "macOS cannot load"
  passed "it warns of a removal that breaks numpy, and conda doctor says so too"

  succeeds "$conda" remove --prefix "$mac" --force tzdata
  did_not_say rpathfix:
  passed "it says nothing of what was broken already"

  with "$conda" install "$mac" llvm-openmp
  did_not_say "$warning"
  rm "$mac/lib/liblapack.3.dylib"
  succeeds "$conda" doctor rpathfix --fix --prefix "$mac"
  succeeds "$conda" rpathfix check --prefix "$mac"
  passed "conda doctor --fix repairs a deleted link"

  with "$conda" install "$mac" "greeter=1.0=report_0"
  said "${warning}missing-rpath]"
  passed "it warns after installing a broken package"

  rm "$work/base/bin/rpathfix"
  succeeds "$conda" remove --prefix "$mac" --force llvm-openmp
  did_not_say "$warning"
  passed "with its program gone, it does not fail the transaction"
}

build_package tools/conda/recipe.yaml
build_package tools/python/recipe.yaml
build_package tools/conda/plugin/recipe.yaml
build_package samples/recipe/recipe.yaml --target-platform osx-arm64
test_client "$micromamba"
test_client "$tools/bin/conda"
test_plugin
