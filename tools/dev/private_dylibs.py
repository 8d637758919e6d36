"""Gives Mach-O binaries their own copies of the libraries that they need, under names that nothing else has.

With DYLD_LIBRARY_PATH set, dyld takes any file of the right last name from there, ahead of every rpath. People who need
rpathfix often have it set to their broken environment, whose libc++.1.dylib would then be loaded in place of ours.
Only rpathfix reads and edits the files, so this works on any platform.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any


def private_name(name: str) -> str:
    return f"librpathfix-{name.removeprefix('lib')}"


def slice_of(rpathfix: Path, binary: Path) -> dict[str, Any]:
    shown = subprocess.run([rpathfix, "show", "--format", "json", binary], check=True, stdout=subprocess.PIPE).stdout
    return dict(json.loads(shown)["slices"][0])


def make_private(rpathfix: Path, binaries: list[Path], libraries: Path, folder: Path) -> list[str]:
    """Copies to `folder` all that the binaries need from `libraries`, directly or not, and returns those names.

    A library that is among the binaries keeps its name for other programs, and gets a private link.
    """
    folder.mkdir(parents=True)
    own = {slice_of(rpathfix, binary)["install_name"]: binary for binary in binaries}
    copied: list[str] = []
    pending = list(binaries)
    while pending:
        binary = pending.pop()
        facts = slice_of(rpathfix, binary)
        edits = ["-id", f"@rpath/{binary.name}"] if binary.parent == folder else []
        for load_path in dict.fromkeys(need["load_path"] for need in facts["dependencies"]):
            if not load_path.startswith("@rpath/"):
                continue
            name = load_path.removeprefix("@rpath/")
            private = folder / private_name(name)
            edits += ["-change", load_path, f"@loader_path/{os.path.relpath(private, binary.parent)}"]
            if private.exists():
                continue
            if load_path in own:
                private.symlink_to(os.path.relpath(own[load_path], folder))
            else:
                copied.append(name)
                pending.append(Path(shutil.copy(libraries / name, private)))
        edits += [word for rpath in facts["rpaths"] for word in ("-delete_rpath", rpath)]
        subprocess.run([rpathfix, "edit", "--sign", *edits, binary], check=True)
    return copied
