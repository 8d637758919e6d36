#!/bin/sh
# The wheel of `./dev package` works in a clean venv, whatever the process has loaded.
# usage: wheel_test.sh FOLDER WHEEL COMPAT_TEST CLIENTS
# shellcheck source=tests/package/common.sh
. "$(dirname "$0")/common.sh"

wheel=$2 compat_test=$3 clients=$4
unset PYTHONPATH
cd "$work"

# install_in VENV PYTHON [VENV OPTIONS]: sets $python.
install_in() {
  venv=$work/$1 python=$2
  shift 2
  succeeds "$python" -m venv "$@" "$venv"
  python=$venv/bin/python
  succeeds "$python" -m pip install --no-index "$wheel"
}

for base in "$(command -v python)" "$clients/bin/python"; do
  install_in "venv $("$base" -V)" "$base"
  repairs_numpy env -i "$venv/bin/rpathfix"
  succeeds "$python" "$root/tests/python/api_test.py"
  succeeds env RPATHFIX_PYTHON="$python" "$compat_test" --gtest_filter='FrozenPythonClient.*'
  said "PASSED  ] 1 test"
  finds_the_fault_with "$python" "$root/samples/who_needs.py"
  said "add the rpath"
  passed "in ${venv##*/}, the command repairs numpy, and the package, the frozen client and the sample pass their tests"
done

succeeds mypy --strict --cache-dir "$work/mypy" --python-executable "$python" "$root/samples/who_needs.py"
passed "its types are found"

if [ "$(uname -s)" = Linux ]; then
  # The system's is older than the one that the toolchain builds for. A preloaded library is the first to be asked.
  older=$(/usr/bin/c++ -print-file-name=libstdc++.so.6)
  succeeds env LD_PRELOAD="$older" "$python" "$root/tests/python/api_test.py"
  succeeds env LD_PRELOAD="$older" LD_BIND_NOW=1 LD_DEBUG=bindings "$python" -c 'import rpathfix; rpathfix.version()'
  said "to $venv/lib"
  ! grep "binding file $venv/.*/_native/" "$log" | grep -v "to $venv/\|/libc\.so\|/libm\.so\|/libgcc_s\|/ld-linux" |
    grep -v "symbol .\(_*environ\|stdin\|stdout\|stderr\)'" || fail "the process's libraries gave it these symbols"
  passed "beside an older libstdc++, it takes no symbol from that"
fi

install_in notebook "$clients/bin/python" --system-site-packages
succeeds env PATH="$venv/bin:$PATH" HOME="$work" "$python" "$root/tests/python/notebook_test.py" "$RPATHFIX_REAL_ENVS/numpy"
passed "in a Jupyter kernel, an import that dies in the loader is explained, and %rpathfix runs the command"
