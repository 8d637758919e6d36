#!/bin/sh
# What ./dev asks of a conda client, CMake and the linker on a Mac. Small scripts stand for those and for the system.
# usage: dev_on_mac_test.sh FOLDER
# shellcheck source=tests/package/common.sh
. "$(dirname "$0")/common.sh"

clone=$work/clone
mkdir -p "$clone/tools" "$work/bin"
cp -R "$root/dev" "$root/environment.yml" "$clone"
cp -R "$root/tools/dev" "$clone/tools"
clang=$(command -v clang)

stand_in() {
  { echo '#!/bin/sh' && cat; } >"$work/bin/$1"
  chmod +x "$work/bin/$1"
}

stand_in uname <<'SCRIPT'
if [ "$1" = -s ]; then echo Darwin; else echo "$RUNS_AS"; fi
SCRIPT
stand_in sysctl <<'SCRIPT'
[ "$RUNS_AS" != "$PROCESSOR" ] && echo 1
SCRIPT
stand_in arch <<'SCRIPT'
RUNS_AS=${1#-}
shift
exec "$@"
SCRIPT
stand_in xcrun <<'SCRIPT'
if [ "$1" = ld ]; then echo "Apple's $*"; else echo /SDK; fi
SCRIPT
stand_in micromamba <<'SCRIPT'
echo "client for $CONDA_SUBDIR${MAMBA_PLATFORM:-}: $(tr '\n' , <"$4.txt")" >>"$CALLS"
mkdir -p "$4/bin"
cp "$0" "$4/bin/clang++"
SCRIPT
stand_in cmake <<'SCRIPT'
echo "cmake for $CMAKE_OSX_ARCHITECTURES $MACOSX_DEPLOYMENT_TARGET with [${CXXFLAGS:-}] [${COMPILER_PATH:-}]" >>"$CALLS"
exit 1
SCRIPT

# dev_on PROCESSOR RUNS_AS COMMAND: with the settings of an Intel conda. It ends at CMake, and leaves the calls in $log.
dev_on() {
  : >"$work/calls"
  ! env -i PATH="$work/bin:/usr/bin:/bin" CALLS="$work/calls" PROCESSOR="$1" RUNS_AS="$2" CONDA_SUBDIR=osx-64 \
    MAMBA_PLATFORM=osx-64 CMAKE_OSX_ARCHITECTURES=x86_64 CXXFLAGS=-march=core2 MACOSX_DEPLOYMENT_TARGET=10.9 \
    sh "$clone/dev" "$3" >"$log" 2>&1 || fail "./dev $3 went on though CMake failed"
  cat "$work/calls" >>"$log"
}

dev_on x86_64 x86_64 demo
said "client for osx-64: clangxx"
said "cmake for x86_64 11.0 with [] [$clone/tools/dev/apple-linker]"
for linter in zig clang-format clang-tools shellcheck ruff mypy actionlint; do did_not_say "$linter"; done
passed "an Intel Mac gets its own toolchain with no linter, and libc++'s availability checks stay on"

dev_on arm64 x86_64 demo
said "client for osx-arm64: clangxx"
said "cmake for arm64 11.0"
dev_on arm64 arm64 demo
did_not_say "client for"
passed "Apple silicon replaces that one, whatever conda is set to, and under Rosetta too"

if [ -x /usr/bin/c++ ]; then
  dev_on arm64 x86_64 build-small
  said "client for osx-arm64: cmake"
  said "cmake for arm64 11.0 with [] []"
  did_not_say clangxx
  passed "so it is for build-small, which installs only the libraries"
fi

touch "$work/a file.o"
succeeds env PATH="$work/bin:$PATH" COMPILER_PATH="$clone/tools/dev/apple-linker" \
  "$clang" --no-default-config --target=arm64-apple-darwin20.0.0 -mlinker-version=956 "$work/a file.o"
said "Apple's ld -demangle"
said "$work/a file.o"
did_not_say LTO
passed "the toolchain's clang links with Apple's linker, and names no libLTO to it"
