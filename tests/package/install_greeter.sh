#!/bin/sh
# Installs the sample's greeter for an architecture that this Mac runs, or the one that RPATHFIX_THIS_MAC describes.
# usage: install_greeter.sh PREFIX
case "$(uname -sm) ${RPATHFIX_THIS_MAC:-}" in
  "Darwin x86_64"* | *" intel:"*) arch=x86_64 ;;
  *) arch=arm64 ;;
esac
exec sh "$(dirname "$0")/../../samples/recipe/vendor/install.sh" "$1" $arch
