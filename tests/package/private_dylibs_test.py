"""The packages' steps for macOS, on real osx-arm64 files: DYLD_LIBRARY_PATH no longer replaces their libraries.

usage: private_dylibs_test.py RPATHFIX
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools/dev"))
from private_dylibs import make_private
from python_wheel import lay_out_for_macos

SKIPPED = 77


def images_of(rpathfix: Path, file: Path, library_path: Path) -> list[Path]:
    options = ["--format", "json", "--no-host", "--macos", "27", "--env", f"DYLD_LIBRARY_PATH={library_path}"]
    done = subprocess.run([rpathfix, "tree", *options, file], stdout=subprocess.PIPE, check=False)
    trace = json.loads(done.stdout)
    return [Path(image) for image in trace["images"]] if trace["loads"] else []


def main() -> int:
    if "RPATHFIX_REAL_ENVS" not in os.environ:
        return SKIPPED
    rpathfix = Path(sys.argv[1])
    prefix = Path(os.environ["RPATHFIX_REAL_ENVS"], "numpy/Users/a/miniforge3").resolve()
    with tempfile.TemporaryDirectory() as work:
        stage = Path(work).resolve()
        (stage / "bin").mkdir()
        (stage / "lib").mkdir()
        # A program, a library of its own, and a module that needs libc++.
        originals = {
            stage / "bin/openssl": prefix / "bin/openssl",
            stage / "lib/libssl.3.dylib": prefix / "lib/libssl.3.dylib",
            stage / "lib/module.so": next(prefix.rglob("_multiarray_umath.*.so")),
        }
        for copy, original in originals.items():
            shutil.copy(original, copy)
        assert prefix / "lib/libc++.1.0.dylib" in images_of(rpathfix, stage / "lib/module.so", prefix / "lib")

        copied = make_private(rpathfix, list(originals), prefix / "lib", stage / "lib/rpathfix")
        assert "libc++.1.dylib" in copied and "libssl.3.dylib" not in copied, copied
        for binary in (stage / "bin/openssl", stage / "lib/module.so"):
            images = images_of(rpathfix, binary, prefix / "lib")
            assert len(images) > 1 and all(image.is_relative_to(stage) for image in images), (binary, images)

        (stage / "bin/openssl").rename(stage / "bin/rpathfix")
        native = stage / "_native"
        tag = lay_out_for_macos(rpathfix, stage, native)
        assert re.fullmatch(r"macosx_1\d_0_arm64", tag) and not any(map(Path.is_symlink, native.rglob("*"))), tag
        for binary in (native / "bin/rpathfix", native / "lib/librpathfix-python.dylib"):
            images = images_of(rpathfix, binary, prefix / "lib")
            assert len(images) > 1 and all(image.is_relative_to(native) for image in images), (binary, images)
    return 0


if __name__ == "__main__":
    sys.exit(main())
