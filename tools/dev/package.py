"""Makes an archive of a shared build that runs wherever it is unpacked, and the wheel. Use it through `./dev package`.

The environment that rpathfix repairs may have broken conda, python and every library in it. So the archive holds its
own copy of each library that came from the toolchain, in lib/rpathfix/, and no rpath leads out of the archive.
"""

import argparse
import json
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from private_dylibs import make_private
from python_wheel import PRIVATE, make_wheel

ON_MACOS = sys.platform == "darwin"
STATIC = ["yaml", "archive", "bz2", "lzma", "z", "zstd"]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def conda_platform() -> str:
    return f"{'osx' if ON_MACOS else 'linux'}-{platform.machine().replace('x86_64', '64')}"


def elf_entries(binary: Path, tag: str) -> list[str]:
    return re.findall(rf"^ +{tag} +(.+)", output_of("llvm-objdump", "--private-headers", binary), re.MULTILINE)


def drop_absolute_rpaths(binary: Path) -> None:
    """conda-forge's compiler adds one for the toolchain, which CMake knows nothing of."""
    found = [path for paths in elf_entries(binary, "R(?:UN)?PATH") for path in paths.split(":")]
    relative = [path for path in found if not path.startswith("/")]
    if relative == found:
        return
    with tempfile.NamedTemporaryFile("w", suffix=".cmake") as script:
        print(f"file(RPATH_SET FILE [[{binary}]] NEW_RPATH [[{':'.join(relative)}]])", file=script, flush=True)
        output_of("cmake", "-P", script.name)


def copy_elf_libraries(binaries: list[Path], libraries: Path, folder: Path) -> list[str]:
    """Copies all that the binaries need from `libraries`, directly or not. The rest belongs to the system."""
    folder.mkdir()
    copied: list[str] = []
    pending = list(binaries)
    while pending:
        binary = pending.pop()
        drop_absolute_rpaths(binary)
        for name in elf_entries(binary, "NEEDED"):
            if name not in copied and (libraries / name).exists():
                copied.append(name)
                pending.append(Path(shutil.copy(libraries / name, folder / name)))
    return copied


def copy_licences(libraries: list[str], toolchain: Path, folder: Path) -> None:
    """Also of the libraries that are static or only headers, since their code is in our binaries."""
    wanted = {f"lib/{name}" for name in libraries} | {
        "include/CLI/CLI.hpp",
        "include/toml++/toml.h",
        *(f"lib/lib{name}.a" for name in STATIC),
    }
    index = ["The software of others in this archive. Each is conda-forge's build, and its folder has its licence.", ""]
    for file in sorted((toolchain / "conda-meta").glob("*.json")):
        record = json.loads(file.read_text())
        if wanted.isdisjoint(record["files"]):
            continue
        wanted -= set(record["files"])
        texts = [toolchain / name for name in record["files"] if name.startswith("share/licenses/")]
        texts += Path(record["extracted_package_dir"], "info/licenses").rglob("*")
        if not texts:
            sys.exit(f"the licence of {file.stem} is gone from the package cache; remove {toolchain} and try again")
        (folder / record["name"]).mkdir(parents=True)
        for text in filter(Path.is_file, texts):
            shutil.copy(text, folder / record["name"])
        index.append(f"{record['name']} {record['version']}: {record['license']}")
    if wanted:
        sys.exit(f"no package in {toolchain} owns {', '.join(sorted(wanted))}, so the licence is not known")
    (folder / "README").write_text("\n".join(index) + "\n")


def lead_programs_to_our_libraries(stage: Path) -> None:
    """The archive is in no folder that the loader searches, so a program needs an rpath, also once it is installed."""
    folders = [""]
    flags = ""
    # This spelling differs from that of CMake's own rpath, which `cmake --install` takes out.
    libdir = "${CMAKE_CURRENT_LIST_DIR}/../.."
    config = []
    if not ON_MACOS:
        # A process has one libstdc++, and that of a user's compiler may be older than the one that we need.
        folders.append("/rpathfix")
        flags += " ${libdir}/rpathfix/libstdc++.so.6"
        config.append(f'INTERFACE_LINK_LIBRARIES "{libdir}/rpathfix/libstdc++.so.6"')
    flags += "".join(f" -Wl,-rpath,${{libdir}}{folder}" for folder in folders)
    config.append('INTERFACE_LINK_OPTIONS "{}"'.format(";".join(f"LINKER:-rpath,{libdir}{one}" for one in folders)))
    with (stage / "lib/cmake/rpathfix/rpathfixConfig.cmake").open("a") as file:
        print("set_target_properties(rpathfix::rpathfix PROPERTIES", *config, sep="\n  ", end=")\n", file=file)
    pc = stage / "lib/pkgconfig/rpathfix.pc"
    pc.write_text(pc.read_text().replace("-lrpathfix", "-lrpathfix" + flags))


def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    member.mode &= ~0o022
    return member


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--toolchain", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True, help="the folder for the archive and the wheel")
    parser.add_argument("--patchelf", type=Path, required=True, help="not used on a Mac")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory(dir=args.build) as work:
        stage = Path(work, "stage")
        output_of("cmake", "--install", args.build, "--prefix", stage, "--strip")
        ours = [stage / "bin/rpathfix", *(file for file in stage.glob("lib/librpathfix*") if not file.is_symlink())]
        if ON_MACOS:
            libraries = make_private(args.build / "bin/rpathfix", ours, args.toolchain / "lib", stage / PRIVATE)
        else:
            libraries = copy_elf_libraries(ours, args.toolchain / "lib", stage / PRIVATE)
        copy_licences(libraries, args.toolchain, stage / "share/doc/rpathfix/third-party")
        lead_programs_to_our_libraries(stage)

        # Asking the staged command also shows that it starts.
        version = output_of(stage / "bin/rpathfix", "--version").split()[-1]
        name = f"rpathfix-{version}-{conda_platform()}"
        archive = args.output / f"{name}.tar.gz"
        with tarfile.open(archive, "w:gz", compresslevel=6) as tar:
            tar.add(stage, name, filter=without_owner)
        wheel = make_wheel(stage, version, args.patchelf, args.output)
    print(archive, wheel, sep="\n")


if __name__ == "__main__":
    main()
