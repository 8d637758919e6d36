#!/bin/sh
# Installs libgreeting, or a greeter that has the fault named. usage: install.sh library|sound|RULE
set -eu
fault=$1 arch=arm64 macos=11.0 name=@rpath/libgreeting.1.dylib rpath=${PREFIX:?}/lib function=greet

case $fault in
  foreign-path) name=/opt/homebrew/lib/libgreeting.1.dylib ;;
  missing-rpath) rpath=@loader_path ;;
  missing-symbol) function=greet_warmly ;;
  newer-macos) macos=14.0 ;;
  wrong-architecture) arch=x86_64 ;;
esac

# link SOURCE OPTIONS
link() {
  clang --no-default-config -target $arch-apple-macos$macos -Dgreet=$function -c "$1" -o object.o
  shift
  ld64.lld -arch $arch -platform_version macos $macos $macos -fixup_chains object.o "$@" libSystem.tbd
}

sed -e "s/arm64/$arch/g" libSystem.tbd >stub && mv stub libSystem.tbd
link greeting.c -dylib -install_name $name -o libgreeting.1.dylib
mkdir -p "$PREFIX/bin" "$PREFIX/lib"
program=$PREFIX/bin/greeter
case $fault in
  library) cp libgreeting.1.dylib "$PREFIX/lib" ;;
  damaged-file) clang greeter.c greeting.c -o "$program" -target x86_64-linux-gnu -fuse-ld=lld -nostdlib -Wl,--unresolved-symbols=ignore-all ;;
  leaked-path) link greeter.c libgreeting.1.dylib -rpath "$PWD" -rpath "$rpath" -o "$program" ;;
  bad-signature)
    # It must not hold the prefix, or the client would sign it again.
    link greeter.c libgreeting.1.dylib -rpath @loader_path/../lib -o signed
    LC_ALL=C sed s/_mh_execute_header/_mh_execute_headeR/ signed >"$program"
    ;;
  *) link greeter.c libgreeting.1.dylib -rpath "$rpath" -o "$program" ;;
esac
