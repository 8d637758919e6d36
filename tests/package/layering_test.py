"""A module includes only the modules that it declares, and those come before it. Arguments: MODULE=USED,USED ..."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# The libraries that one module alone may use, by the first name of their headers.
SOLE_USERS = {"LIEF": "macho", "yaml.h": "env", "toml++": "env", "utf8proc.h": "base", "archive.h": "package"}


def includes(folder: Path) -> Iterator[tuple[Path, str]]:
    for file in sorted([*folder.rglob("*.h"), *folder.rglob("*.cpp")]):
        for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', file.read_text(), re.MULTILINE):
            yield file.relative_to(ROOT), name


def faults(uses: dict[str, list[str]]) -> Iterator[str]:
    folders = {folder.name for folder in (ROOT / "lib").iterdir() if folder.is_dir()}
    for folder in sorted(folders - set(uses)):
        yield f"lib/{folder} is not declared in lib/CMakeLists.txt"

    above: set[str] = set()
    for module, used in uses.items():
        for other in sorted(set(used) - above):
            yield f"{module} uses {other}, which is not above it"
        above.add(module)
        for file, name in includes(ROOT / "lib" / module):
            top = name.split("/")[0]
            if top == ".." or (top in folders and top not in [module, *used]):
                yield f"{file} includes {name}, which {module} does not declare"
            if SOLE_USERS.get(top, module) != module:
                yield f"{file} includes {name}, which only {SOLE_USERS[top]} may use"

    for file, name in [*includes(ROOT / "tools/rpathfix"), *includes(ROOT / "samples")]:
        if name.split("/")[0] in {"..", *folders}:
            yield f"{file} includes {name}, which is not public"


def faults_against_the_design(uses: dict[str, list[str]]) -> Iterator[str]:
    documented = re.findall(r"^\| `lib/(\w+)`", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
    if documented != list(uses):
        yield f"docs/architecture.md lists {documented}, and lib/CMakeLists.txt {list(uses)}"
    if uses["render"] != ["base"]:
        yield "render may use only base and the public headers"

    rules = {file.stem for file in (ROOT / "lib/diagnose/rules").glob("*.cpp")}
    for file in sorted([*(ROOT / "lib").rglob("*.h"), *(ROOT / "lib").rglob("*.cpp")]):
        named = set(re.findall(r"\brules::(\w+)", file.read_text())) & rules
        if named - {file.stem} and file != ROOT / "lib/diagnose/rule.cpp":
            yield f"{file.relative_to(ROOT)} names the rules {sorted(named)}; go by a finding's evidence"


if __name__ == "__main__":
    declared = {module: re.findall(r"\w+", used) for module, used in (word.split("=") for word in sys.argv[1:])}
    sys.exit("\n".join([*faults(declared), *faults_against_the_design(declared)]) or 0)
