"""Where the shared library and the command are.

A wheel holds its own. The conda package uses those of its environment, which is also the base of a venv made from it.
"""

from __future__ import annotations

import os
import sys

_NATIVE = os.path.join(os.path.dirname(__file__), "_native")


def _installed(in_wheel: str, in_conda: str) -> str | None:
    file = os.path.join(_NATIVE, in_wheel) if os.path.isdir(_NATIVE) else os.path.join(sys.base_prefix, in_conda)
    return file if os.path.isfile(file) else None


def library_path() -> str | None:
    ending = "dylib" if sys.platform == "darwin" else "so"
    return _installed(f"lib/librpathfix-python.{ending}", f"lib/librpathfix.{ending}")


def command_path() -> str | None:
    """The `rpathfix` program that was installed with this package, or None if it is gone."""
    return _installed("bin/rpathfix", "bin/rpathfix")
