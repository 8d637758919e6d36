# shellcheck shell=sh
# What ./dev must know of the machine that it runs on, and what it sets for a Mac.

: "${root:?is set by ./dev}"

is_mac() { [ "$(uname -s)" = Darwin ]; }

# In a terminal that runs under Rosetta, every universal program starts as Intel's, Apple's compiler among them.
is_translated() { is_mac && [ "$(PATH=$PATH:/usr/sbin sysctl -n sysctl.proc_translated 2>/dev/null)" = 1 ]; }

# conda's name for this machine. A client's own idea follows CONDA_SUBDIR, its settings, and what it was built for.
native_platform() {
  if is_mac; then system=osx; else system=linux; fi
  echo "$system-$(uname -m | sed 's/^x86_64$/64/')"
}

# Sets what any compiler needs, and drops the flags of an active conda environment, which would bring in its headers
# and libraries.
use_native_target() {
  unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS
  is_mac || return 0
  SDKROOT=${SDKROOT:-$(xcrun --show-sdk-path 2>/dev/null)} ||
    die "Apple's SDK is missing, and conda-forge may not ship it. Install it with: xcode-select --install"
  CMAKE_OSX_ARCHITECTURES=$(uname -m)
  export SDKROOT CMAKE_OSX_ARCHITECTURES MACOSX_DEPLOYMENT_TARGET=11.0
}

# clang looks for its linker in COMPILER_PATH first.
use_apple_linker() { export COMPILER_PATH="$root/tools/dev/apple-linker"; }
