# shellcheck shell=sh
# The commands of ./dev, one function each. Every kind of build has its own folder in build/, which leaves build/
# itself to a plain `cmake -S . -B build`.

: "${root:?is set by ./dev}" "${toolchain:?is set by use_toolchain}" "${micromamba:?is set by use_toolchain}"
jobs=${RPATHFIX_JOBS:-$(getconf _NPROCESSORS_ONLN)}

# configure NAME [CMAKE OPTIONS]: sets $tree. A module is compiled as one unit, which makes a clean build several
# times as fast.
configure() {
  tree=$root/build/$1
  shift
  # CMake's cache does not survive a change of toolchain or a move of the checkout.
  made_with="$root $toolchain $(native_platform) $(cksum <"$root/environment.yml")"
  [ "$(cat "$tree/made-with" 2>/dev/null)" = "$made_with" ] || rm -rf "$tree"
  [ "$(cat "$tree/options" 2>/dev/null)" != "$*." ] || return 0

  cmake -S "$root" -B "$tree" -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG" -DCMAKE_INSTALL_LIBDIR=lib \
    "$@" </dev/null >/dev/null
  echo "$made_with" >"$tree/made-with"
  echo "$*." >"$tree/options"
}

# with_huge_pages COMMAND...: clang and clang-tidy are about a tenth faster so. Only glibc reads the variable.
with_huge_pages() { env GLIBC_TUNABLES=glibc.malloc.hugetlb=1 "$@"; }

# compile [TARGET...]
compile() { with_huge_pages ninja -C "$tree" -j "$jobs" "$@" </dev/null >&2; }

# run_tests [CTEST OPTIONS]
run_tests() { ctest --test-dir "$tree" --parallel "$jobs" --output-on-failure --no-tests=error --timeout 600 "$@"; }

# configure_instrumented NAME FLAGS [CMAKE OPTIONS]
configure_instrumented() {
  name=$1 flags=$2
  shift 2
  configure "$name" -DCMAKE_BUILD_TYPE=None "$@" \
    -DCMAKE_CXX_FLAGS="-O1 -g1 -fno-omit-frame-pointer -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS $flags"
}

publish_command() {
  mkdir -p "$root/build/bin"
  cmake -E copy_if_different "$tree/bin/rpathfix" "$root/build/bin/rpathfix"
}

# Says nothing when the command is up to date.
build_quietly() {
  [ -x "$root/build/bin/rpathfix" ] || say "building rpathfix, which takes a minute or two"
  configure release
  quietly compile rpathfix_command || die "the build failed"
  publish_command
}

use_conda_tools() {
  conda_tools=$root/.dev/conda-tools
  ensure_environment "$conda_tools" "$root/tools/dev/conda-tools.yml"
}

dev_build() {
  configure release
  compile rpathfix_command
  publish_command
}

dev_run() {
  build_quietly
  # macOS deletes them as it starts its own /bin/sh, so no script can pass them on, or tell whether there were any.
  ! is_mac ||
    say "macOS hides your DYLD_* variables from ./dev. To have them count, run build/bin/rpathfix itself."
  exec "$root/build/bin/rpathfix" "$@"
}

dev_test() {
  use_real_environments numpy pandas python python-intel
  configure release
  compile
  publish_command
  run_tests "$@"
}

use_linters() { ensure_environment "$root/.dev/linters" "$root/tools/dev/linters.yml"; }

dev_lint() {
  use_linters
  configure release
  quietly compile build.ninja || die "CMake failed" # Picks up new files.
  with_huge_pages python "$root/tools/dev/lint.py" --build "$tree" --jobs "$jobs" "$@"
}

dev_format() {
  use_linters
  python "$root/tools/dev/lint.py" --format "$@"
}

dev_generate() {
  configure release
  compile
  export RPATHFIX_UPDATE_DOCS=1
  run_tests -R '\.(Generated\.|FrozenClient)'
}

dev_sanitize() {
  use_real_environments numpy pandas python python-intel
  case ${1:-} in
    asan | tsan) kinds=$1 && shift ;;
    "" | -*) kinds="asan tsan" ;;
    *) die "the sanitizers are asan and tsan, not \"$1\"" ;;
  esac
  for kind in $kinds; do
    case $kind in
      asan) configure_instrumented asan -fsanitize=address,undefined ;;
      tsan) configure_instrumented tsan -fsanitize=thread ;;
    esac
    compile
    # The package tests link programs that are not instrumented.
    run_tests --label-exclude package "$@"
  done
}

dev_fuzz() {
  seconds=${1:-60}
  case $seconds in *[!0-9]* | 0) die "usage: ./dev fuzz [SECONDS [NAME]]" ;; esac
  if [ $# -gt 1 ]; then set -- "$root/tests/fuzz/$2_fuzzer.cpp"; else set -- "$root"/tests/fuzz/*_fuzzer.cpp; fi
  [ -e "$1" ] || die "there is no ${1#"$root"/}"

  configure_instrumented fuzz -fsanitize=address,undefined,fuzzer-no-link -DRPATHFIX_BUILD_FUZZERS=ON
  use_real_environments python
  for source in "$@"; do
    fuzzer=$(basename "$source" .cpp)
    compile "$fuzzer"
    mkdir -p "$tree/corpus/$fuzzer"
    # The cache holds what the tests have linked, if they have run: chained fixups, re-exports and so on.
    python "$root/tools/dev/seeds.py" "$source" "$tree/seeds/$fuzzer" \
      "$RPATHFIX_REAL_ENVS/python" "$root/build/release/test-cache"
    say "running $fuzzer for $seconds seconds"
    "$tree/tests/fuzz/$fuzzer" -max_total_time="$seconds" -timeout=10 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
      -artifact_prefix="$tree/$fuzzer-" "$tree/corpus/$fuzzer" "$tree/seeds/$fuzzer"
  done
}

dev_demo() {
  build_quietly
  sh "$root/tools/dev/demo.sh" "$root/build/bin/rpathfix" "$micromamba" "$root/build/demo"
}

dev_bench() {
  use_real_environments pandas pillow scipy-intel
  use_conda_tools
  configure release
  compile rpathfix_command bench_programs python_package
  python "$root/tools/bench/bench.py" --build "$tree" --peers "$conda_tools" --real "$RPATHFIX_REAL_ENVS" "$@"
}

# Prints the archive's path, and then the wheel's.
dev_package() {
  origin=@loader_path
  if ! is_mac; then
    origin=\$ORIGIN
    ensure_environment "$root/.dev/patchelf" "$root/tools/dev/patchelf.yml"
  fi
  configure package -DBUILD_SHARED_LIBS=ON -DRPATHFIX_BUILD_TESTS=OFF \
    -DCMAKE_INSTALL_RPATH="$origin/../lib;$origin/../lib/rpathfix"
  compile
  python "$root/tools/dev/package.py" --build "$tree" --toolchain "$toolchain" --output "$root/build" \
    --patchelf "$root/.dev/patchelf/bin/patchelf"
}

# Sets $archive, $wheel and $clients, and builds the tests that are run on what they install.
use_packages() {
  use_real_environments numpy
  clients=$root/.dev/clients
  ensure_environment "$clients" "$root/tools/dev/clients.yml"
  packages=${packages:-$(dev_package)}
  archive=$(echo "$packages" | sed -n 1p) wheel=$(echo "$packages" | sed -n 2p)
  configure release
  compile compat_test
}

dev_test_install() {
  packages=""
  [ $# -gt 0 ] || set -- archive wheel fetch-content conda faulty cures moved bundle healthy signed
  for part in "$@"; do
    work=$root/build/test-install/$part
    case $part in
      archive)
        use_packages
        sh "$root/tests/package/archive_test.sh" "$work" "$archive" "$tree/tests/compat/compat_test" "$clients"
        ;;
      wheel)
        use_packages
        use_linters
        PATH=$PATH:$root/.dev/linters/bin sh "$root/tests/package/wheel_test.sh" "$work" "$wheel" "$tree/tests/compat/compat_test" "$clients"
        ;;
      fetch-content) sh "$root/tests/package/fetch_content_test.sh" "$work" ;;
      conda)
        use_real_environments numpy
        use_conda_tools
        sh "$root/tests/package/conda_test.sh" "$work" "$conda_tools"
        ;;
      faulty)
        use_conda_tools
        build_quietly
        sh "$root/tests/package/faulty_test.sh" "$work" "$conda_tools" "$root/build/bin/rpathfix"
        ;;
      cures)
        use_conda_tools
        configure release
        compile rpathfix_command env_test
        RPATHFIX_CONDA_PYTHON=$conda_tools/bin/python "$tree/tests/env_test" --gtest_filter='MatchSpecTest.*'
        for client in "$micromamba" "$conda_tools/bin/conda"; do
          python "$root/tests/package/cures_test.py" "$work/${client##*/}" "$tree/bin/rpathfix" "$client"
        done
        ;;
      moved)
        use_conda_tools
        build_quietly
        for client in "$micromamba" "$conda_tools/bin/conda"; do
          python "$root/tests/package/moved_test.py" "$work/${client##*/}" "$root/build/bin/rpathfix" "$client"
        done
        ;;
      bundle)
        build_quietly
        python "$root/tests/package/bundle_test.py" "$work" "$root/build/bin/rpathfix" "$micromamba"
        ;;
      healthy)
        use_real_environments scipy-intel r conda
        build_quietly
        python "$root/tests/package/healthy_test.py" "$work" "$root/build/bin/rpathfix" "$RPATHFIX_REAL_ENVS"
        ;;
      signed)
        use_real_environments numpy pandas python python-intel
        configure release
        compile
        sh "$root/tests/package/signed_test.sh" "$work" "$tree/bin/rpathfix" "$tree"
        ;;
      *) die "the parts are archive, wheel, fetch-content, conda, faulty, cures, moved, bundle, healthy and signed, not \"$part\"" ;;
    esac
  done
}
