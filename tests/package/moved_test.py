"""Moves and copies a real python and a real R environment, runs `fix`, and compares each with a new install there.

usage: moved_test.py FOLDER RPATHFIX CLIENT
"""

import os
import re
import shutil
import sys
from pathlib import Path

from cures_test import Env

ENVIRONMENTS = (("python=3.11", "pip", "numpy"), ("r-base=4.3", "r-xml2"))
MACH_O = b"\xcf\xfa\xed\xfe"


def used_files(prefix: Path) -> dict[str, bytes]:
    """Each file's bytes and each link's target, but for the records and the byte code."""
    found = {}
    for folder, folders, files in os.walk(prefix):
        folders[:] = [name for name in folders if name not in ("conda-meta", "__pycache__")]
        for file in (Path(folder, name) for name in files + folders):
            if file.is_symlink() or file.is_file():
                found[str(file.relative_to(prefix))] = (
                    os.readlink(bytes(file)) if file.is_symlink() else file.read_bytes()
                )
    return found


def but_for_signature(content: bytes, prefix: Path) -> object:
    """A client signs again only on a Mac. So a binary counts by its strings with the prefix, and where they stand."""
    if not content.startswith(MACH_O):
        return content
    return [(found.start(), found.group()) for found in re.finditer(re.escape(bytes(prefix)) + rb"[^\0]*", content)]


def relocate(env: Env, specs: tuple[str, ...], new: Path, *, is_copy: bool) -> None:
    old = env.prefix = new.with_name("laboratory")
    env.create(*specs)
    before = used_files(old)
    if is_copy:
        shutil.copytree(old, new, symlinks=True)
    else:
        old.rename(new)
    env.prefix = new
    assert [error["rule"] for error in env.errors()] == ["stale-prefix"]

    assert not env.report("fix", "--yes")["remaining"]
    assert not env.report("check")["findings"]
    repaired = used_files(new)
    assert not [name for name, content in repaired.items() if re.search(re.escape(bytes(old)) + rb"\b(?!-)", content)]
    assert not is_copy or used_files(old) == before, "the original has changed"

    env.call(env.rpathfix, "undo", "-p", new)
    assert used_files(new) == before, "undo has not brought it all back"

    env.create(*specs)
    fresh = used_files(new)
    assert fresh.keys() == repaired.keys()
    differing = [
        name for name in fresh if but_for_signature(fresh[name], new) != but_for_signature(repaired[name], new)
    ]
    assert not differing, differing[:5]
    shutil.rmtree(new)


def main(folder: str, rpathfix: str, client: str) -> None:
    work = Path(folder).resolve()
    shutil.rmtree(work, ignore_errors=True)
    env = Env(work, rpathfix, Path(client))
    for specs in ENVIRONMENTS:
        for name, is_copy in (("lab", False), ("laboratory-with-a-longer-name", True)):
            relocate(env, specs, work / "root/envs" / name, is_copy=is_copy)
            print(f"ok   {env.client}: {specs[0]} {'copied' if is_copy else 'moved'} to {name}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
