#!/bin/sh
# Installs a release of rpathfix for this user. It needs no sudo, compiler, conda or python.
set -eu

release='@RELEASE@' # assemble.sh writes the release's address here

usage() {
  cat <<'TEXT'
usage: install.sh [--prefix FOLDER] [--from RELEASE]

  --prefix FOLDER   Unpack in FOLDER/opt, and link FOLDER/bin/rpathfix. The default is ~/.local
  --from RELEASE    The URL or the folder that holds a release's archives and SHA256SUMS
TEXT
}

die() {
  printf 'install.sh: %s\n' "$*" >&2
  exit 1
}

quoted() {
  case $1 in
    *[!A-Za-z0-9_./-]*) printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")" ;;
    *) printf %s "$1" ;;
  esac
}

# Under Rosetta, uname says x86_64.
native_platform() {
  if [ "$(uname -s)" != Darwin ]; then
    uname -sm | tr 'A-Z ' 'a-z-' | sed 's/x86_64$/64/'
  elif [ "$(sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then
    echo osx-arm64
  else
    echo osx-64
  fi
}

download() {
  case $release in
    *://*) curl --fail --silent --show-error --location --retry 2 --url "$release/$1" ;;
    *) cat -- "$release/$1" ;;
  esac >"$work/$1" || die "could not get $1 from $release"
}

sha256_of() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
}

# Leaves the checked archive's content in $work/$name.
fetch_and_unpack() {
  platform=$(native_platform)
  download SHA256SUMS
  entry=$(tr -d '\r' <"$work/SHA256SUMS" | grep -E "^[0-9a-f]{64} [ *]rpathfix-[0-9A-Za-z.]+-$platform\.tar\.gz\$") ||
    die "the SHA256SUMS of $release lists no archive for $platform"
  archive=${entry##*[ *]}
  name=${archive%.tar.gz}
  download "$archive"
  [ "$(sha256_of "$work/$archive")" = "${entry%% *}" ] ||
    die "$archive does not have the checksum that SHA256SUMS gives, so nothing was installed. Try again."
  tar -xzf "$work/$archive" -C "$work" || die "could not unpack $archive in $prefix/opt"
  "$work/$name/bin/rpathfix" --version >/dev/null || die "the rpathfix of $archive does not start on this machine"
}

# Older releases stay, since a program may have been linked to the library in one.
put_in_place() {
  [ ! -e "$prefix/opt/$name" ] || mv "$prefix/opt/$name" "$work/replaced"
  mv "$work/$name" "$prefix/opt/$name"
  printf 'Installed %s\n' "$prefix/opt/$name"

  command=$prefix/bin/rpathfix
  if [ -e "$command" ] || [ -L "$command" ]; then
    case $(readlink "$command") in
      "$prefix"/opt/rpathfix-*/bin/rpathfix) ;;
      *)
        printf '%s is another installation, and was left as it is.\n' "$command"
        command=$prefix/opt/$name/bin/rpathfix
        return
        ;;
    esac
  fi
  ln -sf "$prefix/opt/$name/bin/rpathfix" "$command"
}

main() {
  prefix=${HOME:?}/.local
  while [ $# -gt 0 ]; do
    case $1:${2:+given} in
      --prefix:given) prefix=$2 ;;
      --from:given) release=${2%/} ;;
      -h:* | --help:*) usage && exit ;;
      *) usage >&2 && exit 2 ;;
    esac
    shift 2
  done
  case $release in @*) die "this copy belongs to no release; say where one is with --from" ;; esac
  case $prefix in /*) ;; *) prefix=$PWD/$prefix ;; esac

  # The curl, tar and perl of a broken environment come first on PATH.
  users_path=$PATH
  PATH=/usr/bin:/bin:/usr/sbin:/sbin:$PATH
  unset PERL5LIB CDPATH

  work=$(mkdir -p "$prefix/opt" "$prefix/bin" && [ -w "$prefix/bin" ] && mktemp -d "$prefix/opt/.rpathfix.XXXXXX") ||
    die "cannot write in $prefix; choose another folder with --prefix"
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' HUP INT TERM
  prefix=$(cd "$prefix" && pwd)
  fetch_and_unpack
  put_in_place

  [ "$(PATH=$users_path && command -v rpathfix)" != "$command" ] || command=rpathfix
  printf 'To check the active environment, run:\n    %s check\n' "$(quoted "$command")"
}

# Last, so that a download that was cut short does nothing.
main "$@"
