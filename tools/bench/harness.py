"""Runs commands in turn, and prints what they cost.

Each command runs once to warm the disk cache. Then they take turns, so that a busy moment costs them all alike.
"""

import shutil
import statistics
import subprocess
import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from generate import PREFIX

MIB = 1 << 20

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float  # The median.
    cpu_seconds: float  # Likewise.
    memory: int  # The highest peak.
    read: int


@dataclass(frozen=True)
class Bench:
    build: Path
    peers: Path
    work: Path
    runs: int

    def program(self, name: str) -> Path:
        return self.build / "tools/bench" / name

    def rpathfix(self, sysroot: Path, *arguments: str | Path) -> Command:
        return [self.build / "bin/rpathfix", *arguments, "--sysroot", sysroot, "--prefix", PREFIX]

    def run_once(self, name: str, command: Command, status: int) -> Cost:
        result = subprocess.run([self.program("measure"), *command], capture_output=True, text=True, check=True)
        ended, seconds, cpu_seconds, memory, read = result.stdout.split()
        if int(ended) != status:
            sys.exit(f"bench: {name} exited with {ended}, not {status}\n{result.stderr}")
        return Cost(float(seconds), float(cpu_seconds), int(memory), int(read))

    def measure(self, commands: dict[str, Command], finds_errors: Collection[str] = ()) -> dict[str, Cost]:
        costs: dict[str, list[Cost]] = {name: [] for name in commands}
        for _ in range(1 + self.runs):
            for name, command in commands.items():
                costs[name].append(self.run_once(name, command, status=int(name in finds_errors)))
        return {
            name: Cost(
                statistics.median(run.seconds for run in runs),
                statistics.median(run.cpu_seconds for run in runs),
                max(run.memory for run in runs),
                runs[-1].read,
            )
            for name, (_, *runs) in costs.items()
        }


def progress(text: str) -> None:
    print(f"bench: {text}", file=sys.stderr, flush=True)


def output_of(command: Command, check: bool = True) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=check).stdout


def copy_of(sysroot: Path, copy: Path) -> Path:
    return Path(shutil.copytree(sysroot, copy, symlinks=True))


def print_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print()
    for row in [heading, ["---"] * len(heading), *rows]:
        print(f"| {' | '.join(row)} |")


def mebibytes(count: int) -> str:
    return f"{count / MIB:.1f} MiB" if count else "not known"


def print_costs(subject: str, costs: dict[str, Cost]) -> None:
    rows = [
        (name, f"{c.seconds * 1000:,.0f} ms", f"{c.cpu_seconds * 1000:,.0f} ms", mebibytes(c.memory), mebibytes(c.read))
        for name, c in costs.items()
    ]
    print_table([subject, "Time", "CPU time", "Peak memory", "Read"], rows)
