#!/bin/sh
# Has rattler-build cross-build packages with faults, which it does not notice, and finds each fault in its archive.
# usage: faulty_test.sh FOLDER CONDA_TOOLS RPATHFIX
# shellcheck source=tests/package/common.sh
. "$(dirname "$0")/common.sh"

tools=$2 rpathfix=$3
channel=$work/channel
export HOME="$work/home" MAMBA_ROOT_PREFIX="$work/home/mamba" CONDA_OVERRIDE_OSX=14.0
mkdir "$HOME"

for format in conda tar-bz2; do
  succeeds env PATH="$PATH:$tools/bin" rattler-build build --recipe "$root/tests/package/faulty/recipe.yaml" \
    --output-dir "$channel" --channel conda-forge --target-platform osx-arm64 --package-format $format
done
succeeds micromamba create --yes --prefix "$work/env" --override-channels --channel "file://$channel" \
  --platform osx-arm64 libgreeting

sed -n 's/^  - //p' "$root/tests/package/faulty/variants.yaml" | while read -r fault; do
  for ending in conda tar.bz2; do
    archive=$channel/osx-arm64/greeter-1.0-$(echo "$fault" | tr - _)_0.$ending
    if [ "$fault" = sound ]; then
      succeeds "$rpathfix" check --fail-on warning "$archive"
      succeeds "$rpathfix" check --fail-on warning -p "$work/env" "$archive"
      said "No problems"
      continue
    fi
    exits 1 "$rpathfix" check --fail-on warning -p "$work/env" "$archive"
    said "[$fault]"
    # With no environment, its library comes from the other archive, which it must then declare.
    exits 1 "$rpathfix" check --fail-on warning "$archive" "$channel"/osx-arm64/libgreeting-*."$ending"
    [ "$fault" = undeclared-dependency ] || said "[$fault]"
  done
  passed "the variant $fault is told from its archives"
done
