# shellcheck shell=sh
# ./dev test-mac: all that Linux can show of how rpathfix builds and behaves on a Mac.

: "${root:?is set by ./dev}" "${toolchain:?is set by use_toolchain}" "${jobs:?is set by commands.sh}"

build_for_mac() {
  ensure_environment "$root/.dev/mac-compilers" "$root/tools/dev/mac-compilers.yml"
  for name in mac-libraries mac-old-libcxx; do
    for subdir in osx-arm64 osx-64; do
      ensure_environment "$root/.dev/$name/$subdir" "$root/tools/dev/$name.yml" $subdir
    done
  done
  build_quietly
  with_huge_pages python "$root/tools/dev/mac_builds.py" --toolchain "$toolchain" --jobs "$jobs" \
    --rpathfix "$root/build/bin/rpathfix" "$1"
}

tidy_code_for_mac() {
  use_linters
  quietly with_huge_pages python "$root/tools/dev/lint.py" --build "$root/build/mac/arm64" --jobs "$jobs" \
    --mac-compiler "$root/build/mac/arm64/c++" || die "clang-tidy found faults in the code for macOS"
}

# as_on_mac DESCRIPTION: see lib/dyld/this_mac.h.
as_on_mac() (
  export RPATHFIX_THIS_MAC="$1" CONDA_SUBDIR=osx-64 # as many of our users have it
  # A Mac's temporary folder lies behind a link, and TMPDIR ends in a slash.
  temporary=$(mktemp -d)
  trap 'rm -rf "$temporary"' EXIT
  mkdir -m 1777 "$temporary/private"
  chmod 755 "$temporary"
  ln -s private "$temporary/var"
  export TMPDIR="$temporary/var/"

  build_quietly
  quietly dev_demo || die "the demo fails as on $1"
  # There, micromamba would stop at its attempt to run that python.
  [ ! -e "$root/build/demo/envs/lab/bin/pip" ] || die "the demo installs pip, so it would need Rosetta"
  # Those two test the headers and the installed files with a compiler, which no kind of Mac changes.
  quietly dev_test -E 'EachPublicHeaderStandsAlone|ProgramsBuildAgainstTheInstalledPackage' || die "the tests fail as on $1"
  echo "ok   the demo and the tests, as on $1"
)

dev_test_mac() {
  ! is_mac || die "test-mac stands in for a Mac. On a real one, run ./dev test"
  [ $# -gt 0 ] || set -- arm64 x86_64 old-clang intel apple-silicon no-rosetta
  for part in "$@"; do
    case $part in
      arm64)
        build_for_mac arm64
        tidy_code_for_mac
        ;;
      x86_64 | old-clang) build_for_mac "$part" ;;
      intel) as_on_mac intel:15.7 ;;
      apple-silicon) as_on_mac apple-silicon:14.8 ;;
      no-rosetta) as_on_mac no-rosetta:27.0 ;;
      *) die "the parts are arm64, x86_64, old-clang, intel, apple-silicon and no-rosetta, not \"$part\"" ;;
    esac
  done
}
