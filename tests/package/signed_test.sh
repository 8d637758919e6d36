#!/bin/sh
# Runs the tests that read real environments on copies that are signed again, as an install on a Mac leaves them.
# usage: signed_test.sh FOLDER RPATHFIX BUILD
# shellcheck source=tests/package/common.sh
. "$(dirname "$0")/common.sh"

for name in numpy pandas python python-intel; do
  cp -RPp "$RPATHFIX_REAL_ENVS/$name" "$work/$name"
  succeeds "$2" fix --yes --sysroot "$work/$name" -p $mac_prefix
  # The records keep the hashes from before the signing, as conda's do from 26.7.
  rm -rf "$work/$name$mac_prefix/conda-meta/rpathfix"
  succeeds "$2" check --fail-on warning --macos 27 --sysroot "$work/$name" -p $mac_prefix
done
succeeds env RPATHFIX_REAL_ENVS="$work" ctest --test-dir "$3" --parallel 2 --output-on-failure --no-tests=error -R Real
passed "the tests of real environments pass on ones that were signed again"
