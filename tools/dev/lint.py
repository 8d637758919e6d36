"""Runs every linter at once, or formats the sources. Use it through `./dev lint` and `./dev format`.

clang-tidy and zig spend most of their time on third-party headers, so they are given the units of the unity build,
one for each module and folder of tests, and not each file.
"""

import argparse
import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ("include", "lib", "tools", "tests", "samples")
RUFF_CONFIG = "--config=tools/dev/ruff.toml"
CLANG_TIDY = str(ROOT / ".dev/clang-tidy/bin/clang-tidy")
LINTERS = ("clang-tidy", "zig", "clang-format", "shellcheck", "ruff", "mypy", "actionlint")

# zig carries macOS's headers, and the toolchain has those of our dependencies. Nothing is linked, so zig does not build
# libc++.
ZIG_FOR_MACOS = [
    *("zig", "c++", "-target", "aarch64-macos.11.0", "-idirafter", f"{sys.prefix}/include"),
    *("-O0", "-g0", "-fno-sanitize=undefined"),
]
# Making code would add over half a minute to CI. zig expects an object file from -fsyntax-only, but none from -E.
ZIG_WITHOUT_CODE = ["-E", "-Xclang", "-fsyntax-only"]
ZIG_PRECOMPILE = ["-E", "-Xclang", "-emit-pch", "-fpch-instantiate-templates", "-x", "c++-header"]


@dataclass(frozen=True)
class Unit:
    """One run of the compiler."""

    file: Path
    flags: list[str]
    sources: list[Path]
    precompiles_gtest: bool

    @property
    def name(self) -> str:
        """The one source, or the folder that has most of them."""
        paths = [source.relative_to(ROOT) for source in self.sources]
        return str(paths[0]) if len(paths) == 1 else statistics.mode("/".join(path.parts[:2]) for path in paths)

    @property
    def has_code_for_macos(self) -> bool:
        """Whether it has code that no compiler for Linux sees."""
        return any("__APPLE__" in source.read_text() for source in self.sources)

    @property
    def size(self) -> int:
        return sum(source.stat().st_size for source in self.sources)


@dataclass(frozen=True)
class Job:
    linter: str
    subject: str
    command: list[str]


def selected(file: Path, modules: list[str]) -> bool:
    """A module is given as a folder's name (dyld, for lib/dyld and tests/dyld) or as a path (lib/dyld)."""
    path = f"/{file.relative_to(ROOT)}/"
    return not modules or any(f"/{module.strip('/')}/" in path for module in modules)


def files(modules: list[str], *patterns: str) -> list[str]:
    found = (file for folder in FOLDERS for pattern in patterns for file in (ROOT / folder).rglob(pattern))
    return sorted(str(file.relative_to(ROOT)) for file in found if selected(file, modules))


def flags_of(command: str) -> list[str]:
    """The flags that decide how source is read, without those that decide what is made of it."""
    kept: list[str] = []
    words = iter(shlex.split(command))
    for word in words:
        if word == "-isystem":
            kept += [word, next(words)]
        elif word.startswith(("-D", "-I", "-W", "-std")) and word != "-DNDEBUG":
            kept.append(word)
    return [*kept, "-Werror"]


def units(build: Path) -> Iterator[Unit]:
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = Path(entry["file"])
        is_unity = file.is_relative_to(build)
        sources = (
            [Path(name) for name in re.findall(r'#include "(.+\.c(?:pp)?)"', file.read_text())] if is_unity else [file]
        )
        if sources:
            yield Unit(file, flags_of(entry["command"]), sources, "cmake_pch" in entry["command"])


def system_header_flags() -> list[str]:
    """Where the compiler looks, since clang-tidy is installed apart from it."""
    said = subprocess.run(
        ["clang++", "-xc++", "-E", "-v", os.devnull], capture_output=True, text=True, check=True
    ).stderr
    folders = said.partition("#include <...> search starts here:\n")[2].partition("End of search list.")[0]
    return ["-nostdinc", *(f"-isystem{folder.strip()}" for folder in folders.splitlines())]


def chosen_units(build: Path, modules: list[str]) -> list[Unit]:
    """The largest go first, so that no core is left waiting for one of them at the end."""
    chosen = [unit for unit in units(build) if any(selected(source, modules) for source in unit.sources)]
    return sorted(chosen, key=lambda unit: unit.size, reverse=True)


def tidy_jobs(chosen: list[Unit]) -> Iterator[Job]:
    headers = system_header_flags()
    for unit in chosen:
        tidy = [CLANG_TIDY, "--quiet", "--config-file=.clang-tidy", str(unit.file), "--", *unit.flags, *headers]
        yield Job("clang-tidy", unit.name, tidy)


def precompile_gtest_for_macos(build: Path, flags: list[str]) -> list[str]:
    """Returns the options that use the result."""
    result = str(build / "macos-gtest.pch")
    header = f"{sys.prefix}/include/gmock/gmock.h"
    subprocess.run([*ZIG_FOR_MACOS, *flags, "-w", *ZIG_PRECOMPILE, header, "-o", result], check=True)
    return ["-Xclang", "-include-pch", "-Xclang", result]


def zig_jobs(build: Path, chosen: list[Unit]) -> Iterator[Job]:
    tests = [unit for unit in chosen if unit.precompiles_gtest]
    with_gtest = precompile_gtest_for_macos(build, tests[0].flags) if tests else []
    for unit in chosen:
        flags = [*unit.flags, *(with_gtest if unit.precompiles_gtest else [])]
        yield Job("zig", unit.name, [*ZIG_FOR_MACOS, *flags, str(unit.file), *ZIG_WITHOUT_CODE])


def text_jobs(modules: list[str]) -> Iterator[Job]:
    if cpp := files(modules, "*.h", "*.c", "*.cpp"):
        yield Job("clang-format", "C++", ["clang-format", "--dry-run", "--Werror", *cpp])
    if shell := files(modules, "*.sh", "*.bash") + ([] if modules else ["dev", ".ci/run"]):
        yield Job("shellcheck", "scripts", ["shellcheck", "--external-sources", *shell])
    if not modules:
        yield Job("actionlint", "workflow", ["actionlint", ".github/workflows/ci.yml"])
    if python := files(modules, "*.py"):
        yield Job("ruff", "checks", ["ruff", "check", "--quiet", RUFF_CONFIG, *python])
        yield Job("ruff", "format", ["ruff", "format", "--quiet", "--diff", RUFF_CONFIG, *python])
        # mypy needs the files that these import, wherever they are.
        yield Job("mypy", "types", ["mypy", "--config-file=tools/dev/mypy.ini", *files([], "*.py")])


def run(job: Job) -> tuple[bool, str]:
    start = time.monotonic()
    result = subprocess.run(job.command, cwd=ROOT, capture_output=True, text=True, errors="replace", check=False)
    passed = result.returncode == 0
    line = f"{'ok  ' if passed else 'FAIL'} {job.linter:12} {job.subject} ({time.monotonic() - start:.0f} s)"
    return passed, line if passed else f"{line}\n{result.stdout}{result.stderr}"


def lint(jobs: list[Job], workers: int) -> int:
    failures = 0
    with ThreadPoolExecutor(workers) as pool:
        for future in as_completed([pool.submit(run, job) for job in jobs]):
            passed, text = future.result()
            failures += not passed
            print(text, flush=True)
    print(
        f"lint found faults in {failures} of {len(jobs)} checks" if failures else f"lint is clean ({len(jobs)} checks)"
    )
    return 1 if failures else 0


def format_sources(modules: list[str]) -> int:
    if cpp := files(modules, "*.h", "*.c", "*.cpp"):
        subprocess.run(["clang-format", "-i", *cpp], cwd=ROOT, check=True)
    if python := files(modules, "*.py"):
        subprocess.run(["ruff", "check", "--quiet", "--select=I", "--fix", RUFF_CONFIG, *python], cwd=ROOT, check=True)
        subprocess.run(["ruff", "format", "--quiet", RUFF_CONFIG, *python], cwd=ROOT, check=True)
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint", description="Runs the linters, also for macOS.")
    parser.add_argument("modules", nargs="*", metavar="MODULE", help="dyld, lib/dyld, tools/rpathfix and so on")
    parser.add_argument("--only", action="append", choices=LINTERS, help="run this linter alone; may be repeated")
    parser.add_argument("--quick", action="store_true", help="have zig check only the units with code for macOS alone")
    parser.add_argument("--jobs", type=int, help="how many linters to run at once")
    parser.add_argument("--build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--format", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.format:
        return format_sources(args.modules)

    linters = args.only or LINTERS
    chosen = chosen_units(args.build, args.modules)
    jobs = [job for job in (*text_jobs(args.modules), *tidy_jobs(chosen)) if job.linter in linters]
    if "zig" in linters:
        jobs += zig_jobs(args.build, [unit for unit in chosen if unit.has_code_for_macos or not args.quick])
    if not jobs:
        parser.error(f"nothing to lint in {' '.join(args.modules)}")
    return lint(jobs, args.jobs)


if __name__ == "__main__":
    sys.exit(main())
