"""The shared library exports all that the public headers mark RPATHFIX_API, and nothing else. Arguments: NM LIBRARY"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"


def marked_names() -> set[str]:
    text = "".join(header.read_text() for header in INCLUDE.glob("rpathfix/*.h"))
    classes = re.findall(r"(?:class|struct) RPATHFIX_API (\w+)", text)
    functions = re.findall(r"^RPATHFIX_API [^(]*?(\w+)\(", text, re.MULTILINE)
    return {*classes, *functions}


def exported_symbols(nm: str, library: str) -> list[str]:
    exported = "--extern-only" if library.endswith(".dylib") else "--dynamic"
    listing = subprocess.check_output([nm, exported, "--defined-only", "--demangle", library], text=True)
    return [line.split(maxsplit=2)[2] for line in listing.splitlines()]


def faults(nm: str, library: str) -> Iterator[str]:
    public = marked_names()
    seen = set()
    for symbol in exported_symbols(nm, library):
        # What a public class keeps in its nested Data is private too.
        match = re.match(r"(?:(?:typeinfo|typeinfo name|vtable) for )?rpathfix::(\w+)\b(?!::Data\b)", symbol)
        match = match or re.fullmatch(r"_?(rpathfix_\w+)", symbol)
        if match and match[1] in public:
            seen.add(match[1])
        else:
            yield f"{symbol} is exported, and is not part of the API"
    for name in sorted(public - seen):
        yield f"{name} is part of the API, and is not exported"


if __name__ == "__main__":
    sys.exit("\n".join(faults(*sys.argv[1:])) or 0)
