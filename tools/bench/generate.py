"""Makes healthy osx-arm64 environments of a chosen size, with clang and lld.

An environment is a python and a number of packages. Each package has a chain of libraries, modules that link them and
files that are not Mach-O, in about the proportions of a real environment. Ten make one of pandas's size.
"""

import hashlib
import json
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

PREFIX = "/Users/a/miniforge3"
SITE_PACKAGES = "lib/python3.12/site-packages"
LIBSYSTEM = Path(__file__).resolve().parents[2] / "samples/recipe/vendor/libSystem.tbd"

LIBRARIES, MODULES, OTHER_FILES, SYMBOLS = 4, 15, 1000, 300


def symbols(stem: str) -> list[str]:
    return [f"_{stem}_{number}" for number in range(SYMBOLS)]


class Environment:
    def __init__(self, sysroot: Path, prefix: str = PREFIX) -> None:
        self.objects = sysroot / "objects"
        self.prefix = Path(f"{sysroot}{prefix}")
        self.write("conda-meta/history", "")
        python = self.assemble("python", ["_main", *symbols("Py")], [])
        self.record("python", [self.link("bin/python", python, "-execute", "-rpath", "@loader_path/../lib")], "3.12")

    def write(self, path: str, text: str) -> str:
        (self.prefix / path).parent.mkdir(parents=True, exist_ok=True)
        (self.prefix / path).write_text(text)
        return path

    def assemble(self, name: str, exports: Sequence[str], imports: Sequence[str]) -> Path:
        """Packages share their object files, since each has its own namespace."""
        output = self.objects / f"{name}.o"
        if not output.exists():
            self.objects.mkdir(exist_ok=True)
            lines = [".text", ".p2align 2", *(f".globl {symbol}\n{symbol}: ret\n.space 256" for symbol in exports)]
            lines += [".data", ".p2align 3", *(f".quad {symbol}" for symbol in imports), ""]
            command = ["clang", "-target", "arm64-apple-macos11", "-x", "assembler", "-c", "-", "-o", str(output)]
            subprocess.run(command, input="\n".join(lines), text=True, check=True)
        return output

    def link(self, path: str, *arguments: str | Path) -> str:
        (self.prefix / path).parent.mkdir(parents=True, exist_ok=True)
        target = ["-arch", "arm64", "-platform_version", "macos", "11.0", "11.0"]
        subprocess.run(["ld64.lld", *target, "-o", path, *arguments, LIBSYSTEM], cwd=self.prefix, check=True)
        return path

    def entry(self, path: str) -> dict[str, str]:
        if (self.prefix / path).is_symlink():
            return {"_path": path, "path_type": "softlink"}
        with (self.prefix / path).open("rb") as file:
            return {"_path": path, "path_type": "hardlink", "sha256": hashlib.file_digest(file, "sha256").hexdigest()}

    def record(self, name: str, files: list[str], version: str = "1.0", depends: Sequence[str] = ()) -> None:
        paths = [self.entry(file) for file in files]
        record = {"name": name, "version": version, "build": "0", "subdir": "osx-arm64", "files": files}
        text = json.dumps({**record, "depends": depends, "paths_data": {"paths": paths}}, indent=2)
        self.write(f"conda-meta/{name}-{version}-0.json", text)

    def add_package(self, name: str, *library_options: str | Path) -> None:
        libraries: list[str] = []
        for level in range(LIBRARIES):
            leaf = f"lib{name}_{level}.1.dylib"
            code = self.assemble(f"level{level}", symbols(f"f{level}"), symbols(f"f{level - 1}") if level else [])
            options = libraries[-1:] or library_options
            libraries.append(self.link(f"lib/{leaf}", code, "-dylib", "-install_name", f"@rpath/{leaf}", *options))

        code = self.assemble("module", ["_PyInit"], symbols(f"f{LIBRARIES - 1}") + symbols("Py"))
        modules = [f"{SITE_PACKAGES}/{name}/m{number}.cpython-312-darwin.so" for number in range(MODULES)]
        self.link(modules[0], code, "-bundle", "-undefined", "dynamic_lookup", libraries[-1])
        for module in modules[1:]:
            shutil.copy(self.prefix / modules[0], self.prefix / module)

        extensions = (".py", ".pyc", ".h", ".py", "")
        others = [f"{SITE_PACKAGES}/{name}/d{n // 25}/f{n}{extensions[n % 5]}" for n in range(OTHER_FILES)]
        self.record(name, libraries + modules + [self.write(path, "# not a Mach-O file\n" * 4) for path in others])


def scaled(sysroot: Path, scale: int) -> None:
    environment = Environment(sysroot)
    for number in range(10 * scale):
        environment.add_package(f"package{number}")


def chain(sysroot: Path, count: int) -> None:
    """Each package requires the one before, and its library links that one's."""
    environment = Environment(sysroot)
    code = environment.assemble("link", ["_f"], [])
    before: list[str] = []
    for number in range(count):
        leaf = f"libchain{number}x.dylib"
        before = [environment.link(f"lib/{leaf}", code, "-dylib", "-install_name", f"@rpath/{leaf}", *before)]
        environment.record(f"chain{number}", before, depends=[f"chain{number - 1}"] if number else [])


def with_huge_library(sysroot: Path, content: Iterable[bytes]) -> None:
    """One package, whose modules load a signed library with this content in it."""
    environment = Environment(sysroot)
    with (sysroot / "blob").open("wb") as blob:
        blob.writelines(content)
    environment.add_package("huge", "-sectcreate", "__BLOB", "__blob", sysroot / "blob")
