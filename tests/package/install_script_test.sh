#!/bin/sh
# The install script, against releases in a local folder. Each archive's command says which archive it is.
# usage: install_script_test.sh FOLDER
# shellcheck source=tests/package/common.sh
. "$(dirname "$0")/common.sh"

export HOME="$work/it's my home"
mkdir "$HOME"
command=$HOME/.local/bin/rpathfix

# release VERSION [LINE]: the line comes first in each command.
release() {
  mkdir "$work/$1"
  for platform in osx-arm64 osx-64 linux-64; do
    name=rpathfix-$1-$platform
    mkdir -p "$work/$name/bin"
    printf '#!/bin/sh\n%s\necho %s\n' "${2:-}" "$name" >"$work/$name/bin/rpathfix"
    chmod +x "$work/$name/bin/rpathfix"
    tar -czf "$work/$1/$name.tar.gz" -C "$work" "$name"
  done
  touch "$work/$1/rpathfix-$1-py3-none-any.whl"
  succeeds sh "$root/tools/release/assemble.sh" "$work/$1" "$1" "$work/$1"
}

# install_on SYSTEM MACHINE HAS_ARM64 VERSION [OPTIONS]: piped to sh, after functions that stand for that machine.
install_on() {
  machine="uname() { case \$1 in -s) echo $1 ;; *) echo $1 $2 ;; esac; }; sysctl() { echo $3; }"
  script=$work/$4/install.sh
  shift 4
  { echo "$machine" && cat "$script"; } | sh -s -- "$@"
}

# first_on_path FOLDER COMMAND...
first_on_path() (
  PATH=$1:$PATH
  shift
  "$@"
)

installed_is() {
  succeeds "$command"
  said "$1"
  succeeds ls -A "$HOME/.local/opt"
  did_not_say .rpathfix.
}

release 1.0
succeeds install_on Linux x86_64 "" 1.0
installed_is rpathfix-1.0-linux-64
succeeds install_on Darwin x86_64 0 1.0
installed_is rpathfix-1.0-osx-64
succeeds install_on Darwin x86_64 1 1.0
installed_is rpathfix-1.0-osx-arm64
exits 1 install_on Linux riscv64 "" 1.0
said "no archive for linux-riscv64"
passed "it picks this machine's archive, also under Rosetta"

succeeds install_on Darwin arm64 1 1.0
succeeds sh -c "$(tail -n 1 "$log")"
said rpathfix-1.0-osx-arm64
succeeds first_on_path "$HOME/.local/bin" install_on Darwin arm64 1 1.0
said "    rpathfix check"
passed "it can be run again, and the command that it prints works"

release 1.1
mkdir "$work/broken"
printf '#!/bin/sh\nexit 134\n' >"$work/abort"
chmod +x "$work/abort"
for tool in curl tar sha256sum shasum; do ln -s "$work/abort" "$work/broken/$tool"; done
succeeds first_on_path "$work/broken" install_on Darwin arm64 1 1.1
installed_is rpathfix-1.1-osx-arm64
succeeds test -x "$HOME/.local/opt/rpathfix-1.0-osx-arm64/bin/rpathfix"
passed "it upgrades without the tools of a broken environment, and keeps the older release"

release 1.2
echo more >>"$work/1.2/rpathfix-1.2-osx-arm64.tar.gz"
exits 1 install_on Darwin arm64 1 1.2
said "does not have the checksum"
rm "$work/1.2/rpathfix-1.2-osx-arm64.tar.gz"
exits 1 install_on Darwin arm64 1 1.2
said "could not get rpathfix-1.2-osx-arm64.tar.gz"
echo "<html>Sign in</html>" >"$work/1.2/SHA256SUMS"
exits 1 install_on Darwin arm64 1 1.2
said "lists no archive"
release 1.3 "exit 134"
exits 1 install_on Darwin arm64 1 1.3
said "does not start"
sed '$d' "$work/1.0/install.sh" >"$work/1.2/install.sh"
succeeds install_on Darwin arm64 1 1.2
installed_is rpathfix-1.1-osx-arm64
passed "a download that is damaged, missing, cut short or unable to start changes nothing"

mkdir -p "$work/other/bin"
echo "pip's" >"$work/other/bin/rpathfix"
(cd "$work" && succeeds install_on Darwin arm64 1 1.1 --prefix other --from "$work/1.0/")
said "was left as it is"
succeeds sh -c "$(tail -n 1 "$log")"
said rpathfix-1.0-osx-arm64
succeeds grep -q "pip's" "$work/other/bin/rpathfix"
exits 1 install_on Darwin arm64 1 1.1 --prefix "$work/other/bin/rpathfix/below"
said "choose another folder"
passed "it takes another prefix and another release, and replaces no other rpathfix"

exits 1 sh "$root/tools/release/install.sh"
said "belongs to no release"
exits 2 sh "$root/tools/release/install.sh" --prefix
exits 1 sh "$root/tools/release/assemble.sh" "$work/1.0" 2.0 "$work/1.0"
passed "it asks for what it lacks, and no release is made of another version's archives"
