"""Makes broken osx-arm64 environments, each with a chosen number of one kind of fault."""

import os
from collections.abc import Sequence
from pathlib import Path

from generate import LIBSYSTEM, PREFIX, SITE_PACKAGES, Environment


class Linker:
    """Each library exports one symbol with its number, which each file that needs the library imports."""

    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.exporter = environment.assemble("exporter", ["_f00000"], [])
        self.importer = environment.assemble("importer", [], ["_f00000"])

    def numbered(self, template: Path, number: int) -> Path:
        """Renaming the symbol is far quicker than assembling again."""
        path = template.with_suffix(f".{number}.o")
        path.write_bytes(template.read_bytes().replace(b"_f00000", b"_f%05d" % number))
        return path

    def inputs(self, needs: dict[int, str]) -> list[Path]:
        inputs = []
        for number, load_path in needs.items():
            stub = self.environment.objects / f"{number}.tbd"
            text = LIBSYSTEM.read_text().replace("/usr/lib/libSystem.B.dylib", f"'{load_path}'")
            stub.write_text(text.replace("_puts, dyld_stub_binder", f"_f{number:05}"))
            inputs += [stub, self.numbered(self.importer, number)]
        return inputs

    def library(self, path: str, number: int, needs: dict[int, str], options: Sequence[str | Path] = ()) -> str:
        name = ["-install_name", f"@rpath/{Path(path).name}", "-headerpad_max_install_names"]
        name += ["-compatibility_version", "1", "-current_version", "1"]  # As its stub says.
        code = self.numbered(self.exporter, number)
        return self.environment.link(path, "-dylib", *name, code, *self.inputs(needs), *options)

    def module(self, name: str, needs: dict[int, str]) -> str:
        path = f"{SITE_PACKAGES}/{name}.cpython-312-darwin.so"
        return self.environment.link(path, "-bundle", "-headerpad_max_install_names", *self.inputs(needs))


def dangling_links(sysroot: Path, count: int) -> None:
    """Each module's link has lost its file. One library has its symbol, but no package declares that as the target."""
    environment = Environment(sysroot)
    linker = Linker(environment)
    environment.record("others", [linker.library(f"lib/libother{n}x.dylib", n, {}) for n in range(count)])
    links = [f"lib/liblink{n}x.dylib" for n in range(count)]
    for n, link in enumerate(links):
        (environment.prefix / link).symlink_to(f"liblost{n}x.dylib")
    environment.record("links", links)
    environment.record("app", [linker.module(f"app/m{n}", {n: f"@rpath/liblink{n}x.dylib"}) for n in range(count)])


def environments(sysroot: Path, count: int) -> None:
    """Every second one lacks the library that its module needs."""
    for number in range(count):
        environment = Environment(sysroot, f"{PREFIX}/envs/e{number}" if number else PREFIX)
        linker = Linker(environment)
        environment.record("app", [linker.module("app/m", {0: "@rpath/libquill.dylib"})])
        if number % 2:
            environment.record("quill", [linker.library("lib/libquill.dylib", 0, {})])


def refused_repair(sysroot: Path, count: int) -> None:
    """The libraries of one module each lack an rpath. The first one's would lead to another libz, and so do harm."""
    environment = Environment(sysroot)
    linker = Linker(environment)
    files = [linker.library(f"{folder}/libz.dylib", 2 * count, {}) for folder in ("lib", "lib/private0")]
    for n in range(count):
        needs = {count + n: f"@rpath/libinner{n}x.dylib"} | ({} if n else {2 * count: "@rpath/libz.dylib"})
        files.append(linker.library(f"lib/private{n}/libinner{n}x.dylib", count + n, {}))
        files.append(linker.library(f"lib/libouter{n}x.dylib", n, needs))
    files.append(linker.module("app/m", {n: f"@rpath/libouter{n}x.dylib" for n in range(count)}))
    environment.record("app", files)


def foreign_chain(sysroot: Path, count: int) -> None:
    """Each library names the next by its path on the machine that built it."""
    environment = Environment(sysroot)
    linker = Linker(environment)
    needs = [{n: f"/opt/build/lib/libchain{n}x.dylib"} for n in range(count)] + [{}]
    files = [linker.library(f"lib/libchain{n}x.dylib", n, needs[n + 1]) for n in range(count)]
    environment.record("app", [*files, linker.module("app/m", needs[0])])


def neighbours(sysroot: Path, count: int) -> None:
    """Twenty modules miss a library of 20 MB, of which each other environment has a copy."""
    environment = Environment(sysroot)
    linker = Linker(environment)
    environment.record("app", [linker.module(f"app/m{n}", {0: "@rpath/libquill.dylib"}) for n in range(20)])
    (sysroot / "blob").write_bytes(os.urandom(20_000_000))
    for number in range(count):
        other = Environment(sysroot, f"{PREFIX}/envs/e{number}")
        blob = ["-sectcreate", "__BLOB", "__blob", str(sysroot / "blob")]
        other.record("quill", [Linker(other).library("lib/libquill.dylib", 0, {}, blob)])
