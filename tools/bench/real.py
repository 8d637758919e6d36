"""Copies of real environments, as their clients leave them and as they break."""

import json
import shutil
from pathlib import Path

from generate import PREFIX
from harness import Bench, copy_of, output_of


def with_cache(sysroot: Path, copy: Path) -> Path:
    """Every user has the extracted packages in pkgs/."""
    prefix = Path(f"{copy_of(sysroot, copy)}{PREFIX}")
    for record in prefix.glob("conda-meta/*.json"):
        extracted = Path(json.loads(record.read_text())["extracted_package_dir"])
        shutil.copytree(extracted, prefix / "pkgs" / extracted.name, symlinks=True)
    return copy


def signed(bench: Bench, sysroot: Path, name: str) -> Path:
    """Installing off a Mac leaves stale signatures, and the common case is a healthy environment."""
    copy = copy_of(sysroot, bench.work / name)
    output_of(bench.rpathfix(copy, "fix", "--yes"))
    return copy


def break_lapack(bench: Bench, sysroot: Path) -> Path:
    """Leaves liblapack.3.dylib dangling, and returns a file with the error that follows."""
    link = Path(f"{sysroot}{PREFIX}/lib/liblapack.3.dylib")
    link.unlink()
    link.symlink_to("libopenblasp-r0.3.17.dylib")
    tree = bench.rpathfix(sysroot, "tree", "numpy.linalg._umath_linalg", "--format", "json")
    paste = sysroot / "error.txt"
    paste.write_text(f"ImportError: {json.loads(output_of(tree, check=False))['dyld_message']}\n")
    return paste
