"""Measures rpathfix beside its peers, and prints Markdown tables. Use it through `./dev bench`."""

import argparse
import itertools
import json
import os
import platform
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

import archives
import broken
import generate
import real
import update
from generate import PREFIX
from harness import MIB, Bench, Command, Cost, copy_of, mebibytes, output_of, print_costs, print_table, progress
from interfaces import measure_interfaces

MEMORY_TARGET = 64 * MIB

# Each is made at this size, and at ten times as much.
FAULTS: dict[str, tuple[Callable[[Path, int], None], int]] = {
    "dangling links with no safe target": (broken.dangling_links, 100),
    "environments, half of them lacking a library": (broken.environments, 20),
    "repairs in one process, one of them refused": (broken.refused_repair, 40),
    "libraries in a chain of foreign paths": (broken.foreign_chain, 60),
    "other environments with the 20 MB library that 20 modules miss": (broken.neighbours, 1),
}
CHAINS = (100, 1000)
UPDATES = {"pandas and 49 small packages": "pandas-*", "every package and some small ones, 50 in all": "*"}


def measure_pandas(bench: Bench, uncached: Path) -> dict[str, Cost]:
    original = real.with_cache(uncached, bench.work / "stale")
    sysroot = real.signed(bench, original, "pandas")
    dangling = copy_of(sysroot, bench.work / "dangling")
    paste = real.break_lapack(bench, dangling)

    # The peers get no cache, which they would walk into.
    prefix = f"{uncached}{PREFIX}"
    images = output_of([bench.program("floor"), prefix]).splitlines()
    get_linkages = Path(__file__).with_name("get_linkages.py")
    progress(f"measuring pandas, which has {len(images)} images")
    commands: dict[str, Command] = {
        "rpathfix check --quick": bench.rpathfix(sysroot, "check", "--quick"),
        "rpathfix check": bench.rpathfix(sysroot, "check"),
        "rpathfix check, stale signatures": bench.rpathfix(original, "check"),
        "rpathfix explain": ["sh", "-c", 'exec "$@" <"$0"', paste, *bench.rpathfix(dangling, "explain")],
        "delocate-listdeps --all": [bench.peers / "bin/delocate-listdeps", "--all", prefix],
        "conda-build's get_linkages": [bench.peers / "bin/python", get_linkages, prefix, *images],
        "the floor": [bench.program("floor"), prefix],
        "symbols, by our reader": [bench.program("symbols"), "ours", *images],
        "symbols, by LIEF": [bench.program("symbols"), "lief", *images],
    }
    for number, (name, pattern) in enumerate(UPDATES.items()):
        updated = copy_of(sysroot, bench.work / f"update{number}")
        commands[f"rpathfix preview, {name}"] = bench.rpathfix(
            updated, "preview", update.plan_of_update(updated, pattern, 50)
        )
    os.sync()
    return bench.measure(commands, finds_errors=["rpathfix check, stale signatures", "rpathfix explain"])


def measure_names(bench: Bench, originals: Path) -> dict[str, Cost]:
    progress("measuring JupyterLab and pillow")
    lab = real.with_cache(originals / "scipy-intel", bench.work / "lab")
    dangling = copy_of(lab, bench.work / "dangling-lab")
    real.break_lapack(bench, dangling)
    pillow = real.with_cache(originals / "pillow", bench.work / "pillow")
    stray = copy_of(pillow, bench.work / "stray")
    Path(f"{stray}{PREFIX}/lib/python3.2/site-packages/stray").mkdir(parents=True)
    commands = {
        "check": bench.rpathfix(lab, "check"),
        "check scipy": bench.rpathfix(lab, "check", "scipy"),
        "tree of one module": bench.rpathfix(lab, "tree", "scipy.linalg._flapack"),
        "tree scipy": bench.rpathfix(lab, "tree", "scipy"),
        "check, broken": bench.rpathfix(dangling, "check"),
        "check scipy, broken": bench.rpathfix(dangling, "check", "scipy"),
        "pillow, check --quick": bench.rpathfix(pillow, "check", "--quick"),
        "pillow with a stray folder, check --quick": bench.rpathfix(stray, "check", "--quick"),
    }
    for count in CHAINS:
        generate.chain(bench.work / f"chain{count}", count)
        commands[f"why, a chain of {count:,}"] = bench.rpathfix(bench.work / f"chain{count}", "why", "libchain0x")
    os.sync()
    return bench.measure(commands, finds_errors=["check, broken", "check scipy, broken"])


def measure_generated(bench: Bench) -> dict[str, Cost]:
    progress("generating environments")
    commands: dict[str, Command] = {}
    for scale in (1, 10):
        sysroot = bench.work / f"{scale}x"
        generate.scaled(sysroot, scale)
        commands[f"check --quick, {scale}x"] = bench.rpathfix(sysroot, "check", "--quick")
        commands[f"check, {scale}x"] = bench.rpathfix(sysroot, "check")
    generate.with_huge_library(bench.work / "huge", itertools.repeat(bytes(MIB), 1024))
    commands["check, a 1 GB library"] = bench.rpathfix(bench.work / "huge", "check")
    os.sync()  # Or the writing would go on during the measurements.
    progress("measuring them")
    return bench.measure(commands)


def measure_broken(bench: Bench) -> dict[str, Cost]:
    progress("generating broken environments")
    commands: dict[str, Command] = {}
    for name, (make, small) in FAULTS.items():
        for count in (small, 10 * small):
            sysroot = bench.work / f"{make.__name__}{count}"
            make(sysroot, count)
            scope = ["--all-envs", "--env", "HOME=/Users/a"] if make is broken.environments else ["--prefix", PREFIX]
            commands[f"{count:,} {name}"] = [bench.build / "bin/rpathfix", "check", "--sysroot", sysroot, *scope]
    os.sync()
    progress("measuring them")
    return bench.measure(commands, finds_errors=commands)


def measure_archives(bench: Bench, pandas: Path) -> dict[str, Cost]:
    progress("packing archives")
    generate.with_huge_library(bench.work / "llvm", archives.machine_code(Path(f"{pandas}{PREFIX}"), 350 * MIB))
    packages = {
        "pandas twice": archives.package_of(Path(f"{pandas}{PREFIX}"), [".", "copy"], bench.work / "many-1-0.conda"),
        "one library": archives.package_of(bench.work / f"llvm{PREFIX}", ["."], bench.work / "one-1-0.conda"),
    }
    commands: dict[str, Command] = {}
    for name, package in packages.items():
        progress(f"{name} takes {mebibytes(package.stat().st_size)}")
        commands[f"check, {name}"] = [bench.build / "bin/rpathfix", "check", package]
        # A new folder each time, so that removing the last one is not counted.
        extract = 'exec micromamba package extract "$0" "$0.$$"'
        commands[f"micromamba package extract, {name}"] = ["sh", "-c", extract, package]
    os.sync()
    return bench.measure(commands)


def measure_bundling(bench: Bench, pandas: Path) -> dict[str, Cost]:
    """Each run bundles a new copy. The floor is to copy the result, since conda-forge has no dylibbundler."""
    progress("bundling")
    sysroot = copy_of(pandas, bench.work / "bundling")
    prefix = Path(f"{sysroot}{PREFIX}")
    output_of(bench.rpathfix(sysroot, "fix", "--yes"))
    subjects = {"openssl": [prefix / "bin/openssl"], "every module": sorted(prefix.glob("lib/python3.*/**/*.so"))}
    commands: dict[str, Command] = {}
    for number, (name, files) in enumerate(subjects.items()):
        folder = sysroot / f"ship{number}"
        (folder / "bin").mkdir(parents=True)
        for file in {file.resolve() for file in files}:
            shutil.copy(file, folder / "bin")
        done = copy_of(folder, sysroot / f"done{number}")
        bundled = json.loads(output_of(bench.rpathfix(sysroot, "bundle", f"/{done.name}", "--format", "json")))
        label = f"{name} ({len(bundled['edited'])} edited, {len(bundled['libraries'])} copied)"
        fresh = 'cp -R "$0" "$0.$$" && exec "$@" "/${0##*/}.$$"'
        commands[f"bundle, {label}"] = ["sh", "-c", fresh, folder, *bench.rpathfix(sysroot, "bundle")]
        commands[f"cp -R and sync of the result, {name}"] = ["sh", "-c", 'cp -R "$0" "$0.$$" && sync "$0.$$"/*/*', done]
        commands[f"check --standalone, {name}"] = bench.rpathfix(sysroot, "check", "--standalone", f"/{done.name}")
    os.sync()
    return bench.measure(commands)


def print_targets(costs: dict[str, Cost]) -> None:
    rows = []

    def row(work: str, target: str, measured: str, met: bool) -> None:
        rows.append([work, target, measured, "yes" if met else "**no**"])

    for name, least in (("check --quick", 120), ("check", 30), ("check, stale signatures", 20)):
        ratio = costs["delocate-listdeps --all"].seconds / costs[f"rpathfix {name}"].seconds
        row(f"`{name}` of pandas", f"{least} times as fast as delocate", f"{ratio:.0f} times", ratio >= least)
    for name, beside, most in (
        ("check scipy", "check", 1),
        ("check scipy, broken", "check, broken", 1),
        ("tree of one module", "check", 0.33),
        ("pillow with a stray folder, check --quick", "pillow, check --quick", 1.1),
        (f"why, a chain of {CHAINS[1]:,}", f"why, a chain of {CHAINS[0]:,}", 15),
    ):
        ratio = costs[name].seconds / costs[beside].seconds
        row(f"`{name}`", f"at most {most} times `{beside}`", f"{ratio:.2f} times", ratio <= most)
    for name in ("check --quick", "check"):
        ratio = costs[f"{name}, 10x"].seconds / costs[f"{name}, 1x"].seconds
        row(f"`{name}` of ten times as much", "at most 12 times the time", f"{ratio:.1f} times", ratio <= 12)
    for name, (_, small) in FAULTS.items():
        ratio = costs[f"{10 * small:,} {name}"].cpu_seconds / costs[f"{small:,} {name}"].cpu_seconds
        row(f"Ten times as many {name}", "at most 15 times the CPU time", f"{ratio:.1f} times", ratio <= 15)
    for name in UPDATES:
        ratio = costs[f"rpathfix preview, {name}"].seconds / costs["rpathfix check"].seconds
        row(f"`preview` of {name}", "under twice a full check", f"{ratio:.1f} times", ratio < 2)
    for subject, name in (("pandas", "rpathfix check"), ("a 1 GB library", "check, a 1 GB library")):
        memory = costs[name].memory
        row(f"`check` of {subject}", f"under {MEMORY_TARGET // MIB} MiB", mebibytes(memory), memory < MEMORY_TARGET)
    for name in ("pandas twice", "one library"):
        cost = costs[f"check, {name}"]
        ratio = cost.seconds / costs[f"micromamba package extract, {name}"].seconds
        row(f"`check` of an archive of {name}", "at most 1.5 times unpacking it", f"{ratio:.1f} times", ratio <= 1.5)
        row("The same", f"under {MEMORY_TARGET // MIB} MiB", mebibytes(cost.memory), cost.memory < MEMORY_TARGET)
    print_table(["Work", "Target", "Measured", "Met"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description="Measures rpathfix beside its peers.")
    parser.add_argument("parts", nargs="*", metavar="PART", help="measure only these, such as pandas")
    parser.add_argument("--runs", type=int, default=7, help="how many runs each median is taken of (default: 7)")
    for option in ("--build", "--peers", "--real"):
        parser.add_argument(option, type=Path, required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.runs < 1:
        parser.error("--runs must be at least 1")

    with tempfile.TemporaryDirectory(dir=args.build) as work:
        # delocate runs whatever is called otool, and Python's start is slow without its compiled files.
        Path(work, "otool").symlink_to(shutil.which("arm64-apple-darwin20.0.0-otool") or "/usr/bin/otool")
        os.environ["PATH"] += os.pathsep + work
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        bench = Bench(args.build, args.peers, Path(work), args.runs)
        uncached = args.real / "pandas"
        parts: dict[str, Callable[[], dict[str, Cost]]] = {
            "pandas": lambda: measure_pandas(bench, uncached),
            "names": lambda: measure_names(bench, args.real),
            "interfaces": lambda: measure_interfaces(bench, uncached),
            "generated": lambda: measure_generated(bench),
            "broken": lambda: measure_broken(bench),
            "archives": lambda: measure_archives(bench, uncached),
            "bundling": lambda: measure_bundling(bench, uncached),
        }
        if unknown := set(args.parts) - set(parts):
            parser.error(f"the parts are {', '.join(parts)}, not {', '.join(unknown)}")
        costs = {name: parts[name]() for name in args.parts or parts}

    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, warm cache, median of {args.runs} runs.")
    for name, of_part in costs.items():
        print_costs(name, of_part)
    if not args.parts:
        print_targets({name: cost for of_part in costs.values() for name, cost in of_part.items()})


if __name__ == "__main__":
    main()
