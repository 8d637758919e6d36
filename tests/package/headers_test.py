"""Each public header compiles alone with $CXX, includes only the standard library, and is part of rpathfix.h.

c.h stands apart, and the C programs of tests/compat show that it is C.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"


def compile_alone(name: str, *options: str, code: str = "") -> subprocess.CompletedProcess[str]:
    flags = ["-std=c++20", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{INCLUDE}"]
    command = [os.environ["CXX"], *flags, *options, "-x", "c++", "-"]
    return subprocess.run(command, input=f"#include <{name}>\n{code}", capture_output=True, text=True, check=False)


def faults() -> Iterator[str]:
    everything = compile_alone("rpathfix/rpathfix.h", "-M").stdout
    for header in sorted(INCLUDE.glob("rpathfix/*")):
        name = f"rpathfix/{header.name}"
        if (result := compile_alone(name, "-fsyntax-only")).returncode != 0:
            yield f"{name} does not compile alone:\n{result.stderr}"
        if name not in everything and header.name != "c.h":
            yield f"{name} is not part of rpathfix/rpathfix.h"
        text = header.read_text()
        for included in re.findall(r'#\s*include\s*["<](.+?)[">]', text):
            if not re.fullmatch(r"[a-z_]+|stddef\.h|rpathfix/\w+\.h", included):
                yield f"{name} includes {included}, which is neither ours nor the standard library's"
        for other in re.findall(r"\b(?:LIEF|boost|fmt|CLI)(?=::)", text):
            yield f"{name} shows a type of {other}"
        for accessor in re.findall(r"& (\w+)\(\) const(?: noexcept)?;", text):
            yield f"{accessor}() in {name} returns a reference, and lacks RPATHFIX_LIFETIMEBOUND"


def faults_of_a_dangling_loop() -> Iterator[str]:
    loop = "void f(const rpathfix::Inspector& i) { for (auto& finding : i.check().findings()) finding.rule(); }"
    is_clang = "clang" in subprocess.check_output([os.environ["CXX"], "--version"], text=True)
    if is_clang and "-Wdangling" not in compile_alone("rpathfix/inspector.h", "-fsyntax-only", code=loop).stderr:
        yield "clang does not warn of a loop over the findings of a temporary report"


if __name__ == "__main__":
    sys.exit("\n".join([*faults(), *faults_of_a_dangling_loop()]) or 0)
