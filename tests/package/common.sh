# shellcheck shell=sh
# What the shell tests share. A test's first argument is its folder, which is emptied now and kept afterwards.
set -eu

root=$(cd "$(dirname "$0")/../.." && pwd -P)
rm -rf "${1:?usage: $0 FOLDER ...}"
mkdir -p "$1"
work=$(cd "$1" && pwd -P)
log=$work/last-command.log
mac_prefix=/Users/a/miniforge3

passed() { echo "ok   $*"; }

fail() {
  cat "$log"
  echo "FAIL $*"
  exit 1
}

# exits STATUS COMMAND...: runs it, keeping what it prints for `said` and `fail`.
exits() {
  expected=$1 status=0
  shift
  "$@" </dev/null >"$log" 2>&1 || status=$?
  [ $status -eq "$expected" ] || fail "exit status $status, not $expected: $*"
}

succeeds() { exits 0 "$@"; }

said() { grep -qF -- "$1" "$log" || fail "expected to see: $1"; }

did_not_say() { ! grep -qF -- "$1" "$log" || fail "did not expect to see: $1"; }

# An environment whose bin/greeter lacks the rpath to its library.
install_greeter() {
  succeeds sh "$root/tests/package/install_greeter.sh" "$1"
  mkdir -p "$1/conda-meta"
  touch "$1/conda-meta/history"
}

# repairs_numpy COMMAND...: it finds and repairs the broken link in a copy of the real numpy environment.
repairs_numpy() {
  rm -rf "$work/mac"
  cp -RPp "$RPATHFIX_REAL_ENVS/numpy" "$work/mac"
  ln -sf libopenblasp-r0.3.17.dylib "$work/mac$mac_prefix/lib/liblapack.3.dylib"
  exits 1 "$@" check --sysroot "$work/mac" -p $mac_prefix
  said "error[dangling-link]"
  succeeds "$@" fix --yes --sysroot "$work/mac" -p $mac_prefix
  succeeds "$@" check --sysroot "$work/mac" -p $mac_prefix
  rm -rf "$work/mac"
}

# build_project SOURCE FOLDER [CMAKE OPTIONS]
build_project() {
  source=$1 folder=$2
  shift 2
  succeeds cmake -S "$source" -B "$folder" -G Ninja "$@"
  succeeds cmake --build "$folder"
}

# finds_the_fault_with COMMAND...: its last argument is an environment.
finds_the_fault_with() {
  install_greeter "$work/greeter"
  succeeds "$@" "$work/greeter"
  said missing-rpath
}

# finds_the_fault PROGRAM: it is client/main.cpp, however that was built.
finds_the_fault() {
  finds_the_fault_with "$1"
  said "caught not-found"
}

# builds_with_find_package PREFIX COMPAT_TEST: the samples and the frozen clients pass their tests with this library.
builds_with_find_package() {
  build_project "$root/tests/package/programs" "$work/programs" -DCMAKE_PREFIX_PATH="$1"
  succeeds env RPATHFIX_PROGRAMS="$work/programs" "$2"
}

# builds_with_pkg_config PREFIX [COMPILER OPTIONS]
builds_with_pkg_config() {
  # pkgconf copes with a space in the folder of a .pc file, but pkg-config 0.29 does not.
  ln -s "$1" "$work/prefix"
  flags=$(PKG_CONFIG_PATH=$work/prefix/lib/pkgconfig pkg-config --cflags --libs rpathfix)
  shift
  # pkg-config quotes its words for the shell.
  eval "set -- $flags \"\$@\""
  succeeds "$CXX" -std=c++20 "$root/tests/package/client/main.cpp" "$@" -o "$work/with-pkg-config"
  finds_the_fault "$work/with-pkg-config"
  succeeds "$CC" -std=c99 "$root/samples/repair.c" "$@" -o "$work/c-with-pkg-config"
  finds_the_fault_with "$work/c-with-pkg-config"
}
