"""Where the shared library and the command are.

A wheel holds its own. The conda package uses those of its environment, which is also the base of a venv made from it.
"""

from __future__ import annotations

import sys
from pathlib import Path

_NATIVE = Path(__file__).with_name("_native")


def _installed(in_wheel: str, in_conda: str) -> str | None:
    file = _NATIVE / in_wheel if _NATIVE.is_dir() else Path(sys.base_prefix, in_conda)
    return str(file) if file.is_file() else None


def library_path() -> str | None:
    ending = "dylib" if sys.platform == "darwin" else "so"
    return _installed(f"lib/librpathfix-python.{ending}", f"lib/librpathfix.{ending}")


def command_path() -> str | None:
    """The `rpathfix` program that was installed with this package, or None if it is gone."""
    return _installed("bin/rpathfix", "bin/rpathfix")
