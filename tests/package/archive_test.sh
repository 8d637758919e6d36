#!/bin/sh
# The archive of `./dev package` stands alone wherever it is unpacked.
# usage: archive_test.sh FOLDER ARCHIVE COMPAT_TEST CLIENTS
# shellcheck source=tests/package/common.sh
. "$(dirname "$0")/common.sh"

succeeds tar -xzf "$2" -C "$work"
prefix="$work/moved here"
mv "$work/$(basename "$2" .tar.gz)" "$prefix"

for file in include/rpathfix/rpathfix.h share/man/man1/rpathfix.1 share/bash-completion/completions/rpathfix \
  share/zsh/site-functions/_rpathfix share/fish/vendor_completions.d/rpathfix.fish share/doc/rpathfix/LICENSE \
  share/doc/rpathfix/third-party/liblief/LICENSE; do
  succeeds test -s "$prefix/$file"
done
passed "the archive has the headers, manual, completions and licences"

# Each system's loader has its own variable for listing what it loads.
succeeds env -i LD_DEBUG=files DYLD_PRINT_LIBRARIES=1 "$prefix/bin/rpathfix" --version
said /lib/rpathfix/lib
did_not_say "$CMAKE_PREFIX_PATH"
did_not_say "$root/build/package"
repairs_numpy env -i "$prefix/bin/rpathfix"
passed "its command repairs numpy with no variables set, and loads nothing from the toolchain"

mkdir "$work/release"
cp "$2" "$work/release"
(cd "$work/release" && shasum -a 256 -- *.tar.gz >SHA256SUMS)
succeeds sh "$root/tools/release/install.sh" --from "file://$work/release" --prefix "$work/my own"
repairs_numpy env -i "$work/my own/bin/rpathfix"
passed "so does the link that the install script makes"

# From here on, nothing of the toolchain is used but CMake, Ninja and pkg-config.
unset CMAKE_PREFIX_PATH
[ ! -x /usr/bin/c++ ] || CC=/usr/bin/cc CXX=/usr/bin/c++
mkdir "$work/tools"
for tool in cmake ninja pkg-config clang ld64.lld; do
  printf '#!/bin/sh\nexec "%s" "$@"\n' "$(command -v $tool)" >"$work/tools/$tool"
  chmod +x "$work/tools/$tool"
done
PATH=$work/tools:/usr/bin:/bin

build_project "$root/tests/package/client" "$work/client" -DCMAKE_PREFIX_PATH="$prefix"
finds_the_fault "$work/client/client"
builds_with_find_package "$prefix" "$3"
passed "find_package gives its shared library to $CXX, and the samples and the frozen clients pass their tests"

build_project "$root/tests/package/c_client" "$work/c_client" -DCMAKE_PREFIX_PATH="$prefix"
for project in client c_client; do
  succeeds cmake --install "$work/$project" --prefix "$work/installed"
  finds_the_fault_with "$work/installed/bin/$project"
done
passed "programs in C++ and in C still start once they are installed"

builds_with_pkg_config "$prefix"
passed "so does pkg-config"

succeeds "$4/bin/rustc" -D warnings "$root/samples/check.rs" -o "$work/sample_check_rs" -C linker="$CC" \
  -C link-args="$(PKG_CONFIG_PATH=$work/prefix/lib/pkgconfig pkg-config --libs rpathfix)"
succeeds "$work/sample_check_rs" "$work/greeter" 3600
said '"rule":"missing-rpath"'
exits 2 "$work/sample_check_rs" "$work/greeter" 0
said "out of time"
passed "rustc builds the Rust sample, which checks unless it is cancelled"
