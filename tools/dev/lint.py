"""Runs every linter at once, or formats the sources. Use it through `./dev lint` and `./dev format`.

clang-tidy spends most of its time on third-party headers, so it is given the units of the unity build, one for each
module and folder of tests, and not each file. A unit hides a missing #include, so the compiler also reads each file
by itself.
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
TOOLS = ROOT / ".dev/linters/bin"
LINTERS = ("clang-tidy", "includes", "clang-format", "shellcheck", "ruff", "mypy", "actionlint")
SCRIPTS = ("dev", ".ci/run", "tools/dev/apple-linker/ld")


@dataclass(frozen=True)
class Unit:
    """One run of the compiler."""

    file: Path
    flags: list[str]
    sources: list[Path]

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
    command: list[str | Path]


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
            yield Unit(file, flags_of(entry["command"]), sources)


def system_flags(compiler: str) -> list[str]:
    """What the compiler builds for and where it looks, since clang-tidy is installed apart from it."""
    said = subprocess.run(
        [compiler, "-xc++", "-E", "-v", os.devnull], capture_output=True, text=True, check=True
    ).stderr
    target = said.partition("Target: ")[2].split()[0]
    folders = said.partition("#include <...> search starts here:\n")[2].partition("End of search list.")[0]
    return [f"--target={target}", "-nostdinc", *(f"-isystem{folder.strip()}" for folder in folders.splitlines())]


def chosen_units(build: Path, modules: list[str]) -> list[Unit]:
    """The largest go first, so that no core is left waiting for one of them at the end."""
    chosen = [unit for unit in units(build) if any(selected(source, modules) for source in unit.sources)]
    return sorted(chosen, key=lambda unit: unit.size, reverse=True)


def tidy_jobs(chosen: list[Unit], compiler: str) -> Iterator[Job]:
    # The compiler's headers of intrinsics use built-ins that another version of clang-tidy lacks.
    system = [*system_flags(compiler), "-DBOOST_JSON_NO_SSE2"]
    for unit in chosen:
        options = ["--quiet", "--config-file=.clang-tidy", str(unit.file), "--", *unit.flags, *system]
        yield Job("clang-tidy", unit.name, [TOOLS / "clang-tidy", *options])


def include_jobs(chosen: list[Unit]) -> Iterator[Job]:
    for unit in chosen:
        if len(unit.sources) > 1:
            yield Job("includes", unit.name, ["clang++", "-fsyntax-only", *unit.flags, *unit.sources])


def text_jobs(modules: list[str]) -> Iterator[Job]:
    if cpp := files(modules, "*.h", "*.c", "*.cpp"):
        yield Job("clang-format", "C++", [TOOLS / "clang-format", "--dry-run", "--Werror", *cpp])
    if shell := files(modules, "*.sh", "*.bash") + ([] if modules else [*SCRIPTS]):
        yield Job("shellcheck", "scripts", [TOOLS / "shellcheck", "--external-sources", *shell])
    if not modules:
        yield Job("actionlint", "workflow", [TOOLS / "actionlint", ".github/workflows/ci.yml"])
    if python := files(modules, "*.py"):
        yield Job("ruff", "checks", [TOOLS / "ruff", "check", "--quiet", RUFF_CONFIG, *python])
        yield Job("ruff", "format", [TOOLS / "ruff", "format", "--quiet", "--diff", RUFF_CONFIG, *python])
        # mypy needs the files that these import, wherever they are.
        yield Job("mypy", "types", [TOOLS / "mypy", "--config-file=tools/dev/mypy.ini", *files([], "*.py")])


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
        subprocess.run([TOOLS / "clang-format", "-i", *cpp], cwd=ROOT, check=True)
    if python := files(modules, "*.py"):
        subprocess.run(
            [TOOLS / "ruff", "check", "--quiet", "--select=I", "--fix", RUFF_CONFIG, *python], cwd=ROOT, check=True
        )
        subprocess.run([TOOLS / "ruff", "format", "--quiet", RUFF_CONFIG, *python], cwd=ROOT, check=True)
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint", description="Runs the linters.")
    parser.add_argument("modules", nargs="*", metavar="MODULE", help="dyld, lib/dyld, tools/rpathfix and so on")
    parser.add_argument("--only", action="append", choices=LINTERS, help="run this linter alone; may be repeated")
    parser.add_argument("--jobs", type=int, help="how many linters to run at once")
    parser.add_argument("--build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--mac-compiler", help=argparse.SUPPRESS)  # from ./dev test-mac, with its build
    parser.add_argument("--format", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.format:
        return format_sources(args.modules)

    linters = args.only or LINTERS
    chosen = chosen_units(args.build, args.modules)
    if args.mac_compiler:
        return lint(list(tidy_jobs([unit for unit in chosen if unit.has_code_for_macos], args.mac_compiler)), args.jobs)
    every_job = (*text_jobs(args.modules), *include_jobs(chosen), *tidy_jobs(chosen, "clang++"))
    jobs = [job for job in every_job if job.linter in linters]
    if not jobs:
        parser.error(f"nothing to lint in {' '.join(args.modules)}")
    return lint(jobs, args.jobs)


if __name__ == "__main__":
    sys.exit(main())
