"""Expects no finding in large real environments on any macOS, and the right one once a library is taken away.

usage: healthy_test.py FOLDER RPATHFIX REAL_ENVS
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

PREFIX = "/Users/a/miniforge3"
RELEASES = ("11.0", "12.0", "13.0", "14.4", "15.4", "26.0", "27.0")

# An environment, a name in it, a library of that name's, and the package that has the library.
STORIES = (
    ("scipy-intel", "scipy", "libopenblas.0.dylib", "libopenblas"),
    ("r", "xml2", "libiconv.2.dylib", "libiconv"),
    ("conda", "conda", "libiconv.2.dylib", "libiconv"),
)


def ask(rpathfix: str, sysroot: Path, *words: str) -> dict[str, Any]:
    # A client signs arm64 files again only when it runs on a Mac.
    options = ("--sysroot", str(sysroot), "-p", PREFIX, "--ignore", "bad-signature", "--format", "json")
    done = subprocess.run([rpathfix, *words, *options], capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1), f"{words} exited with {done.returncode}: {done.stderr}"
    return dict(json.loads(done.stdout))


def expect_healthy(rpathfix: str, sysroot: Path, name: str) -> None:
    for release in RELEASES:
        for operands in ((), (name,)):
            report = ask(rpathfix, sysroot, "check", *operands, "--macos", release)
            assert report["checked"] > 1, f"nothing was checked in {sysroot}"
            messages = [finding["message"] for finding in report["findings"]]
            assert not messages, f"{sysroot.name} on macOS {release}: {messages}"


def expect_loss_is_found(rpathfix: str, sysroot: Path, name: str, library: str, package: str) -> None:
    (match,) = ask(rpathfix, sysroot, "why", library)["matches"]
    assert match["package"] == package and match["needed_by"], match
    (sysroot / match["path"].lstrip("/")).unlink()
    for release in ("12.0", "26.0"):
        findings = ask(rpathfix, sysroot, "check", name, "--macos", release)["findings"]
        found = [(finding["severity"], finding["rule"], finding["package"]) for finding in findings]
        assert found == [("error", "missing-file", package)], f"{sysroot.name} on macOS {release}: {found}"


def main() -> None:
    work, rpathfix, real_envs = Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])
    shutil.rmtree(work, ignore_errors=True)
    for env, name, library, package in STORIES:
        expect_healthy(rpathfix, real_envs / env, name)
        print(f"ok   {env} has no finding on any macOS")
        shutil.copytree(real_envs / env, work / env, symlinks=True, copy_function=os.link)
        expect_loss_is_found(rpathfix, work / env, name, library, package)
        print(f"ok   {name} fails without {library}, and {package} is named")
        shutil.rmtree(work / env)


if __name__ == "__main__":
    main()
