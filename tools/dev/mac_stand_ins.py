"""Stand-ins for what a build for macOS needs, and a Linux machine cannot count on having.

Apple's SDK may not be shipped, so it is put together from zig's copy of the system's headers and of libSystem's stub.

LIEF, Boost, utf8proc and GoogleTest have the same headers on both systems, so the toolchain's serve. Each of their
libraries is made from the symbols in its namespace that our objects import, with no code behind them. So a link proves
nothing about those four, and all about the rest: a symbol that belongs to none of them must be found in a real library.
"""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Library:
    package: str
    target: str
    headers: tuple[str, ...]
    file: str = ""
    symbols: str = ""  # matches the start of a mangled name


def in_namespace(*names: str) -> str:
    return r"__Z(T[VIS])?N[KRO]*" + "".join(f"{len(name)}{name}" for name in names)


LIBRARIES = (
    Library("LIEF", "LIEF::LIEF", ("LIEF",), "libLIEF.dylib", in_namespace("LIEF")),
    Library("Boost", "Boost::headers", ("boost",)),
    Library("Boost", "Boost::filesystem", (), "libboost_filesystem.dylib", in_namespace("boost", "filesystem")),
    Library("Boost", "Boost::json", (), "libboost_json.dylib", in_namespace("boost", "json")),
    Library("utf8proc", "utf8proc::utf8proc", ("utf8proc.h",), "libutf8proc.3.dylib", "_utf8proc_"),
    Library("tomlplusplus", "tomlplusplus::tomlplusplus", ("toml++",)),
    Library("CLI11", "CLI11::CLI11", ("CLI",)),
    Library("GTest", "GTest::gmock_main", ("gtest", "gmock"), "libgmock_main.dylib", in_namespace("testing")),
)


def link(path: Path, target: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.symlink_to(target)


def write_if_changed(path: Path, text: str) -> bool:
    """Keeps a file's time when it can, since ninja goes by it."""
    if path.exists() and path.read_text() == text:
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return True


def lay_out_sdk(sdk: Path, zig: Path) -> None:
    link(sdk / "usr/include", zig / "libc/include/any-macos-any")
    for name in ("System", "c", "m", "dl", "pthread"):
        link(sdk / f"usr/lib/lib{name}.tbd", zig / "libc/darwin/libSystem.tbd")


def lay_out_packages(prefix: Path, toolchain: Path) -> None:
    """What find_package needs. The libraries themselves come later, from make_libraries."""
    for package in dict.fromkeys(library.package for library in LIBRARIES):
        config = ""
        for library in (one for one in LIBRARIES if one.package == package):
            for name in library.headers:
                link(prefix / "include" / name, toolchain / "include" / name)
            names = f"IMPORTED_LOCATION [[{prefix}/lib/{library.file}]] IMPORTED_SONAME @rpath/{library.file}"
            config += (
                f"add_library({library.target} {'SHARED' if library.file else 'INTERFACE'} IMPORTED)\n"
                f"set_target_properties({library.target} PROPERTIES {names if library.file else ''}\n"
                f"  INTERFACE_INCLUDE_DIRECTORIES [[{prefix}/include]])\n"
            )
        folder = prefix / "lib/cmake" / package
        write_if_changed(folder / f"{package}Config.cmake", config)
        write_if_changed(
            folder / f"{package}ConfigVersion.cmake",
            "set(PACKAGE_VERSION ${PACKAGE_FIND_VERSION})\nset(PACKAGE_VERSION_COMPATIBLE TRUE)\n",
        )


def make_libraries(prefix: Path, objects: list[Path], compiler: list[str]) -> None:
    listing = subprocess.check_output(["llvm-nm", "--undefined-only", "--format=just-symbols", *objects], text=True)
    imported = sorted(set(listing.split()))
    for library in (one for one in LIBRARIES if one.file):
        symbols = [symbol for symbol in imported if re.match(library.symbols, symbol)]
        symbols += ["_main"] if library.package == "GTest" else []
        source, dylib = prefix / "source" / f"{library.file}.s", prefix / "lib" / library.file
        code = "".join(f".globl {symbol}\n.p2align 3\n{symbol}: ret\n" for symbol in symbols)
        if write_if_changed(source, code) or not dylib.exists():
            name = f"@rpath/{library.file}"
            subprocess.run([*compiler, "-dynamiclib", "-install_name", name, source, "-o", dylib], check=True)
