"""Gives ELF binaries libraries that share no file name and no symbol with any other in the process.

A process has one library of each name, so a python that has loaded an older libstdc++ would give us that one. Another
name is not enough: the loader takes a symbol from the first library that has it, and mixes the two.
"""

import subprocess
import tempfile
from pathlib import Path

from private_dylibs import private_name


def defined_symbols(library: Path) -> set[str]:
    listing = subprocess.check_output(["llvm-nm", "--dynamic", "--defined-only", library], text=True)
    # An absolute symbol is the name of a version.
    return {name.split("@")[0] for _, kind, name in map(str.split, listing.splitlines()) if kind != "A"}


def make_private(patchelf: Path, binaries: list[Path], folder: Path) -> None:
    """Renames the libraries in `folder`, and all that they define, there and in the binaries that use them."""
    libraries = sorted(folder.iterdir())
    symbols = sorted({symbol for library in libraries for symbol in defined_symbols(library)})
    replacements = [word for one in libraries for word in ("--replace-needed", one.name, private_name(one.name))]
    with tempfile.NamedTemporaryFile("w") as names:
        names.writelines(f"{symbol} {symbol}.rpathfix\n" for symbol in symbols)
        names.flush()
        for file in (*binaries, *libraries):
            subprocess.run(["llvm-strip", "--strip-unneeded", file], check=True)
            subprocess.run([patchelf, *replacements, file], check=True)
            subprocess.run([patchelf, "--rename-dynamic-symbols", names.name, file], check=True)
    for library in libraries:
        subprocess.run([patchelf, "--set-soname", private_name(library.name), library], check=True)
        library.rename(folder / private_name(library.name))
