# shellcheck shell=sh
# The conda environments that ./dev installs in .dev/: the toolchain, further tools, and real macOS packages.
# Progress goes to stderr and nothing reads stdin, so that `./dev run` can sit in a pipeline.

: "${root:?is set by ./dev}"
users_path=$PATH

# A micromamba that is part of an environment trusts that environment's certificates, which lack a company proxy's.
[ ! -f "${SSL_CERT_FILE:-}" ] || export MAMBA_SSL_VERIFY="${MAMBA_SSL_VERIFY:-$SSL_CERT_FILE}"

say() { echo "dev: $*" >&2; }

die() {
  say "$@"
  exit 2
}

# A client that is set up as a shell function is not on PATH, but leaves its path in a variable.
conda_client() {
  for client in micromamba "${MAMBA_EXE:-}" mamba conda "${CONDA_EXE:-}"; do
    command -v "$client" 2>/dev/null && return
  done
  die "found no micromamba, mamba or conda, and one of them is needed to install the toolchain.
Install one and try again. On a Mac: brew install micromamba
Elsewhere, see https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
}

# quietly COMMAND...: shows what it printed only if it fails. A client's own --quiet hides the reason too.
quietly() {
  printed=$("$@" </dev/null 2>&1) && return
  printf '%s\n' "$printed" >&2
  return 1
}

# ensure_environment PREFIX FILE [PLATFORM]: creates it, or creates it afresh when FILE or the platform has changed.
# The record of both is made last, so an interrupted install is not taken for a finished one.
ensure_environment() {
  platform=${3:-$(native_platform)}
  wanted=$(echo "# $platform" && cat "$2")
  [ "$(cat "$1/.created-from.yml" 2>/dev/null)" != "$wanted" ] || return 0
  # Theirs comes before the toolchain's, which would start a second cache of packages.
  client=$(PATH=$users_path:$PATH conda_client) || exit
  say "installing ${2#"$root"/} in ${1#"$root"/} with ${client##*/}; this happens once"
  rm -rf "$1"
  mkdir -p "${1%/*}"
  # The clients agree on a list of packages, but not on an environment file: some take nodefaults for a channel.
  sed -n '/^dependencies:/,$s/^  - \([^#]*[^# ]\).*/\1/p' "$2" >"$1.txt"
  quietly for_platform "$platform" "$client" create --yes --prefix "$1" --override-channels --channel conda-forge \
    --file "$1.txt" || die "${client##*/} could not install ${2#"$root"/}"
  rm "$1.txt"
  printf '%s\n' "$wanted" >"$1/.created-from.yml"
}

# for_platform PLATFORM COMMAND...: the variable outranks a client's settings, and what it was built for.
for_platform() (
  unset MAMBA_PLATFORM
  export CONDA_SUBDIR="$1"
  is_mac || [ "${1%%-*}" != osx ] || export CONDA_OVERRIDE_OSX=14.0
  shift
  "$@"
)

use_toolchain() {
  use_native_target
  ! is_mac || use_apple_linker

  toolchain=${RPATHFIX_TOOLCHAIN:-$root/.dev/toolchain}
  [ -n "${RPATHFIX_TOOLCHAIN:-}" ] || ensure_environment "$toolchain" "$root/environment.yml"
  [ -x "$toolchain/bin/clang++" ] || die "$toolchain has no bin/clang++, so it was not made from environment.yml"

  micromamba=$(command -v micromamba || echo "$toolchain/bin/micromamba")
  export PATH="$toolchain/bin:$PATH" CMAKE_PREFIX_PATH="$toolchain" CC=clang CXX=clang++
  export CCACHE_DIR="${CCACHE_DIR:-$root/.dev/ccache}" CCACHE_BASEDIR="$root" PYTHONDONTWRITEBYTECODE=1
}

# For someone who only wants the command.
build_small() {
  use_native_target
  [ -x /usr/bin/c++ ] || die "there is no /usr/bin/c++; install a compiler, or use ./dev build"
  libraries=$root/.dev/libraries
  mkdir -p "$root/.dev" "$root/build/bin"
  sed -n '/^dependencies:/p; /build-small/,/# The tests/p' "$root/environment.yml" >"$libraries.yml"
  ensure_environment "$libraries" "$libraries.yml"
  say "building rpathfix, which takes a few minutes"
  export PATH="$libraries/bin:$PATH"
  quietly cmake --fresh -S "$root" -B "$root/build/small" -G Ninja -DCMAKE_CXX_COMPILER=/usr/bin/c++ \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$libraries" -DRPATHFIX_BUILD_TESTS=OFF ||
    die "CMake failed"
  quietly cmake --build "$root/build/small" || die "the build failed"
  cmake -E copy_if_different "$root/build/small/bin/rpathfix" "$root/build/bin/rpathfix"
  say "it is at build/bin/rpathfix"
}

# use_real_environments NAME...: see tests/support/real_env.h. Each is a sysroot, with its prefix where a Mac has it.
use_real_environments() {
  [ "${RPATHFIX_REAL_ENVS:-$root/.dev/real}" = "$root/.dev/real" ] || return 0
  export RPATHFIX_REAL_ENVS="$root/.dev/real"
  for name in "$@"; do
    case $name in
      python-intel) install_real_environment "$name" osx-64 python ;;
      scipy-intel) install_real_environment "$name" osx-64 scipy jupyterlab ;;
      r) install_real_environment "$name" osx-64 r-base=4.3 r-stringi r-rcpp r-xml2 r-data.table r-matrix ;;
      conda) install_real_environment "$name" osx-arm64 conda mamba ;;
      *) install_real_environment "$name" osx-arm64 "$name" ;;
    esac
  done
}

# install_real_environment NAME PLATFORM PACKAGE... Only micromamba can write another prefix into the files than the
# one that it installs to, so the toolchain has it.
install_real_environment() {
  sysroot=${RPATHFIX_REAL_ENVS:?}/$1 platform=$2
  shift 2
  [ ! -e "$sysroot.installed" ] || return 0
  mac_prefix=/Users/a/miniforge3
  say "installing $* for $platform in ${sysroot#"$root"/}; this happens once"
  rm -rf "$sysroot"
  quietly env CONDA_OVERRIDE_OSX=14.0 "$micromamba" create --yes --root-prefix "$root/.dev/mamba" \
    --prefix "$sysroot$mac_prefix" --relocate-prefix "$mac_prefix" \
    --override-channels --channel conda-forge --platform "$platform" "$@" ||
    die "micromamba could not install $* for $platform"
  touch "$sysroot.installed"
}
