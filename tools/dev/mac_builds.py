"""Builds rpathfix for macOS on Linux, and has rpathfix check the result. Use it through `./dev test-mac`.

Each build is the project's own CMake, with Apple's linker and warnings as errors. It compiles the objects, makes the
stand-ins from what they import, and links. Nothing that it makes is run.
"""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import mac_stand_ins
from private_dylibs import make_private

ROOT = Path(__file__).resolve().parents[2]
COMPILERS = ROOT / ".dev/mac-compilers"
OLDEST_MACOS, NEWEST_MACOS = "11.0", "27.0"


@dataclass(frozen=True)
class Build:
    name: str
    platform: str
    is_small: bool = False  # as `./dev build-small` makes it, with the oldest compiler; otherwise as `./dev package`
    with_tests: bool = False

    @property
    def arch(self) -> str:
        return "arm64" if self.platform == "osx-arm64" else "x86_64"

    @property
    def tree(self) -> Path:
        return ROOT / "build/mac" / self.name

    @property
    def stand_ins(self) -> Path:
        return self.tree / "stand-ins"

    @property
    def libraries(self) -> Path:
        return ROOT / ".dev/mac-libraries" / self.platform

    @property
    def old_libcxx(self) -> Path:
        return ROOT / ".dev/mac-old-libcxx" / self.platform


BUILDS = {
    build.name: build
    for build in (
        Build("arm64", "osx-arm64", with_tests=True),
        Build("x86_64", "osx-64"),
        Build("old-clang", "osx-arm64", is_small=True),
    )
}


def quietly(*command: str | Path) -> str:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{result.stdout}FAIL {' '.join(map(str, command))[:200]}")
    return result.stdout


def write_compilers(build: Build, toolchain: Path) -> tuple[Path, Path]:
    """Scripts that behave as a Mac's own cc and c++ do."""
    sdk = build.tree / "sdk"
    mac_stand_ins.lay_out_sdk(sdk, COMPILERS / "lib/zig")
    clang = [COMPILERS / "bin/clang-15"] if build.is_small else [toolchain / "bin/clang", "--no-default-config"]
    common = [
        *(f"--target={build.arch}-apple-macos{OLDEST_MACOS}", "-isysroot", sdk, "-Qunused-arguments"),
        *(f"--ld-path={toolchain}/bin/arm64-apple-darwin20.0.0-ld", "-mlinker-version=956", "-Wl,-fatal_warnings"),
    ]
    headers = (build.old_libcxx if build.is_small else COMPILERS) / "include/c++/v1"
    libcxx = ["--driver-mode=g++", "-nostdinc++", "-isystem", headers, f"-L{build.old_libcxx}/lib"]
    scripts = build.tree / "cc", build.tree / "c++"
    for script, words in zip(scripts, ([*clang, *common], [*clang, *libcxx, *common]), strict=True):
        mac_stand_ins.write_if_changed(script, f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
        script.chmod(0o755)
    return scripts


def configure(build: Build, toolchain: Path, cc: Path, cxx: Path) -> None:
    prefixes = f"{build.stand_ins};{build.libraries}"
    settings = {
        "CMAKE_SYSTEM_NAME": "Darwin",
        "CMAKE_OSX_SYSROOT": build.tree / "sdk",
        "CMAKE_C_COMPILER": cc,
        "CMAKE_CXX_COMPILER": cxx,
        "CMAKE_AR": toolchain / "bin/llvm-ar",
        "CMAKE_RANLIB": toolchain / "bin/llvm-ranlib",
        "CMAKE_INSTALL_NAME_TOOL": toolchain / "bin/arm64-apple-darwin20.0.0-install_name_tool",
        "CMAKE_PREFIX_PATH": prefixes,
        "CMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH": "OFF",
        "CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH": "OFF",
        "CMAKE_FIND_USE_CMAKE_SYSTEM_PATH": "OFF",
        "CMAKE_MAKE_PROGRAM": toolchain / "bin/ninja",
        "Python3_EXECUTABLE": sys.executable,
        "CMAKE_BUILD_TYPE": "None",
        "CMAKE_UNITY_BUILD": "ON",
        "CMAKE_DISABLE_PRECOMPILE_HEADERS": "ON",  # sharing them makes objects wait for a link
        "CMAKE_EXPORT_COMPILE_COMMANDS": "ON",
        "BUILD_SHARED_LIBS": "OFF" if build.is_small else "ON",
        "RPATHFIX_BUILD_TESTS": "ON" if build.with_tests else "OFF",
        "RPATHFIX_WERROR": "ON",
    }
    quietly("cmake", "-S", ROOT, "-B", build.tree, "-G", "Ninja", *(f"-D{key}={to}" for key, to in settings.items()))


def compile_and_link(build: Build, toolchain: Path, jobs: int) -> None:
    cc, cxx = write_compilers(build, toolchain)
    mac_stand_ins.lay_out_packages(build.stand_ins, toolchain)
    configure(build, toolchain, cc, cxx)
    ninja = ["ninja", "-C", str(build.tree), "-j", str(jobs), "-k", "0"]
    objects = [build.tree / one["output"] for one in json.loads((build.tree / "compile_commands.json").read_text())]
    # Some objects of the tests wait until the command is linked.
    for due in ([file for file in objects if not file.is_relative_to(build.tree / "tests")], objects):
        quietly(*ninja, *(file.relative_to(build.tree) for file in due))
        mac_stand_ins.make_libraries(build.stand_ins, list(filter(Path.exists, objects)), [str(cc)])
    quietly(*ninja)


def check(build: Build, rpathfix: Path) -> None:
    """Installs the build with its libraries as the archive has them, and judges that on the oldest and newest macOS."""
    stage, libraries = build.tree / "installed", build.tree / "libraries"
    for folder in (stage, libraries):
        shutil.rmtree(folder, ignore_errors=True)
    quietly("cmake", "--install", build.tree, "--prefix", stage)
    for file in (*build.libraries.glob("lib/*.dylib"), *build.stand_ins.glob("lib/*.dylib")):
        mac_stand_ins.link(libraries / file.name, file)
    ours = [stage / "bin/rpathfix", *(file for file in stage.glob("lib/librpathfix*.dylib") if not file.is_symlink())]
    built = build.tree / "bin/rpathfix"
    make_private(rpathfix, ours, libraries, stage / "lib/rpathfix")
    for macos in (OLDEST_MACOS, NEWEST_MACOS):
        quietly(rpathfix, "check", "--fail-on", "warning", "--macos", macos, "--arch", build.arch, *ours, built)
    if re.search(r"/libiconv|_libiconv_version", quietly("llvm-objdump", "--macho", "--dylibs-used", "--syms", *ours)):
        sys.exit(f"FAIL {build.name} has or loads libiconv; see lib/without_iconv.cpp")
    for library in ours[1:]:
        quietly(sys.executable, ROOT / "tests/package/exports_test.py", "llvm-nm", library)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", choices=BUILDS)
    parser.add_argument("--toolchain", type=Path, required=True)
    parser.add_argument("--rpathfix", type=Path, required=True, help="a build that runs here")
    parser.add_argument("--jobs", type=int, required=True)
    args = parser.parse_args()
    build = BUILDS[args.build]
    compile_and_link(build, args.toolchain, args.jobs)
    check(build, args.rpathfix)
    print(f"ok   built and checked for macOS: {build.tree.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
