"""Makes the wheel: the package of tools/python, with the library and the command of the archive in its _native/."""

import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import private_elf
import tomllib
from private_dylibs import slice_of

PROJECT = Path(__file__).resolve().parents[1] / "python"
PRIVATE = "lib/rpathfix"


def copy_binaries(stage: Path, native: Path, original: Path, ending: str) -> tuple[Path, Path]:
    """Returns the command and the library. That has one name of its own, since a wheel holds no links."""
    (native / "bin").mkdir(parents=True)
    (native / PRIVATE).mkdir(parents=True)
    for file in (stage / PRIVATE).iterdir():
        if not file.is_symlink():
            shutil.copy(file, native / PRIVATE)
    command, library = native / "bin/rpathfix", native / f"lib/librpathfix-python.{ending}"
    shutil.copy(stage / "bin/rpathfix", command)
    shutil.copy(original, library)
    return command, library


def lay_out_for_macos(rpathfix: Path, stage: Path, native: Path) -> str:
    """The archive's libraries are private already. Returns the platform's tag."""
    (link,) = (file for file in (stage / PRIVATE).iterdir() if file.is_symlink())
    command, library = copy_binaries(stage, native, link, "dylib")
    edit = ["-change", f"@loader_path/../{PRIVATE}/{link.name}", f"@loader_path/../lib/{library.name}"]
    subprocess.run([rpathfix, "edit", *edit, command], check=True, stdout=sys.stderr)
    slices = [slice_of(rpathfix, file) for file in native.rglob("*") if file.is_file()]
    oldest = max(11, *(int(one["minos"].split(".")[0]) for one in slices))
    return f"macosx_{oldest}_0_{slices[0]['arch']}"


def lay_out_for_linux(patchelf: Path, stage: Path, native: Path) -> str:
    """Returns the platform's tag."""
    command, library = copy_binaries(stage, native, stage / "lib/librpathfix.so", "so")
    # A process must have one unwinder, and every manylinux system has one that will do.
    (native / PRIVATE / "libgcc_s.so.1").unlink()
    private_elf.make_private(patchelf, [command, library], native / PRIVATE)
    soname = subprocess.check_output([patchelf, "--print-soname", library], text=True).strip()
    subprocess.run([patchelf, "--replace-needed", soname, library.name, command], check=True)
    subprocess.run([patchelf, "--set-soname", library.name, library], check=True)
    files = [file for file in native.rglob("*") if file.is_file()]
    headers = subprocess.check_output(["llvm-objdump", "--private-headers", *files], text=True)
    oldest = max(int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", headers))
    return f"manylinux_2_{oldest}_{platform.machine()}"


def write_metadata(folder: Path, version: str, tag: str) -> None:
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    (folder / "METADATA").write_text(
        f"Metadata-Version: 2.1\nName: rpathfix\nVersion: {version}\nSummary: {project['description']}\n"
        f"License: MIT\nRequires-Python: {project['requires-python']}\nClassifier: Typing :: Typed\n"
    )
    (folder / "WHEEL").write_text(f"Wheel-Version: 1.0\nGenerator: rpathfix\nRoot-Is-Purelib: false\nTag: {tag}\n")
    (folder / "entry_points.txt").write_text("[console_scripts]\nrpathfix = rpathfix.__main__:main\n")


def make_wheel(stage: Path, version: str, patchelf: Path, output: Path) -> Path:
    """`stage` is what the archive holds."""
    with tempfile.TemporaryDirectory(dir=stage.parent) as work:
        package, info = Path(work, "rpathfix"), Path(work, f"rpathfix-{version}.dist-info")
        shutil.copytree(PROJECT / "rpathfix", package, ignore=shutil.ignore_patterns("__pycache__"))
        if platform.system() == "Darwin":
            tag = "py3-none-" + lay_out_for_macos(stage / "bin/rpathfix", stage, package / "_native")
        else:
            tag = "py3-none-" + lay_out_for_linux(patchelf, stage, package / "_native")
        shutil.copytree(stage / "share/doc/rpathfix", info / "licenses")
        write_metadata(info, version, tag)
        subprocess.run(
            [sys.executable, "-m", "wheel", "pack", work, "-d", output], check=True, stdout=subprocess.DEVNULL
        )
    return output / f"rpathfix-{version}-{tag}.whl"
