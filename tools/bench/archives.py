"""Makes conda packages of about 100 MB for the benchmark. It needs the zstd program."""

import io
import itertools
import json
import subprocess
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from generate import PREFIX

LARGE = 64 << 20


def machine_code(prefix: Path, size: int) -> Iterator[bytes]:
    """About this many bytes of a prefix's binaries, over and over, which compress as a large library does."""
    binaries = [
        file for file in sorted(prefix.rglob("*")) if file.suffix in (".so", ".dylib") and not file.is_symlink()
    ]
    for file in itertools.cycle(binaries):
        if size <= 0:
            return
        size -= file.stat().st_size
        yield file.read_bytes()


def write_tar_zst(target: Path, members: dict[str, Path | bytes]) -> None:
    with (
        subprocess.Popen(["zstd", "-q", "-T0", "-o", target], stdin=subprocess.PIPE) as zstd,
        tarfile.open(fileobj=zstd.stdin, mode="w|") as tar,
    ):
        for name, content in members.items():
            if isinstance(content, Path) and content.is_symlink():
                tar.add(content, name)
                continue
            data = content.read_bytes() if isinstance(content, Path) else content
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))


def entry_for(name: str, file: Path) -> dict[str, str]:
    if file.is_symlink():
        return {"_path": name, "path_type": "softlink"}
    content = file.read_bytes()
    # The large library gets no placeholder, since the pages of a file that its client signs are not hashed.
    holds_prefix = content.startswith(b"\xcf\xfa\xed\xfe") and PREFIX.encode() in content and len(content) < LARGE
    placeholder = {"prefix_placeholder": PREFIX, "file_mode": "binary"} if holds_prefix else {}
    return {"_path": name, "path_type": "hardlink", **placeholder}


def package_of(prefix: Path, folders: list[str], target: Path) -> Path:
    """Packs a copy of an installed prefix below each of the folders."""
    found = [file for file in sorted(prefix.rglob("*")) if file.is_symlink() or file.is_file()]
    files = {str(folder / file.relative_to(prefix)): file for folder in map(Path, folders) for file in found}
    files = {name: file for name, file in files.items() if "conda-meta/" not in name}
    index = {"name": "large", "version": "1", "build": "0", "subdir": "osx-arm64"}
    paths = {"paths": [entry_for(name, file) for name, file in files.items()], "paths_version": 1}
    parts: dict[str, dict[str, Path | bytes]] = {
        "pkg": dict(files),
        "info": {"info/index.json": json.dumps(index).encode(), "info/paths.json": json.dumps(paths).encode()},
    }
    with zipfile.ZipFile(target, "w") as archive:
        archive.writestr("metadata.json", '{"conda_pkg_format_version": 2}')
        for kind, members in parts.items():
            part = target.with_name(f"{kind}-{target.stem}.tar.zst")
            write_tar_zst(part, members)
            archive.write(part, part.name)
            part.unlink()
    return target
