#!/bin/sh
# Completes a folder of archives and wheels as a release: it adds the install script, and everything's checksum.
# usage: assemble.sh FOLDER VERSION URL, where URL is what the folder will be served as
set -eu
here=$(cd "$(dirname "$0")" && pwd -P)
cd "$1"
version=$2 url=$3

case $url in *[\'\|\&\\]*) echo "assemble.sh: $url is no plain URL" >&2 && exit 2 ;; esac
sed "s|@RELEASE@|$url|" "$here/install.sh" >install.sh
# It fails if one is missing, as they all are when the tag is not the project's version.
shasum -a 256 "rpathfix-$version-osx-arm64.tar.gz" "rpathfix-$version-osx-64.tar.gz" \
  "rpathfix-$version-linux-64.tar.gz" "rpathfix-$version"-*.whl install.sh >SHA256SUMS
